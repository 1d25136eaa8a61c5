"""The blend as fitted to one library, and as it starts out."""

from __future__ import annotations

import json
from functools import cache, cached_property
from importlib.resources import files

import numpy as np
from scipy.sparse import csr_array

from tagkin.ranking.blend.profile import Profile
from tagkin.ranking.collection import Collection, Neighbours
from tagkin.records import Floats, Ints

SHIPPED = files("tagkin.ranking.blend") / "weights.json"
# Names among a library's derived arrays. When the signals or their meaning change, so must the
# second name: weights that were fitted to other signals are then not found, and are fitted again.
PROFILE, WEIGHTS = "blend profile", "blend weights"


@cache
def shipped_weights(stage: str) -> Floats:
    """Weights that suit libraries in general, for "evidence" or for "ticks"."""
    return np.array([*json.loads(SHIPPED.read_text("utf-8"))[stage].values()], np.float32)


class Model:
    """Get one from `Model.of`."""

    def __init__(self, collection: Collection) -> None:
        # Only an `add` that is still running, or was cut short, leaves no profile.
        stored, fitted = map(collection.snapshot.derived, (PROFILE, WEIGHTS))
        self.profile = Profile.from_arrays(stored or {}) or Profile.of(collection)
        self.weights: Floats = fitted["weights"] if fitted else shipped_weights("evidence")
        # Where each word is in the profile and among the word vectors, or -1.
        self.columns = _places(collection.lexicon.find_all(self.profile.texts.tolist()), collection)
        self.text_rows = _places(collection.space.words, collection)
        self._knows = (self.columns >= 0) | (self.text_rows >= 0)
        self._known = np.flatnonzero(self._knows)

    @classmethod
    def of(cls, collection: Collection) -> Model:
        return collection.kept("blend", lambda: cls(collection))

    def candidates(self, neighbours: Neighbours) -> Ints:
        """The words that the profile, the text tower or a neighbour has a view on, ascending."""
        carried = neighbours.words.indices
        further = np.unique(carried[~self._knows[carried]])
        return np.insert(self._known, np.searchsorted(self._known, further), further)

    @cached_property
    def by_photo(self) -> csr_array:
        return self.profile.labels.tocsr()


def _places(words: Ints, collection: Collection) -> Ints:
    places = np.full(len(collection.lexicon), -1)
    places[words[words >= 0]] = np.flatnonzero(words >= 0)
    return places


def logistic(log_odds: Floats) -> Floats:
    chance: Floats = 1 / (1 + np.exp(-np.clip(log_odds, -60, 60)))
    return chance


def log_odds_of(chance: Floats) -> Floats:
    chance = np.clip(chance, 1e-12, 1 - 1e-6)
    return np.log(chance) - np.log1p(-chance)
