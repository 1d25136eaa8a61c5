"""Which photos a query matches."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Iterator
from functools import partial, reduce
from typing import Any

import numpy as np

from tagkin.ingest.drives import folder_spellings
from tagkin.privacy import PRIVATE_REASONS, Policy
from tagkin.privacy.tokens import is_place
from tagkin.query.search import values
from tagkin.query.search.index import SearchIndex
from tagkin.query.search.looks import Looks
from tagkin.query.search.syntax import All, Either, Filter, Node, Not, QueryError, Words
from tagkin.ranking.cache import cached
from tagkin.records import Flags, Ints, levels
from tagkin.textfiles import is_file_name
from tagkin.vocabulary import identity
from tagkin.vocabulary.keys import singular
from tagkin.vocabulary.place_names import place_named
from tagkin.vocabulary.wordlists import sections

_LONGEST_PHRASE = 5
_TEXTS = {"title": "title", "description": "description", "creator": "owner", "file": "file"}
_TEXTS |= {"camera": "camera", "lens": "lens"}
_NOT_PUBLIC = ("near", "folder", "file", "creator")  # they would give away what results leave out


class Matcher:
    """Serves one query. With a `public` policy, nothing that it withholds decides a match."""

    def __init__(self, index: SearchIndex, public: Policy | None) -> None:
        self.index, self._public = index, public
        self.cache: dict[Hashable, Any] = {}
        self._nothing = np.zeros_like(index.present)

    def photos(self, node: Node, among: Flags, looks: Looks | None) -> Flags:
        """Those of `among` that match. Without `looks`, only by what is written of them."""
        match node:
            case All(parts):
                # Looks cost the most, so they are left the fewest photos.
                for part in sorted(parts, key=lambda part: any(wanted_looks(part))):
                    among = self.photos(part, among, looks)
                return among
            case Either(parts):
                return reduce(np.logical_or, (self.photos(part, among, looks) for part in parts))
            case Not(part):
                return among & ~self.photos(part, among, None)
            case Words(text):
                return self._words(text, among, looks)
            case Filter("looks", text) if looks and not self._is_secret(text):
                return looks.like(text, among)
            case _:
                return among & self._filter(node)

    def finds(self, asked: Filter) -> bool:
        try:
            return bool(self._filter(asked).any())
        except QueryError:
            return False

    def terms(self, text: str) -> list[str]:
        """The library's keywords in a text, the longest first, and its other telling words."""
        lexicon, rest, terms = self.index.collection.lexicon, text.split(), []
        while rest:  # "new york night" is "new york" and "night"
            for length in range(min(len(rest), _LONGEST_PHRASE), 0, -1):
                word = lexicon.find(term := " ".join(rest[:length]))
                if is_keyword := word is not None and bool(lexicon.counts[word]):
                    break
            if is_keyword or identity(term) not in sections("lists/captions")["joining words"]:
                terms.append(term)
            rest = rest[length:]
        return terms or [text]

    @cached
    def written(self, term: str) -> Flags:
        """The photos with any form of a word among their keywords or in their title."""
        if self._is_secret(term):
            return self._nothing
        return self.carrying(term) | self.index.texts("title").containing(_forms(term))

    @cached
    def carrying(self, term: str) -> Flags:
        return self.index.carriers(self._keywords_of(term))

    @cached
    def guessed(self, term: str) -> Flags:
        return self.index.guessers(self._keywords_of(term))

    def _words(self, text: str, among: Flags, looks: Looks | None) -> Flags:
        """Each term is written or seen, or else the photo looks like the text as a whole."""
        terms, found = self.terms(text), among
        for term in sorted(terms, key=lambda term: np.count_nonzero(self.written(term))):
            has = self.written(term) | self.guessed(term)
            if looks and self._can_be_seen(term, looks):
                has |= looks.like(term, found & ~has, self.carrying(term))
            found = found & has
        if looks and len(terms) > 1:
            for term in terms:
                if not self._can_be_seen(term, looks):
                    among = among & (self.written(term) | self.guessed(term))
            found |= looks.like(text, among & ~found, parts=terms)
        return found

    def _can_be_seen(self, term: str, looks: Looks) -> bool:
        """Edinburgh looks much like London, and no model knows who Anna is."""
        is_name = is_place(term) or looks.policy.why(term) in PRIVATE_REASONS
        return not self._is_secret(term) and (looks.takes_all or not is_name)

    @cached
    def _keywords_of(self, term: str) -> Ints:
        lexicon, ids = self.index.collection.lexicon, self.index.keywords_with(*_forms(term))
        if (word := lexicon.find(term)) is not None:  # with its typos and other spellings
            ids = np.union1d(ids, np.flatnonzero(lexicon.word_of_keyword == word))
        return self._allowed(term, ids)

    def _allowed(self, asked: str, keywords: Ints) -> Ints:
        if not self._public:
            return keywords
        some = [] if self._is_secret(asked) else keywords.tolist()
        stored = self.index.collection.snapshot.keywords_by_id(np.array(some, np.int64))
        why = self._public.why
        return np.array([k.id for k in stored if not (k.withheld or why(k.keyword.path))], np.int64)

    def _is_secret(self, text: str) -> bool:
        policy = self._public
        return bool(policy and (policy.names_in(text) or policy.why(text) == "possible name"))

    @cached
    def _filter(self, asked: Filter) -> Flags:
        if self._public and asked.field in _NOT_PUBLIC:
            raise asked.mistake("is a filter that this server does not offer")
        return FILTERS[asked.field](self, asked)

    def _phrase(self, asked: Filter) -> Flags:
        keywords = self._allowed(asked.value, self.index.keywords_with(asked.value))
        return self._either_way(keywords) | self._text(Filter("title", asked.value))

    def _either_way(self, keywords: Ints) -> Flags:
        return self.index.carriers(keywords) | self.index.guessers(keywords)

    def _text(self, asked: Filter) -> Flags:
        if self._is_secret(asked.value):
            return self._nothing
        return self.index.texts(_TEXTS[asked.field]).containing([asked.value])

    def _named(self, asked: Filter, *, below: bool = False) -> Ints:
        """The keywords whose paths end with the value's levels, or have them anywhere."""
        if not (wanted := tuple(map(identity, levels(asked.value)))):
            raise asked.mistake("names no keyword")

        def fits(path: tuple[str, ...]) -> bool:
            path, last = tuple(map(identity, path)), len(path) - len(wanted)
            starts = range(last + 1) if below else [last]
            if asked.value.startswith("|"):  # from the top
                starts = [0] * (0 in starts)
            return any(path[start : start + len(wanted)] == wanted for start in starts)

        return self._allowed(asked.value, self.index.keywords_where(wanted[-1], fits))

    def _place(self, asked: Filter) -> Flags:
        """By keyword in any language, and by GPS."""
        known = place_named(asked.value)
        names = (Filter("under", name) for name in (known.spellings if known else [asked.value]))
        keywords = np.concatenate([self._named(name, below=True) for name in names])
        by_gps = None if self._public else self.index.positions.in_place(asked.value)
        if by_gps is None and not (len(keywords) or self._public):
            raise asked.mistake("is no keyword, and no country, region or town that tagkin knows")
        return self.index.carriers(keywords) | (self._nothing if by_gps is None else by_gps)

    def _folder(self, asked: Filter) -> Flags:
        if not is_file_name(asked.value):
            raise asked.mistake("cannot be a folder's name")
        spellings = folder_spellings(os.path.expanduser(asked.value))
        with self.index.store.reading() as reader:
            ids = np.concatenate([*map(reader.ids_from, spellings)])
        if not len(ids):
            raise asked.mistake(f"holds none of the library's photos (it is {spellings[0]})")
        return self.index.flags(ids)

    def _between(self, column: str, span: values.Span) -> Flags:
        numbers = self.index.numbers(column)
        found: Flags = (span[0] <= numbers) & (numbers < span[1])
        return found

    def _has(self, asked: Filter) -> Flags:
        index = self.index
        tests: dict[str, Callable[[], Flags]] = {
            "keywords": lambda: index.keyworded | tests["guesses"](),
            "guesses": lambda: index.numbers("guesses") > 0,
            "drafts": lambda: index.numbers("guessed_title") > 0,
            "title": lambda: index.texts("title").filled(),
            "description": lambda: index.texts("description").filled(),
            "date": lambda: ~np.isnan(index.numbers("taken")),
            "gps": lambda: ~np.isnan(index.numbers("latitude")),
            "rating": lambda: index.numbers("rating") > 0,
        }
        if (what := asked.value.lower()) not in tests:
            raise asked.mistake(f"needs one of {', '.join(tests)}")
        return tests[what]()

    def _only(self, asked: Filter) -> Flags:
        if asked.value.lower() not in ("guesses", "guessed"):
            raise asked.mistake("is not known; there is only:guesses")
        return self._has(Filter("has", "guesses")) & ~self.index.keyworded


