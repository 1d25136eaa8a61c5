"""A batch's changes to what only the library holds: ticks, rejections, listed words, the
keywords of photos without files, and settings. They are logged before they are made."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, astuple, replace
from pathlib import Path
from typing import Any

from tagkin.batches import in_batches
from tagkin.ingest.merge import BLANK, without_write
from tagkin.records import Fingerprint, Keyword, Origin
from tagkin.store import StoredPhoto, Transaction
from tagkin.workspace.purge import note_retraction
from tagkin.workspace.settings import settings_from
from tagkin.workspace.workspace import Workspace
from tagkin.writeback.results import Batch, Written
from tagkin.writeback.undo_entry import Overruled, UndoEntry
from tagkin.writeback.undo_log import UndoLog

SettingChange = tuple[str, str, str]  # "blocked" or "allowed", a word, and what takes its place
_VERDICTS = ("rejected", "dismissed")
_AT_ONCE = 5000  # photos in one entry of the log, and in one transaction


def make(
    workspace: Workspace,
    log: UndoLog,
    batch: int,
    photos: Sequence[tuple[StoredPhoto, StoredPhoto]],
    settings: Sequence[SettingChange],
    marks: Collection[Keyword],
) -> None:
    """Give each photo its new record. `marks` stop hiding their words if the batch is undone."""
    first = {"settings": settings, "marks": [*map(astuple, marks)]} if settings or marks else {}
    for some in in_batches(photos, _AT_ONCE) if photos else [[]] * bool(first):
        steps = [_step(old, new) for old, new in some]
        entry = UndoEntry(Path(), BLANK, BLANK, (), False, Fingerprint(), Overruled())
        log.add_pending(batch, [replace(entry, records={"photos": steps, **first})])
        log.finish(drop=())
        with workspace.writing() as transaction:
            current = transaction.photos_by_id([old.id for old, _ in some])
            for old, new in some:
                if current.get(old.id) == old:  # otherwise the next run finds it again
                    transaction.put(new)
            _change_settings(transaction, first.get("settings", ()))
        first = {}


def undo(workspace: Workspace, records: dict[str, Any]) -> tuple[list[Written], list[str]]:
    """Take back one entry, whether or not it was made. Returns its photos, and its settings."""
    results = []
    settings = [(name, new, old) for name, old, new in records.get("settings", ())]
    with workspace.writing() as transaction:
        photos = transaction.photos_by_stable_id([step["id"] for step in records["photos"]])
        for step in records["photos"]:
            if (now := photos.get(step["id"])) and (old := _stepped_back(now, step)) != now:
                transaction.put(old)
                results.append(result(now, old))
        _change_settings(transaction, settings)
        note_retraction(transaction, map(_keyword, records.get("marks", ())))
    return results, describe(settings)


def result(old: StoredPhoto, new: StoredPhoto) -> Written:
    rejected = ", ".join(word for word in new.rejected if word not in old.rejected)
    note = f"{rejected} is now rejected on it" if rejected else ""
    return Written(old.file, old.metadata, new.metadata, (), note, in_library=True)


def with_results(batch: Batch, records: Iterable[Written]) -> Batch:
    """The batch with these results too, but for the photos whose files it has changed."""
    places = {one.file: place for place, one in enumerate(batch)}
    for one in records:
        if (place := places.get(one.file)) is None:
            batch.append(one)
        elif isinstance(other := batch[place], Written) and not other.changed:
            batch[place] = one
    return batch


def describe(settings: Iterable[SettingChange]) -> list[str]:
    return [f"{new} is {name} in place of {old}." for name, old, new in settings]


def _step(old: StoredPhoto, new: StoredPhoto) -> dict[str, Any]:
    before, after = old.metadata.keywords, new.metadata.keywords
    return {
        "id": old.stable_id,
        "gone": [(at, astuple(k)) for at, k in enumerate(before) if k not in after],
        "new": [astuple(k) for k in after if k not in before],
        **{name: [getattr(old, name), getattr(new, name)] for name in _VERDICTS},
    }


def _stepped_back(photo: StoredPhoto, step: dict[str, Any]) -> StoredPhoto:
    gone, new = [(at, _keyword(k)) for at, k in step["gone"]], [*map(_keyword, step["new"])]
    # A listed word comes back only if its listing still has it.
    restored = without_write(photo, {k.path for _, k in gone if k.origin == Origin.LISTING}, ())
    back = [
        (at, k) for at, k in gone if k.origin != Origin.LISTING or k in restored.metadata.keywords
    ]
    keywords = [k for k in photo.metadata.keywords if k not in new]
    for at, keyword in back:
        keywords[at:at] = [keyword] * (keyword not in keywords)
    verdicts: dict[str, Any] = {}
    for name in _VERDICTS:
        was, became = step.get(name, ((), ()))
        if was != became:
            since = (word for word in getattr(photo, name) if word not in became)
            verdicts[name] = tuple(dict.fromkeys((*was, *since)))
    return replace(restored, metadata=replace(photo.metadata, keywords=tuple(keywords)), **verdicts)


def _keyword(fields: Sequence[Any]) -> Keyword:
    path, origin, person, private, synonyms = fields
    return Keyword(tuple(path), Origin(origin), person, private, tuple(synonyms))


def _change_settings(transaction: Transaction, changes: Iterable[Any]) -> None:
    for name, old, new in changes:
        settings = asdict(settings_from(transaction.meta("settings", {})))
        words = dict.fromkeys(new if word == old else word for word in settings[name])
        transaction.put_meta("settings", settings | {name: [*words]})
