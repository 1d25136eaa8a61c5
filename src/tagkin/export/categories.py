"""Which of an agency's categories a photo belongs in, from its look and its keywords."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from tagkin.export.agency_limits import ExportRow, StockDetails
from tagkin.export.profile import Category, Profile
from tagkin.records import Floats
from tagkin.vocabulary import word_key

_BEST_WORDS = 3  # a photo shows a few of a category's things, never all of them
_KEYWORD_WEIGHT = 0.015  # in cosines, for the first keyword; later ones count less
_CLOSE_SECOND = 0.01


class Categoriser:
    """`encode` gives words' vectors, and `centre` is the mean vector of photos at large.

    Without `encode`, or without a photo's vector, the keywords alone decide.
    """

    def __init__(
        self, profile: Profile, encode: Callable[[Sequence[str]], Floats] | None, centre: Floats
    ) -> None:
        self._profile = profile
        self._centre = centre
        self._keys = [{*map(word_key, category.words)} for category in profile.categories]
        self._vectors = [encode(c.words) for c in profile.categories] if encode else []

    def categorised(self, entry: ExportRow, vector: Floats | None) -> ExportRow:
        """A row that has the categories which its owner chose keeps them."""
        if categories := entry.categories or self.choose(vector, entry.keywords):
            return replace(entry, categories=categories)
        return entry.with_findings(("note", "no category fits: choose one on the agency's site"))

    def choose(self, vector: Floats | None, keywords: Sequence[str]) -> tuple[Category, ...]:
        keys = [*map(word_key, keywords)]
        scores = np.array([_support(words, keys) for words in self._keys])
        if vector is not None and self._vectors:
            # Some words are close to every photo; measured from the centre, none has a head start.
            look = vector - self._centre
            scores += [np.sort(words @ look)[-_BEST_WORDS:].mean() for words in self._vectors]
            floor = scores.max() - _CLOSE_SECOND
        else:
            floor = max(scores.max() - _CLOSE_SECOND, 1e-9)
        best = np.argsort(-scores, kind="stable")[: self._profile.max_categories or None]
        return tuple(self._profile.categories[at] for at in best if scores[at] >= floor)


def chosen_categories(details: StockDetails, profile: Profile) -> tuple[Category, ...]:
    """Those that the photo's owner chose for this agency, and that the agency still has."""
    by_name = {category.name: category for category in profile.categories}
    known = (by_name[name] for name in details.categories.get(profile.name, ()) if name in by_name)
    return tuple(known)[: profile.max_categories or None]


def _support(words: set[str], keys: list[str]) -> float:
    votes = sum((1 + rank) ** -0.5 for rank, key in enumerate(keys) if key in words)
    return _KEYWORD_WEIGHT * float(votes**0.5)
