"""The library as the methods see it, rebuilt whenever the library changes."""

from __future__ import annotations

import os
import threading
from functools import partial
from pathlib import Path

import numpy as np

from tagkin.encoders import Encoder
from tagkin.encoders.classic import CLASSIC_ENCODER
from tagkin.errors import TagkinError
from tagkin.privacy import Marks, Policy
from tagkin.ranking.allowed_words import AllowedWords
from tagkin.ranking.cache import cached
from tagkin.ranking.collection import Collection, WordSpace
from tagkin.ranking.lexicon import Lexicon
from tagkin.ranking.options import CommonOptions
from tagkin.store import Snapshot, Store
from tagkin.store.vectors import row_type
from tagkin.vocabulary import ControlledVocabulary, builtin_words
from tagkin.workspace.encoder import check_encoder
from tagkin.workspace.lexicon_cache import LexiconCache
from tagkin.workspace.settings import Settings, read_settings
from tagkin.workspace.word_embeddings import WordEmbeddings


class CollectionCache:
    def __init__(self, store: Store, encoder: Encoder, words: WordEmbeddings) -> None:
        self._store, self._encoder, self._words = store, encoder, words
        self._snapshot: Snapshot | None = None
        self._collections: dict[bool, Collection] = {}
        self._lexicons = LexiconCache(self._store)
        self._marks = np.empty(0, np.int64), Marks(())
        self._lock = threading.Lock()

    def collection(self, raw: bool) -> Collection:
        with self._lock:
            generation = self._store.meta("generation", 0)
            if self._snapshot is None or self._snapshot.generation != generation:
                check_encoder(self._store, self._encoder)
                self._snapshot = Snapshot(self._store, self._words.usual_centre)
                self._collections = {}
            if raw not in self._collections:
                language = self.settings().language
                lexicon = self._lexicons.of(self._snapshot, raw).with_taxonomy(language)
                self._collections[raw] = self.collect(self._snapshot, lexicon, [])
            return self._collections[raw]

    def for_options(self, options: CommonOptions) -> tuple[Collection, AllowedWords]:
        """The words to rank, and which of them to offer."""
        collection = self.collection(options.raw)
        if len(muted := collection.lexicon.muted) or len(collection.lexicon.flat_copies):
            allow = (*options.allow, *_settings(collection, self).allowed)
            hidden = np.append(muted[:, 1], collection.lexicon.flat_copies[:, 1])
            if words := np.intersect1d(collection.lexicon.find_all(allow), hidden).tolist():
                collection = _allowing(collection, self, tuple(words))
        vocabulary: str | ControlledVocabulary = str(options.vocabulary)
        if options.vocabulary not in ("open", "library"):
            path = Path(options.vocabulary)
            if not path.is_file():
                raise TagkinError(
                    f"The vocabulary must be open, library or a file, and {path} is not."
                )
            collection, vocabulary = _controlled(collection, self, path, _version(path))
        if options.block or options.allow:  # not cached: a server's clients could pile them up
            return collection, _allowed(collection, self, vocabulary, options)
        return collection, _usually_allowed(collection, self, vocabulary)

    def policy(self) -> Policy:
        """The privacy policy with the library's names and allowed words."""
        return _policy(self.collection(raw=False), self)

    def marks(self, collection: Collection) -> Marks:
        """Reading thousands of names takes a second, and most changes leave them as they were."""
        ids, marks = self._marks
        if not np.array_equal(ids, collection.lexicon.marks):
            ids = collection.lexicon.marks
            marks = Marks(entry.keyword for entry in collection.snapshot.keywords_by_id(ids))
            self._marks = ids, marks
        return marks

    def settings(self) -> Settings:
        return read_settings(self._store)

    def collect(self, snapshot: Snapshot, lexicon: Lexicon, extra: list[str]) -> Collection:
        """A new collection, in which the `extra` words have vectors too."""
        space = partial(self._space, snapshot, lexicon, extra)
        encode = self._words.encode if self._encoder.reads_words else None
        parts = (
            snapshot,
            lexicon,
            space,
            encode,
            self._encoder.calibration,
            self._words.usual_centre,
            self._words.senses,
            lexicon.find_all(extra),
        )
        if self._encoder.name == CLASSIC_ENCODER:
            from tagkin.encoders.classic.layout import split
            from tagkin.ranking.fusion import FusedCollection

            return FusedCollection(split, *parts)
        return Collection(*parts)

    def _space(self, snapshot: Snapshot, lexicon: Lexicon, extra: list[str]) -> WordSpace:
        """Vectors for the words that `add` encoded, the built-in words, and `extra`."""
        words = [np.empty(0, np.int64)]
        vectors = [np.empty(0, row_type(self._encoder.dimensions))]
        if self._encoder.reads_words:
            if stored := snapshot.derived("words"):
                words.append(lexicon.find_all(stored["texts"].tolist()))
                vectors.append(stored["vectors"])
            words.append(lexicon.builtin)
            vectors.append(self._words.packed([word.text for word in builtin_words()]))
            words.append(np.setdiff1d(lexicon.find_all(extra), np.concatenate(words)))
            texts = [lexicon.texts[word] for word in words[-1]]
            vectors.append(self._words.packed(texts))
        found, rows = np.unique(np.concatenate(words), return_index=True)
        found, rows = found[found >= 0], rows[found >= 0]
        return WordSpace(found, np.concatenate(vectors).take(rows), lexicon.builtin)


@cached
def _settings(collection: Collection, cache: CollectionCache) -> Settings:
    return cache.settings()


@cached
def _policy(collection: Collection, cache: CollectionCache) -> Policy:
    lexicon = collection.lexicon

    def spelling(text: str) -> str:
        return text if (word := lexicon.find(text)) is None else lexicon.texts[word]

    policy = Policy((cache.marks(collection),), spelling)
    return policy.allowing(_settings(collection, cache).allowed)


@cached
def _allowing(base: Collection, cache: CollectionCache, words: tuple[int, ...]) -> Collection:
    lexicon = base.lexicon.allowing(np.array(words), base.snapshot.keyword_counts)
    return cache.collect(base.snapshot, lexicon, [])


@cached
def _controlled(
    base: Collection, cache: CollectionCache, path: Path, version: tuple[str, int]
) -> tuple[Collection, ControlledVocabulary]:
    """The collection with a keyword list's words added. `version` only keys the cache."""
    vocabulary = ControlledVocabulary.read(path)
    texts = [entry.text for entry in vocabulary.words]
    return cache.collect(base.snapshot, base.lexicon.including(texts), texts), vocabulary


def _version(path: Path) -> tuple[str, int]:
    return os.path.realpath(path), path.stat().st_mtime_ns


@cached
def _usually_allowed(
    collection: Collection, cache: CollectionCache, vocabulary: str | ControlledVocabulary
) -> AllowedWords:
    return _allowed(collection, cache, vocabulary, CommonOptions())


def _allowed(
    collection: Collection,
    cache: CollectionCache,
    vocabulary: str | ControlledVocabulary,
    options: CommonOptions,
) -> AllowedWords:
    settings, key = _settings(collection, cache), collection.lexicon.key
    unblocked = {*map(key, options.allow)}
    block = (*options.block, *(word for word in settings.blocked if key(word) not in unblocked))
    policy = Policy() if collection.lexicon.raw else cache.policy()
    return AllowedWords(
        collection.lexicon, policy, vocabulary, block, (*options.allow, *settings.allowed)
    )
