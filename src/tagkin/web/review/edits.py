"""Changing a shoot's drafts. The ledger has the last word, since other reviews write to it too."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from tagkin.errors import TagkinError
from tagkin.web.review.draft import BLANK, Draft
from tagkin.web.review.draft_store import DraftStore
from tagkin.web.review.shots import Shot

_STEPS = 200  # edits that can be taken back

Drafts = dict[Shot, Draft]


class Edits:
    """`show` gives a shot its new draft, once that is on disk. Threads may share this."""

    def __init__(
        self,
        draft_store: DraftStore,
        by_file: Mapping[str, Shot],
        show: Callable[[Shot, Draft], None],
    ) -> None:
        self._draft_store = draft_store
        self._by_file = by_file
        self._show = show
        self._steps: deque[tuple[Drafts, Drafts]] = deque(maxlen=_STEPS)  # before and after
        self._version: object = None
        self._foreign: set[Shot] = set()
        self._lock = threading.Lock()

    @property
    def can_step_back(self) -> bool:
        return bool(self._steps)

    def catch_up(self) -> list[Shot]:
        """The photos that another review has changed since the last call."""
        with self._lock:
            self._take_foreign()
            changed, self._foreign = self._foreign, set()
            return [*changed]

    def edit(self, shots: Sequence[Shot], change: Callable[[Draft], Draft]) -> None:
        """Change some drafts as one step."""
        with self._lock:
            step = self._store(
                shots, lambda s: replace(change(s.draft), touched=True, saving=False)
            )
            self._steps.append(step)

    def step_back(self) -> list[Shot]:
        """Take back the last edit, and return the photos that it had changed."""
        with self._lock:
            if not self._steps:
                return []
            before, after = self._steps[-1]

            def earlier(shot: Shot) -> Draft:
                if shot.draft != after[shot]:
                    self._steps.clear()
                    raise TagkinError(f"{shot.name} has since been edited in another review.")
                return before[shot]

            self._store(before, earlier)
            return [*self._steps.pop()[0]]

    def rebase(self, shots: Iterable[Shot], change: Callable[[Shot], Draft]) -> None:
        """Give new drafts to photos whose files are written. Earlier steps no longer apply."""
        with self._lock:
            self._store(shots, change)
            self._steps.clear()

    def recognise(self, shot: Shot, *, new: bool) -> None:
        """Let drafts follow photos that are moved or renamed. A `new` one was just encoded."""
        if not (shot.photo and shot.photo.pixel_digest):
            return
        stray = (
            self._draft_store.stray_draft(shot.photo.pixel_digest) if shot.draft is BLANK else None
        )
        if stray or (new and shot.draft is not BLANK):
            with self._lock:
                self._store(
                    [shot], lambda _: stray if stray and shot.draft is BLANK else shot.draft
                )

    def _store(
        self, shots: Iterable[Shot], change: Callable[[Shot], Draft]
    ) -> tuple[Drafts, Drafts]:
        with self._draft_store.writing():
            self._take_foreign()
            before = {shot: shot.draft for shot in shots}
            after = {shot: change(shot) for shot in before}
            for shot, draft in after.items():
                self._draft_store.put_draft(
                    shot.file, draft, shot.photo.pixel_digest if shot.photo else None
                )
        for shot, draft in after.items():
            self._show(shot, draft)
        return before, after

    def _take_foreign(self) -> None:
        if (version := self._draft_store.version()) != self._version:
            for file, draft in self._draft_store.drafts().items():
                if (shot := self._by_file.get(file)) and shot.draft != draft:
                    self._show(shot, draft)
                    self._foreign.add(shot)
            self._version = version
