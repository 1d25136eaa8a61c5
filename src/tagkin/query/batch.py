"""Suggestions for many photos at once, where feedback on some of them helps the rest."""

from __future__ import annotations

import os
from collections.abc import Iterator
from itertools import zip_longest

from tagkin.errors import TagkinError
from tagkin.feedback import Feedback
from tagkin.ingest.photo import Photo, look_all
from tagkin.ingest.streams import Stream
from tagkin.query.feedback_files import Round, Rounds
from tagkin.query.suggest import Suggestions, companions_of, public_feedback
from tagkin.ranking.companions import Companions
from tagkin.ranking.options import Options
from tagkin.records import Failure, Record
from tagkin.sources.files import Locator
from tagkin.workspace.workspace import Workspace


def suggest_all(
    workspace: Workspace, stream: Stream, options: Options, for_all: Round, rounds: Rounds
) -> Iterator[Suggestions | Failure]:
    records, by_file, unmatched = _matched(stream, rounds)
    reviewed = [photo for photo in look_all(workspace, records) if not isinstance(photo, Failure)]

    def told(photo: Photo, said: Round, so_far: Feedback, shoot: Companions) -> Feedback:
        if said.reject_rest:
            so_far = Suggestions(workspace, photo, options, so_far, shoot).rejecting_rest()
        return so_far.then(said.feedback, workspace.collection(options.raw).lexicon.key)

    # "The rest" is what the user saw, so each round is replayed with only the rounds before it.
    shoot = nobody = Companions()
    verdicts = {photo.file: told(photo, for_all, Feedback(), nobody) for photo in reviewed}
    lessons: dict[Photo, Feedback] = {}
    for turn in zip_longest(*(by_file[photo.file] for photo in reviewed)):
        for photo, said in zip(reviewed, turn, strict=True):
            if said:
                verdicts[photo.file] = told(photo, said, verdicts[photo.file], shoot)
                lessons[photo] = public_feedback(photo, verdicts[photo.file])
        shoot = companions_of(workspace, lessons.items())

    yield from (Failure(name, "has feedback, but is not among the photos") for name in unmatched)
    for seen in look_all(workspace, stream):
        if isinstance(seen, Failure):
            yield seen
        else:
            feedback = verdicts.get(seen.file) or told(seen, for_all, Feedback(), nobody)
            yield Suggestions(workspace, seen, options, feedback, shoot)


def _matched(
    stream: Stream, rounds: Rounds
) -> tuple[list[Record], dict[str, list[Round]], list[str]]:
    """The records that have feedback, their rounds by absolute name, and the names left over.

    Feedback may name a photo as the output does, by any path to it, or by its bare file name if
    no other photo has that.
    """
    if not rounds:
        return [], {}, []
    locator, names = Locator(), dict.fromkeys(name for name, _ in rounds)
    by_path: dict[str, list[str]] = {}
    for name in names:
        for spelling in {name, name.replace("\\", "/")}:
            by_path.setdefault(locator.locate(spelling)[0], []).append(name)
    exact: dict[str, Record] = {}
    bare: dict[str, dict[str, Record]] = {}
    for record in stream.records():
        if isinstance(record, Record):
            if record.name in names:
                exact[record.name] = record
            for name in by_path.get(record.file, ()):
                exact.setdefault(name, record)
            if (name := os.path.basename(record.file)) in names:
                bare.setdefault(name, {})[record.file] = record
    by_file: dict[str, list[Round]] = {}
    records = {}
    for name, said in rounds:
        found = [exact[name]] if name in exact else [*bare.get(name, {}).values()]
        if len(found) > 1:
            raise TagkinError(f"The feedback for {name} fits {len(found)} photos: give its path.")
        for record in found:
            records[record.file] = record
            by_file.setdefault(record.file, []).append(said)
    return [*records.values()], by_file, [n for n in names if n not in exact and n not in bare]
