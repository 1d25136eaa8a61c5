"""Changing drafts, and undoing that. The database is the truth: other reviews write to it too."""

import threading
from collections import deque
from collections.abc import Callable, Iterable

from tagkin.errors import TagkinError
from tagkin.review.draft import BLANK, Change, Draft
from tagkin.review.draft_store import DraftStore
from tagkin.review.folder import Folder
from tagkin.review.photos import ReviewPhoto

_STEPS = 200  # edits that can be undone

Drafts = dict[ReviewPhoto, Draft]


class Edits:
    """A photo gets its new draft only once that is on disk. Threads may share this."""

    def __init__(self, store: DraftStore, folder: Folder) -> None:
        self._store = store
        self._folder = folder
        self._steps: deque[tuple[Drafts, Drafts]] = deque(maxlen=_STEPS)  # before and after
        self._version: object = None
        self._edited_elsewhere: set[ReviewPhoto] = set()
        self._lock = threading.RLock()

    @property
    def can_undo(self) -> bool:
        return bool(self._steps)

    def catch_up(self) -> None:
        """Take in what other reviews have edited, and read the files that they have saved."""
        with self._lock:
            self._load()
            changed, self._edited_elsewhere = self._edited_elsewhere, set()
        self._folder.analyse([photo for photo in changed if photo.analysed])

    def edit(self, photos: Iterable[ReviewPhoto], change: Change) -> None:
        with self._lock:
            self._steps.append(self._update(photos, lambda photo: photo.draft.changed(change)))

    def undo(self) -> list[ReviewPhoto]:
        with self._lock:
            if not self._steps:
                return []
            before, after = self._steps[-1]

            def earlier(photo: ReviewPhoto) -> Draft:
                if photo.draft != after[photo]:
                    self._steps.clear()
                    raise TagkinError(f"{photo.name} has since been edited in another review.")
                return before[photo]

            self._update(before, earlier)
            return [*self._steps.pop()[0]]

    def reset(self, photos: Iterable[ReviewPhoto], draft: Callable[[ReviewPhoto], Draft]) -> None:
        """Give new drafts to photos whose files are written. Earlier steps no longer apply."""
        with self._lock:
            self._update(photos, draft)
            self._steps.clear()

    def follow_move(self, photo: ReviewPhoto, encoded: bool) -> None:
        """Give a moved photo its draft, and record the pixels of one that was edited unanalysed."""
        if not (digest := photo.analysed and photo.analysed.pixel_digest):
            return
        moved = self._store.draft_of_missing(digest) if photo.draft is BLANK else None
        if moved or (encoded and photo.draft is not BLANK):
            with self._lock:
                self._update([photo], lambda p: moved if moved and p.draft is BLANK else p.draft)

    def _update(
        self, photos: Iterable[ReviewPhoto], draft_of: Callable[[ReviewPhoto], Draft]
    ) -> tuple[Drafts, Drafts]:
        with self._store.writing():
            self._load()
            before = {photo: photo.draft for photo in photos}
            after = {photo: draft_of(photo) for photo in before}
            for photo, draft in after.items():
                self._store.put(
                    photo.file, draft, photo.analysed.pixel_digest if photo.analysed else None
                )
        for photo, draft in after.items():
            self._folder.set_draft(photo, draft)
        return before, after

    def _load(self) -> None:
        if (version := self._store.version()) != self._version:
            for file, draft in self._store.drafts(self._folder.path).items():
                if (photo := self._folder.by_file.get(file)) and photo.draft != draft:
                    self._folder.set_draft(photo, draft)
                    self._edited_elsewhere.add(photo)
            self._version = version
