"""A shoot as the page is told of it."""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from tagkin.errors import TagkinError
from tagkin.export.library_photos import private_words
from tagkin.records import Keyword
from tagkin.vocabulary import identity
from tagkin.web.api.changes import left_out
from tagkin.web.api.redaction import ids_of
from tagkin.web.names import shown_name
from tagkin.web.review.jobs import Job
from tagkin.web.review.schemas import JobState, Sheet, ShootState, Struck, Tallied, Tile
from tagkin.web.review.shoot import Shoot
from tagkin.web.review.shots import Shot


def shoot_state(shoot: Shoot, since: int) -> ShootState:
    jobs = [*map(job_state, shoot.jobs.latest)]  # first, so a finished job's changes are all here
    shoot.catch_up()
    revision, changed = shoot.changed_since(since)
    return ShootState(
        name=shown_name(shoot.folder) or os.sep,
        revision=revision,
        photos=[*map(_tile, changed)],
        left_out=[] if since else [*map(left_out, shoot.left_out)],
        jobs=jobs,
        can_step_back=shoot.edits.can_step_back,
        can_undo_save=shoot.draft_store.has_save(),
        error=shoot.encoding.error,
    )


def job_state(job: Job) -> JobState:
    outcome = job.outcome
    if outcome is None:
        progress = vars(job.progress) if job.progress else {}
        return JobState(number=job.number, kind=job.kind, running=True, **progress)
    return JobState(
        number=job.number,
        kind=job.kind,
        running=False,
        photos=outcome.photos,
        failures=[*map(left_out, outcome.failures)],
        notes=[*map(left_out, outcome.notes)],
        error=outcome.error,
    )


def sheet(shoot: Shoot, shots: Sequence[Shot]) -> Sheet:
    first = shots[0]
    with suppress(TagkinError):  # without the model, words can still be typed and kept
        shoot.look_now(first)
    draft, carried = first.draft, first.carried
    counts: Counter[str] = Counter()
    words: dict[str, Keyword] = {}
    for shot in shots:
        for keyword in shot.draft.keywords(shot.carried):
            counts[key := identity(keyword.text)] += 1
            words.setdefault(key, keyword)
    known = replace(carried, keywords=(*carried.keywords, *words.values()))
    public = {*private_words(shoot.library.workspace).leaving(words.values(), known)}
    title, description = draft.captions(carried)
    return Sheet(
        keywords=[
            Tallied(
                keyword=keyword.text,
                path=[*keyword.path],
                photos=counts[key],
                private=keyword not in public,
            )
            for key, keyword in words.items()
        ],
        own=len(draft.keywords(carried)),
        rejected=[*draft.rejected],
        without=[
            Struck(id=number, name=shown_name(file))
            for file, number in ids_of(shoot.library, draft.without).items()
        ],
        title=title,
        description=description,
    )


def _tile(shot: Shot) -> Tile:
    return Tile(
        id=shot.id,
        index=shot.index,
        name=shot.name,
        group=shot.group,
        waiting=shot.waiting,
        problem=shot.problem,
        keywords=len(shot.draft.keywords(shot.carried)) if shot.photo else len(shot.draft.added),
        done=shot.draft.done,
        unsaved=shot.unsaved,
    )
