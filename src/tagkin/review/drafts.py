"""Which stored draft is which photo's. The database is the truth, since other reviews write too."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from tagkin.batches import in_batches
from tagkin.errors import TagkinError
from tagkin.fingerprints import find_photos, sketched
from tagkin.review.draft import BLANK, Draft
from tagkin.review.draft_store import DraftRow, DraftStore, OldDraftRow
from tagkin.review.folder import Folder
from tagkin.review.photos import ReviewPhoto

_AT_ONCE = 32  # photos read before another thread gets a turn
_BURST = 10  # photos on either side that may be frames of the same second
_MOST_SKETCHED = 10  # while an edit waits. The analysis gives the rest their sketches.

DraftsByPhoto = dict[ReviewPhoto, Draft]


class Drafts:
    """A photo gets its new draft only once that is on disk. Threads may share this."""

    def __init__(self, store: DraftStore, folder: Folder) -> None:
        self._store, self._folder = store, folder
        self._prefix = os.path.join(folder.path, "")
        self._loaded: object = None
        self._sought: set[ReviewPhoto] = set()  # among the drafts of other folders

    def refresh(self, photos: Sequence[ReviewPhoto] = ()) -> None:
        """Bring these photos up to date with their files, and all with other reviews' edits."""
        with self._folder.lock:
            self._folder.identify([photo for photo in photos if photo.fingerprint or photo.missing])
            self._load()
        for batch in in_batches(photos, _AT_ONCE):
            # Outside the lock: one that is taken again at once never reaches a waiting thread.
            self._folder.fingerprints([p.file for p in batch if not (p.fingerprint or p.missing)])
            with self._folder.lock:
                self._folder.identify([p for p in batch if not (p.fingerprint or p.missing)])
                self._load()
                self._folder.read(batch)
                for photo in batch:
                    self._seek_elsewhere(photo)

    def unread(self) -> list[ReviewPhoto]:
        return [p for p in self._folder.photos if p.stamp is None and not p.missing]

    def read_all(self) -> None:
        """Read the photos that have never been read."""
        self.refresh(self.unread())

    def update(
        self, photos: Iterable[ReviewPhoto], draft_of: Callable[[ReviewPhoto], Draft]
    ) -> tuple[DraftsByPhoto, DraftsByPhoto]:
        """Give new drafts to the photos that have been read. Returns them before and after."""
        with self._folder.lock:
            photos = [*photos]
            others = self._before_first_edit([p for p in photos if p.draft == BLANK])
            with self._store.writing():
                self._load()
                for other in others:
                    self._store.put_if_new(other)
                before = {photo: photo.draft for photo in photos if photo.fingerprint}
                after = {photo: draft_of(photo) for photo in before}
                for photo, draft in after.items():
                    assert photo.fingerprint
                    self._store.put(DraftRow(photo.file, photo.fingerprint, draft))
            for photo, draft in after.items():
                self._show(photo, draft)
        return before, after

    def adopt_old(self, pixel_digest_of: Callable[[str], bytes | None]) -> None:
        """Take over the drafts of format 1 whose photos still have their names."""
        rows = {
            photo: row
            for row in self._store.old_under(self._prefix)
            if (photo := self._folder.by_file.get(row.file))
            and (not row.pixel_digest or row.pixel_digest == pixel_digest_of(row.file))
        }
        self._adopt(rows)

    def note_analysis(self, photo: ReviewPhoto) -> None:
        """Keep the fuller fingerprint, and find a draft of format 1 that had another name."""
        with self._folder.lock, suppress(TagkinError):  # the next edit will say what is wrong
            known, analysed = photo.fingerprint, photo.embedding
            if not (known and analysed):
                return
            if (full := analysed.fingerprint) and full.sketch and not known.sketch:
                photo.fingerprint = full
                if photo.draft != BLANK:
                    self._store.move(DraftRow(photo.file, known, photo.draft), photo.file, full)
            self.adopt_renamed(photo, analysed.pixel_digest)

    def has_lost_old(self) -> bool:
        """Whether a photo of this folder may have unsaved edits of format 1 under another name."""
        rows = self._store.old_under("")
        return any(row.draft.touched and row.pixel_digest and self._is_lost(row) for row in rows)

    def adopt_renamed(self, photo: ReviewPhoto, pixel_digest: bytes | None) -> None:
        rows = self._store.old_with_digest(pixel_digest) if pixel_digest else []
        if photo.draft == BLANK and (row := next(filter(self._is_lost, rows), None)):
            self._adopt({photo: row})

    def _is_lost(self, row: OldDraftRow) -> bool:
        """Those of this folder whose photos kept their names were taken over at the start."""
        is_own = bool(self._prefix) and row.file.startswith(self._prefix)
        return is_own or not os.path.lexists(row.file)

    def _before_first_edit(self, photos: Sequence[ReviewPhoto]) -> list[DraftRow]:
        """Learn what tells these photos, once retouched, from others that have taken their names.

        That is a sketch of each, and a blank row for each frame of the same second: when a burst is
        culled and renumbered, such a frame is known to be itself.
        """
        everything = self._folder.photos
        near = {n for p in photos for n in range(p.index - _BURST, p.index + _BURST + 1)}
        others = [
            everything[n] for n in near - {p.index for p in photos} if 0 <= n < len(everything)
        ]
        self.refresh([other for other in others if other.stamp is None and not other.missing])
        for photo in photos if len(photos) <= _MOST_SKETCHED else ():
            if (known := photo.fingerprint) and not (photo.missing or known.sketch):
                photo.fingerprint = sketched(photo.file, known)
        moments = {photo.fingerprint.moment for photo in photos if photo.fingerprint}
        return [
            DraftRow(other.file, other.fingerprint, BLANK)
            for other in others
            if other.fingerprint and other.fingerprint.moment in moments and not other.missing
        ]

    def _adopt(self, rows: dict[ReviewPhoto, OldDraftRow]) -> None:
        if rows:
            self.refresh([*rows])
            with self._folder.lock, self._store.writing():
                adopted, _ = self.update(
                    rows, lambda p: rows[p].draft.against(p.saved) if p.draft == BLANK else p.draft
                )
                for photo in adopted:
                    self._store.delete_old(rows[photo].file)

    def _load(self) -> None:
        """Match rows with photos, if either has changed."""
        folder, version = self._folder, self._store.version()
        if self._loaded == (version, folder.scans):
            return
        rows = self._store.under(self._prefix)
        named = {row.file for row in rows}
        folder.identify([p for p in folder.photos if p.file in named or p.draft != BLANK])
        places = folder.find({n: (row.file, row.fingerprint) for n, row in enumerate(rows)})
        found = {
            folder.by_file[file]: rows[n] for n, file in places.items() if file in folder.by_file
        }
        folder.identify([photo for photo in found if not photo.fingerprint])
        # A photo whose file is gone keeps its draft, since it may come back.
        lost = {
            (r.file, r.fingerprint.digest): r.draft for n, r in enumerate(rows) if n not in places
        }
        changed = []
        for photo in folder.photos:
            row, known = found.get(photo), photo.fingerprint
            draft = (
                row.draft
                if row
                else lost.get((photo.file, known.digest), BLANK)
                if known
                else BLANK
            )
            if draft != photo.draft:
                self._show(photo, draft)
                changed.append(photo)
        self._follow(found)
        # Another review may have saved them.
        folder.read([photo for photo in changed if photo.stamp is not None])
        self._loaded = version, folder.scans

    def _follow(self, rows: dict[ReviewPhoto, DraftRow]) -> None:
        """Record where the rows' photos are now."""
        moves = []
        for photo, row in rows.items():
            if photo.fingerprint and row.fingerprint.startswith(photo.fingerprint):
                photo.fingerprint = row.fingerprint  # it may have a sketch
            if photo.fingerprint and (photo.file, photo.fingerprint) != row[:2]:
                moves.append((row, photo.file, photo.fingerprint))
        if moves:
            with suppress(TagkinError), self._store.writing():  # they can be found again
                for move in moves:
                    self._store.move(*move)

    def _seek_elsewhere(self, photo: ReviewPhoto) -> None:
        """Give a photo that was moved here from another folder its draft."""
        if photo in self._sought or not photo.fingerprint or photo.draft != BLANK:
            return
        self._sought.add(photo)
        rows = self._store.with_digest(photo.fingerprint.digest)
        name = os.path.basename(photo.file)
        for row in sorted(rows, key=lambda row: os.path.basename(row.file) != name):
            if row.draft != BLANK and not row.file.startswith(self._prefix):
                stays = find_photos({0: (row.file, row.fingerprint)}).get(0)
                if not stays or stays.startswith(self._prefix):
                    self._follow({photo: row})
                    self._show(photo, row.draft)
                    return

    def _show(self, photo: ReviewPhoto, draft: Draft) -> None:
        photo.draft = draft
        self._folder.touch(photo)
