"""What a method is given, and what it gives back."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from tagkin.feedback import Feedback
from tagkin.ranking.cache import cached
from tagkin.ranking.collection import Collection, Neighbours
from tagkin.ranking.lexicon import Lexicon
from tagkin.ranking.options import CommonOptions
from tagkin.records import Appearance, Floats, Ints, Keyword, Metadata


@dataclass(frozen=True)
class QueryPhoto:
    """A photo to be keyworded."""

    vector: Floats
    metadata: Metadata = field(default_factory=Metadata)
    exclude: frozenset[int] = frozenset()  # library photos that may not vote: itself, for one
    identity: Hashable = None  # tells it from the other photos of its shoot
    regions: bytes | None = None  # packed
    appearance: Appearance | None = None


class Shoot:
    """The reviewed photos of a shoot, laid out once so that each photo's round stays quick."""

    def __init__(
        self,
        reviewed: Iterable[tuple[QueryPhoto, Feedback]] = (),
        marked: frozenset[Keyword] = frozenset(),
    ) -> None:
        self.marked = marked  # the names and private keywords of any of its photos
        self._reviewed = [(photo, feedback) for photo, feedback in reviewed if feedback.grades]
        self._table: tuple[Lexicon, tuple[list[str], Ints, csr_array, csr_array]] | None = None
        self.positions: dict[Hashable, list[int]] = {}  # by a photo's identity
        for position, (photo, _) in enumerate(self._reviewed):
            self.positions.setdefault(photo.identity, []).append(position)

    def __len__(self) -> int:
        return len(self._reviewed)

    @cached_property
    def vectors(self) -> Floats:
        return np.stack([photo.vector for photo, _ in self._reviewed])

    @cached_property
    def taken(self) -> np.ndarray:
        """NaN where the time is unknown."""
        return np.array([photo.metadata.taken for photo, _ in self._reviewed], np.float64)

    def table(self, lexicon: Lexicon) -> tuple[list[str], Ints, csr_array, csr_array]:
        """The judged texts, their words or -1, and photos x texts: 1 if judged, and the grade."""
        known = self._table
        if known is None or known[0] is not lexicon:
            firsts: dict[str, tuple[int, str]] = {}
            columns, grades, starts = [], [], [0]
            for _, feedback in self._reviewed:
                for text, grade in feedback.grades.items():
                    columns.append(firsts.setdefault(lexicon.key(text), (len(firsts), text))[0])
                    grades.append(grade)
                starts.append(len(columns))
            texts = [text for _, text in firsts.values()]
            judged = csr_array((np.ones(len(grades)), columns, starts))
            graded = csr_array((grades, columns, starts))
            known = self._table = lexicon, (texts, lexicon.find_all(texts), judged, graded)
        return known[1]


@dataclass(frozen=True)
class RankingContext:
    """One round of suggestions for one photo."""

    collection: Collection
    photo: QueryPhoto
    options: CommonOptions
    feedback: Feedback = field(default_factory=Feedback)  # the photo's own keywords included
    shoot: Shoot = field(default_factory=Shoot)
    cache: dict[Hashable, Any] = field(default_factory=dict)  # only for `cached`

    @cached
    def nearest(self, k: int) -> Neighbours:
        return self.collection.nearest(self.photo.vector, k, self.photo.exclude)

    @cached_property
    def judged(self) -> tuple[Ints, Floats]:
        """The words of the lexicon that the feedback judges, and their grades."""
        find = self.collection.lexicon.find
        known = {w: g for text, g in self.feedback.grades.items() if (w := find(text)) is not None}
        return np.array([*known], np.int64), np.array([*known.values()], np.float32)

    @cached_property
    def unknown(self) -> dict[str, float]:
        """The grades of the judged texts that the lexicon does not have."""
        find = self.collection.lexicon.find
        return {text: grade for text, grade in self.feedback.grades.items() if find(text) is None}


Effect = Literal["at least", "adds", "at most"]


class Fact(NamedTuple):
    """What one source, such as the GPS position, says of one word."""

    path: tuple[str, ...]
    word: int | None  # None for a text that is offered as it stands, apart from the ranked words
    chance: float
    source: str  # the name of its part of the score
    effect: Effect = "at least"
    place: bool = False  # it tells where the photo was taken

    @property
    def rules_out(self) -> bool:
        return self.effect == "at most" and not self.chance

    def applied_to(self, score: float) -> float:
        if self.effect == "adds":
            return score + self.chance * (1 - score)
        return min(score, self.chance) if self.effect == "at most" else max(score, self.chance)


@dataclass(frozen=True)
class Scores:
    """A method's candidates, in any order."""

    words: Ints
    score: Floats
    parts: Mapping[str, Floats]  # what each score is made of, by name
    # What was accepted elsewhere in the shoot: positions among `words`, and other texts' scores.
    ticked: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    typed: Mapping[str, float] = field(default_factory=dict)
    precedence: Floats | None = None  # from 0 to 1; of equal scores, the higher comes first
    facts: Mapping[str, Fact] = field(default_factory=dict)  # by the word's key

    def sort_keys(self) -> np.ndarray:
        """The scores, with ties broken by less than float32 can tell."""
        nudge = 0 if self.precedence is None else self.precedence.astype(np.float64) * 1e-8
        return self.score * (1 + nudge)
