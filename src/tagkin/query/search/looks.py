"""Whether a photo looks enough like a text to be listed for it.

A plain cosine cannot say: much of it is what the photo has in common with any text at all. So
likeness is measured along what sets this text apart from the built-in words, less half of what
photos at large score there.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from tagkin.privacy import Policy
from tagkin.ranking.cache import cached
from tagkin.ranking.collection import Collection
from tagkin.records import Flags, Floats, Ints
from tagkin.store.vectors import unit

MOST_COMPARED = 10_000  # photos; among more, an index is asked for the likeliest
MOST_ALIKE = 500  # what it is asked for at least
_FEWEST_EXAMPLES, _MOST_EXAMPLES = 5, 200


class Looks:
    """Serves one query, of which the best `most` photos are wanted, or all.

    A `cutoff` of None is chosen for each text, and one of 0 lets every photo through.
    """

    def __init__(
        self, collection: Collection, policy: Policy, cutoff: float | None, most: int | None
    ) -> None:
        self._collection, self._snapshot = collection, collection.snapshot
        self._cutoff, self._most, self._usual = cutoff, most, collection.calibration
        self.policy, self.takes_all = policy, cutoff == 0
        self.cache: dict[Hashable, Any] = {}
        self.is_complete = True  # no photo that looks right has been passed over

    @cached
    def vector(self, text: str) -> Floats:
        assert self._collection.encode_words
        vector: Floats = self._collection.encode_words([text])[0]
        return vector

    def like(
        self, text: str, among: Flags, examples: Flags | None = None, parts: Sequence[str] = ()
    ) -> Flags:
        """Those of `among` that look like the text, and a little but less like each of its `parts`.

        `examples` are photos that are known to show it.
        """
        if self.takes_all or not among.any():
            return among
        found, ids = np.zeros_like(among), np.flatnonzero(among)
        if self._most and self.are_many(among):
            most = max(self._most, MOST_ALIKE)
            ids, _ = self._snapshot.nearest_among(among, unit(self._direction(text)), most)
        likeness = self._likeness(text, ids)
        passed = likeness >= (self._cutoff or self._usual_cutoff(text, examples))
        self.is_complete &= len(ids) == np.count_nonzero(among) or not passed.all()
        for part in parts:  # any field is fairly like "a sheep in a field"
            alone = self._likeness(part, ids[passed])
            passed[passed] = (self._usual.found_part <= alone) & (alone <= likeness[passed])
        found[ids[passed]] = True
        return found

    def are_many(self, photos: Flags) -> bool:
        return self._snapshot.is_indexed and int(np.count_nonzero(photos)) > MOST_COMPARED

    def _usual_cutoff(self, text: str, examples: Flags | None) -> float:
        """Words differ in what they score, so the median of a keyword's own photos is used."""
        ids = np.empty(0, np.int64) if examples is None else np.flatnonzero(examples)
        if len(ids) < _FEWEST_EXAMPLES:
            return self._usual.found
        some = ids[:: len(ids) // _MOST_EXAMPLES + 1]
        return max(self._usual.found_keyword, float(np.median(self._likeness(text, some))))

    def _direction(self, text: str) -> Floats:
        return self.vector(text) - self._collection.space.centre

    def _likeness(self, text: str, ids: Ints) -> Floats:
        direction = self._direction(text)
        usual = np.float32(self._collection.usual_centre @ direction)
        return self._snapshot.cosines(ids, direction) - usual / 2
