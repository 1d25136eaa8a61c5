"""The library as the rankers see it, rebuilt whenever the library changes."""

from __future__ import annotations

import os
import threading
from functools import partial
from pathlib import Path

import numpy as np

from tagkin.encoders import Encoder
from tagkin.encoders.classic import CLASSIC_ENCODER
from tagkin.errors import TagkinError
from tagkin.progress import OnProgress, silent
from tagkin.ranking.allowed_words import AllowedWords
from tagkin.ranking.collection import Collection
from tagkin.ranking.lexicon import Lexicon
from tagkin.ranking.options import Options
from tagkin.ranking.wordspace import WordSpace
from tagkin.store import Snapshot, Store
from tagkin.store.vectors import unpack
from tagkin.vocabulary import ControlledVocabulary, builtin_words
from tagkin.workspace.encoder import check_encoder
from tagkin.workspace.lexicon_cache import LexiconCache
from tagkin.workspace.settings import read_settings
from tagkin.workspace.word_embeddings import WordEmbeddings


class CollectionCache:
    def __init__(self, store: Store, encoder: Encoder, words: WordEmbeddings) -> None:
        self._store, self._encoder, self._words = store, encoder, words
        self._snapshot: Snapshot | None = None
        self._collections: dict[bool, Collection] = {}
        self._lexicons = LexiconCache(self._store)
        self._lock = threading.Lock()

    def collection(self, raw: bool) -> Collection:
        with self._lock:
            with self._store.reading() as reader:
                generation = reader.meta("generation", 0)
            if self._snapshot is None or self._snapshot.generation != generation:
                check_encoder(self._store, self._encoder)
                self._snapshot = Snapshot(self._store, self._words.usual_centre)
                self._collections = {}
            if raw not in self._collections:
                lexicon = self._lexicons.of(self._snapshot, raw)
                self._collections[raw] = self._collect(self._snapshot, lexicon, [], silent)
            return self._collections[raw]

    def for_options(
        self, options: Options, progress: OnProgress = silent
    ) -> tuple[Collection, AllowedWords]:
        """The words to rank, and which of them to offer."""
        collection = self.collection(options.raw)
        vocabulary: str | ControlledVocabulary = str(options.vocabulary)
        if options.vocabulary not in ("open", "library"):
            collection, vocabulary = self._controlled(
                collection, Path(options.vocabulary), progress
            )
        settings = collection.kept("settings", lambda: read_settings(self._store))
        key = collection.lexicon.key
        allowed = {*map(key, options.allow)}
        block = (*options.block, *(word for word in settings.blocked if key(word) not in allowed))
        allow = (*options.allow, *settings.allowed)
        allowed_words = partial(AllowedWords, collection.lexicon, vocabulary, block, allow)
        if options.block or options.allow:  # not kept: a server's clients could pile them up
            return collection, allowed_words()
        return collection, collection.kept(("shelf", vocabulary), allowed_words)

    def _controlled(
        self, base: Collection, path: Path, progress: OnProgress
    ) -> tuple[Collection, ControlledVocabulary]:
        def widen() -> tuple[Collection, ControlledVocabulary]:
            vocabulary = ControlledVocabulary.read(path)
            texts = [term.text for term in vocabulary.words]
            return self._collect(
                base.snapshot, base.lexicon.including(texts), texts, progress
            ), vocabulary

        if not path.is_file():
            raise TagkinError(f"The vocabulary must be open, library or a file, and {path} is not.")
        return base.kept((os.path.realpath(path), path.stat().st_mtime_ns), widen)

    def _collect(
        self, snapshot: Snapshot, lexicon: Lexicon, extra: list[str], progress: OnProgress
    ) -> Collection:
        space = partial(self._space, snapshot, lexicon, extra, progress)
        encode = self._words.encode if self._encoder.reads_words else None
        if self._encoder.name == CLASSIC_ENCODER:
            from tagkin.encoders.classic.layout import split
            from tagkin.ranking.fusion import FusedCollection

            return FusedCollection(split, snapshot, lexicon, space, encode)
        return Collection(snapshot, lexicon, space, encode)

    def _space(
        self, snapshot: Snapshot, lexicon: Lexicon, extra: list[str], progress: OnProgress
    ) -> WordSpace:
        """Vectors for the words that `add` encoded, the built-in words, and `extra`."""
        words = [np.empty(0, np.int64)]
        vectors = [np.empty((0, self._encoder.dimensions), np.float32)]
        if self._encoder.reads_words:
            if stored := snapshot.derived("words"):
                words.append(lexicon.find_all(stored["texts"].tolist()))
                vectors.append(unpack(stored["vectors"]))
            words.append(lexicon.builtin)
            vectors.append(self._words.encode([word.text for word in builtin_words()]))
            words.append(np.setdiff1d(lexicon.find_all(extra), np.concatenate(words)))
            texts = [lexicon.texts[word] for word in words[-1]]
            vectors.append(self._words.encode(texts, progress))
        found, rows = np.unique(np.concatenate(words), return_index=True)
        found, rows = found[found >= 0], rows[found >= 0]
        return WordSpace(found, np.concatenate(vectors)[rows], lexicon.builtin)
