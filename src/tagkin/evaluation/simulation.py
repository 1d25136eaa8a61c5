"""A simulated user, who judges the first round's words by the photo's known keywords."""

from __future__ import annotations

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from tagkin.errors import TagkinError
from tagkin.evaluation.truth import Truth
from tagkin.library import Feedback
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
        ideas = set(map(word_key, right))
        wrong = [
            text
            for text in shown
            if truth.key(text) not in truth.right and word_key(text) not in ideas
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
