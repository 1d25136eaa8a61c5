"""Cutting a keyword, title or file name into words, however they were run together."""

import re
import unicodedata
from collections.abc import Container, Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from tagkin.vocabulary.builtin import builtin_by_key
from tagkin.vocabulary.keys import identity, list_key, listed, unaccented
from tagkin.vocabulary.wordlists import sections

# Scripts without spaces count a character as a word, so that a name is found inside a sentence.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uff66-\uff9f"
_MARKS = "\u00ad\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0970-\u0dff\u200b-\u200d"
_TOKEN = re.compile(rf"[{UNSPACED}]|\d+|(?:[^\W\d_{UNSPACED}]|[{_MARKS}])+")
_ACCENTS = re.compile("[\u0300-\u036f\u200c\u200d]")
DOUBTFUL_GIVEN_NAMES = ("mostly given names", "given names and words")  # sections of the list
_LONGEST_PHRASE = 5  # words
LONGEST_COMPOUND = 40  # letters


class Token(NamedTuple):
    key: str  # in lower case, without accents
    start: int
    end: int
    capital: bool


@lru_cache(maxsize=4)  # the policy looks at a text several times over
def tokenise(text: str) -> tuple[Token, ...]:
    """`AnnaKowalski2019` is three tokens. `text` should be composed (NFC)."""
    tokens = []
    for match in _TOKEN.finditer(text):
        word, at = match[0], match.start()
        cuts = [0, len(word)]
        if not (word[1:].islower() or word.isupper()):
            cuts[1:1] = (n for n in range(1, len(word)) if _starts_word(word, n))
        for a, b in pairwise(cuts):
            tokens.append(Token(fold(word[a:b]), at + a, at + b, not word[a].islower()))
    return tuple(tokens)


def fold(word: str) -> str:
    if word.isascii():
        return word.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", identity(word)))
    return unaccented(unicodedata.normalize("NFC", bare))


@cache
def name_list(section: str) -> frozenset[str]:
    """A section of the list of names, with each entry's tokens run together."""
    entries = sections("lists/names")[section]
    return frozenset(fold(re.sub(r"\W", "", entry)) for entry in entries)


def is_everyday(text: str) -> bool:
    return list_key(text) in builtin_by_key()


def is_place(text: str) -> bool:
    key = list_key(text)
    return key in listed("places", "places") or key in listed("places", "landmarks")


def is_ordinary(text: str) -> bool:
    """Whether a word or a phrase means something else as well as, or rather than, a person."""
    key = fold(re.sub(r"\W", "", text))
    lists = ("ordinary words", *DOUBTFUL_GIVEN_NAMES, "not people", "beside a name")
    return any(key in name_list(name) for name in lists) or is_everyday(text) or is_place(text)


def phrases_around(text: str, tokens: Sequence[Token], first: int, last: int) -> Iterator[str]:
    """The stretches of `text` that hold these tokens, starting with just those."""
    for start in range(first, max(last - _LONGEST_PHRASE, -1), -1):
        for end in range(last, min(start + _LONGEST_PHRASE, len(tokens))):
            yield text[tokens[start].start : tokens[end].end]


def is_in_ordinary_phrase(text: str, tokens: Sequence[Token], first: int, last: int) -> bool:
    """Ben is nobody in "Big Ben", nor is Anna in "St. Anna"."""
    if first and tokens[first - 1].key in name_list("saints"):
        return True
    own = tokens[last].end - tokens[first].start + len("'s")
    return any(len(p) > own and is_ordinary(p) for p in phrases_around(text, tokens, first, last))


def is_compound_of(word: str, names: Container[str], *, everyday: bool) -> bool:
    """Whether a word is one of the names run together with others or with words like "wedding".

    With `everyday`, a name of four letters or more may also be joined to everyday words.
    """
    if not 6 <= len(word) <= LONGEST_COMPOUND:
        return False
    glue = [*map(name_list, ("beside a name", "between names", "given names"))]
    # By position: the longest name so far, and whether an everyday word was needed to get there.
    reached: dict[int, set[tuple[int, bool]]] = {0: {(0, False)}}
    for start in range(len(word)):
        for end in range(start + 2, len(word) + 1) if start in reached else ():
            piece = word[start:end]
            named = len(piece) > 2 and (piece in names or piece.removesuffix("s") in names)
            plain = not named and not any(piece in words for words in glue)
            if plain and not (everyday and len(piece) > 3 and is_everyday(piece)):
                continue
            length = len(piece) * named
            after = {(max(longest, length), loose or plain) for longest, loose in reached[start]}
            reached.setdefault(end, set()).update(after)
    return any(longest > 2 + loose for longest, loose in reached.get(len(word), ()))


def _starts_word(word: str, at: int) -> bool:
    """The `K` of `AnnaKowalski`, and of `ANNAKowalski`."""
    return word[at].isupper() and (word[at - 1].islower() or word[at + 1 : at + 2].islower())
