"""The blend as fitted to one library, and as it starts out."""

from __future__ import annotations

import json
from functools import cache, cached_property
from importlib.resources import files

import numpy as np
from scipy.sparse import csr_array

from tagkin.ranking.blend.profile import Profile
from tagkin.ranking.cache import cached
from tagkin.ranking.collection import Collection, Neighbours
from tagkin.ranking.matrices import ascending
from tagkin.records import Floats, Ints
from tagkin.store import Arrays

SHIPPED = files("tagkin.ranking.blend") / "weights.json"
PROFILE, WEIGHTS = "blend profile", "blend weights"  # names among a library's derived arrays

# Format 1 stored its weights without names, in this order.
_SIGNALS_1 = ("ridge", "close ridge", "votes", "residual", "regression", "both", "prototype",
              "text", "whitened text")  # fmt: skip
_CONDITIONS_1 = ("always", "frequency", "text agreement", "small library", "no text")
_NAMES_1 = (
    *(f"{signal} x {by}" for signal in _SIGNALS_1 for by in (*_CONDITIONS_1, "strength")),
    *_CONDITIONS_1, "frequency squared", "rarity", "tightness", "everyday", "nearness",
)  # fmt: skip


@cache
def shipped_weights(stage: str, names: tuple[str, ...]) -> Floats:
    """Weights that suit all libraries, for a stage of `weights.json`. Unknown ones are 0."""
    shipped = json.loads(SHIPPED.read_text("utf-8"))[stage]
    return np.array([shipped.get(name, 0) for name in names], np.float32)


def weights_by_name(stored: Arrays | None) -> dict[str, float]:
    """The weights that a library has fitted, if any."""
    if not stored:
        return {}
    names = stored["names"].tolist() if "names" in stored else _NAMES_1
    return dict(zip(names, stored["weights"].tolist(), strict=True))


class Model:
    """Get one from `model_of`."""

    def __init__(self, collection: Collection) -> None:
        # Only an `add` that is still running, or was cut short, leaves no profile.
        stored, fitted = map(collection.snapshot.derived, (PROFILE, WEIGHTS))
        self.profile = Profile.from_arrays(stored or {}) or Profile.of(collection)
        self._fitted = weights_by_name(fitted)
        # Where each word is in the profile and among the word vectors, or -1.
        self.columns = _places(collection.lexicon.find_all(self.profile.texts.tolist()), collection)
        self.text_rows = _places(collection.space.words, collection)
        in_use = collection.lexicon.counts > 0
        self._knows = ((self.columns >= 0) | (self.text_rows >= 0)) & in_use
        self._known = np.flatnonzero(self._knows)

    def weights(self, names: tuple[str, ...]) -> Floats:
        """The library's own weights, or the shipped ones if it fitted its own to other signals."""
        if self._fitted.keys() != {*names}:
            return shipped_weights("evidence", names)
        return np.array([self._fitted[name] for name in names], np.float32)

    def candidates(self, neighbours: Neighbours) -> Ints:
        """The library's words that the profile, the text tower or a neighbour knows, ascending."""
        carried = neighbours.words.indices
        further = ascending(carried[~self._knows[carried]])
        return np.insert(self._known, np.searchsorted(self._known, further), further)

    @cached_property
    def by_photo(self) -> csr_array:
        return self.profile.labels.tocsr()


model_of = cached(Model)


def _places(words: Ints, collection: Collection) -> Ints:
    places = np.full(len(collection.lexicon), -1)
    places[words[words >= 0]] = np.flatnonzero(words >= 0)
    return places
