"""The words that can be suggested: a library's keywords, pooled, and the built-in ones."""

from __future__ import annotations

import copy
import json
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import repeat

import numpy as np
from scipy.sparse import csr_array

from tagkin.privacy import EXPLANATIONS, PRIVATE_REASONS, is_mark
from tagkin.privacy.rules import clutter_branches
from tagkin.privacy.tokens import is_place
from tagkin.ranking.matrices import narrowed
from tagkin.ranking.word_numbers import WordNumbers
from tagkin.records import Flags, Floats, Ints
from tagkin.store import Arrays, StoredKeyword
from tagkin.store.keywords import pooled
from tagkin.store.nearest import commonest
from tagkin.vocabulary import builtin_words, identity, word_key
from tagkin.vocabulary.context import is_under_places
from tagkin.vocabulary.language import language_of, listed_form
from tagkin.vocabulary.taxonomy import KINDS, Taxonomy, taxonomy
from tagkin.vocabulary.translations import translated

_BY_WORD = ("commonness", "withheld", "private", "counts")
_SAVED = (*_BY_WORD, "builtin", "word_of_keyword", "marks", "muted", "flat_copies")
REASONS = [*EXPLANATIONS]
_LANGUAGE_SAMPLE = 300  # the commonest words, which show a library's language
_MOST_PLURALS = 5000  # the commonest words, which may be a translation's plural
_MOST_READY = 12_000  # the commonest words, which the profile and the word vectors name


def key_for(raw: bool) -> Callable[[str], str]:
    return identity if raw else word_key


