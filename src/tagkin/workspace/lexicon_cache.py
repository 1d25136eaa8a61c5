"""A large vocabulary's lexicons are kept in the library, since making one takes seconds."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from functools import cache

from tagkin.gc_pause import gc_paused
from tagkin.ranking.lexicon import Lexicon
from tagkin.store import Reader, Snapshot, Store, StoredKeyword, Transaction
from tagkin.store.store import LEXICONS
from tagkin.vocabulary import builtin_words
from tagkin.vocabulary.wordlists import sections

MOST_KEYWORDS_UNSAVED = 20_000

_NAMES = {False: "lexicon", True: "raw lexicon"}
_LAYOUT = 4  # rises with any change to how keys are made or to `Lexicon.as_arrays`


class LexiconCache:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._loaded: dict[bool, tuple[int, Lexicon]] = {}

    @gc_paused()
    def of(self, snapshot: Snapshot, raw: bool) -> Lexicon:
        saved, photos = self._saved(raw), snapshot.keyword_counts
        if saved is None or len(saved.word_of_keyword) > len(photos):
            return Lexicon(snapshot.keywords, raw=raw)
        return saved.updated(snapshot.keywords_from(len(saved.word_of_keyword)), photos)

    def _saved(self, raw: bool) -> Lexicon | None:
        with self._store.reading() as reader:
            changes = saved_at(reader)
            if changes is None:
                return None
            current = raw in self._loaded and self._loaded[raw][0] == changes
            arrays = None if current else reader.derived(_NAMES[raw])
        if arrays:
            self._loaded[raw] = changes, Lexicon.from_arrays(arrays, raw=raw)
        return self._loaded[raw][1] if current or arrays else None


def saved_at(reader: Reader) -> int | None:
    """The library's count of changes when lexicons were saved that this release can use."""
    changes, edition = reader.meta(LEXICONS, (None, None))
    return changes if changes is not None and edition == _edition() else None


def made_from(keywords: Sequence[StoredKeyword]) -> dict[bool, Lexicon]:
    """The lexicons that are worth saving, by whether they are raw."""
    large = len(keywords) > MOST_KEYWORDS_UNSAVED
    return {raw: Lexicon(keywords, raw=raw) for raw in _NAMES if large}


def save(transaction: Transaction, lexicons: dict[bool, Lexicon], changes: int) -> None:
    for raw, lexicon in lexicons.items():
        transaction.put_derived(_NAMES[raw], lexicon.as_arrays())
        transaction.put_meta(LEXICONS, (changes, _edition()))


@cache
def _edition() -> int:
    """Changes with whatever a lexicon takes from the package."""
    words = [(word.text, word.commonness) for word in builtin_words()]
    return zlib.crc32(ascii((_LAYOUT, words, sections("lists/spelling"))).encode())
