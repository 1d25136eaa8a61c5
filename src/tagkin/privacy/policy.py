"""The one judge of what may be shown, sent or exported. Every way out for a keyword asks it."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from tagkin.privacy.junk import PRIVATE_DETAILS, why_junk
from tagkin.privacy.marked_names import MarkedNames
from tagkin.privacy.possible_names import possible_names
from tagkin.privacy.rules import PRIVATE_OR_NAME, PRIVATE_REASONS, clutter_branches, why_withheld
from tagkin.privacy.tokens import Token, is_everyday, is_place, phrases_around, tokenise
from tagkin.records import Keyword, Metadata, Origin
from tagkin.vocabulary.context import is_under_places
from tagkin.vocabulary.keys import identity, list_key

MASK = "…"
_REMEMBERED = 50_000  # results of `Policy.why`
_RECENT = 16  # photos or batches whose marks are kept ready

Span = tuple[int, int, str]  # where a name is in a text, and why it is private


class Marks:
    """What some withheld keywords say about all others."""

    def __init__(self, keywords: Iterable[Keyword], *, own: bool = False) -> None:
        keywords = [*keywords]
        self.names = MarkedNames(keywords, own=own)
        # Programs write each level of a hierarchy a second time, as a flat keyword.
        self.flat_copies: dict[str, str] = {}
        for keyword in keywords:
            reason = why_withheld(keyword)
            if reason and (own or reason not in PRIVATE_REASONS):
                for level in (*clutter_branches(keyword), keyword.text, *keyword.synonyms):
                    if own or not (is_everyday(level) or is_place(level)):
                        self.flat_copies[list_key(level)] = reason

    def hide(self, keyword: Keyword) -> bool:
        """Whether they are why this keyword, or a level above it, is withheld."""
        named = any(any(_marked_in(_composed(level), [self])) for level in keyword.path)
        return named or (len(keyword.path) == 1 and list_key(keyword.text) in self.flat_copies)


@dataclass(frozen=True, eq=False)
class Policy:
    """Judges keywords by the rules, and by what a library and a batch of photos have marked.

    A reason is a key of `EXPLANATIONS`, or None for a keyword that may go anywhere. A
    "possible name" is a guess: it is not passed to other photos, but its own photo keeps it.
    """

    marks: tuple[Marks, ...] = ()
    spelling: Callable[[str], str] = str  # the library's own spelling of a text, typos corrected
    allowed: frozenset[str] = frozenset()  # each word's `list_key`
    _reasons: dict[tuple[str, ...], str | None] = field(default_factory=dict, init=False)
    _wider: dict[frozenset[Keyword], Policy] = field(default_factory=dict, init=False)

    def including(self, marked: Iterable[Keyword]) -> Policy:
        """This policy with further names, as `marked_on` gives them for photos being worked on."""
        if not (marked := frozenset(marked)):
            return self
        if (wider := self._wider.get(marked)) is None:
            if len(self._wider) > _RECENT:
                self._wider.clear()
            wider = self._wider[marked] = replace(self, marks=(*self.marks, Marks(marked)))
        return wider

    def allowing(self, words: Iterable[str]) -> Policy:
        """This policy with these exceptions, in place of any that it had."""
        keys = frozenset(list_key(text) for word in words for text in (word, self.spelling(word)))
        return self if keys == self.allowed else replace(self, allowed=keys)

    def why(self, keyword: str | tuple[str, ...]) -> str | None:
        """Why a text or a path is withheld apart from any photo, as for a suggestion, or None."""
        path = (keyword,) if isinstance(keyword, str) else keyword
        if (reason := self._reasons.get(path, "")) == "":
            if len(self._reasons) > _REMEMBERED:
                self._reasons.clear()
            reason = self._reasons[path] = self._judge(Keyword(path))
        return reason

    def screen(self, photo: Metadata) -> dict[Keyword, str]:
        """Those of a photo's keywords that are withheld, each with its reason.

        What the photo itself marks as private stays so, even if the word is allowed.
        """
        marked = marked_on(photo)
        own = _own_marks(marked)
        # A catalogue's flags are not in the file, which may hold the same keyword without them.
        private = {
            tuple(map(identity, keyword.path)): reason
            for keyword in marked
            if (reason := why_withheld(keyword)) in PRIVATE_REASONS
        }
        # Lightroom writes branches as keywords too. "Family" is one, and "family" is a subject.
        branches = {
            (level,)
            for keyword in marked
            if why_withheld(keyword) in PRIVATE_REASONS
            for level in keyword.path[:-1]
        }

        def reason_for(keyword: Keyword) -> str | None:
            text = _composed(keyword.text)
            if reason := why_withheld(keyword) or private.get(tuple(map(identity, keyword.path))):
                return reason if reason in PRIVATE_REASONS or not self._allows(text) else None
            if keyword.text in photo.people:
                return "person"
            copy = own.flat_copies.get(list_key(text)) if len(keyword.path) == 1 else None
            if copy in PRIVATE_REASONS:
                return copy
            if marked and (named := _as_reason(text, _marked_in(text, [own]))):
                return named
            if self._allows(text):
                return None
            return copy or ("housekeeping" if keyword.path in branches else self.why(keyword.path))

        return {keyword: why for keyword in photo.keywords if (why := reason_for(keyword))}

    def public(self, photo: Metadata, reasons: Container[str] | None = None) -> list[Keyword]:
        """A photo's keywords less its guesses and the withheld ones, or those with `reasons`."""
        hidden = {k for k, why in self.screen(photo).items() if reasons is None or why in reasons}
        return [k for k in photo.keywords if k.origin != Origin.GUESS and k not in hidden]

    def names_in(self, text: str, photo: Metadata | None = None) -> list[str]:
        """The private names, addresses and positions in a title, a sentence or a file name.

        Give the `photo` that the text belongs to, if any: Rose is a name on a photo of Rose.
        """
        text = _composed(text)
        return _texts(text, self._private_in(text, photo))

    def possible_names_in(self, text: str) -> list[str]:
        """What looks like a personal name in a text, although nobody has marked it."""
        text = _composed(text)
        return _texts(text, self._possible_in(text))

    def masked(self, text: str, photo: Metadata | None = None) -> str:
        """The text with a mask for each private name, address and position."""
        masked = _composed(text)
        spans = _merged(self._private_in(masked, photo))
        for start, end in reversed(spans):
            masked = masked[:start] + MASK + masked[end:]
        return masked if spans else text

    def public_path(self, path: tuple[str, ...]) -> tuple[str, ...]:
        """The path, or its last level alone if an ancestor names someone: `Anna|toys|ball`."""
        above = (self.why(path[:depth]) for depth in range(1, len(path)))
        return path if PRIVATE_OR_NAME.isdisjoint(above) else path[-1:]

    def _judge(self, keyword: Keyword) -> str | None:
        text = _composed(keyword.text)
        if self._allows(text):
            return None
        if reason := why_withheld(keyword):
            return reason
        somewhere = is_under_places(keyword.path)
        if is_everyday(text) or (somewhere and is_place(text)):
            return None
        for spelt in dict.fromkeys((text, _composed(self.spelling(text)))):
            if named := _as_reason(spelt, self._private_in(spelt, None)):
                return named
        for marks in self.marks if len(keyword.path) == 1 else ():
            if reason := marks.flat_copies.get(list_key(text)):
                return reason
        return "possible name" if not somewhere and any(self._possible_in(text)) else None

    def _allows(self, text: str) -> bool:
        spellings = (text, self.spelling(text)) if self.allowed else ()
        return any(list_key(spelt) in self.allowed for spelt in spellings)

    def _private_in(self, text: str, photo: Metadata | None) -> Iterator[Span]:
        yield from _marked_in(text, self.marks, self.allowed)
        if photo and (marked := marked_on(photo)):
            yield from _marked_in(text, [_own_marks(marked)])
        for match in PRIVATE_DETAILS.finditer(text):
            yield *match.span(), str(match.lastgroup)

    def _possible_in(self, text: str) -> Iterator[Span]:
        tokens = tokenise(text)
        for first, last in possible_names(text, tokens):
            if not _is_allowed(self.allowed, text, tokens, first, last):
                yield tokens[first].start, tokens[last].end, "possible name"


