"""A library's Text2Vis network: trained on first use, and kept in the library's folder."""

import logging
import threading

import numpy as np

from tagkin.arrayfiles import load_arrays, save_arrays
from tagkin.ranking.cache import cached
from tagkin.ranking.collection import Collection
from tagkin.ranking.lexicon import Lexicon
from tagkin.ranking.papers.training import activations, train
from tagkin.records import Flags, Floats
from tagkin.store import Arrays
from tagkin.store.nearest import commonest
from tagkin.store.vectors import unit

MAX_WORDS = 2000
MAX_PHOTOS = 50_000
STALE = 0.2  # the share of the library's keywords that may change before training again

_log = logging.getLogger(__name__)
_training = threading.Lock()


class Network:
    def __init__(self, arrays: Arrays, lexicon: Lexicon) -> None:
        self._arrays = arrays
        words = lexicon.find_all(arrays["texts"].tolist())
        self._rows = np.flatnonzero(words >= 0)
        self._words = words[self._rows]
        self.knows: Flags = np.isin(np.arange(len(lexicon)), self._words)

    def direction(self, query: Floats) -> Floats:
        """What photos with these weighted words look like. Zero if there are no words."""
        arrays, given = self._arrays, query[self._words]
        used = np.flatnonzero(given)
        if not len(used):
            return np.zeros_like(arrays["head_bias"])
        hidden = arrays["hidden"][self._rows[used]], arrays["hidden_bias"]
        return unit(activations(given[used], hidden) @ arrays["head"] + arrays["head_bias"])


def network_for(collection: Collection) -> Network:
    with _training:
        return _network(collection)


@cached
def _network(collection: Collection) -> Network:
    snapshot = collection.snapshot
    file = snapshot.folder / ("text2vis-raw.npz" if collection.lexicon.raw else "text2vis.npz")
    counts = snapshot.keyword_counts
    arrays = load_arrays(file)
    if arrays is None or _is_stale(arrays["counts"], counts):
        _log.warning("Training Text2Vis on this library, which can take half a minute.")
        save_arrays(file, arrays := {**_trained(collection), "counts": counts})
    return Network(arrays, collection.lexicon)


def _is_stale(then: np.ndarray, now: np.ndarray) -> bool:
    """Compares the photos of each keyword. Keywords keep their numbers, and new ones come last."""
    if len(then) > len(now):
        return True
    return bool(np.abs(now - np.pad(then, (0, len(now) - len(then)))).sum() > STALE * then.sum())


def _trained(collection: Collection) -> Arrays:
    lexicon, snapshot = collection.lexicon, collection.snapshot
    words = commonest(lexicon.counts, MAX_WORDS)
    ids = np.sort(np.random.default_rng(0).permutation(snapshot.voter_ids)[:MAX_PHOTOS])
    bags = collection.postings.words_of(ids)[:, words]
    described = np.flatnonzero(np.diff(bags.indptr))
    hidden, head = train(bags[described], snapshot.centred(snapshot.vectors(ids[described])))
    return {
        "texts": np.array([lexicon.texts[word] for word in words], str),
        "hidden": hidden[0],
        "hidden_bias": hidden[1],
        "head": head[0],
        "head_bias": head[1],
    }