FILTERS: dict[str, Callable[[Matcher, Filter], Flags]] = {
    "": Matcher._phrase,
    "keyword": lambda self, asked: self.index.carriers(self._named(asked)),
    "guess": lambda self, asked: self.index.guessers(self._named(asked)),
    "under": lambda self, asked: self._either_way(self._named(asked, below=True)),
    **dict.fromkeys(_TEXTS, Matcher._text),
    "date": lambda self, asked: self._between("taken", values.dates(asked)),
    "rating": lambda self, asked: self._between("rating", values.ratings(asked)),
    "place": Matcher._place,
    "near": lambda self, asked: self.index.positions.near(*values.circle(asked)),
    "folder": Matcher._folder,
    "has": Matcher._has,
    "no": lambda self, asked: ~self._has(asked),
    "only": Matcher._only,
    "looks": lambda self, asked: self._nothing,  # unless `photos` is given `Looks`
}


def wanted_looks(node: Node, negated: bool = False) -> Iterator[Words | Filter]:
    """The parts of a query that say what its photos should look like."""
    match node:
        case Filter("looks", _) if negated:
            raise node.mistake("cannot follow NOT, since looks are too unsure to rule a photo out")
        case Words() | Filter("looks", _) if not negated:
            yield node
        case Not(part):
            yield from wanted_looks(part, True)
        case All(parts) | Either(parts):
            for found in map(partial(wanted_looks, negated=negated), parts):
                yield from found


def _forms(term: str) -> set[str]:
    """As typed, and its regular singular and plural."""
    *first, last = identity(term).split() or [""]
    one = singular(last, last)
    plurals = (f"{one}s", f"{one}es", f"{one[:-1]}ies")
    forms = {last, one, *(form for form in plurals if singular(form, form) == one)}
    return {" ".join([*first, form]) for form in forms}
