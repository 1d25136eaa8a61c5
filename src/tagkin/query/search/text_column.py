"""Finding whole words in a million short texts, by scanning them as one array of bytes.

That takes milliseconds, and needs no index that every change would have to keep up.
"""

import os
import re
import string
from collections.abc import Iterable, Sequence
from functools import reduce
from operator import iand

import numpy as np

from tagkin.privacy.tokens import UNSPACED
from tagkin.records import Flags
from tagkin.vocabulary.keys import identity, unaccented

BREAK = "\x1f"  # no phrase is found across it, as between the levels of a keyword
_BLOCK = 2**18  # bytes that stay in the processor's cache
_END, _SPACE = "\x1e", ord(" ")
_MARKS = (string.punctuation + string.whitespace).encode()
_PLAIN = bytes.maketrans(_MARKS, b" " * len(_MARKS)).lower()
_WIDE_MARKS = re.compile("[\xa1-\xbf\u2010-\u205e\u3001-\u3003\u3008-\u3011\uff01-\uff0f\uff1f]")
_UNSPACED = re.compile(f"[{UNSPACED}]")


class TextColumn:
    """Letter case, accents and punctuation do not count."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._letters = _as_letters(texts)
        self._ends = np.flatnonzero(self._letters == ord(_END))
        self._frequency = np.bincount(self._letters[::31], minlength=256)

    def filled(self) -> Flags:
        """Which texts have a word."""
        flags: Flags = np.diff(self._ends, prepend=-1) > 2
        return flags

    def containing(self, phrases: Iterable[str], *, whole: bool = True) -> Flags:
        """Which texts have any of these phrases, or if not `whole` a longer one that starts so."""
        found = np.zeros(len(self._ends), bool)
        needles = {_as_letters([phrase])[:-1].tobytes() for phrase in phrases} - {b" "}
        needles = needles if whole else {needle[:-1] for needle in needles}
        # The forms of one word share a scan.
        for start in {needle[:3] for needle in needles} if len(found) else ():
            alike = [needle for needle in needles if needle.startswith(start)]
            shared = os.path.commonprefix(alike) or b""  # noqa: RUF071
            candidates = self._spelling(self._candidates(shared), shared, 0)
            for needle in alike:
                places = self._spelling(candidates, needle, len(shared))
                found[np.searchsorted(self._ends, places)] = True
        return found

    def _candidates(self, needle: bytes) -> np.ndarray:
        """The places that have its three rarest letters. One alone would leave far too many."""
        rarest = sorted(range(len(needle)), key=lambda at: self._frequency[needle[at]])[:3]
        letters, found = self._letters, [np.empty(0, np.int64)]
        for start in range(0, last := len(letters) - len(needle) + 1, _BLOCK):
            end = min(start + _BLOCK, last)
            same = (letters[start + at : end + at] == needle[at] for at in rarest)
            found.append(start + np.flatnonzero(reduce(iand, same)))
        return np.concatenate(found)

    def _spelling(self, places: np.ndarray, needle: bytes, start: int) -> np.ndarray:
        for at in range(start, len(needle)):
            places = places[self._letters.take(places + at, mode="clip") == needle[at]]
        return places


def _as_letters(texts: Sequence[str]) -> np.ndarray:
    """Each text as " word word ", followed by `_END`."""
    plain = [(text if text.isascii() else _folded(text)).replace(_END, " ") for text in texts]
    joined = f" {_END} ".join([*plain, ""]).replace(BREAK, f" {BREAK} ")
    letters = np.frombuffer(f" {joined}"[:-1].encode(errors="replace").translate(_PLAIN), np.uint8)
    spaces = letters == _SPACE
    spaces[1:] &= spaces[:-1].copy()
    spaces[:1] = False
    kept: np.ndarray = letters[~spaces]
    return kept


def _folded(text: str) -> str:
    """In a script without spaces, each character counts as a word."""
    plain = BREAK.join(unaccented(identity(level)) for level in text.split(BREAK))
    return _UNSPACED.sub(r" \g<0> ", _WIDE_MARKS.sub(" ", plain))
