"""Renaming keywords in the library and in the files, as one batch of the undo log.

First come the words that only the library has, and then the files. Each step looks at what is
still there to rename, so the same call finishes a batch that was cut short.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from tagkin.batches import in_batches
from tagkin.errors import PhotoError
from tagkin.ingest.drives import Deletions
from tagkin.ingest.identify import Identifier
from tagkin.ingest.merge import with_file, with_write
from tagkin.maintenance.keywords.renaming import Action, Renaming, keywords_of, resolve
from tagkin.metadata import Edit, read_metadata
from tagkin.metadata.text import fold
from tagkin.privacy import Policy
from tagkin.progress import OnProgress
from tagkin.query.search.index import search_index
from tagkin.records import Keyword, Origin
from tagkin.sources.files import Locator
from tagkin.store import UNREAD, StoredPhoto
from tagkin.workspace.purge import note_retraction
from tagkin.workspace.refresh import refresh
from tagkin.workspace.workspace import Workspace
from tagkin.writeback import record_changes
from tagkin.writeback.results import Batch, Written
from tagkin.writeback.undo_log import last_batch, open_undo_log, set_payload
from tagkin.writeback.write import write

UNFINISHED = "unfinished rename"  # the tag of a batch, until all its photos are done
_IN_FILE = (Origin.FILE, Origin.GUESS)


def rename(
    workspace: Workspace,
    action: Action,
    changes: Mapping[str, str],
    dry_run: bool,
    keep_mtime: bool,
    public: bool,
    progress: OnProgress,
) -> Batch:
    """The arguments are those of `Library.rename_keywords`, whose `targets` are `changes`."""
    workspace.require_stored()
    asked = [action, [*map(list, changes.items())], public]
    earlier = last_batch(workspace.path, UNFINISHED)
    if earlier and earlier.payload["asked"] == asked:
        paths = {tuple(old): tuple(new) for old, new in earlier.payload["paths"]}
        renaming = Renaming(paths, frozenset(earlier.payload["known"]))
    else:
        earlier, renaming = None, resolve(workspace, action, changes)
    plan = _Plan(workspace, renaming, None if public else workspace.policy())
    settings = _settings(workspace, renaming)

    batch = None
    if not dry_run:
        with open_undo_log(workspace.path) as log:
            payload = {
                "asked": asked,
                "paths": [*renaming.paths.items()],
                "known": [*renaming.known],
            }
            batch = earlier.id if earlier and not earlier.superseded else log.new_batch()
            log.tag(batch, UNFINISHED, payload)
            record_changes.make(workspace, log, batch, plan.records, settings, plan.flagged)
    results = write(workspace, plan.edits, progress, "auto", dry_run, keep_mtime, batch=batch)
    if not dry_run:
        if public:
            with workspace.writing() as transaction:
                note_retraction(transaction, plan.given_up)
        if not results.failures:
            set_payload(workspace.path, batch, None)
        if earlier and earlier.id != batch:
            set_payload(workspace.path, earlier.id, None)
        refresh(workspace, progress)
    hidden = sorted({k.text for k in plan.flagged if fold(k.text) in renaming.known})
    notes = [
        f"{word} becomes private on all its photos, as a private word joins it." for word in hidden
    ]
    results.id, results.notes = batch, [*record_changes.describe(settings), *notes]
    return record_changes.with_results(results, plan.results())


class _Plan:
    """What changes in each photo's record, and in its files."""

    def __init__(self, workspace: Workspace, renaming: Renaming, policy: Policy | None) -> None:
        self.edits: list[tuple[str, Edit]] = []
        self.records: list[tuple[StoredPhoto, StoredPhoto]] = []
        self.flagged: set[Keyword] = set()  # that become private
        self.given_up: set[Keyword] = set()
        self._renaming, self._policy = renaming, policy
        self._locator, self._identifier = Locator(), Identifier(workspace)
        self._deletions = Deletions(workspace)
        index = search_index(workspace.collection(), workspace.store)
        keywords = keywords_of(workspace, renaming)
        judged = index.texts("verdicts").containing(renaming.words)
        ids = np.flatnonzero(index.carriers(keywords) | index.guessers(keywords) | judged)
        for some in in_batches(ids.tolist()):
            for _, photo in sorted(workspace.store.photos_by_id(some).items()):
                self._take(photo)

    def results(self) -> Iterator[Written]:
        return (record_changes.result(old, new) for old, new in self.records)

    def _take(self, stored: StoredPhoto) -> None:
        file, photo = stored.file, stored
        is_stale = bool(stored.stamp) and self._locator.locate(file)[1] != stored.stamp
        if is_stale:
            file = self._identifier.file_of(stored)
            with suppress(PhotoError):  # the write will say what is wrong with it
                photo = with_file(stored, read_metadata(Path(file)))
        is_gone = is_stale and file == stored.file and self._deletions.is_certain(stored)
        has_file = bool(stored.stamp) and not is_gone
        changed = self._renaming.keywords(photo.metadata, self._policy)
        self.given_up |= {old for old, new in changed.items() if old.path != new.path}
        self.flagged |= {new for new in changed.values() if new.private or new.person}

        # A catalogue's program takes its keywords from the file. A manifest has no such way back.
        origins = {old.origin for old in changed} - {Origin.TICK}
        writes = has_file and bool(origins & {*_IN_FILE} or (origins and photo.metadata.catalogue))
        if writes or (is_stale and has_file and self._renaming.keywords(stored.metadata, None)):
            written = {old: new for old, new in changed.items() if old.origin != Origin.TICK}
            self.edits.append((file, _edit(photo, written if writes else {})))
        if has_file:  # of a listed word that is written, only what no file can hold is kept here
            changed = {
                old: new
                for old, new in changed.items()
                if old.origin not in _IN_FILE
                and (old.origin == Origin.TICK or not writes or old.person or old.synonyms)
            }
        new = _renamed(stored, changed, self._renaming, overrule=not writes)
        if new != stored:
            # Should the file come back, the library has to learn what it says.
            self.records.append((stored, replace(new, stamp=UNREAD) if is_gone else new))


