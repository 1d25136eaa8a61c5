"""Rounds of feedback, and the files that hold them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import partial
from pathlib import Path

from tagkin.errors import TagkinError
from tagkin.feedback import Feedback
from tagkin.textfiles import fields_of, is_file_name, open_text, read_lines

MAX_ROUNDS = 200  # for one photo; each is worked out on top of all before it
_FIELDS = ("file", "accept", "reject", "reject_rest")


@dataclass(frozen=True)
class Round:
    """One round of feedback on one photo."""

    feedback: Feedback
    reject_rest: bool = False  # every word shown and not accepted is wrong


Rounds = Sequence[tuple[str, Round]]  # each with the name of its photo, in order


def read_rounds(path: Path, raw: bool) -> Rounds:
    """Read a feedback file. Several lines for one photo are rounds, in order."""
    with open_text(path) as lines:
        advice = "a feedback file has one JSON object on each line"
        rounds = read_lines(path, lines, partial(_round, raw=raw), advice)
    for name, count in Counter(name for name, _ in rounds).most_common(1):
        if count > MAX_ROUNDS:
            raise TagkinError(f"{path}: {name} has over {MAX_ROUNDS} lines; join some of them.")
    return rounds


def _round(written: object, raw: bool) -> tuple[str, Round]:
    fields = fields_of(written)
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
    return fields["file"], Round(feedback, bool(fields.get("reject_rest")))