def marked_on(photo: Metadata) -> frozenset[Keyword]:
    """A photo's people, from face regions or anywhere else, and its keywords that are marks."""
    people = (Keyword((name,), person=True) for name in photo.people)
    return frozenset((*people, *filter(_is_mark, photo.keywords)))


def is_mark(keyword: Keyword, reason: str | None) -> bool:
    """Whether a keyword that is withheld for this reason says anything about other keywords."""
    if reason in ("person", "private"):
        return len(keyword.path) > 1 or not why_junk(keyword.text)
    return bool(reason) and len(keyword.path) > 1


@lru_cache(maxsize=_REMEMBERED)
def _is_mark(keyword: Keyword) -> bool:
    return is_mark(keyword, why_withheld(keyword))


@lru_cache(maxsize=_RECENT)
def _own_marks(marked: frozenset[Keyword]) -> Marks:
    return Marks(marked, own=True)


def _marked_in(
    text: str, all_marks: Iterable[Marks], allowed: frozenset[str] = frozenset()
) -> Iterator[Span]:
    tokens = tokenise(text)
    for marks in all_marks:
        for first, last, reason in marks.names.within(text, tokens):
            if not _is_allowed(allowed, text, tokens, first, last):
                yield tokens[first].start, tokens[last].end, reason


def _is_allowed(
    allowed: frozenset[str], text: str, tokens: Sequence[Token], first: int, last: int
) -> bool:
    phrases = phrases_around(text, tokens, first, last) if allowed else ()
    return any(list_key(phrase) in allowed for phrase in phrases)


def _as_reason(text: str, spans: Iterable[Span]) -> str | None:
    reasons = {reason if end - start == len(text) else None for start, end, reason in spans}
    return max(filter(None, reasons), default="holds a name") if reasons else None


def _merged(spans: Iterable[Span]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for start, end, _ in sorted(spans):
        if merged and start <= merged[-1][1]:
            start, end = merged[-1][0], max(end, merged.pop()[1])
        merged.append((start, end))
    return merged


def _texts(text: str, spans: Iterable[Span]) -> list[str]:
    return [*dict.fromkeys(text[start:end] for start, end in _merged(spans))]


def _composed(text: str) -> str:
    return unicodedata.normalize("NFKC", text)