def _edit(photo: StoredPhoto, changed: Mapping[Keyword, Keyword]) -> Edit:
    """Each keyword keeps its place in the list, and a guess stays one."""
    if not changed:
        return Edit()  # the library reads the file again
    add = [
        replace(k, origin=k.origin if k.origin in _IN_FILE else Origin.FILE)
        for k in (replace(new, private=new.private or new.person) for new in changed.values())
    ]
    remove = ["|".join(old.path) for old, new in changed.items() if old.path != new.path]
    order = [changed.get(k, k).text for k in photo.metadata.keywords if k.origin in _IN_FILE]
    return Edit(add, remove, order=order)


def _renamed(
    photo: StoredPhoto, changed: Mapping[Keyword, Keyword], renaming: Renaming, *, overrule: bool
) -> StoredPhoto:
    """A listed word is overruled, and its new name is a tick, which outlasts the next `add`."""
    keywords: list[Keyword] = []
    for old in photo.metadata.keywords:
        new = changed.get(old, old)
        if old in changed and old.origin == Origin.LISTING:
            keywords += [old] * (not overrule)
            if new in photo.metadata.keywords:
                continue
            new = replace(new, origin=Origin.TICK)
        keywords.append(new)
    own = {fold(keyword.text) for keyword in keywords if keyword.origin != Origin.GUESS}
    guesses = {new for new in changed.values() if new.origin == Origin.GUESS}
    kept = (k for k in keywords if k not in guesses or fold(k.text) not in own)
    # One who rejects `ocan` for its spelling has nothing against `ocean`.
    words = ((word, renaming.word(word)) for word in photo.rejected)
    rejected = (new for old, new in words if new == old or fold(new) not in own)
    listed = {old.path for old in changed if overrule and old.origin == Origin.LISTING}
    return replace(
        with_write(photo, listed, ()),
        metadata=replace(photo.metadata, keywords=tuple(dict.fromkeys(kept))),
        rejected=tuple(dict.fromkeys(rejected)),
        dismissed=tuple(dict.fromkeys(map(renaming.word, photo.dismissed))),
    )


def _settings(workspace: Workspace, renaming: Renaming) -> list[record_changes.SettingChange]:
    """A word that the library has already does not become blocked or allowed by a merge."""
    return [
        (name, word, new)
        for name in ("blocked", "allowed")
        for word in getattr(workspace.settings, name)
        if (new := renaming.word(word)) not in getattr(workspace.settings, name)
        and (fold(new) == fold(word) or fold(new) not in renaming.known)
    ]
