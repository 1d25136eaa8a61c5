"""The keys under which spellings are compared. They are for look-up and are never shown."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache

from tagkin.vocabulary.wordlists import sections

_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")
_SEPARATORS = re.compile("[ _.,\\-\u2010-\u2014]+")
_APOSTROPHES = re.compile("['’]")
# A separator between digits, or a minus sign, has meaning: 1.4 is not 14.
_SEPARATED_NUMBER = re.compile(rf"(?<=\d){_SEPARATORS.pattern}(?=\d)|^[-.](?=\d)")
# Latin letters only: in other scripts a mark makes another letter, as in й or が.
_ACCENTS = re.compile("(?<=[a-z])[\u0300-\u036f]+")
_STROKED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "œ": "oe", "æ": "ae"})
# Not -ss, -us or -is, which are mostly singular, nor a number's or another script's letters.
_REGULAR = re.compile(r"..[a-hj-rtv-zé]s\Z")
_TAKES_ES = ("ches", "shes", "sses", "xes", "zzes")


def identity(text: str) -> str:
    """The key under which two spellings are literally the same keyword.

    Letter case, Unicode composition and white space do not count. Accents do.
    """
    if text.isascii():
        return " ".join(text.lower().split())
    decomposed = unicodedata.normalize("NFD", _INVISIBLE.sub("", text))
    return " ".join(unicodedata.normalize("NFC", decomposed.casefold()).split())


def words_of(text: str) -> list[str]:
    """The words of a keyword, in lower case and without the marks between them."""
    plain = identity(text)
    if plain.replace(" ", "").isalpha() or plain.isalnum():
        return plain.split()
    bare = _SEPARATED_NUMBER.sub("·", _APOSTROPHES.sub("", plain)).replace("&", " and ")
    return _SEPARATORS.sub(" ", bare).split() or [plain]


def word_key(text: str) -> str:
    """The key that a keyword shares with its plural, hyphenated and run-together forms.

    It needs no library: spellings with one key are one word wherever they occur.
    """
    return key_of_words(words_of(text))


def key_of_words(words: Sequence[str]) -> str:
    """`word_key`, for a caller that already has the keyword's words."""
    american, closed_compounds = _spelling_lists()
    if len(words) == 1:
        word = american.get(words[0], words[0])
        return singular(word, word)
    if not american.keys().isdisjoint(words):
        words = [american.get(word, word) for word in words]
    joined = "".join(words)
    key = singular(american.get(joined, joined), words[-1])
    return key + " " if key in closed_compounds else key


def unaccented(key: str) -> str:
    """A lower-case key as it would be typed without accents."""
    if key.isascii():
        return key
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", key.translate(_STROKED)))
    return unicodedata.normalize("NFC", bare)


def list_key(text: str) -> str:
    """The key for finding a keyword in the package's own lists, where accents do not count."""
    return unaccented(word_key(text))


@lru_cache(maxsize=4096)
def branch_key(name: str) -> str:
    """A branch's `list_key`, without the marks and numbers that sort it: `[People]`, `02_WHO`."""
    return list_key(name.lstrip("0123456789 ._-~!@#*+^|[<({").rstrip(" _~*:]>)}"))


@cache
def listed(name: str, section: str) -> frozenset[str]:
    """The `list_key` of each entry in one section of a file in `lists`."""
    return frozenset(map(list_key, sections(f"lists/{name}")[section]))


@cache
def _spelling_lists() -> tuple[dict[str, str], frozenset[str]]:
    lists = sections("lists/spelling")
    american = dict(pair.split() for pair in lists["british and american"])
    return american, frozenset(lists["closed compounds"])


def singular(joined: str, last: str) -> str:
    """The singular of a keyword whose words have been run together, `last` being its last word.

    A word that merely ends in s may lose it. That is harmless unless the rest is a word too, and
    those cases are listed as `not plurals`.
    """
    not_plurals, irregular, endings = _exceptions()
    if joined in not_plurals:
        return joined
    if last in irregular:
        return joined.removesuffix(last) + irregular[last]
    for plural, replacement in endings.get(joined[-4:], ()):
        if joined.endswith(plural):
            return joined.removesuffix(plural) + replacement
    if joined[-1:] != "s" or not _REGULAR.match(joined[-4:]):
        return joined
    if joined.endswith("ies") and len(joined) > 4:
        return joined[:-3] + "y"
    return joined[:-2] if joined.endswith(_TAKES_ES) else joined[:-1]


@cache
def _exceptions() -> tuple[frozenset[str], dict[str, str], dict[str, list[tuple[str, str]]]]:
    """Words to leave alone, irregular words, and irregular endings by their last four letters."""
    lists = sections("lists/spelling")
    irregular = dict(pair.split() for pair in lists["irregular words"])
    irregular.update((word + "s", word) for word in lists["only add s"])
    endings: dict[str, list[tuple[str, str]]] = {}
    for plural, replacement in map(str.split, lists["irregular endings"]):
        endings.setdefault(plural[-4:], []).append((plural, replacement))
    return frozenset(lists["not plurals"]), irregular, endings
