"""The library as the rankers see it, rebuilt whenever the library changes."""

from __future__ import annotations

import os
import threading
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from tagkin.encoders.classic import CLASSIC_ENCODER
from tagkin.errors import TagkinError
from tagkin.ranking.allowed_words import AllowedWords
from tagkin.ranking.collection import Collection
from tagkin.ranking.lexicon import Lexicon
from tagkin.ranking.options import Options
from tagkin.ranking.wordspace import WordSpace
from tagkin.store import Snapshot
from tagkin.store.vectors import unpack
from tagkin.vocabulary import ControlledVocabulary, builtin_words
from tagkin.workspace.lexicon_cache import LexiconCache

if TYPE_CHECKING:
    from tagkin.library.library import Library


class CollectionCache:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._snapshot: Snapshot | None = None
        self._collections: dict[bool, Collection] = {}
        self._lexicons = LexiconCache(library.store)
        self._lock = threading.Lock()

    def collection(self, raw: bool) -> Collection:
        library = self._library
        with self._lock:
            with library.store.reading() as reader:
                generation = reader.meta("generation", 0)
            if self._snapshot is None or self._snapshot.generation != generation:
                library.check_encoder()
                self._snapshot = Snapshot(library.store, library.words.usual_centre)
                self._collections = {}
            if raw not in self._collections:
                lexicon = self._lexicons.of(self._snapshot, raw)
                self._collections[raw] = self._collect(self._snapshot, lexicon, [])
            return self._collections[raw]

    def for_options(self, options: Options) -> tuple[Collection, AllowedWords]:
        """The words to rank, and which of them to offer."""
        collection = self.collection(options.raw)
        vocabulary: str | ControlledVocabulary = str(options.vocabulary)
        if options.vocabulary not in ("open", "library"):
            collection, vocabulary = self._controlled(collection, Path(options.vocabulary))
        settings = collection.kept("settings", lambda: self._library.settings)
        key = collection.lexicon.key
        allowed = {*map(key, options.allow)}
        block = (*options.block, *(word for word in settings.blocked if key(word) not in allowed))
        allow = (*options.allow, *settings.allowed)
        allowed_words = partial(AllowedWords, collection.lexicon, vocabulary, block, allow)
        if options.block or options.allow:  # not kept: a server's clients could pile them up
            return collection, allowed_words()
        return collection, collection.kept(("shelf", vocabulary), allowed_words)

    def _controlled(self, base: Collection, path: Path) -> tuple[Collection, ControlledVocabulary]:
        def widen() -> tuple[Collection, ControlledVocabulary]:
            vocabulary = ControlledVocabulary.read(path)
            texts = [term.text for term in vocabulary.terms]
            return self._collect(base.snapshot, base.lexicon.including(texts), texts), vocabulary

        if not path.is_file():
            raise TagkinError(f"The vocabulary must be open, library or a file, and {path} is not.")
        return base.kept((os.path.realpath(path), path.stat().st_mtime_ns), widen)

    def _collect(self, snapshot: Snapshot, lexicon: Lexicon, extra: list[str]) -> Collection:
        library = self._library
        space = partial(self._space, snapshot, lexicon, extra)
        encode = library.words.encode if library.encoder.reads_words else None
        if library.encoder.name == CLASSIC_ENCODER:
            from tagkin.encoders.classic.layout import split
            from tagkin.ranking.fusion import FusedCollection

            return FusedCollection(split, snapshot, lexicon, space, encode)
        return Collection(snapshot, lexicon, space, encode)

    def _space(self, snapshot: Snapshot, lexicon: Lexicon, extra: list[str]) -> WordSpace:
        """Vectors for the words that `add` encoded, the built-in words, and `extra`."""
        library = self._library
        words = [np.empty(0, np.int64)]
        vectors = [np.empty((0, library.encoder.dimensions), np.float32)]
        if library.encoder.reads_words:
            if stored := snapshot.derived("words"):
                words.append(lexicon.find_all(stored["texts"].tolist()))
                vectors.append(unpack(stored["vectors"]))
            words.append(lexicon.builtin)
            vectors.append(library.words.encode([word.text for word in builtin_words()]))
            words.append(np.setdiff1d(lexicon.find_all(extra), np.concatenate(words)))
            texts = [lexicon.texts[word] for word in words[-1]]
            vectors.append(library.words.encode(texts, library.progress))
        found, rows = np.unique(np.concatenate(words), return_index=True)
        found, rows = found[found >= 0], rows[found >= 0]
        return WordSpace(found, np.concatenate(vectors)[rows], lexicon.builtin)