class Lexicon:
    """Numbers every word. All the per-word lists and arrays here share that numbering.

    A raw lexicon, which the papers' methods can run on, pools nothing but letter case and
    withholds nothing.
    """

    # The word of each row of the taxonomy, or -1 for a heading. `with_taxonomy` fills it in.
    taxonomy_words: Ints = np.empty(0, np.int64)
    language = "en"  # of those words

    def __init__(self, stored: Sequence[StoredKeyword], *, raw: bool = False) -> None:
        self.raw = raw
        self.texts: list[str] = []
        self._paths: dict[int, tuple[str, ...]] = {}  # of the few words that have ancestors
        self._key = key_for(raw)
        self._words = WordNumbers()
        self.word_of_keyword: Ints = np.empty(
            0, np.int64
        )  # -1 for a keyword that counts for no word
        self.commonness = np.empty(0, np.int8)  # 1 to 3 for built-in words
        self.withheld: Flags = np.empty(0, bool)  # not learnt from. The policy says what is shown.
        self.private: Flags = np.empty(0, bool)
        self.counts: Floats = np.empty(0, np.float32)  # photos that carry each word
        self.marks: Ints = np.empty(0, np.int64)  # the ids of the keywords that the policy needs
        # Rows for withheld keywords with a harmless word: id, word, and place in `REASONS`.
        self.muted: Ints = np.empty((0, 3), np.int64)
        # Rows for each branch of a housekeeping keyword: id, the branch's word, the root's word.
        self.flat_copies: Ints = np.empty((0, 3), np.int64)

        # The first to name a word gives it its spelling and its place in a hierarchy: the user's
        # commonest keyword, else the built-in word, and only then an unused or withheld one.
        words = self._adopt_used(stored)
        self.builtin = np.array([self._word(*named) for named in _builtin(self._key)], np.int64)
        self._widen()
        self.commonness[self.builtin] = [word.commonness for word in builtin_words()]
        self._take_in(stored, words, np.array([entry.photos for entry in stored]))

    def __len__(self) -> int:
        return len(self.texts)

    def path(self, word: int) -> tuple[str, ...]:
        """The word after its ancestors."""
        return self._paths.get(word) or (self.texts[word],)

    def find(self, text: str) -> int | None:
        """The word that this spelling stands for."""
        word = self._words[self._key(text)]
        return None if word < 0 else word

    def key(self, text: str) -> str:
        """What all spellings of a word share, whether or not the lexicon has it."""
        word = self.find(text)
        return self._key(text if word is None else self.texts[word])

    def find_all(self, texts: Iterable[str]) -> Ints:
        """Like `find` for each text, with -1 for those that are no word here."""
        return np.array([self._words[self._key(text)] for text in texts], np.int64)

    def pool(self, carried: csr_array) -> csr_array:
        """Turn photos x keywords into photos x words, 1 where the photo carries the word."""
        photos = np.repeat(np.arange(carried.shape[0]), np.diff(carried.indptr))
        words = pooled(photos, carried.indices, self.word_of_keyword, (carried.shape[0], len(self)))
        if len(self._copied) and np.isin(carried.indices, self._copied[:, 0]).any():
            # On a photo with `darktable|style|warm`, the flat `style` is no word of its own.
            ids, rows = np.unique(self._copied[:, 0], return_inverse=True)
            copied, columns = np.unique(self._copied[:, 1], return_inverse=True)
            found = narrowed(carried, ids) @ csr_array((np.ones(len(rows)), (rows, columns)))
            copies = csr_array((found.data > 0, copied[found.indices], found.indptr), words.shape)
            copies.sort_indices()
            words = csr_array(words - words.multiply(copies))
        return words

    def is_doubtful(self, word: int) -> bool:
        """Whether the word is anywhere private, or known from withheld keywords alone."""
        reasons = {REASONS[reason] for reason in self.muted[self.muted[:, 1] == word, 2].tolist()}
        if self.withheld[word] or reasons & PRIVATE_REASONS:
            return True
        return not self.counts[word] and bool(reasons or word in self._copied[:, 1])

    def allowing(self, words: Ints, keyword_counts: Ints) -> Lexicon:
        """This lexicon, in which these words count even below a housekeeping branch."""
        wider = copy.copy(self)
        public = [REASONS[reason] not in PRIVATE_REASONS for reason in self.muted[:, 2].tolist()]
        restored = np.isin(self.muted[:, 1], words) & np.array(public, bool)
        wider.word_of_keyword = self.word_of_keyword.copy()
        wider.word_of_keyword[self.muted[restored, 0]] = self.muted[restored, 1]
        wider.muted = self.muted[~restored]
        wider.flat_copies = self.flat_copies[~np.isin(self.flat_copies[:, 1], words)]
        wider._count(keyword_counts)
        return wider

    def including(self, texts: Iterable[str]) -> Lexicon:
        """This lexicon with further words at its end, which no photo carries."""
        wider = self._copy()
        for text in texts:
            wider._word(text)
        wider._widen()
        return wider

    def with_taxonomy(self, language: str = "auto") -> Lexicon:
        """This lexicon with the words of the taxonomy that it lacks at its end.

        They are in `language`, or for "auto" in that of the commonest keywords.
        """
        wider, known = self._copy(), taxonomy()
        if language == "auto" and not self.raw:
            language = language_of(
                {self.texts[w]: self.counts[w] for w in self._in_use(_LANGUAGE_SAMPLE)}
            )
        wider.language = "en" if self.raw else language
        if wider.language == "en":
            keys = map(identity, known.texts) if self.raw else known.keys
            rows = zip(known.texts, keys, known.grade.tolist(), strict=True)
            words = [wider._word(text, key) if grade else -1 for text, key, grade in rows]
        else:
            words = wider._translate(known, self._in_use(_MOST_PLURALS))
        wider.taxonomy_words = np.array(words)
        wider._widen()
        return wider

    def senses(self, word: int) -> Ints:
        """The rows of the taxonomy that a word stands for."""
        return np.flatnonzero(self.taxonomy_words == word)

    def updated(self, newer: Sequence[StoredKeyword], keyword_counts: Ints) -> Lexicon:
        """This lexicon with the keywords stored since, and with today's counts of all keywords."""
        wider = self._copy() if newer else copy.copy(self)
        wider._take_in(newer, wider._adopt_used(newer), keyword_counts)
        return wider

    def as_arrays(self) -> Arrays:
        """What `from_arrays` takes, for a lexicon that was not itself made that way."""
        # The keys that every suggestion looks up are kept ready.
        texts = [*taxonomy().texts, *(self.texts[word] for word in self._in_use(_MOST_READY))]
        ready = {key: self._words[key] for key in map(self._key, texts)}
        listed = json.dumps([self.texts, [*self._paths.items()], ready]).encode()
        return {
            **{name: getattr(self, name) for name in _SAVED},
            "listed": np.frombuffer(listed, np.uint8),
            "table": self._words.as_table(),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays, *, raw: bool) -> Lexicon:
        lexicon = cls.__new__(cls)
        lexicon.raw, lexicon._key = raw, key_for(raw)
        vars(lexicon).update((name, arrays[name]) for name in _SAVED)
        lexicon.texts, branches, ready = json.loads(arrays["listed"].tobytes())
        lexicon._paths = {word: tuple(path) for word, path in branches}
        lexicon._copied = lexicon.flat_copies[:0]  # until `updated` has counted
        lexicon._words = WordNumbers.of(ready, arrays["table"])
        return lexicon

    def _copy(self) -> Lexicon:
        other = copy.copy(self)
        other.texts, other._paths, other._words = [*self.texts], {**self._paths}, self._words.copy()
        return other

    def _widen(self) -> None:
        """Make new arrays that have a place for every word."""
        for name in _BY_WORD:
            array = getattr(self, name)
            setattr(self, name, np.pad(array, (0, len(self) - len(array))))

    def _word(self, text: str, key: str | None = None) -> int:
        key = key or self._key(text)
        if (word := self._words[key]) < 0:
            word = self._words[key] = len(self.texts)
            self.texts.append(text)
        return word

    def _in_use(self, most: int) -> list[int]:
        return [*map(int, commonest(self.counts * ~self.withheld, most))]

    def _translate(self, known: Taxonomy, used: list[int]) -> list[int]:
        """The word for each row: the library's own in either language, else the translation.

        A row that has neither is not offered, unless it is a landmark, whose name serves anywhere.
        """
        language = self.language
        taken = {*np.flatnonzero((self.counts > 0) | self.withheld).tolist()}
        forms = {listed_form(self.texts[word], language): word for word in reversed(used)}
        texts = [*map(translated, known.texts, repeat(language), known.phrases)]
        keys = [text and self._key(text) for text in texts]
        foreign, landmark = {*keys}, KINDS.index("landmark")
        words, spelt = [-1] * len(known), {*taken}
        answered: set[str] = set()
        for row in np.flatnonzero(known.grade).tolist():
            text, key, english_key = texts[row], keys[row], known.keys[row]
            is_other_word = english_key in foreign  # the German `Boot` is no boot
            english = -1 if is_other_word else self._words[english_key]
            own = (self._words[key or ""], forms.get(identity(text or ""), -1), english)
            word = next((word for word in own if word in taken), -1)
            if word < 0 and text:
                if (word := self._word(text, key)) not in spelt:
                    self.texts[word] = text
                    self._paths.pop(word, None)
                    spelt.add(word)
            elif word < 0 and known.kind[row] == landmark:
                word = self._word(known.texts[row], english_key)
            if word >= 0 and not (is_other_word or english in taken or english_key in answered):
                self._words[english_key] = word  # a tick on `dog` counts for `Hund`
                answered.add(english_key)
            words[row] = word
        return words

    def _adopt_used(self, stored: Sequence[StoredKeyword]) -> Ints:
        """The word of each keyword that is in use and not withheld, and -1 for the others."""
        photos = np.array([entry.photos for entry in stored], np.int64)
        borrowed = np.array([entry.borrowed for entry in stored], np.int64)
        words = [-1] * len(stored)
        for position in np.lexsort((-photos, borrowed - photos)).tolist():
            entry = stored[position]
            if entry.photos and (self.raw or not entry.withheld):
                words[position] = self._adopt(entry)
        return np.array(words, np.int64)

    def _adopt(self, entry: StoredKeyword) -> int:
        keyword = entry.keyword
        text = keyword.text
        word = self._word(text if self.raw else entry.spelling)
        if not self.raw:
            for alias in keyword.synonyms if entry.spelling == text else (text,):
                if self.find(alias) is None:
                    self._words[self._key(alias)] = word
        if len(keyword.path) > 1 and word not in self._paths:
            self._paths[word] = (*keyword.path[:-1], self.texts[word])
        return word

    def _take_in(self, stored: Sequence[StoredKeyword], words: Ints, keyword_counts: Ints) -> None:
        """Add these keywords, which follow all earlier ones, with the words adopted for them."""
        for position in np.flatnonzero(words < 0).tolist():
            words[position] = self._word(stored[position].keyword.text)
        self._widen()
        if not self.raw:
            self._withhold(stored, words)
        self.word_of_keyword = np.concatenate([self.word_of_keyword, words])
        self._count(keyword_counts)

    def _count(self, keyword_counts: Ints) -> None:
        counts = np.bincount(self.word_of_keyword + 1, keyword_counts, len(self) + 1)[1:]
        # A program that writes the branches as flat keywords writes the root too.
        self._copied = self.flat_copies[counts[self.flat_copies[:, 2]] > 0]
        ids, levels, roots = self._copied.T
        np.subtract.at(counts, levels, np.minimum(keyword_counts[ids], counts[roots]))
        self.counts = np.maximum(counts, 0).astype(np.float32)

    def _withhold(self, stored: Sequence[StoredKeyword], words: Ints) -> None:
        """One withheld use hides a word everywhere, unless it is harmless, as "rose" is."""
        marks, muted, copies = [], [], []
        for position, entry in enumerate(stored):
            if not entry.withheld:
                continue
            word, private = int(words[position]), entry.withheld in PRIVATE_REASONS
            marked = is_mark(entry.keyword, entry.withheld)
            if self.commonness[word] or (marked and self._is_public_elsewhere(word, private)):
                words[position] = -1
                muted.append((entry.id, word, REASONS.index(entry.withheld)))
            else:
                self.withheld[word] = True
                self.private[word] |= private
            if marked:
                marks.append(entry.id)
                branches = [*map(self._word, clutter_branches(entry.keyword))]
                copies += [(entry.id, branch, branches[0]) for branch in branches]
        self._widen()
        self.marks = np.append(self.marks, np.array(marks, np.int64))
        self.muted = np.vstack([self.muted, np.array(muted, np.int64).reshape(-1, 3)])
        self.flat_copies = np.vstack([self.flat_copies, np.array(copies, np.int64).reshape(-1, 3)])

    def _is_public_elsewhere(self, word: int, private: bool) -> bool:
        """`Awards|2019|Iceland` does not hide Iceland, nor `People|Florence` a filed town."""
        path = self.path(word)
        if private:
            return is_under_places(path) and is_place(path[-1])
        return len(path) > 1 or is_place(path[-1])


@cache
def _builtin(key: Callable[[str], str]) -> list[tuple[str, str]]:
    return [(word.text, key(word.text)) for word in builtin_words()]
