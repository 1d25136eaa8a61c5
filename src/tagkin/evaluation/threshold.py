"""How sure a word must be to be written unattended, learnt from the owner's held-out photos."""

from __future__ import annotations

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tagkin.errors import TagkinError
from tagkin.evaluation.trial import FEWEST_TIMED, Trial, open_trial
from tagkin.evaluation.truth import Truth, key_for
from tagkin.feedback import is_share
from tagkin.library import Library, Photo, Progress, Suggestion, Suggestions
from tagkin.privacy import PRIVATE_REASONS
from tagkin.ranking.blend.fit import Examples, fit
from tagkin.ranking.matrices import log_odds_of, logistic
from tagkin.records import Keyword, Origin

_SAMPLE = 200  # photos
_FEWEST_HELD_OUT = 5
_LOWEST = 0.2  # lower scores say nothing of the top of the scale
_REGULARISATION = 2.0  # towards taking scores at their word


@dataclass(frozen=True)
class Threshold:
    """What `choose_threshold` found. With a `score` of None, no word is sure enough."""

    score: float | None
    summary: str  # for the user

    def guesses(self, suggestions: Suggestions) -> list[Keyword]:
        """Those of a photo's suggestions that may be written, marked as guesses."""
        if self.score is None:
            return []
        return [Keyword(entry.path, Origin.GUESS) for entry in _candidates(suggestions, self.score)]


class _Answers(NamedTuple):
    scores: list[float]
    right: list[bool]
    keywords: int  # that the owner gave


def check_precision(precision: object) -> None:
    if not is_share(precision) or not 0.5 <= precision < 1:  # type: ignore[operator]
        raise TagkinError(f"The precision must be from 0.5 to below 1, not {precision!r}.")


def choose_threshold(
    library: Library, precision: float, vocabulary: str | Path = "library"
) -> Threshold:
    """The score from which the owner gives a word with a chance of at least `precision`.

    The library's later photos are keyworded from its earlier ones, and a logistic curve is fitted
    to which words were right. Each guess has to reach the precision by that curve, not only their
    mean, which leaves room for the next shoot to differ from the last.
    """
    check_precision(precision)
    too_small = Threshold(
        None,
        f"No guesses are written: a precision can only be checked with {FEWEST_TIMED} or more "
        "photos that you have keyworded, not counting near-duplicates.",
    )
    if len(library.keyworded()) < FEWEST_TIMED:
        return too_small
    with open_trial(library, sample=_SAMPLE) as trial:
        stored = {query: library.photo(query.file) for query in trial.queries}
        own = {query for query, photo in stored.items() if photo and not photo.metadata.borrowed}
        trial.cases = [case for case in trial.cases if case[1] in own]
        if len(trial.cases) < _FEWEST_HELD_OUT:
            return too_small
        answers = _answers(trial, vocabulary)
    scores, right = np.array(answers.scores, np.float32), np.array(answers.right, bool)
    if (score := _score_for(precision, scores, right)) is None:
        summary = f"No guesses are written: no score was right {precision:.0%} of the time."
    else:
        sure = right[scores >= score]
        summary = (
            f"Words from a score of {score:.3f} are written as guesses. On the held-out photos "
            f"{sure.sum():,} of {len(sure):,} such words were right, which is "
            f"{sure.sum() / answers.keywords:.0%} of their keywords."
        )
    return Threshold(score, " ".join([*trial.notes, summary]))


def _score_for(precision: float, scores: np.ndarray, right: np.ndarray) -> float | None:
    if not right.any():
        return None
    design = np.column_stack([np.ones_like(scores), log_odds_of(scores)])
    examples = Examples(design, right, np.ones_like(scores))
    offset, slope = fit(examples, np.array([0, 1], np.float32), _REGULARISATION)
    if slope <= 0:
        return None
    # The curve says nothing of scores below those that it was fitted to.
    return max(float(logistic((log_odds_of(np.array(precision)) - offset) / slope)), _LOWEST)


def _answers(trial: Trial, vocabulary: str | Path) -> _Answers:
    library, key = trial.library, key_for(trial.library, "pooled")
    # A new photo is judged by its regions too, which a library does not store.
    files = [query.file for query in trial.queries if os.path.isfile(query.file)]
    seen = {}
    for done, photo in enumerate(library.look_all(*files) if len(files) > 1 else (), 1):
        library.progress(Progress("held-out photos", done, len(files)))
        if isinstance(photo, Photo):
            seen[photo.file] = photo
    scores, right, keywords = [], [], 0
    for earlier, query in trial.cases:
        again, truth = seen.get(query.file, query.blind), Truth(query, [], key)
        blind = replace(query.blind, regions=again.regions, appearance=again.appearance)
        found = _candidates(earlier.suggest(blind, vocabulary=vocabulary), _LOWEST)
        scores += [entry.score for entry in found]
        right += truth.hits(entry.keyword for entry in found)
        keywords += len(truth.right)
    return _Answers(scores, right, keywords)


def _candidates(suggestions: Suggestions, lowest: float) -> list[Suggestion]:
    """No place, since one can give away a home, and no private word, even if it is allowed.

    The policy also withholds a camera's name, which is suggested only because the EXIF has it.
    """
    policy = suggestions.result.policy
    strict = policy.allowing(())
    return [
        entry
        for entry in suggestions
        if entry.score >= lowest and not (entry.accepted or entry.place)
        if not (policy.why(entry.path) or strict.why(entry.path) in PRIVATE_REASONS)
    ]
