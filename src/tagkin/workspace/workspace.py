"""What every job on a library is handed."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from itertools import chain
from operator import attrgetter
from pathlib import Path

from tagkin.errors import TagkinError
from tagkin.privacy import POLICY_VERSION, Policy
from tagkin.ranking.collection import Collection
from tagkin.records import PathLike
from tagkin.sources import locate
from tagkin.store import Damaged, Store, StoredPhoto, Transaction
from tagkin.workspace.collection_cache import CollectionCache
from tagkin.workspace.encoder import encoder_for, record_of, require_same, unknown_encoder
from tagkin.workspace.rejudge import JUDGED_BY, rejudge
from tagkin.workspace.scheduler import Scheduler
from tagkin.workspace.settings import Settings, read_settings
from tagkin.workspace.word_embeddings import WordEmbeddings


class Workspace:
    """The store in the folder `path`, its encoder, and their caches. Threads may share one.

    `encoder` names the model of a new library. An existing one refuses any but its own.
    """

    def __init__(self, path: Path, encoder: str | None = None) -> None:
        self.path = path
        self.scheduler = Scheduler()
        self._open(encoder)
        self._rejudge_keywords()

    @property
    def settings(self) -> Settings:
        return read_settings(self.store)

    def collection(self, raw: bool = False) -> Collection:
        """The library as it is now, for ranking. If `raw`, spellings are not pooled."""
        return self.collections.collection(raw)

    def policy(self) -> Policy:
        """What may be shown, sent or exported, by the names that the library knows now."""
        return self.collections.policy()

    def photo(self, file: PathLike) -> StoredPhoto | None:
        """The stored record of this file, if there is one."""
        names = [locate(os.fspath(file))[0], os.fspath(file)]
        with self.store.reading() as reader:
            return next(iter(reader.photos(names).values()), None)

    def photos(self, prefix: str = "") -> Iterator[StoredPhoto]:
        """The photos whose absolute names start with `prefix`, in the order of their names."""
        pages = self.store.pages(lambda r, at: r.photos_from(prefix, at), attrgetter("file"), "")
        return chain.from_iterable(pages)

    @contextmanager
    def writing(self) -> Iterator[Transaction]:
        """A transaction that also records the encoder, and refuses a library of another one."""
        encoder = self.encoder
        with self.store.writing() as transaction:
            require_same(transaction.encoder(), encoder)
            transaction.put_meta("encoder", asdict(record_of(encoder)))
            if not transaction.keyword_count():
                transaction.put_meta(JUDGED_BY, POLICY_VERSION)
            yield transaction

    def require_stored(self, *or_files: str) -> None:
        """Refuse a folder with neither a library nor any of these files: its name may be a typo."""
        if not (self.store.exists() or any((self.path / name).exists() for name in or_files)):
            raise TagkinError(f"There is no library in {self.path}.")

    def reopen(self, encoder: str | None) -> None:
        """Start afresh after the encoder or the database file has been replaced."""
        self.store.close()
        self._open(encoder)

    def close(self) -> None:
        """Let go of the files. They are opened again by the next use."""
        self.store.close()
        self.collections = CollectionCache(self.store, self.encoder, self.words)

    def _rejudge_keywords(self) -> None:
        # A read-only or damaged library keeps its old ones. The policy judges what is shown anyway.
        with suppress(TagkinError):
            if self.store.exists() and self.store.meta(JUDGED_BY) != POLICY_VERSION:
                with self.store.writing() as transaction:
                    rejudge(transaction)

    def _open(self, encoder: str | None) -> None:
        self.store, self.asked_encoder = Store(self.path), encoder
        try:
            with self.store.reading() as reader:
                recorded = reader.encoder()
        except Damaged as damage:  # any use raises it again, but `check` can be called
            self.encoder = encoder_for(None, encoder) if encoder else unknown_encoder(damage)
        else:
            self.encoder = encoder_for(recorded, encoder)
        self.words = WordEmbeddings(self.encoder)
        self.collections = CollectionCache(self.store, self.encoder, self.words)
