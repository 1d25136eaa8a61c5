"""Training Text2Vis (Carrara et al., 2018): from a bag of words to a photo's vector."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from tagkin.records import Floats, Ints

HIDDEN = 1024
BATCH = 64

_EPOCHS = 16
_FEWEST_STEPS, _MOST_STEPS = 40, 1000
_RATE, _MOMENTUM, _MEMORY = 1e-3, 0.9, 0.999

Layer = tuple[Floats, Floats]  # weights and bias


def train(bags: csr_array, targets: Floats, seed: int = 0) -> tuple[Layer, Layer]:
    """The hidden layer and the visual head, from photos x words and the photos' unit vectors.

    A text head, which has to give one subset of a photo's keywords from another, shares the hidden
    layer and keeps it from learning the photos by heart. A coin picks the head for each batch.
    """
    random = np.random.default_rng(seed)
    photos, words = bags.shape
    hidden = _layer(random, words, HIDDEN, 0.05)
    visual, text = (_layer(random, HIDDEN, width, 0.01) for width in (targets.shape[1], words))
    optimisers = Adam([*hidden, *visual]), Adam([*hidden, *text])
    targets = targets * np.float32(np.sqrt(targets.shape[1]))  # numbers of about size one
    for _ in range(np.clip(_EPOCHS * photos // BATCH, _FEWEST_STEPS, _MOST_STEPS)):
        batch = random.integers(photos, size=BATCH)
        given = _subsets(random, bags[batch])
        used = np.flatnonzero(given.any(axis=0))
        coin = random.integers(2)
        wanted = _subsets(random, bags[batch]) if coin else targets[batch]
        slopes = gradients(
            given[:, used], wanted, (hidden[0][used], hidden[1]), text if coin else visual
        )
        optimisers[coin].step(slopes, used)
    return hidden, visual


def activations(given: Floats, hidden: Layer) -> Floats:
    return np.maximum(given @ hidden[0] + hidden[1], 0)


def gradients(given: Floats, wanted: Floats, hidden: Layer, head: Layer) -> list[Floats]:
    """Of half the squared error, averaged over the batch, for each weight and bias in turn."""
    active = activations(given, hidden)
    error = active @ head[0] + head[1] - wanted
    error /= len(given)
    hidden_error: Floats = (error @ head[0].T) * (active > 0)
    return [given.T @ hidden_error, hidden_error.sum(axis=0), active.T @ error, error.sum(axis=0)]


class Adam:
    """Kingma and Ba's optimiser, in place. Of the first array, only the rows in use move."""

    def __init__(self, parameters: Sequence[Floats]) -> None:
        self._state = [(p, np.zeros_like(p), np.zeros_like(p)) for p in parameters]
        self._steps = 0

    def step(self, slopes: Sequence[Floats], rows: Ints) -> None:
        self._steps += 1
        rate = _RATE * (1 - _MEMORY**self._steps) ** 0.5 / (1 - _MOMENTUM**self._steps)
        in_use = [array[rows] for array in self._state[0]]
        for (parameter, mean, square), slope in zip(
            [in_use, *self._state[1:]], slopes, strict=True
        ):
            # A few rows at a time stay in the processor's cache through all the passes.
            for at in range(0, len(slope), 32):
                part = slice(at, at + 32)
                mean[part] += (1 - _MOMENTUM) * (slope[part] - mean[part])
                square[part] += (1 - _MEMORY) * (np.square(slope[part]) - square[part])
                parameter[part] -= rate * mean[part] / (np.sqrt(square[part]) + 1e-8)
        for array, moved in zip(self._state[0], in_use, strict=True):
            array[rows] = moved


def _layer(random: np.random.Generator, inputs: int, outputs: int, spread: float) -> Layer:
    weights = spread * random.standard_normal((inputs, outputs), np.float32)
    return weights, np.zeros(outputs, np.float32)


def _subsets(random: np.random.Generator, bags: csr_array) -> Floats:
    """Part of each photo's keywords, from one to all, standing for one of its captions."""
    counts = np.diff(bags.indptr)
    kept = random.random(bags.nnz) < np.repeat(random.random(len(counts)), counts)
    kept[bags.indptr[:-1] + random.integers(counts)] = True
    subsets: Floats = csr_array((kept * bags.data, bags.indices, bags.indptr), bags.shape).toarray()
    return subsets
