"""The other photos of a shoot, laid out once so that each photo's round costs little more."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from tagkin.feedback import Feedback
from tagkin.ranking.lexicon import Lexicon
from tagkin.records import Floats, Ints


@dataclass(frozen=True)
class Companion:
    """A photo of the shoot, with what the user has said about it."""

    origin: Hashable  # tells a photo from the others, so that it is not its own companion
    vector: Floats
    taken: float | None
    feedback: Feedback


class Verdicts(NamedTuple):
    """The matrices are companions x judged words."""

    texts: list[str]
    words: Ints  # -1 for a word that the lexicon does not have
    judged: csr_array
    grades: csr_array


class Companions:
    def __init__(self, members: Sequence[Companion] = ()) -> None:
        self._members = [member for member in members if member.feedback.grades]
        self._verdicts: tuple[Lexicon, Verdicts] | None = None

    def __len__(self) -> int:
        return len(self._members)

    @cached_property
    def vectors(self) -> Floats:
        return np.stack([member.vector for member in self._members])

    @cached_property
    def taken(self) -> np.ndarray:
        """NaN where the time is unknown."""
        return np.array([member.taken for member in self._members], np.float64)

    def positions_of(self, origin: Hashable) -> list[int]:
        return self._by_origin.get(origin, [])

    def verdicts(self, lexicon: Lexicon) -> Verdicts:
        known = self._verdicts
        if known is None or known[0] is not lexicon:
            known = self._verdicts = lexicon, self._tabulate(lexicon)
        return known[1]

    @cached_property
    def _by_origin(self) -> dict[Hashable, list[int]]:
        positions: dict[Hashable, list[int]] = {}
        for position, member in enumerate(self._members):
            positions.setdefault(member.origin, []).append(position)
        return positions

    def _tabulate(self, lexicon: Lexicon) -> Verdicts:
        firsts: dict[str, tuple[int, str]] = {}
        columns, grades, starts = [], [], [0]
        for member in self._members:
            for text, grade in member.feedback.grades.items():
                columns.append(firsts.setdefault(lexicon.key(text), (len(firsts), text))[0])
                grades.append(grade)
            starts.append(len(columns))
        texts = [text for _, text in firsts.values()]
        matrices = (csr_array((data, columns, starts)) for data in (np.ones(len(grades)), grades))
        return Verdicts(texts, lexicon.find_all(texts), *matrices)
