"""The Python API. The command line, the HTTP API and the evaluation all call it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike
from PIL.Image import Image

from tagkin.errors import PhotoError, TagkinError
from tagkin.folders import library_folder
from tagkin.ingest.add import AddJob, AddReport
from tagkin.ingest.confirm import Ticks, confirm
from tagkin.ingest.photo import Photo, photo_from
from tagkin.ingest.scan import Scanner
from tagkin.ingest.streams import Approve, Locations, Stream
from tagkin.library import exporting, snippets
from tagkin.maintenance.check import check
from tagkin.maintenance.dump import dump
from tagkin.maintenance.reencode import reencode
from tagkin.maintenance.refresh import refresh
from tagkin.maintenance.relocate import relocate
from tagkin.maintenance.remove import remove, remove_lists
from tagkin.maintenance.restore import restore
from tagkin.progress import OnProgress, silent
from tagkin.query import completion, related
from tagkin.query.batch import suggest_all
from tagkin.query.feedback_files import Round, read_rounds
from tagkin.query.search import Match, search_like, search_words
from tagkin.query.suggest import Shoot, Suggestions
from tagkin.ranking.collection import Collection
from tagkin.ranking.feedback import Accepted, Feedback, Rejected
from tagkin.ranking.methods import parts_for
from tagkin.ranking.options import Options, word_list
from tagkin.records import Failure
from tagkin.sources import locate
from tagkin.sources.folder import PhotoSource
from tagkin.store import FORMAT_VERSION, Damaged, Store, StoredPhoto, Transaction
from tagkin.store.vectors import as_stored
from tagkin.workspace.collection_cache import CollectionCache
from tagkin.workspace.encoder import encoder_for, record_of, require_same, unknown_encoder
from tagkin.workspace.settings import Settings, settings_from
from tagkin.workspace.word_embeddings import WordEmbeddings
from tagkin.writeback import undo
from tagkin.writeback.write import write

PathLike = str | os.PathLike[str]
Picture = Photo | PathLike | bytes | Image | ArrayLike


class Library:
    """Keyworded photos in a folder on disk, and the suggestions that they give.

    The folder is made by the first change, so a new library can suggest from the built-in words
    at once. `encoder` chooses the model of a new library, and `progress` is called during long
    jobs. Threads may share a Library, and processes a folder.
    """

    def __init__(
        self,
        path: PathLike | None = None,
        *,
        encoder: str | None = None,
        progress: OnProgress = silent,
    ) -> None:
        self.path = Path(os.path.abspath(os.path.expanduser(path or library_folder())))
        self.progress = progress
        self._open(encoder)

    def add(
        self,
        *sources: Locations,
        reroot: Mapping[str, str] | None = None,
        progress: OnProgress | None = None,
        approve: Approve | None = None,
        ray: str | None = None,
    ) -> AddReport:
        """Take in folders, photos, manifests and catalogues; a second time, only what changed.

        `approve` hears the name and the size in bytes of a large download before it starts.
        `ray` is the address of a Ray cluster, which then decodes and encodes the photos.
        """
        stream = Stream(sources, reroot)
        stream.announce_downloads(approve, progress or self.progress)
        adding = AddJob(self, progress or self.progress)
        for dumped in stream.take_dumps():
            restore(self, dumped, adding.report, progress or self.progress)
        for name, lists in stream.take_keyword_lists().items():
            adding.add_keyword_lists(name, lists.lists())
        adding.add_photos(stream, ray)
        self.refresh(progress or self.progress)
        return adding.report

    def confirm(self, *reviewed: Suggestions | Ticks) -> None:
        """Make reviewed photos part of the library, with their ticks. No photo file changes."""
        confirm(self, reviewed)
        self.refresh(self.progress)

    def suggest(
        self,
        photo: Picture,
        n: int = Options.n,
        *,
        accept: Accepted = (),
        reject: Rejected = (),
        shoot: Shoot = (),
        without: Iterable[str] = (),
        **options: Any,
    ) -> Suggestions:
        """Keywords for a path, bytes, a PIL image or a vector. `options` are those of `Options`.

        `shoot` holds the reviewed suggestions of other photos, whose ticks then help this one.
        """
        chosen = Options(n=n, **options)
        feedback = Feedback.of(accept, reject, raw=chosen.raw)
        parts_for(chosen)
        return Suggestions(self, self.look(photo), chosen, feedback, shoot, without)

    def suggest_all(
        self,
        *sources: Locations,
        accept: Accepted = (),
        reject: Rejected = (),
        reject_rest: bool = False,
        feedback: PathLike | None = None,
        **options: Any,
    ) -> Iterator[Suggestions | Failure]:
        """Like `suggest` for all the photos of folders and manifests, in order and at full speed.

        `accept` and `reject` hold for every photo, and `feedback` names a file of single verdicts.
        """
        chosen = Options(**options)
        for_all = Round(Feedback.of(accept, reject, raw=chosen.raw), reject_rest)
        parts_for(chosen)
        rounds = read_rounds(Path(feedback), chosen.raw) if feedback else ()
        return suggest_all(self, Stream(sources), chosen, for_all, rounds)

    def look(self, photo: Picture) -> Photo:
        """Read and encode a photo once, for any number of suggestions or searches."""
        identity = self.encoder.identity
        if isinstance(photo, Photo):
            if photo.encoder not in ("", identity):
                name = photo.name or "A photo"
                raise PhotoError(f"{name} was looked at with another encoder. Look at it again.")
            return photo
        if isinstance(photo, str | os.PathLike):
            (result,) = self.look_all(PhotoSource(os.fspath(photo)))
            if isinstance(result, Failure):
                raise PhotoError(f"{result.file}: {result.cause}")
            return result
        if isinstance(photo, bytes | Image):
            return photo_from(self.store, self.scanner.scan_picture(photo), identity)
        self.check_encoder()
        return Photo(as_stored(self.scanner.checked(photo)), encoder=identity)

    def look_all(self, *sources: Locations) -> Iterator[Photo | Failure]:
        """Like `look` for all the photos of folders and manifests, in order and at full speed."""
        store, identity = self.store, self.encoder.identity
        for look in self.scanner.scan_all(Stream(sources).records()):
            yield look if isinstance(look, Failure) else photo_from(store, look, identity)

    def search(self, words: str = "", *, like: Picture | None = None, n: int = 20) -> list[Match]:
        """The library's photos that match some words, or that look like a photo."""
        if bool(words.strip()) == (like is not None):
            raise TagkinError("Search either by words or by a photo.")
        Options(n=n)
        return (
            search_words(self, words, n) if like is None else search_like(self, self.look(like), n)
        )

    # Each of these is a function in its own module, with the library as its first argument.
    write = write
    undo = undo.undo
    export = exporting.export
    related = related.related
    fetch_snippets = snippets.fetch_snippets
    complete = completion.complete
    remove = remove
    remove_lists = remove_lists
    check = check
    relocate = relocate
    reencode = reencode
    dump = dump

    def photo(self, file: PathLike) -> StoredPhoto | None:
        """What the library holds for one file."""
        names = [locate(os.fspath(file))[0], os.fspath(file)]
        with self.store.reading() as reader:
            return next(iter(reader.photos(names).values()), None)

    def photos(self, prefix: str = "") -> Iterator[StoredPhoto]:
        """The photos whose absolute names start with `prefix`, in the order of their names."""
        after = ""
        while True:
            with self.store.reading() as reader:
                page = reader.photos_from(prefix, after)
            if not page:
                return
            yield from page
            after = page[-1].file

    def info(self) -> dict[str, Any]:
        collection = self.collection(raw=True)
        return {
            "path": str(self.path),
            "photos": collection.snapshot.photos,
            "keyworded": collection.snapshot.voters,
            "keywords": int((collection.lexicon.counts > 0).sum()),
            "encoder": self.encoder.identity,
            "dimensions": self.encoder.dimensions,
            "format": FORMAT_VERSION,
            "bytes": _size_on_disk(self.path) if self.store.exists() else 0,
        }

    @property
    def settings(self) -> Settings:
        with self.store.reading() as reader:
            stored = reader.meta("settings", {})
        try:
            return settings_from(stored)
        except TagkinError as error:
            raise Damaged(str(error)) from None

    def configure(self, **changes: Any) -> None:
        """Change some of the `Settings`."""
        for name in changes.keys() & {"blocked", "allowed"}:
            changes[name] = word_list(name, changes[name])
        with self.writing() as transaction:
            changed = replace(self.settings, **changes)
            transaction.put_meta("settings", asdict(changed))

    def close(self) -> None:
        self.store.close()
        self.collections = CollectionCache(self)

    def __enter__(self) -> Library:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def refresh(self, progress: OnProgress) -> None:
        """The slow work after a change of photos. A server puts it off until it has answered."""
        refresh(self, progress)

    def collection(self, raw: bool = False) -> Collection:
        return self.collections.collection(raw)

    def check_encoder(self) -> None:
        """Another program may have started this library with another encoder meanwhile."""
        with self.store.reading() as reader:
            require_same(reader.encoder(), self.encoder)

    @contextmanager
    def writing(self) -> Iterator[Transaction]:
        encoder = self.encoder
        with self.store.writing() as transaction:
            require_same(transaction.encoder(), encoder)
            transaction.put_meta("encoder", asdict(record_of(encoder)))
            yield transaction

    def require_stored(self, *or_files: str) -> None:
        """For the jobs in which an empty result would hide a slip in the library's name."""
        if not (self.store.exists() or any((self.path / name).exists() for name in or_files)):
            raise TagkinError(f"There is no library in {self.path}.")

    def reopen(self, encoder: str | None) -> None:
        """After a change of encoder or of database. Earlier suggestions keep the old store."""
        self.store.close()
        self._open(encoder)

    def _open(self, encoder: str | None) -> None:
        self.store, self.asked_encoder = Store(self.path), encoder
        try:
            with self.store.reading() as reader:
                recorded = reader.encoder()
        except Damaged as damage:  # any use raises it again, but `check` can be called
            self.encoder = encoder_for(None, encoder) if encoder else unknown_encoder(damage)
        else:
            self.encoder = encoder_for(recorded, encoder)
        self.scanner = Scanner(self.store, self.encoder)
        self.words = WordEmbeddings(self.encoder)
        self.collections = CollectionCache(self)


def _size_on_disk(folder: Path) -> int:
    total = 0
    for file in folder.rglob("*"):
        with suppress(OSError):  # a writer's journal comes and goes
            total += file.stat().st_size
    return total
