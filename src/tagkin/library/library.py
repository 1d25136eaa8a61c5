"""The Python API. The command line, the HTTP API and the evaluation all call it.

Jobs other than suggesting are imported by their methods, so that a command loads only its own.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PIL.Image import Image

from tagkin.captions.server import CaptionServer, named_server
from tagkin.encoders import Encoder
from tagkin.errors import TagkinError
from tagkin.feedback import Accepted, Feedback, Rejected
from tagkin.folders import library_folder
from tagkin.ingest.identify import Identifier
from tagkin.ingest.photo import Photo, Picture, look, look_all
from tagkin.ingest.streams import Approve, Locations, Stream
from tagkin.metadata import Edit, Placement
from tagkin.privacy import Policy
from tagkin.progress import OnProgress, silent
from tagkin.query.batch import FeedbackLine, read_rounds, suggest_all
from tagkin.query.completion import Completion, complete
from tagkin.query.keyworded import KeywordedPhotos
from tagkin.query.public import PublicPhoto, public_photos
from tagkin.query.related import Related, related
from tagkin.query.suggest import Query
from tagkin.query.suggestions import Reviewed, Suggestions, file_names, shoot_of, ticks_of
from tagkin.query.upload import Upload
from tagkin.ranking.methods import Options
from tagkin.ranking.options import word_list
from tagkin.records import Caption, Failure, PathLike
from tagkin.store import FORMAT_VERSION, Store, StoredPhoto
from tagkin.workspace.settings import Settings
from tagkin.workspace.workspace import Workspace

if TYPE_CHECKING:
    from tagkin.audit import Finding, Kind, Verdict
    from tagkin.export import Export, Profile
    from tagkin.ingest.add import AddReport
    from tagkin.maintenance.check import CheckReport
    from tagkin.maintenance.dump import DumpReport
    from tagkin.maintenance.keywords.listing import KeywordCount
    from tagkin.maintenance.keywords.merges import Merge
    from tagkin.maintenance.keywords.renaming import Action
    from tagkin.maintenance.reencode import ReencodeReport
    from tagkin.maintenance.relocate import RelocateReport
    from tagkin.query.search.results import Matches
    from tagkin.query.snippets import SnippetReport
    from tagkin.relations.snippets import SnippetSource
    from tagkin.review import Review
    from tagkin.writeback.results import Batch
    from tagkin.writeback.write import Target


class Library:
    """Keyworded photos in a folder on disk, and the suggestions that they give.

    The folder is made by the first change, so a new library can suggest from the built-in words
    at once. `encoder` chooses the model of a new library. `progress` is called during long jobs
    that are not given one of their own. Threads may share a Library, and processes a folder.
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
        self.workspace = Workspace(self.path, encoder)

    # Taking photos in

    def add(
        self,
        *sources: Locations,
        reroot: Mapping[str, str] | None = None,
        approve: Approve | None = None,
        ray: str | None = None,
        progress: OnProgress | None = None,
    ) -> AddReport:
        """Take in folders, photos, manifests and catalogues; a second time, only what changed.

        `reroot` maps the folders that a catalogue names to where they are now. `approve` is
        given the name and the size in bytes of a large download, and says whether to start it.
        `ray` is the address of a Ray cluster, which then decodes and encodes the photos.
        Returns counts, and the photos that failed.
        """
        from tagkin.ingest.add import AddJob
        from tagkin.maintenance.restore import restore

        progress = progress or self.progress
        stream, job = Stream(sources, reroot), AddJob(self.workspace, progress)
        stream.announce_downloads(approve)
        for dumped in stream.take_dumps():
            restore(self.workspace, dumped, job.report, progress)
        return job.run(stream, ray)

    def confirm(
        self,
        *reviewed: Suggestions | tuple[Photo, Feedback],
        replace: bool = False,
        progress: OnProgress | None = None,
    ) -> list[int]:
        """Make reviewed photos part of the library, with their ticks, and return their ids.

        No photo file changes. With `replace`, what the library had under their names is forgotten.
        """
        from tagkin.ingest.confirm import confirm
        from tagkin.workspace.refresh import refresh

        ticks = [ticks_of(one) if isinstance(one, Suggestions) else one for one in reviewed]
        ids = confirm(self.workspace, ticks, replace=replace)
        refresh(self.workspace, progress or self.progress)
        return ids

    def look(self, photo: Picture) -> Photo:
        """Read and encode a path, bytes or a PIL image once, for any number of queries."""
        return look(self.workspace, photo, "all")

    def look_all(self, *sources: Locations) -> Iterator[Photo | Failure]:
        """Like `look` for all the photos of folders and manifests, in order and at full speed."""
        return look_all(self.workspace, *sources, regions="all")

    def upload(self, content: bytes, *, max_pixels: int) -> Upload:
        """Like `look`, for a file from a client to whom none of its private names may go back."""
        return Upload(self.workspace, content, max_pixels)

    # Asking

    def suggest(
        self,
        photo: Picture,
        n: int = Options.n,
        *,
        accept: Accepted = (),
        reject: Rejected = (),
        shoot: Reviewed = (),
        without: Iterable[str] = (),
        feedback: Feedback | None = None,
        earlier: Suggestions | None = None,
        describe: bool | CaptionServer = False,
        **options: Any,
    ) -> Suggestions:
        """`n` keywords for a path, bytes, a PIL image or a vector. `options` are as in `Options`.

        `shoot` holds the reviewed suggestions of other photos, whose ticks then help this one.
        `without` names the files of library photos that may not vote. `feedback` holds verdicts
        that come before `accept` and `reject`. `earlier` is a previous round for the same photo,
        whose search is then reused. With `describe`, which may be a server to ask, the result has
        a `caption`.
        """
        chosen = Options(n=n, **options)
        said = Feedback.of(accept, reject, raw=chosen.raw)
        if feedback:
            said = feedback.then(said, self.workspace.collection(chosen.raw).lexicon.key)
        others = shoot_of(self.workspace, shoot)
        query = Query(self.look(photo), chosen, said, others, file_names(without))
        result = Suggestions(self.workspace, query, earlier)
        if describe:
            picture = photo if isinstance(photo, bytes | Image) else None
            result.caption = self.describe(result, server=_server(describe), picture=picture)
        return result

    def suggest_all(
        self,
        *sources: Locations,
        accept: Accepted = (),
        reject: Rejected = (),
        reject_rest: bool = False,
        feedback: PathLike | None = None,
        describe: bool | CaptionServer = False,
        **options: Any,
    ) -> Iterator[Suggestions | Failure]:
        """Like `suggest` for all the photos of folders and manifests, in order and at full speed.

        `accept` and `reject` hold for every photo, and `feedback` names a file of single verdicts.
        With `describe`, no two photos get the same title while there is another to give.
        """
        chosen = Options(**options)
        for_all = FeedbackLine("", Feedback.of(accept, reject, raw=chosen.raw), reject_rest)
        rounds = read_rounds(Path(feedback), chosen.raw) if feedback else ()
        results = suggest_all(self.workspace, Stream(sources), chosen, for_all, rounds)
        if not describe:
            return results
        from tagkin.captions.describe import describe_all

        return describe_all(self.workspace, results, _server(describe))

    def describe(
        self,
        photo: Picture | Suggestions,
        *,
        avoid: Iterable[str] = (),
        server: CaptionServer | None = None,
        picture: bytes | Image | None = None,
    ) -> Caption:
        """Draft a title and a description from a photo's keywords, or from a round's verdicts.

        `avoid` holds the titles of the other photos of its series. `server` is asked first, by
        default the one that TAGKIN_CAPTION_SERVER names. It is shown `picture`, or the file.
        """
        from tagkin.captions.describe import describe

        if not isinstance(photo, Suggestions):
            picture = photo if isinstance(photo, bytes | Image) else picture
            photo = self.suggest(photo)
        return describe(self.workspace, photo, avoid, server or named_server(), picture)

    def search(
        self,
        words: str = "",
        *,
        like: Picture | None = None,
        n: int | None = 20,
        exact: bool = False,
        cutoff: float | None = None,
        public: bool = False,
    ) -> Matches:
        """The best `n` photos, or all, that match the query `words` or look most `like` a photo.

        With `exact`, no word is matched by looks. Otherwise `cutoff` is the least likeness that
        counts, from 0 to 1. In a `public` search, nothing that is private can decide a match.
        """
        from tagkin.query.search.results import search

        if not words.strip() and like is None:
            raise TagkinError("Search by words or by a photo.")
        vector = None if like is None else look(self.workspace, like).vector
        return search(self.workspace, words, vector, n, cutoff, exact, public)

    def complete(self, typed: str, n: int = 8) -> list[Completion]:
        """Up to `n` keywords with a word that starts as `typed`, the commonest first."""
        return complete(self.workspace, typed, n)

    def related(self, word: str, n: int = 15, relations: str = "offline") -> list[Related]:
        """The `n` keywords of the library that are most like `word`, best first."""
        return related(self.workspace, word, n, relations)

    def snippet_queries(self, source: SnippetSource, most: int | None = None) -> list[str]:
        """The words that `fetch_snippets` would send to `source`."""
        from tagkin.query.snippets import snippet_queries

        return snippet_queries(self.workspace, source, most)

    def fetch_snippets(
        self, source: SnippetSource, most: int | None = None, *, progress: OnProgress | None = None
    ) -> SnippetReport:
        """Search `source` for the `most` commonest public words that have not been searched yet."""
        from tagkin.query.snippets import fetch_snippets

        return fetch_snippets(self.workspace, source, most, progress or self.progress)

    # Saving and exporting

    def review(self, folder: PathLike | None = None) -> Review:
        """Open a folder for keywording by hand, with the unsaved edits that it has. Close it.

        With no folder, the review has the library's photos that its `search` finds.
        """
        from tagkin.review import Review

        return Review(self.workspace, folder, self.progress)

    def write(
        self,
        edits: Mapping[Any, Edit] | Iterable[tuple[Target, Edit]],
        *,
        placement: Placement = "auto",
        dry_run: bool = False,
        keep_mtime: bool = False,
        progress: OnProgress | None = None,
    ) -> Batch:
        """Make the edit that each photo or folder is paired with. Returns a result for each photo.

        `placement` is "auto", "embed" or "sidecar", as the library's settings allow. A photo that
        fails is left as it was, and the rest go on.
        """
        from tagkin.writeback.write import write

        progress = progress or self.progress
        return write(self.workspace, edits, progress, placement, dry_run, keep_mtime)

    def confirm_guesses(self, *photos: PathLike, **options: Any) -> Batch:
        """Make the guessed keywords and drafted texts of photos and folders the owner's.

        It is one write, with the options and the result of `write`.
        """
        from tagkin.writeback.write import confirmations

        return self.write(confirmations(photos), **options)

    def undo(
        self,
        batch: Batch | int | None = None,
        *,
        give_up: bool = False,
        progress: OnProgress | None = None,
    ) -> Batch:
        """Take back a write, by default the latest. Returns a result for each photo it still held.

        A photo that fails stays for the next call, unless it has been deleted or `give_up` is set.
        """
        from tagkin.writeback.undo import undo

        return undo(self.workspace, batch, give_up, progress or self.progress)

    def export(
        self,
        *sources: Locations,
        agency: str | Profile,
        accepted: PathLike | None = None,
        progress: OnProgress | None = None,
    ) -> Export:
        """Fit the photos' saved keywords to an agency, and return the rows. Nothing is written.

        `accepted` names JSON Lines from `suggest`, whose accepted words follow the saved ones.
        With no sources, that file's photos are exported.
        """
        from tagkin.export.library_photos import export
        from tagkin.review.draft_store import stock_details

        details = partial(stock_details, self.workspace.path)
        return export(self.workspace, sources, agency, accepted, progress or self.progress, details)

    # Auditing

    def audit(
        self,
        kind: Kind,
        n: int = 100,
        *,
        keyword: str | None = None,
        progress: OnProgress | None = None,
    ) -> list[Finding]:
        """Up to `n` words that keyworded photos are "missing", or "doubtful" ones, surest first.

        Only what looks can judge is listed, for all keywords or for one `keyword`.
        """
        from tagkin.audit import audit

        return audit(self.workspace, kind, n, keyword, progress or self.progress)

    def resolve(
        self, findings: Iterable[Finding], verdict: Verdict, *, progress: OnProgress | None = None
    ) -> Batch:
        """Give findings a verdict: "accept" is one `write`, and "dismiss" holds until "reopen".

        Returns the results of the write, and a failure for each finding whose photo is unknown.
        """
        from tagkin.audit import resolve

        return resolve(self.workspace, findings, verdict, progress or self.progress)

    # Maintenance

    def remove(
        self, *locations: PathLike, missing: bool = False, progress: OnProgress | None = None
    ) -> int:
        """Forget photos by file, folder or manifest, or the `missing` ones. Returns how many."""
        from tagkin.maintenance.remove import remove

        return remove(self.workspace, locations, missing, progress or self.progress)

    def remove_lists(self, *files: PathLike, progress: OnProgress | None = None) -> int:
        """Forget the keyword lists that these files brought, or all of them. Returns how many."""
        from tagkin.maintenance.remove import remove_lists

        return remove_lists(self.workspace, files, progress or self.progress)

    def keywords(
        self, words: str = "", *, n: int | None = None, private: bool = False
    ) -> list[KeywordCount]:
        """The keywords in use, or those with these `words`, with counts, the commonest first."""
        from tagkin.maintenance.keywords.listing import list_keywords

        return list_keywords(self.workspace, words, n, private)

    def proposed_merges(self, *, private: bool = False) -> list[Merge]:
        """The keywords that are probably variants of others, or typing mistakes for them."""
        from tagkin.maintenance.keywords.merges import MOST_COMPARED, proposed_merges

        language = self.workspace.collection().lexicon.language
        return proposed_merges(self.keywords(n=MOST_COMPARED, private=private), language)

    def rename_keywords(
        self,
        targets: Mapping[str, str],
        action: Action = "rename",
        *,
        dry_run: bool = False,
        keep_mtime: bool = False,
        public: bool = False,
        progress: OnProgress | None = None,
    ) -> Batch:
        """Change keywords, and all below them, in the library and the files as one write.

        `targets` gives each its new name, or for "merge" the keyword that it joins, or for "move"
        its new parent, which is "" for none. A private keyword stays private, unless `public`.
        """
        from tagkin.maintenance.keywords.rename import rename

        progress = progress or self.progress
        return rename(self.workspace, action, targets, dry_run, keep_mtime, public, progress)

    def check(self, *, progress: OnProgress | None = None) -> CheckReport:
        """Look for damage and repair it. Returns what was found, and what is lost."""
        from tagkin.maintenance.check import check

        return check(self.workspace, progress or self.progress)

    def relocate(
        self, old: PathLike, new: PathLike, *, progress: OnProgress | None = None
    ) -> RelocateReport:
        """Follow a folder or a photo that has moved from `old` to `new`. No file is touched."""
        from tagkin.maintenance.relocate import relocate

        return relocate(self.workspace, old, new, progress or self.progress)

    def reencode(
        self, encoder: str, *, anyway: bool = False, progress: OnProgress | None = None
    ) -> ReencodeReport:
        """Encode every photo with another model and switch to it, `anyway` if some files fail."""
        from tagkin.maintenance.reencode import reencode

        return reencode(self.workspace, encoder, anyway, progress or self.progress)

    def dump(self, file: PathLike, *, progress: OnProgress | None = None) -> DumpReport:
        """Back the library up to a .jsonl or .parquet file, which `add` reads back whole."""
        from tagkin.maintenance.dump import dump

        return dump(self.workspace, file, progress or self.progress)

    def refreshing_in_background(self) -> AbstractContextManager[None]:
        """Inside this block, a change returns before new words are encoded and the blend refitted.

        A photo votes as soon as it is stored. What the block's end breaks off is picked up after
        the next change.
        """
        return self.workspace.scheduler.background()

    def wait_for_refresh(self) -> None:
        """Return once the background has caught up with all changes so far."""
        self.workspace.scheduler.wait()

    # What is stored

    def photo(self, file: PathLike) -> StoredPhoto | None:
        """The stored record of this file, if there is one."""
        return self.workspace.photo(file)

    def file_of(self, photo: StoredPhoto) -> str:
        """Where a stored photo is now, if it has been renamed. Never another picture's file."""
        return Identifier(self.workspace).file_of(photo)

    def photos(self, prefix: str = "") -> Iterator[StoredPhoto]:
        """The photos whose absolute names start with `prefix`, in the order of their names."""
        return self.workspace.photos(prefix)

    def keyworded(self) -> KeywordedPhotos:
        """A read-only view of the photos that have keywords to give, with their vectors."""
        return KeywordedPhotos(self.workspace)

    def photos_by_id(self, ids: Sequence[int]) -> dict[int, StoredPhoto]:
        """The stored records of those ids that the library has."""
        return self.store.photos_by_id(ids)

    def public_photos(
        self,
        files: Sequence[str],
        query: str = "",
        name_of: Callable[[str], str] = os.path.basename,
    ) -> list[PublicPhoto]:
        """These photos without their withheld keywords, less any that `query` names one of."""
        return public_photos(self.workspace, files, query, name_of)

    def policy(self) -> Policy:
        """The judge of which keywords and texts are private, by the names that it knows now."""
        return self.workspace.policy()

    def counts(self, *, raw: bool = False) -> dict[str, int]:
        """How many `photos`, `keyworded` photos and `keywords`. If `raw`, each spelling counts."""
        collection = self.workspace.collection(raw)
        return {
            "photos": collection.snapshot.photos,
            "keyworded": collection.snapshot.voters,
            "keywords": int((collection.lexicon.counts > 0).sum()),
        }

    def exists(self) -> bool:
        """Whether anything has been stored in the folder yet."""
        return self.store.exists()

    def info(self) -> dict[str, Any]:
        """The counts, encoder, format and size that `tagkin info` prints."""
        return {
            "path": str(self.path),
            **self.counts(raw=True),
            "encoder": self.encoder.identity,
            "dimensions": self.encoder.dimensions,
            "format": FORMAT_VERSION,
            "bytes": _size_on_disk(self.path) if self.store.exists() else 0,
        }

    @property
    def encoder(self) -> Encoder:
        """The model that made the library's vectors."""
        return self.workspace.encoder

    @property
    def store(self) -> Store:
        """The library's files on disk."""
        return self.workspace.store

    @property
    def settings(self) -> Settings:
        """The choices that `configure` has stored."""
        return self.workspace.settings

    def configure(self, **changes: Any) -> None:
        """Give new values to some fields of `Settings`."""
        for name in changes.keys() & {"blocked", "allowed"}:
            changes[name] = word_list(name, changes[name])
        with self.workspace.writing() as transaction:
            transaction.put_meta("settings", asdict(replace(self.settings, **changes)))

    def close(self) -> None:
        """Let go of the library's files."""
        self.workspace.close()

    def __enter__(self) -> Library:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def _server(describe: bool | CaptionServer) -> CaptionServer | None:
    return describe if isinstance(describe, CaptionServer) else named_server()


def _size_on_disk(folder: Path) -> int:
    total = 0
    for file in folder.rglob("*"):
        with suppress(OSError):  # a writer's journal comes and goes
            total += file.stat().st_size
    return total
