"""Suggestions for many photos at once, where feedback on some of them helps the rest."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from difflib import get_close_matches
from functools import partial
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tagkin.errors import TagkinError
from tagkin.feedback import Feedback
from tagkin.ingest.photo import Photo, look_all
from tagkin.ingest.streams import Stream
from tagkin.query.suggest import Query, suggest
from tagkin.query.suggestions import Suggestions, shoot_of
from tagkin.ranking.context import Shoot
from tagkin.ranking.methods import Options
from tagkin.records import Failure, Metadata, Record
from tagkin.sources.files import Locator
from tagkin.store import Snapshot
from tagkin.store.vectors import unit
from tagkin.textfiles import is_file_name, read_lines
from tagkin.workspace.workspace import Workspace

MAX_ROUNDS = 200  # for one photo; each is worked out on top of all before it
_FIELDS = ("file", "accept", "reject", "reject_rest")


class FeedbackLine(NamedTuple):
    """A line of a feedback file, or the command line's options for all photos."""

    file: str
    feedback: Feedback
    reject_rest: bool = False  # every word shown and not accepted is wrong


def suggest_all(
    workspace: Workspace,
    stream: Stream,
    options: Options,
    for_all: FeedbackLine,
    lines: Sequence[FeedbackLine],
) -> Iterator[Suggestions | Failure]:
    """A result for each photo, in order, after a failure for each line that names none of them."""
    records, by_file, unmatched = _matched(stream, lines)
    looked_at = look_all(workspace, records, regions="all")
    reviewed = [photo for photo in looked_at if not isinstance(photo, Failure)]

    def after(line: FeedbackLine, query: Query) -> Feedback:
        so_far = query.feedback
        if line.reject_rest:
            so_far = Suggestions(workspace, query).rejecting_rest()
        return so_far.then(line.feedback, workspace.collection(options.raw).lexicon.key)

    # "The rest" is what the user saw, so each round is replayed with only the rounds before it.
    verdicts = {photo.file: after(for_all, Query(photo, options)) for photo in reviewed}
    shoot, shared = Shoot(), dict[Photo, Feedback]()
    for turn in zip_longest(*(by_file[photo.file] for photo in reviewed)):
        for photo, line in zip(reviewed, turn, strict=True):
            if line:
                query = Query(photo, options, verdicts[photo.file], shoot)
                verdicts[photo.file] = after(line, query)
                shared[photo] = verdicts[photo.file]
        shoot = shoot_of(workspace, shared.items())

    yield from (Failure(name, "has feedback, but is not among the photos") for name in unmatched)
    photos = look_all(workspace, stream, regions="all")
    with ThreadPoolExecutor(1) as pool:  # the model and the library load side by side
        first = pool.submit(list, islice(photos, 1))
        snapshot = workspace.collection(options.raw).snapshot
        if not first.done():
            _warm_up(workspace, snapshot, options)
    for seen in chain(first.result(), photos):
        if isinstance(seen, Failure):
            yield seen
        else:
            feedback = verdicts.get(seen.file) or after(for_all, Query(seen, options))
            yield Suggestions(workspace, Query(seen, options, feedback, shoot))


def _warm_up(workspace: Workspace, snapshot: Snapshot, options: Options) -> None:
    """Load what every suggestion needs, by making one. A real one will report any fault."""
    ids = snapshot.voter_ids[:1]  # a search for something unlike any photo takes longer
    vector = snapshot.vectors(ids)[0] if len(ids) else unit(snapshot.centre + 1)
    # That vector may be damaged. With a camera, the library's times and places are read too.
    with suppress(Exception), np.errstate(all="ignore"):
        suggest(workspace, Query(Photo(vector, Metadata(camera="any")), options))


def read_rounds(path: Path, raw: bool) -> Sequence[FeedbackLine]:
    """Read a feedback file. Several lines for one photo are rounds, in order."""
    advice = "a feedback file has one JSON object on each line"
    rounds = read_lines(path, partial(_round, raw=raw), advice)
    for name, count in Counter(line.file for line in rounds).most_common(1):
        if count > MAX_ROUNDS:
            raise TagkinError(f"{path}: {name} has over {MAX_ROUNDS} lines; join some of them.")
    return rounds


def _round(fields: dict[str, Any], raw: bool) -> FeedbackLine:
    for key in fields.keys() - {*_FIELDS}:  # other fields are the user's own business
        for meant in get_close_matches(key, _FIELDS[1:], 1, cutoff=0.75):
            raise TagkinError(f'unknown field "{key}": did you mean "{meant}"?')
    if not is_file_name(fields.get("file")) or fields.keys().isdisjoint(_FIELDS[1:]):
        raise TagkinError('expected {"file": ..., "accept": [...], "reject": [...]}')
    accept, reject = fields.get("accept") or [], fields.get("reject") or []
    if not isinstance(accept, str | list | dict) or not isinstance(reject, str | list):
        raise TagkinError('"accept" and "reject" must be lists of words')
    if fields.get("reject_rest") not in (True, False, None):
        raise TagkinError('"reject_rest" must be true or false, without quotes')
    feedback = Feedback.of(accept, reject, raw=raw)
    return FeedbackLine(fields["file"], feedback, bool(fields.get("reject_rest")))


def _matched(
    stream: Stream, rounds: Sequence[FeedbackLine]
) -> tuple[list[Record], dict[str, list[FeedbackLine]], list[str]]:
    """The records that have feedback, their rounds by absolute name, and the names left over.

    Feedback may name a photo as the output does, by any path to it, or by its bare file name if
    no other photo has that.
    """
    if not rounds:
        return [], {}, []
    locator, names = Locator(), dict.fromkeys(line.file for line in rounds)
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
    by_file: dict[str, list[FeedbackLine]] = {}
    records = {}
    for line in rounds:
        name = line.file
        found = [exact[name]] if name in exact else [*bare.get(name, {}).values()]
        if len(found) > 1:
            raise TagkinError(f"The feedback for {name} fits {len(found)} photos: give its path.")
        for record in found:
            records[record.file] = record
            by_file.setdefault(record.file, []).append(line)
    return [*records.values()], by_file, [n for n in names if n not in exact and n not in bare]
