"""The fitted weights that turn signals into chances. scripts/fit_recognition.py makes them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from tagkin.ranking.recognition.signals import Signals
from tagkin.records import Floats

SHIPPED = Path(__file__).with_name("weights.npz")
POSITION = "position"


def table(signals: Signals, names: np.ndarray) -> Floats:
    """Senses x the signals of these names."""
    return np.array([signals[name] for name in names.tolist()], np.float32).T


@dataclass(frozen=True)
class Weights:
    """A logistic regression picks the leading senses, and a small network judges those."""

    first_names: np.ndarray
    first: Floats
    names: np.ndarray
    hidden: Floats  # signals x units, and a last row of biases
    output: Floats  # units x (is it right, is it the subject), likewise
    axes: Floats  # along which photos vary the most, each as long as its deviation
    meaning_axes: Floats  # along which words vary the most
    scene_axes: Floats  # the first of `axes`, scaled as signals
    tick_names: np.ndarray
    ticks: Floats

    def first_pass(self, signals: Signals) -> Floats:
        """The log-odds that each sense is right."""
        return table(signals, self.first_names) @ self.first

    def positions(self, words: Floats, photo: Floats) -> Signals:
        """Where these embeddings lie, so that the network can learn which meanings mislead.

        `romantic` and `rain` match many photos that they do not fit, and `fur` too few.
        """
        if not self.meaning_axes.size:
            return {}
        scene = np.tile(photo @ self.scene_axes, (len(words), 1))
        columns = np.hstack([words @ self.meaning_axes, scene]).T
        return {f"{POSITION} {number}": column for number, column in enumerate(columns)}

    def second_pass(self, signals: Signals) -> Floats:
        """The log-odds that each sense is right, and that if so it names the subject."""
        units = np.maximum(table(signals, self.names) @ self.hidden[:-1] + self.hidden[-1], 0)
        log_odds: Floats = (units @ self.output[:-1] + self.output[-1]).T
        return log_odds


def variant(has_regions: bool, is_measured: bool) -> str:
    """The name of a set of weights. A model that nobody has measured gets a more wary one."""
    return f"{'regions' if has_regions else 'whole'}, {'default' if is_measured else 'any'} model"


@cache
def shipped(name: str) -> Weights:
    with np.load(SHIPPED) as arrays:
        mine = (key for key in arrays if key.startswith(f"{name}:"))
        return Weights(**{key.partition(":")[2]: arrays[key] for key in mine})
