"""One browser tab or program: what it has been shown, and the edits that it can undo."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace

from tagkin.review.change import Change
from tagkin.review.draft import CAPTIONS, Draft, Saved, key_of
from tagkin.review.drafts import Drafts, DraftsByPhoto
from tagkin.review.photos import ReviewPhoto

_STEPS = 200  # edits that can be undone

Step = tuple[DraftsByPhoto, DraftsByPhoto]  # before and after


class Client:
    """Hold the folder's lock to call its methods."""

    def __init__(self, drafts: Drafts) -> None:
        self.seen: dict[ReviewPhoto, Saved] = {}
        self.undo_steps: deque[Step] = deque(maxlen=_STEPS)
        self.redo_steps: deque[Step] = deque()
        self._drafts = drafts
        # Of the selection last edited: who had a word before it was ticked for all, by `key_of`,
        # and everyone's draft before a caption was typed, by its name.
        self._selection: frozenset[ReviewPhoto] = frozenset()
        self._before_tick: dict[str, DraftsByPhoto] = {}
        self._before_typing: dict[str, DraftsByPhoto] = {}

    def edit(self, photos: Sequence[ReviewPhoto], change: Change) -> None:
        """Make one step."""
        if self._selection != (selection := frozenset(photos)):
            self._select(selection)
        if len(photos) == 1:
            step = self._drafts.update(
                photos[0].files,
                lambda p: p.draft.changed(change, p.saved, self.seen.get(p, p.saved)),
            )
        else:
            step = self._edit_many(photos, change)
        self.undo_steps.append(step)
        self.redo_steps.clear()

    def undo(self) -> list[ReviewPhoto]:
        return self._step(self.undo_steps, self.redo_steps)

    def redo(self) -> list[ReviewPhoto]:
        return self._step(self.redo_steps, self.undo_steps)

    def forget_steps(self) -> None:
        """They no longer apply once files have been written."""
        self.undo_steps.clear()
        self.redo_steps.clear()
        self._select(frozenset())

    def _edit_many(self, photos: Sequence[ReviewPhoto], change: Change) -> Step:
        """Ticking and unticking, or typing and deleting, gives each photo back what it had."""
        holders: dict[str, DraftsByPhoto] = {
            key_of(w): {} for w in (*change.accept, *change.reject)
        }
        for photo in photos if holders else ():
            for keyword in photo.keywords:
                holders.get(key_of(keyword.text), {}).update((p, p.draft) for p in photo.files)
        files = [*dict.fromkeys(file for photo in photos for file in photo.files)]
        partly = {key: held for key, held in holders.items() if 0 < len(held) < len(files)}
        unticked = {
            key: self._before_tick[key]
            for key in map(key_of, change.remove)
            if key in self._before_tick
        }
        removed = {*map(key_of, change.remove)}

        typed, untyped = {}, {}
        for name in CAPTIONS:
            if getattr(change, name):
                typed[name] = {photo: photo.draft for photo in files}
            elif getattr(change, name) is None:
                continue
            elif name in self._before_typing:
                untyped[name] = self._before_typing[name]
            elif len({getattr(photo, name) for photo in photos}) > 1:
                untyped[name] = {}  # the field was empty only because they differ

        def changed(photo: ReviewPhoto) -> Draft:
            had = {key: held[photo] for key, held in unticked.items() if photo in held}
            spared = {key for key, held in partly.items() if photo in held} - removed
            own = replace(
                change,
                remove=[word for word in change.remove if key_of(word) not in had],
                reject=[word for word in change.reject if key_of(word) not in spared],
                title=None if "title" in untyped else change.title,
                description=None if "description" in untyped else change.description,
            )
            unseen = replace(photo.saved, metadata=replace(photo.saved.metadata, keywords=()))
            draft = photo.draft.changed(own, photo.saved, self.seen.get(photo, unseen))
            for key, before in had.items():
                draft = draft.with_word_as_in(before, key)
            for name, earlier in untyped.items():
                draft = draft.with_caption_as_in(earlier.get(photo, draft), name)
            return draft

        step = self._drafts.update(files, changed)
        for key in (*removed, *map(key_of, change.reject)):
            self._before_tick.pop(key, None)
        self._before_tick |= {
            key: partly[key] for key in map(key_of, change.accept) if key in partly
        }
        self._before_typing = {
            name: drafts
            for name, drafts in (typed | self._before_typing).items()
            if name not in untyped
        }
        return step

    def _step(self, source: deque[Step], opposite: deque[Step]) -> list[ReviewPhoto]:
        if not source:
            return []
        before, after = source[-1]
        step = self._drafts.update(before, lambda p: p.draft.stepped(after[p], before[p]))
        source.pop()
        opposite.append(step)
        self._select(frozenset())
        return [*before]

    def _select(self, selection: frozenset[ReviewPhoto]) -> None:
        self._selection, self._before_tick, self._before_typing = selection, {}, {}
