"""Spellings that may be typos for other spellings: a dropped accent or a typing mistake.

Candidates are found among the library's own keywords. Whether one is a typo or a word of its own is
then decided by the dictionaries of pyspellchecker.
"""

import gzip
import heapq
import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import TypeAlias

from tagkin.vocabulary.builtin import builtin_by_key
from tagkin.vocabulary.keys import list_key, listed, unaccented, words_of
from tagkin.vocabulary.wordlists import sections

LANGUAGES = ("en", "de", "es", "fr", "it", "nl", "pt")

Languages: TypeAlias = Mapping[str, frozenset[str]]

# The dictionaries hold 1.5 million words between them, so only the answers are kept.
_answers: dict[str, frozenset[str]] = {}
TIMES_RARER = 3  # a typing mistake is at least this much rarer than the word that was meant
SHORTEST_MISTYPED = 6  # letters; shorter words lie too close to one another
LONGEST_MISTYPED = 40  # letters in a word, and words in a phrase; the work grows with their square
SHORTEST_UNKNOWN_ACCENTED = 7  # letters; in a language with no dictionary, Polish pączki/paczki
MOST_MISTYPED = 20_000  # only this many of the commonest spellings are searched for mistakes

Words: TypeAlias = tuple[str, ...]

_OTHER_VOWELS = {"a": "eio", "e": "ai", "i": "aey", "o": "au", "u": "o", "y": "i"}
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})


def languages_of(words: Iterable[str]) -> Languages:
    """The languages that have each of these lower-case words.

    Ask about all of them at once: any word not asked about before reads every dictionary.
    """
    new: dict[str, list[str]] = {word: [] for word in words if word not in _answers}
    for language in LANGUAGES if new else ():
        for word in new.keys() & _dictionary(language).keys():
            new[word].append(language)
    _answers.update((word, frozenset(found)) for word, found in new.items())
    return _answers


@cache
def english_words() -> frozenset[str]:
    """The English dictionary, in lower case."""
    return frozenset(_dictionary("en"))


def _dictionary(language: str) -> dict[str, int]:
    # The package's own loader takes three times as long, preparing for corrections. Its
    # version is pinned, and a test compares these files with what that loader gives.
    packed = (files("spellchecker") / "resources" / f"{language}.json.gz").read_bytes()
    counts: dict[str, int] = json.loads(gzip.decompress(packed))
    return counts


@dataclass(frozen=True, slots=True)
class PossibleTypo:
    """Two words, by key, of which the first may be a typo for the second."""

    typo: str
    meant: str
    written: str  # the word that differs, as the typo has it
    correct: str


@dataclass(frozen=True, slots=True)
class DroppedAccent(PossibleTypo):
    def words(self) -> tuple[str, ...]:
        return self.written, self.correct

    def is_typo(self, languages: Languages) -> bool:
        if _is_place(self.written):  # Riga is Rīga, but Montana is no Spanish montaña
            return self.correct in _place_spellings() or not languages[self.correct]
        return not languages[self.written] and (
            bool(languages[self.correct]) or len(self.written) >= SHORTEST_UNKNOWN_ACCENTED
        )


@dataclass(frozen=True, slots=True)
class Mistyping(PossibleTypo):
    phrase: tuple[str, ...]  # all the words of the correct spelling

    def words(self) -> tuple[str, ...]:
        return self.written, *self.phrase

    def is_typo(self, languages: Languages) -> bool:
        if is_listed(self.written) or not (languages[self.correct] or is_listed(self.correct)):
            return False
        # Eifel is a German word, but not in the English phrase "eifel tower".
        if len(self.phrase) > 1 and all("en" in languages[word] for word in self.phrase):
            return "en" not in languages[self.written]
        return not languages[self.written]


def is_listed(text: str) -> bool:
    """Whether the package's own lists vouch for a word or a name."""
    return list_key(text) in builtin_by_key() or _is_place(text)


def _is_place(text: str) -> bool:
    return list_key(text) in listed("places", "places")


@cache
def _place_spellings() -> frozenset[str]:
    return frozenset("".join(words_of(name)) for name in sections("lists/places")["places"])


def dropped_accents(words: Mapping[str, Words], keys: Mapping[str, str]) -> list[DroppedAccent]:
    """Words that are another word without its accents. Both mappings go by spelling."""
    found = set()
    known = set(keys.values())
    for spelling, key in keys.items():
        if key.isascii():
            continue
        joined = "".join(words[spelling])
        for table in ({}, _UMLAUTS):
            plain = unaccented(key.translate(table))
            if plain != key and plain in known:
                found.add(DroppedAccent(plain, key, unaccented(joined.translate(table)), joined))
    return list(found)


def mistypings(
    words: Mapping[str, Words], keys: Mapping[str, str], photos: Mapping[str, int]
) -> list[Mistyping]:
    """Rare words that are one typing mistake away from a common one. `photos` goes by key.

    The typos of each common spelling are looked up, so no two keywords are ever compared.
    """
    key_by_letters: dict[str, str] = {}
    for text, key in keys.items():
        letters = "".join(words[text])
        # Of two words with the same letters, as in black bird, always take the same one.
        if key_by_letters.setdefault(letters, key) > key:
            key_by_letters[letters] = key
    common = heapq.nlargest(
        MOST_MISTYPED,
        {
            (photos[key], key, words[text])
            for text, key in keys.items()
            if photos[key] >= TIMES_RARER
        },
    )
    found = []
    for count, meant, phrase in common:
        for position, correct in enumerate(phrase[:LONGEST_MISTYPED]):
            if not (SHORTEST_MISTYPED <= len(correct) <= LONGEST_MISTYPED and correct.isalpha()):
                continue
            before, after = "".join(phrase[:position]), "".join(phrase[position + 1 :])
            for written in _typos(correct):
                typo = key_by_letters.get(before + written + after)
                if typo is not None and 0 < photos[typo] * TIMES_RARER <= count:
                    found.append(Mistyping(typo, meant, written, correct, phrase))
    return found


def _typos(word: str) -> Iterator[str]:
    """The usual typos, bolder ones in longer words, whose neighbours are seldom words.

    They spare a word's ends, where one letter often makes another word.
    """
    spare = len(word) - SHORTEST_MISTYPED
    yield word + word[-1]
    for at in range(1, len(word) - 1):
        head, letter, tail = word[:at], word[at], word[at + 1 :]
        yield head + letter + letter + tail
        if letter == tail[0] or spare >= (3 if at == 1 else 1):  # sweater, seater
            yield head + tail
        if spare >= 1:
            yield head + tail[0] + letter + tail[1:]
        if spare >= 2:
            for vowel in _OTHER_VOWELS.get(letter, ""):
                yield head + vowel + tail
