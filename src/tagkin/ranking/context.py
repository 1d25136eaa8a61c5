"""What a ranker is given, and what it gives back."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from tagkin.feedback import Feedback
from tagkin.ranking.collection import Collection, Neighbours
from tagkin.ranking.companions import Companions
from tagkin.ranking.lexicon import Lexicon
from tagkin.ranking.options import Options
from tagkin.records import Floats, Ints, Metadata

T = TypeVar("T")


@dataclass(frozen=True)
class Judged:
    """Feedback in a lexicon's numbering."""

    words: Ints
    grades: Floats
    unknown: Mapping[str, float]  # words that the lexicon does not have

    @classmethod
    def of(cls, feedback: Feedback, lexicon: Lexicon) -> Judged:
        known: dict[int, float] = {}
        unknown = {}
        for text, grade in feedback.grades.items():
            if (word := lexicon.find(text)) is None:
                unknown[text] = grade
            else:
                known[word] = grade
        return cls(np.array([*known], np.int64), np.array([*known.values()], np.float32), unknown)

    def __bool__(self) -> bool:
        return bool(len(self.words) or self.unknown)


@dataclass(frozen=True)
class Query:
    """The photo to be keyworded."""

    vector: Floats
    metadata: Metadata = field(default_factory=Metadata)
    exclude: frozenset[int] = frozenset()  # the photo itself, and neighbours struck out
    origin: Hashable = None  # as for a `Companion`


@dataclass(frozen=True)
class RankingContext:
    """One round for one photo."""

    collection: Collection
    query: Query
    options: Options
    judged: Judged
    usual_centre: Floats  # the mean vector of photos at large; zero where it is unknown
    companions: Companions = field(default_factory=Companions)
    memory: dict[Hashable, Any] = field(default_factory=dict)

    def remembered(self, name: Hashable, build: Callable[[], T]) -> T:
        """Work something out in one round and keep it for the next, so it must ignore feedback."""
        if name not in self.memory:
            self.memory[name] = build()
        result: T = self.memory[name]
        return result

    def nearest(self, k: int) -> Neighbours:
        query = self.query
        return self.remembered(
            ("nearest", k), lambda: self.collection.nearest(query.vector, k, query.exclude)
        )


@dataclass(frozen=True)
class Scores:
    """A ranker's candidates, in any order."""

    words: Ints
    score: Floats
    parts: Mapping[str, Floats]  # what each score is made of, by name
    # What was accepted elsewhere in the shoot: positions among `words`, and other words' scores.
    ticked: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    typed: Mapping[str, float] = field(default_factory=dict)


Ranker = Callable[[RankingContext, Neighbours], Scores]
