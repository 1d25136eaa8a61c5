"""A folder under review: its photos, their vectors and their drafts."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from tagkin.errors import PhotoError, TagkinError
from tagkin.library import Library, Photo
from tagkin.records import Failure, Record
from tagkin.sources.files import Locator
from tagkin.web.names import is_inside
from tagkin.web.review.background_scan import Encoding
from tagkin.web.review.draft import BLANK, Draft
from tagkin.web.review.draft_store import DraftStore
from tagkin.web.review.edits import Edits
from tagkin.web.review.jobs import Jobs
from tagkin.web.review.likeness import Likeness
from tagkin.web.review.shots import OUTSIDE, Shot, find_shots
from tagkin.web.review.vectors import VectorCache
from tagkin.web.subject import Subject

_COMPANIONS = 8  # reviewed photos whose ticks are offered as help for another
_AT_ONCE = 16  # photos read together; a tick on one of them waits for all


class Shoot:
    """Encodes while it is open as a context. Threads may share it."""

    def __init__(self, library: Library, folder: Path) -> None:
        self.library = library
        self.folder = os.path.realpath(folder)
        self.shots, self.left_out = find_shots(self.folder)
        self.by_file = {shot.file: shot for shot in self.shots}
        self.draft_store = DraftStore(library.path, self.folder)
        self.edits = Edits(self.draft_store, self.by_file, self._show)
        self.jobs = Jobs()
        self.encoding = Encoding(library.encoder, len(self.shots), self._look_at_waiting)
        self.revision = 1
        self._by_id = {shot.id: shot for shot in self.shots}
        self._vectors = VectorCache(library.encoder)
        self._likeness = Likeness(len(self.shots), library.encoder.dimensions)
        self._grouped = 0
        self._lock = threading.RLock()
        self._busy: set[Shot] = set()
        self._released = threading.Condition()
        self.edits.catch_up()

    def __enter__(self) -> Shoot:
        self.encoding.start()
        return self

    def __exit__(self, *error: object) -> None:
        self.jobs.stop()
        self.encoding.stop()
        self._vectors.close()
        self.draft_store.close()

    def find(self, photo_id: str) -> Shot | None:
        return self._by_id.get(photo_id)

    def catch_up(self) -> None:
        """Take in what other reviews have edited, and read the files that they have saved."""
        changed = self.edits.catch_up()
        self.look([shot for shot in changed if shot.photo])

    def changed_since(self, revision: int) -> tuple[int, list[Shot]]:
        with self._lock:
            return self.revision, [shot for shot in self.shots if shot.revision > revision]

    def subject(self, shot: Shot) -> Subject:
        """The photo with its draft, and the reviewed photos that look most like it."""
        self.encoding.attend(shot.index)
        self.look_now(shot)
        if shot.photo is None:
            raise PhotoError(shot.problem)
        reviewed = [
            other.index
            for other in self.shots
            if other.draft is not BLANK and other.photo and other is not shot
        ]
        nearest = (self.shots[i] for i in self._likeness.nearest(shot.index, reviewed, _COMPANIONS))
        companions = [
            (s.photo, s.draft.feedback(s.carried, public=True)) for s in nearest if s.photo
        ]
        draft = shot.draft
        return Subject(shot.photo, draft.feedback(shot.carried), draft.without, companions)

    def look_now(self, shot: Shot) -> None:
        """For a request, which should not wait for a download that keeps failing."""
        if shot.waiting and self.encoding.error:
            raise TagkinError("This photo cannot be analysed yet.")
        self.look([shot])

    def look(self, shots: Sequence[Shot], *, rewritten: bool = False) -> None:
        """Read those that are new or have changed. A `rewritten` photo still has its pixels."""
        batch = max(self.library.encoder.batch_size, _AT_ONCE)
        for start in range(0, len(shots), batch):
            with self._claimed(some := shots[start : start + batch]):
                self._look(some, rewritten)

    @contextmanager
    def _claimed(self, shots: Sequence[Shot]) -> Iterator[None]:
        """Wait for whoever is looking at these, so that no photo is encoded twice."""
        with self._released:
            self._released.wait_for(lambda: self._busy.isdisjoint(shots))
            self._busy.update(shots)
        try:
            yield
        finally:
            with self._released:
                self._busy.difference_update(shots)
                self._released.notify_all()

    def _look(self, shots: Sequence[Shot], rewritten: bool) -> None:
        locator = Locator()
        records = {
            shot: Record(shot.file, shot.name, locator.locate(shot.file)[1]) for shot in shots
        }
        if rewritten:
            self._vectors.put((records[shot], shot.photo) for shot in shots if shot.photo)
        due = [s for s in shots if rewritten or s.waiting or s.stamp != records[s].stamp]
        for shot in [shot for shot in due if not is_inside(shot.file, self.folder)]:
            due.remove(shot)
            self._put(shot, Failure(shot.name, OUTSIDE), records[shot].stamp)
        if not due:
            return
        known = [self._vectors.get(records[shot]) for shot in due]
        results = self.library.look_all(
            replace(records[shot], vector=cached[0] if cached else None)
            for shot, cached in zip(due, known, strict=True)
        )
        encoded = []
        for shot, cached, result in zip(due, known, results, strict=True):
            if isinstance(result, Photo):
                if cached:
                    result = replace(result, pixel_digest=cached[1])
                else:
                    encoded.append((records[shot], result))
            self._put(shot, result, records[shot].stamp)
            with suppress(TagkinError):  # the next tick will say what is wrong with the ledger
                self.edits.recognise(shot, new=not cached)
        self._vectors.put(encoded)

    def _put(self, shot: Shot, result: Photo | Failure, stamp: str) -> None:
        with self._lock:
            if isinstance(result, Failure):
                shot.photo, shot.problem = None, result.cause
            else:
                self._likeness.put(shot.index, result.vector)
                shot.photo, shot.problem = result, ""
            shot.stamp = stamp
            self._touch(shot)
            self._extend_groups()

    def _show(self, shot: Shot, draft: Draft) -> None:
        with self._lock:
            shot.draft = draft
            self._touch(shot)

    def _look_at_waiting(self, indexes: list[int]) -> None:
        self.look([self.shots[index] for index in indexes])

    def _extend_groups(self) -> None:
        """In the folder's order, so that the groups do not depend on where the user has been."""
        while self._grouped < len(self.shots) and not (shot := self.shots[self._grouped]).waiting:
            if (group := self._likeness.join_group(shot.index)) != shot.group:
                shot.group = group
                self._touch(shot)
            self._grouped += 1

    def _touch(self, shot: Shot) -> None:
        self.revision += 1
        shot.revision = self.revision
