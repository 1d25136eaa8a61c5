"""Putting one query to one method, round by round."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any

import numpy as np

from tagkin.evaluation.simulation import Simulation, next_words
from tagkin.evaluation.truth import Truth
from tagkin.library import Library, Options, Photo, Suggestions
from tagkin.ranking.private_names import PrivateNames
from tagkin.store.nearest import best


@dataclass(frozen=True)
class SecondRound:
    accepted: list[str]
    words: list[str]
    control: list[str]
    seconds: float


@dataclass(frozen=True)
class Answer:
    words: list[str]
    scores: list[float]
    seconds: float
    rounds: list[SecondRound] = field(default_factory=list)  # one for each simulation


def ask(
    library: Library,
    photo: Photo,
    options: Mapping[str, Any],
    simulations: Sequence[Simulation],
    truth: Truth,
    seed: str,
) -> Answer:
    """`truth` reaches the library only as the simulated user's feedback."""
    started = perf_counter()
    first = library.suggest(photo, **options)
    answer = Answer(_words(first), [entry.score for entry in first], perf_counter() - started)
    if not simulations:
        return answer
    n = first.options.n
    ranking = _words(library.suggest(photo, **{**options, "n": 2 * n}))
    openings = {first.options: first}
    for simulation in simulations:
        changed = {**options, **simulation.options}
        if (chosen := Options(**changed)) not in openings:
            openings[chosen] = library.suggest(photo, **changed)
        feedback = simulation.judge(answer.words, truth, seed)
        started = perf_counter()
        second = openings[chosen].refine(feedback.grades)
        seconds = perf_counter() - started
        control = next_words(ranking, feedback, n)
        answer.rounds.append(SecondRound(feedback.accepted, _words(second), control, seconds))
    return answer


def commonest(library: Library, options: Options) -> Answer:
    """The library's commonest words whatever the photo, scored by the share that carry them."""
    started = perf_counter()
    collection, allowed_words = library.workspace.collections.for_options(options)
    counts = np.where(allowed_words.offered, collection.lexicon.counts, 0)
    names = PrivateNames.of(collection)
    while True:
        words = [word for word in best(counts, options.n).tolist() if counts[word]]
        if not (private := [w for w in words if w not in allowed_words.allowed and names.hide(w)]):
            break
        counts[private] = 0
    shares = np.minimum(counts[words] / max(collection.snapshot.voters, 1), 1)
    texts = [allowed_words.path(word)[-1] for word in words]
    return Answer(texts, shares.tolist(), perf_counter() - started)


def _words(suggestions: Suggestions) -> list[str]:
    return [entry.keyword for entry in suggestions]
