"""Drafts into files and into the library, and back again.

A save is one batch of the undo log, tagged with its folder. By file, its payload holds the photos'
`drafts` before the save, their `fingerprints` (in format 1, `pixel_digests`) and, for those that
the library had already, the words that they had `rejected`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from filelock import FileLock

from tagkin.database import BUSY_TIMEOUT
from tagkin.errors import TagkinError
from tagkin.feedback import Feedback
from tagkin.ingest.confirm import confirm
from tagkin.photos import is_raw
from tagkin.progress import OnProgress
from tagkin.records import Failure, Fingerprint, Origin
from tagkin.review.analysis import Analysis, as_query
from tagkin.review.draft import Draft, key_of
from tagkin.review.drafts import Drafts, DraftsByPhoto
from tagkin.review.folder import Folder
from tagkin.review.photos import ReviewPhoto
from tagkin.workspace.purge import is_private, note_removal
from tagkin.workspace.refresh import refresh
from tagkin.workspace.workspace import Workspace
from tagkin.writeback.results import Written
from tagkin.writeback.undo import undo
from tagkin.writeback.undo_log import last_batch, open_undo_log, set_payload
from tagkin.writeback.write import write


@dataclass(frozen=True)
class SaveReport:
    """What a save, or undoing one, has done. Photos go by their names in the folder."""

    photos: int = 0
    failures: list[Failure] = field(default_factory=list)
    notes: list[Failure] = field(default_factory=list)  # done, with something to know


class Saver:
    def __init__(
        self, workspace: Workspace, folder: Folder, drafts: Drafts, analysis: Analysis
    ) -> None:
        self._workspace, self._folder = workspace, folder
        self._drafts, self._analysis = drafts, analysis

    def save(self, progress: OnProgress) -> tuple[SaveReport, DraftsByPhoto]:
        """Also returns the drafts that were written."""
        with self._one_at_a_time():
            self._analysis.read_all()  # a photo that was moved here finds its draft when it is read
            self._drafts.refresh([p for p in self._folder.photos if p.draft.touched])
            unsaved = [photo for photo in self._folder.photos if photo.unsaved]
            self._analysis.analyse(unsaved, progress)
            with self._folder.lock:
                idle = [p for p in self._folder.photos if p.draft.touched and not p.unsaved]
                if idle := [p for p in idle if not p.missing and p.draft != p.draft.at_rest()]:
                    self._drafts.update(idle, lambda photo: photo.draft.at_rest())
            failures = [Failure(photo.name, photo.problem) for photo in unsaved if photo.problem]
            # A RAW file has only the sidecar that its JPEG may share, so it gets the last word.
            photos = sorted((p for p in unsaved if p.embedding and not p.problem), key=_is_raw)
            if not photos:
                return SaveReport(0, failures), {}
            report, drafts = self._save(photos, progress)
            return replace(report, failures=[*failures, *report.failures]), drafts

    def undo(self, progress: OnProgress) -> SaveReport:
        workspace, folder = self._workspace, self._folder
        with self._one_at_a_time():
            if not (batch := last_batch(workspace.path, folder.path)):
                raise TagkinError("There is no save to undo.")
            if batch.files and batch.superseded:
                raise TagkinError(
                    "Keywords have been written elsewhere since this save. "
                    "Take those back first, with `tagkin undo`."
                )
            payload = batch.payload
            names = self._photos_of(payload)
            self._analysis.analyse([*names])
            drafts = {photo: Draft(**payload["drafts"][name]) for photo, name in names.items()}
            # Before the files lose them, so that at every moment the ticks are somewhere.
            self._drafts.update(drafts, lambda photo: drafts[photo].then(photo.draft))
            results, undone = self._undo_files(batch.id, names, progress)

            self._analysis.note_write(undone)
            rejected = {photo: payload["rejected"].get(names[photo]) for photo in undone}
            self._restore_library(rejected, drafts)
            refresh(workspace, progress)
            self._read_again(undone)
            self._drafts.update(undone, lambda photo: photo.draft.against(photo.saved))

            # What failed stays for another try, unless the photo has left the folder.
            self._keep_in_payload(batch.id, payload, [names[p] for p in names.keys() - {*undone}])
            failures = [result for result in results if isinstance(result, Failure)]
            notes = [Failure(r.file, r.note) for r in results if isinstance(r, Written) and r.note]
            return SaveReport(_counted(undone), self._named(failures), self._named(notes))

    def _save(
        self, photos: Sequence[ReviewPhoto], progress: OnProgress
    ) -> tuple[SaveReport, DraftsByPhoto]:
        """The photos count as unsaved until the library has them too, so a crash loses nothing."""
        workspace = self._workspace
        with self._folder.lock:
            _, drafts = self._drafts.update(photos, lambda p: replace(p.draft, saving=True))
            payload = {
                "drafts": {p.file: replace(drafts[p], saving=False).as_json() for p in photos},
                "fingerprints": {p.file: (p.fingerprint or b"").hex() for p in photos},
                "rejected": {p.file: p.saved.rejected for p in photos if p.saved.in_library},
            }
            edits = [(p.file, drafts[p].edit(p.saved, p.fingerprint)) for p in photos]
        batch = write(workspace, edits, progress, tag=self._folder.path, payload=payload)
        failures = batch.failures
        written = {p: r for p, r in zip(photos, batch, strict=True) if isinstance(r, Written)}
        if failures:
            self._keep_in_payload(batch.id, payload, [result.file for result in written.values()])

        self._analysis.note_write([*written])
        # The keywords are the file's now, so that removing one elsewhere removes its vote too.
        self._reject({photo: drafts[photo].rejections(photo.saved) for photo in written})
        refresh(workspace, progress)
        self._read_again([*written])

        def left(photo: ReviewPhoto) -> Draft:
            if photo not in written:
                return replace(photo.draft, saving=False)
            return photo.draft.after_save(drafts[photo], photo.saved)

        self._drafts.update(photos, left)
        failures += [
            Failure(photo.file, f"another program has changed its {name}: choose which one stays")
            for photo in written
            for name in photo.draft.conflicts(photo.saved)
        ]
        notes = [Failure(result.file, result.note) for result in written.values() if result.note]
        report = SaveReport(_counted(written), self._named(failures), self._named(notes))
        return report, {photo: drafts[photo] for photo in written if not photo.conflict}

    def _undo_files(
        self, batch: int, names: Mapping[ReviewPhoto, str], progress: OnProgress
    ) -> tuple[list[Written | Failure], list[ReviewPhoto]]:
        """Also returns those of the photos that have nothing left to undo."""
        results = undo(self._workspace, batch, False, progress)
        failed = {result.file for result in results if isinstance(result, Failure)}
        # The undo log takes a renamed file that no longer shows the save for a backup of the photo.
        moved = {
            p.fingerprint.digest: p.file
            for p in names
            if p.fingerprint and names[p] in failed and names[p] != p.file
        }
        if moved:
            with open_undo_log(self._workspace.path) as log:
                log.follow(
                    lambda of, entry: moved.get(entry.fingerprint.digest) if of == batch else None
                )
            results[:] = [result for result in results if isinstance(result, Written)]
            results += undo(self._workspace, batch, False, progress)
        # A failure has the name that was logged, and a success the name that the file has now.
        failed, written = (
            {result.file for result in results if isinstance(result, kind)}
            for kind in (Failure, Written)
        )
        return results, [
            p for p in names if p.file in written or failed.isdisjoint((p.file, names[p]))
        ]

    def _photos_of(self, payload: Mapping[str, Any]) -> dict[ReviewPhoto, str]:
        """Those photos of a save that are still here, with the files that they were in."""
        folder = self._folder
        prints = payload.get("fingerprints", {})
        known = {f: (f, Fingerprint.fromhex(prints[f])) for f in payload["drafts"] if f in prints}
        with folder.lock:
            folder.include(payload["drafts"])
            folder.scan()
            places = folder.find(known)
        photos = {folder.by_file[new]: old for old, new in places.items() if new in folder.by_file}

        digests = {f: bytes.fromhex(text) for f, text in payload.get("pixel_digests", {}).items()}
        for file in payload["drafts"].keys() - known.keys():
            photo = folder.by_file.get(file)
            if photo and digests.get(file) in (None, self._analysis.pixel_digest(file)):
                photos[photo] = file
                digests.pop(file, None)
        lost = {digest: file for file, digest in digests.items() if file in payload["drafts"]}
        for photo in [*folder.by_file.values()]:
            sought = lost and photo not in photos
            if sought and (old := lost.pop(self._analysis.pixel_digest(photo.file) or b"", None)):
                photos[photo] = old
        return photos

    def _restore_library(
        self, rejected: Mapping[ReviewPhoto, Sequence[str] | None], saved: DraftsByPhoto
    ) -> None:
        """`rejected` is as before the save, or None for a photo that joined with it."""
        held = [photo for photo in rejected if photo.saved.in_library]
        verdicts = {}
        for photo in held:
            before = rejected[photo] or ()
            brought = {*map(key_of, saved[photo].rejected)} | {*map(key_of, before)}
            verdicts[photo] = [
                *before,
                *(w for w in photo.saved.rejected if key_of(w) not in brought),
            ]
        ids = self._reject(verdicts)
        if joined := [ids[photo] for photo in ids if rejected[photo] is None]:
            with self._workspace.writing() as transaction:
                # One that a catalogue has listed since stays, or it would lose what that said.
                leaving = [
                    stored
                    for stored in transaction.photos_by_id(joined).values()
                    if not (stored.listed or stored.rejected)
                    and all(
                        k.origin in (Origin.FILE, Origin.GUESS) for k in stored.metadata.keywords
                    )
                ]
                for stored in leaving:
                    transaction.delete(stored.id)
                note_removal(transaction, len(leaving), private=any(map(is_private, leaving)))

    def _reject(self, words: Mapping[ReviewPhoto, Sequence[str]]) -> dict[ReviewPhoto, int]:
        """Put the photos in the library with just these rejections, and return their ids there."""
        photos = [photo for photo in words if photo.embedding and not photo.problem]
        verdicts = [
            (as_query(p), Feedback(dict.fromkeys(words[p], 0.0), withdrawn=tuple(p.saved.rejected)))
            for p in photos
        ]
        return dict(zip(photos, confirm(self._workspace, verdicts) if photos else (), strict=True))

    def _read_again(self, photos: Sequence[ReviewPhoto]) -> None:
        """With any others that share their sidecars."""
        stems = {photo.file.rpartition(".")[0] for photo in photos}
        self._drafts.refresh([p for p in self._folder.photos if p.file.rpartition(".")[0] in stems])

    def _keep_in_payload(
        self, batch: int | None, payload: Mapping[str, Any], files: Iterable[str]
    ) -> None:
        drafts = {file: payload["drafts"][file] for file in files}
        set_payload(self._workspace.path, batch, {**payload, "drafts": drafts} if drafts else None)

    def _named(self, failures: Iterable[Failure]) -> list[Failure]:
        return [Failure(self._folder.name_of(one.file), one.cause) for one in failures]

    @contextmanager
    def _one_at_a_time(self) -> Iterator[None]:
        """Saves and undos of one library take turns, whichever review they are from."""
        lock = FileLock(self._workspace.path / "review.lock", timeout=BUSY_TIMEOUT)
        try:
            lock.acquire()
        except OSError as error:
            cause = error.strerror or "another review is still saving"
            raise TagkinError(f"Cannot lock {lock.lock_file}: {cause}.") from error
        try:
            yield
        finally:
            lock.release()


def _counted(photos: Iterable[ReviewPhoto]) -> int:
    """A RAW file and its JPEG are one."""
    return len({photo.jpeg or photo for photo in photos})


def _is_raw(photo: ReviewPhoto) -> bool:
    return is_raw(photo.file)
