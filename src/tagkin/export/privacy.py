"""What of a photo's words may leave the machine."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache

from tagkin.export.agency_limits import ExportRow, Finding
from tagkin.export.phrases import Phrases, words_in
from tagkin.records import Keyword, Metadata, Origin
from tagkin.vocabulary import (
    PRIVATE_REASONS,
    builtin_words,
    exportable,
    identity,
    why_withheld,
    word_key,
)

_TAG_REASONS = ("camera", "award")
_ALSO_NAMES = "will may mark bill grant pat sue chase drew rob"


class PrivateWords:
    """The private keywords of a whole library. `is_private` also knows their other spellings.

    `allowed` words are wanted although they look like camera or award tags. The branches above
    `withheld` keywords may be names too.
    """

    def __init__(
        self,
        words: Iterable[str],
        is_private: Callable[[str], bool],
        allowed: Iterable[str],
        withheld: Iterable[Keyword],
    ) -> None:
        self._is_private = is_private
        self._allowed = {*map(word_key, allowed)}
        harmless = self._allowed | _everyday()
        branches = {branch.text for keyword in withheld for branch in _private_branches(keyword)}
        self._names = Phrases([*words, *(b for b in branches if word_key(b) not in harmless)])

    def leaving(self, chosen: Iterable[Keyword], known: Metadata) -> list[Keyword]:
        """Those of the `chosen` keywords that may leave.

        `known` holds all the photo's keywords and people, the chosen ones among them: a flat
        "Anna" is private if the photo has `People|Anna`, whether or not that was chosen.
        """
        return self._sorted(chosen, known)[0]

    def filled(self, entry: ExportRow, chosen: Metadata, known: Metadata) -> ExportRow:
        """The entry with those of the `chosen` keywords and captions that may leave."""
        keywords, named, tags = self._sorted(chosen.keywords, known)
        lists = _own_names(known), self._names
        in_title, in_description, in_name = (
            _names_in(text, lists)
            for text in (chosen.title, chosen.description, os.path.splitext(entry.name)[0])
        )
        sure = {identity(k.text) for k in chosen.keywords if k.origin != Origin.GUESS}
        guesses = [k.text for k in chosen.keywords if identity(k.text) not in sure]
        # The user marked none of these words, so their absence would puzzle.
        notes = {
            "guesses are left out until you confirm them": guesses,
            "camera and award tags are left out": tags,
            "keywords with a private name are left out": named,
            "its title is left out, as it holds a private name": in_title,
            "its description is left out, as it holds a private name": in_description,
        }
        findings: list[Finding] = [
            ("note", f"{note}: {', '.join(words)}") for note, words in notes.items() if words
        ]
        if in_name:  # the agency matches a row to a file by name, so the name cannot be changed
            cause = f"rename it, as there is a private name in its file name: {', '.join(in_name)}"
            findings.append(("omitted", cause))
        reasons = chosen.place, known.people, _secrets(known), named, in_title, in_description
        return replace(
            entry.with_findings(*findings),
            keywords=tuple(keyword.text for keyword in keywords),
            title="" if in_title else chosen.title,
            description="" if in_description else chosen.description,
            taken=chosen.taken,
            exposes=any(reasons),
        )

    def _sorted(
        self, chosen: Iterable[Keyword], known: Metadata
    ) -> tuple[list[Keyword], list[str], list[str]]:
        """The keywords that may leave, those that hold a name, and camera and award tags."""
        secrets, lists = _secrets(known), (_own_names(known), self._names)
        # Lightroom also writes each branch as a keyword. "Family" is one; "family" is a subject.
        branches = {(level,) for keyword in secrets for level in keyword.path[:-1]}
        # A catalogue's flags are not in the file, which may hold the same keyword without them.
        flagged = {tuple(map(identity, keyword.path)) for keyword in secrets}
        public = {
            keyword
            for keyword in exportable(known.keywords, known.people)
            if keyword.path not in branches and tuple(map(identity, keyword.path)) not in flagged
        }
        keywords, named, tags = list[Keyword](), list[str](), list[str]()
        for keyword in chosen:
            text = keyword.text
            if keyword not in public:
                if keyword.origin == Origin.GUESS or why_withheld(keyword) not in _TAG_REASONS:
                    continue
                if word_key(text) not in self._allowed:
                    tags.append(text)
                    continue
            if self._is_private(text) or _names_in(text, lists):
                named.append(text)
            else:
                keywords.append(keyword)
        return keywords, named, tags


def _secrets(known: Metadata) -> list[Keyword]:
    return [keyword for keyword in known.keywords if why_withheld(keyword) in PRIVATE_REASONS]


def _own_names(known: Metadata) -> Phrases:
    people, groups, private = [*known.people], list[str](), list[str]()
    for keyword in _secrets(known):
        names = people if why_withheld(keyword) == "person" else private
        names += keyword.text, *keyword.synonyms
        for branch in _private_branches(keyword):
            (groups if why_withheld(branch) == "person" else private).append(branch.text)
    # A caption says "Anna" where the keyword is "Anna van Dijk". A branch may be a person too,
    # but "Wedding Guests" must not make a name of "Wedding".
    parts = [*_parts(people), *(p for p in _parts(groups) if word_key(p) not in _everyday())]
    return Phrases([*people, *groups, *private, *parts])


def _private_branches(keyword: Keyword) -> Iterator[Keyword]:
    """`People|Smiths` of `People|Smiths|Anna`."""
    above = (Keyword(keyword.path[:depth]) for depth in range(1, len(keyword.path)))
    return (branch for branch in above if why_withheld(branch) in PRIVATE_REASONS)


def _parts(names: Iterable[str]) -> Iterator[str]:
    return (part for name in names for part in words_in(name) if part[0].isupper())


def _names_in(text: str, lists: Iterable[Phrases]) -> list[str]:
    found = (name for names in lists for name in names.within(text))
    return [*dict.fromkeys(name for name in found if not _is_plain_word(name))]


def _is_plain_word(text: str) -> bool:
    """A "rose" in lower case is a flower, whoever is called Rose."""
    return text.islower() and (len(text) < 3 or word_key(text) in _everyday())


@cache
def _everyday() -> frozenset[str]:
    return frozenset(map(word_key, (*(w.text for w in builtin_words()), *_ALSO_NAMES.split())))
