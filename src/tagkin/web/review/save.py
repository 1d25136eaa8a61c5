"""Drafts into files and into the library, and back again."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from tagkin.errors import TagkinError
from tagkin.library import Feedback, Library
from tagkin.records import Failure
from tagkin.web.review.draft import Draft
from tagkin.web.review.draft_store import Save
from tagkin.web.review.jobs import Outcome
from tagkin.web.review.shoot import Shoot
from tagkin.web.review.shots import Shot
from tagkin.writeback.results import Written
from tagkin.writeback.undo_log import open_undo_log


def save(shoot: Shoot) -> Outcome:
    """Write every unsaved photo as one batch. A photo that fails keeps its draft."""
    with shoot.draft_store.saving():
        _last_save(shoot)
        shoot.catch_up()
        shoot.look([shot for shot in shoot.shots if shot.draft.touched])
        unsaved = [shot for shot in shoot.shots if shot.unsaved]
        unread = [Failure(shot.name, shot.problem) for shot in unsaved if not shot.photo]
        due = [shot for shot in unsaved if shot.photo]
        outcome = _save(shoot, due) if due else Outcome()
        return replace(outcome, failures=[*unread, *outcome.failures])


def _save(shoot: Shoot, shots: list[Shot]) -> Outcome:
    """The ledger knows of the save before any file changes, so one that is cut short can be
    undone, and its photos count as unsaved until they are in the library too."""
    library = shoot.library
    shoot.edits.rebase(shots, lambda shot: replace(shot.draft, saving=True))
    drafts = {shot: shot.draft for shot in shots}
    before = {shot.file: replace(draft, saving=False) for shot, draft in drafts.items()}
    rejected = _rejections(library, [*before])
    shoot.draft_store.put_save(Save(before, rejected, _mark(library), unmarked=True))

    results = library.write([(s.file, draft.edit(s.carried)) for s, draft in drafts.items()])
    pairs = [*zip(shots, results, strict=True)]
    written = {shot: result for shot, result in pairs if isinstance(result, Written)}
    failures = [Failure(shot.name, r.cause) for shot, r in pairs if isinstance(r, Failure)]
    if last := _last_save(shoot):
        shoot.draft_store.put_save(replace(last, drafts={s.file: before[s.file] for s in written}))

    shoot.look([*written], rewritten=True)
    # The keywords are the file's now, so that removing one elsewhere removes its vote too.
    if ticks := [
        (s.photo, Feedback(dict.fromkeys(drafts[s].rejected, 0.0))) for s in written if s.photo
    ]:
        library.confirm(*ticks)

    def rest(shot: Shot) -> Draft:
        """A photo that was edited during the save stays unsaved."""
        if shot in written and shot.draft == drafts[shot]:
            return shot.draft.saved(shot.carried)
        return replace(shot.draft, saving=False)

    shoot.edits.rebase(shots, rest)
    return Outcome(len(written), failures, _notes(written))


def undo_save(shoot: Shoot) -> Outcome:
    """Files and library go back to before the last save, and its ticks are unsaved again."""
    with shoot.draft_store.saving():
        if last := _last_save(shoot):
            return _undo(shoot, last)
    raise TagkinError("There is no save to undo.")


def _undo(shoot: Shoot, last: Save) -> Outcome:
    library = shoot.library
    in_journal = _is_next_to_undo(library, last)
    shots = [shoot.by_file[file] for file in last.drafts if file in shoot.by_file]
    shoot.look(shots)
    # Before the files lose them, so that at every moment the ticks are somewhere.
    shoot.edits.rebase(shots, lambda shot: _both(last.drafts[shot.file], shot.draft))
    results = library.undo() if in_journal else []
    failures = [result for result in results if isinstance(result, Failure)]
    failed = {failure.file for failure in failures}
    undone = [file for file in last.drafts if file not in failed]
    shots = [shot for shot in shots if shot.file not in failed]

    rejected = _rejections(library, undone)
    if joined := [file for file in rejected if file not in last.rejected]:
        library.remove(*joined)
    if held := [s for s in shots if s.file in last.rejected and s.file in rejected]:
        library.confirm(
            *(
                (
                    s.photo,
                    Feedback(
                        dict.fromkeys(last.rejected[s.file], 0.0), withdrawn=(*rejected[s.file],)
                    ),
                )
                for s in held
                if s.photo
            )
        )
    shoot.look(shots, rewritten=True)

    # What failed stays for another try, unless the journal has given it up as deleted.
    left = {file: draft for file, draft in last.drafts.items() if file in failed}
    mark = _mark(library, among=left) if left else None
    shoot.draft_store.put_save(replace(last, drafts=left if mark else {}, mark=mark))
    written = (result for result in results if isinstance(result, Written))
    notes = _notes({shoot.by_file[r.file]: r for r in written if r.file in shoot.by_file})
    return Outcome(len(undone), failures, notes)


def _last_save(shoot: Shoot) -> Save | None:
    """The last save, with the mark of its own batch if it had none yet."""
    last = shoot.draft_store.last_save()
    if last and last.unmarked:
        mark = _mark(shoot.library, among=last.drafts)
        last = replace(last, mark=None if mark == last.mark else mark, unmarked=False)
        shoot.draft_store.put_save(last)
    return last


def _is_next_to_undo(library: Library, last: Save) -> bool:
    """Whether the journal's latest batch is this save. `tagkin undo` may have had it already."""
    if last.mark is None:
        return False
    latest = _mark(library)
    if latest and latest[0] > last.mark[0]:
        raise TagkinError(
            "Keywords have been written elsewhere since this save. "
            "Take those back first, with `tagkin undo`."
        )
    return latest == last.mark


def _mark(library: Library, among: Mapping[str, Draft] | None = None) -> tuple[int, int] | None:
    """What tells the journal's latest batch from any other. Its numbers alone are used again."""
    with open_undo_log(library.path) as journal:
        for number in journal.entry_numbers(journal.latest())[:1]:
            entry = journal.entry(number)
            if among is None or str(entry.photo) in among:
                return number, entry.mark
    return None


def _rejections(library: Library, files: Sequence[str]) -> dict[str, list[str]]:
    """For those of the files that the library holds."""
    with library.store.reading() as reader:
        return {file: [*photo.rejected] for file, photo in reader.photos(files).items()}


def _both(saved: Draft, since: Draft) -> Draft:
    """The draft that was saved, with whatever the user has said since."""
    if not since.touched:
        return saved
    draft = saved.removing(since.removed).accepting(since.added)
    return replace(
        since,
        saving=False,
        added=draft.added,
        removed=draft.removed,
        order=since.order or draft.order,
        title=saved.title if since.title is None else since.title,
        description=saved.description if since.description is None else since.description,
    )


def _notes(written: Mapping[Shot, Written]) -> list[Failure]:
    return [Failure(shot.name, result.note) for shot, result in written.items() if result.note]
