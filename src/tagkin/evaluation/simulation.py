"""One query put to one method, with a simulated user who judges the first round's words."""

from __future__ import annotations

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from time import perf_counter
from typing import Any

import numpy as np

from tagkin.errors import TagkinError
from tagkin.evaluation.truth import Truth
from tagkin.library import Feedback, Library, Options, Photo, Suggestions
from tagkin.vocabulary import word_key

# The values of Budikova et al.'s Table I.
SELECTIONS = ("first", "last", "random", "all")
SIZES = (1, 2, 3, 5, 7, 10)
CANDIDATES = (100, 200, 500, 1000, 2000)
NEIGHBOURS = (50, 70, 100, 150, 200)


@dataclass(frozen=True)
class Simulation:
    """Which words the user judges. A count of None is all that there are."""

    select: str = "all"
    positive: int | None = None
    negative: int | None = None
    graded: bool = False  # a right word is given its grade rather than 1
    options: Mapping[str, Any] = field(default_factory=dict)  # for the second round only

    def __post_init__(self) -> None:
        if self.select not in SELECTIONS:
            raise TagkinError(f"Select {', '.join(SELECTIONS)}, not {self.select!r}.")
        if any(count is not None and count < 0 for count in (self.positive, self.negative)):
            raise TagkinError("A number of words to judge cannot be negative.")
        if self.select == "all" and self.positive is not None:
            raise TagkinError(
                f"To tick {self.positive} of the right words, select first, last or random."
            )

    def __str__(self) -> str:
        counts = ("all" if count is None else count for count in (self.positive, self.negative))
        parts = ["{} +{} -{}".format(self.select.upper(), *counts), *["graded"] * self.graded]
        parts += [v if isinstance(v, str) else f"{k} {v}" for k, v in self.options.items()]
        return ", ".join(parts)

    def judge(self, shown: Sequence[str], truth: Truth, seed: str) -> Feedback:
        """Words that nobody has judged count as wrong."""
        hits = dict(zip(shown, truth.hits(shown), strict=True))
        right = [text for text in shown if hits[text]]
        # Nobody ticks "dog" and strikes out "dogs", which a raw method may offer side by side.
        right_words = set(map(word_key, right))
        wrong = [
            text
            for text in shown
            if truth.key(text) not in truth.right and word_key(text) not in right_words
        ]
        chooser = random.Random(seed)
        accept = {
            text: truth.grades[truth.key(text)] if self.graded else 1.0
            for text in self._pick(right, self.positive, chooser)
        }
        return Feedback.of(accept, self._pick(wrong, self.negative, chooser))

    def _pick(self, texts: list[str], count: int | None, chooser: random.Random) -> list[str]:
        if count is None or count >= len(texts):
            return texts
        if self.select == "random":
            return chooser.sample(texts, count)
        return texts[len(texts) - count :] if self.select == "last" else texts[:count]


def next_words(ranking: Sequence[str], feedback: Feedback, n: int) -> list[str]:
    """The control: nothing is learnt, and the first ranking's next words fill the gaps."""
    rest = (text for text in ranking if text not in feedback.grades)
    return [*feedback.accepted, *rest][:n]


def table_one(**options: Any) -> list[Simulation]:
    """Table I, one parameter at a time. Candidates vary only if `options` name a way to refine."""
    sizes = {"neighbours": NEIGHBOURS} | ({"candidates": CANDIDATES} if "refine" in options else {})
    return [
        *(Simulation(select, p, 0, options=options) for select in SELECTIONS[:3] for p in SIZES),
        *(Simulation(negative=count, options=options) for count in (0, *SIZES, None)),
        Simulation(graded=True, options=options),
        *(Simulation(options=options | {name: k}) for name in sizes for k in sizes[name]),
    ]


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
    chosen = vars(replace(options, method="commonest", refine="auto", min_score=None))
    # A bare vector has no keywords, time or place of its own to change the list.
    found = library.suggest(np.ones(library.encoder.dimensions), **chosen)
    return Answer(_words(found), [entry.score for entry in found], perf_counter() - started)


def _words(suggestions: Suggestions) -> list[str]:
    return [entry.keyword for entry in suggestions]
