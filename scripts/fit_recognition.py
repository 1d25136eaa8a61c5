"""Fit the weights that turn a photo's matches to words into chances.

    python scripts/fit_recognition.py DATA

DATA is the folder of the benchmarks. The photos are those of recognition_labels.csv, and every
other one of ade20k from the first. A vision-language model wrote that file: each photo's subject,
and the other words that fit it. What it does not list, nor imply, counts as wrong.
"""

import csv
import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from tagkin.encoders import open_encoder
from tagkin.photos import load_photo
from tagkin.ranking.blend.fit import Examples, fit
from tagkin.ranking.matrices import logistic
from tagkin.ranking.recognition.matching import Matches, match
from tagkin.ranking.recognition.scoring import Recognition, leading
from tagkin.ranking.recognition.signals import ABSOLUTE, own_signals
from tagkin.ranking.recognition.ticks import Verdicts
from tagkin.ranking.recognition.weights import POSITION, SHIPPED, Weights, table, variant
from tagkin.ranking.senses import Senses
from tagkin.records import Regions
from tagkin.store.nearest import best
from tagkin.workspace.word_embeddings import WordEmbeddings

LABELS = Path(__file__).with_name("recognition_labels.csv")
MASK_WEIGHT = 0.5  # of a label from ade20k, whose masks call a house a building and not a house
AXES, MEANING_AXES, SCENE_AXES = 32, 96, 16
NETWORKS, UNITS, EPOCHS, BATCH, RATE, DECAY = 3, 32, 12, 256, 0.006, 4e-4


@dataclass(frozen=True)
class Photo:
    vector: np.ndarray
    regions: Regions | None
    subject: list[str]
    right: list[str]
    classes: list[str]  # if there are any, the labels speak of these words alone


@dataclass(frozen=True)
class Labelled:
    """A photo's matches, and for every sense whether it is right, the subject, and labelled."""

    matches: Matches
    right: np.ndarray
    subject: np.ndarray
    weight: np.ndarray


def read_photos(data: Path) -> Iterator[Photo]:
    encoder = open_encoder()
    classes = [*json.loads((data / "ade20k/classes.json").read_bytes())]
    for labels, folder, step in (
        (LABELS, data, 1),
        (data / "ade20k/queries.csv", data / "ade20k", 2),
    ):
        with labels.open(encoding="utf-8", newline="") as file:
            for row in [*csv.DictReader(file)][::step]:
                pixels = encoder.prepare(load_photo(folder / row["file"], encoder.side))
                subject, right = (row.get(name, "").split(", ") for name in ("subject", "keywords"))
                asked = [] if labels == LABELS else classes
                yield Photo(*encoder.encode_with_regions(pixels), subject, right, asked)


def labelled(senses: Senses, centre: np.ndarray, photo: Photo) -> Labelled:
    """A word with several senses is meant in the one that matches best."""
    taxonomy = senses.taxonomy
    matches = match(senses, photo.vector, photo.regions, centre, np.empty(0, int))
    strength = np.full(len(senses), -np.inf)
    strength[matches.senses] = matches.whole + matches.parts.max(axis=0) + matches.head_start

    def meant(words: list[str]) -> np.ndarray:
        flags = np.zeros(len(senses), bool)
        for rows in filter(None, map(taxonomy.find, words)):
            flags[max(taxonomy.main[[*rows]], key=strength.__getitem__)] = True
        return flags

    right = meant(photo.right + photo.subject)
    narrow, broad = taxonomy.broader.T
    right[broad[right[narrow]]] = True
    weight = meant(photo.classes) * MASK_WEIGHT if photo.classes else np.ones(len(senses))
    return Labelled(matches, right, meant(photo.subject), weight.astype(np.float32))


def usable(names: list[str], is_measured: bool) -> np.ndarray:
    return np.array([name for name in names if is_measured or name not in ABSOLUTE])


def fit_first_pass(senses: Senses, photos: list[Labelled], is_measured: bool) -> dict:
    """All right senses take part, and a fifth of the others stand for the rest."""
    random, examples = np.random.default_rng(0), []
    for photo in photos:
        signals, listed = own_signals(senses, photo.matches), photo.matches.senses
        names, right = usable([*signals], is_measured), photo.right[listed]
        weight = photo.weight[listed] * np.where(right, 1, 5 * (random.random(len(right)) < 0.2))
        kept = weight > 0
        examples.append(Examples(table(signals, names)[kept], right[kept], weight[kept]))
    first = fit(Examples.joined(examples), np.zeros(len(names), np.float32), 1)
    return {"first_names": names, "first": first}


def fit_second_pass(
    senses: Senses, photos: list[Labelled], weights: Weights, is_measured: bool
) -> dict:
    inputs, targets, shares, masked = [], [], [], []
    for photo in photos:
        own = own_signals(senses, photo.matches)
        places, signals = leading(senses, photo.matches, own, weights.first_pass(own), weights)
        names, leaders = usable([*signals], is_measured), photo.matches.senses[places]
        right, weight = photo.right[leaders], photo.weight[leaders]
        inputs.append(table(signals, names)[weight > 0])
        targets.append(np.c_[right, photo.subject[leaders]][weight > 0])
        shares.append(np.c_[weight, 2 * right * photo.subject.any()][weight > 0])
        masked += [photo.weight.max() < 1] * len(inputs[-1])
    x, y, share = (np.vstack(rows, dtype=np.float32) for rows in (inputs, targets, shares))
    # ade20k's classes must teach nothing about particular words, so they get no positions.
    positions = np.char.startswith(names, POSITION)
    x[np.ix_(masked, positions)] = x[np.ix_(np.logical_not(masked), positions)].mean(axis=0)
    mean, deviation = x.mean(axis=0), x.std(axis=0) + 0.2
    networks = [train((x - mean) / deviation, y, share, seed) for seed in range(NETWORKS)]

    # Side by side they are one network, which gives their mean and takes the signals as they are.
    hidden, hidden_bias, output, output_bias = zip(*networks, strict=True)
    hidden = np.hstack(hidden) / deviation[:, None]
    return {
        "names": names,
        "hidden": np.vstack([hidden, np.hstack(hidden_bias) - mean @ hidden]),
        "output": np.vstack([*output, sum(output_bias)]) / np.float32(NETWORKS),
    }


def train(x: np.ndarray, y: np.ndarray, share: np.ndarray, seed: int) -> list[np.ndarray]:
    """The weights and biases of a network with one hidden layer, by Adam on the cross-entropy."""
    random = np.random.default_rng(seed)
    start = [
        *(random.normal(0, 0.1, (x.shape[1], UNITS)), np.zeros(UNITS)),
        *(random.normal(0, 0.1, (UNITS, 2)), np.full(2, -2)),
    ]
    layers = hidden, hidden_bias, output, output_bias = [part.astype(np.float32) for part in start]
    means, squares = ([np.zeros_like(part) for part in layers] for _ in range(2))
    orders = (random.permutation(len(x)) for _ in range(EPOCHS))
    batches = [batch for order in orders for batch in np.array_split(order, len(x) // BATCH)]
    for step, batch in enumerate(batches, 1):
        units = np.maximum(x[batch] @ hidden + hidden_bias, 0)
        error = (logistic(units @ output + output_bias) - y[batch]) * share[batch] / len(batch)
        back = error @ output.T * (units > 0)
        slopes = (
            *(x[batch].T @ back + DECAY * hidden, back.sum(axis=0)),
            *(units.T @ error + DECAY * output, error.sum(axis=0)),
        )
        rate = RATE * (1 - step / len(batches))
        for part, slope, mean, square in zip(layers, slopes, means, squares, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope * slope - square)
            part -= rate * mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
    return layers


def fit_ticks(senses: Senses, photos: list[Labelled], weights: Weights) -> dict:
    """Users judge a whole list, tick the subject, tick a few words, or strike out a few."""
    random, examples, offsets = np.random.default_rng(0), [], []
    narrow, broad = senses.taxonomy.broader.T
    for photo in photos:
        found = Recognition(senses, photo.matches, weights)
        shown = best(found.chance * (senses.grade > 0), 30)
        good, bad = (random.permutation(shown[photo.right[shown] == side]) for side in (1, 0))
        for judged in shown, np.flatnonzero(photo.subject), good[:3], bad[:3]:
            grades = photo.right[judged].astype(np.float32)
            verdicts = Verdicts(judged, grades, senses.everyday_vectors[:0])
            signals, factor = found.effects(verdicts)
            # The hierarchy decides what has been judged, and whatever that implies.
            implied = broad[np.isin(narrow, judged[grades > 0])]
            is_open = ~np.isin(found.shortlist, [*judged, *implied]) & (found.log_odds > -6)
            is_open &= factor > 0.9
            names, right = np.array([*signals]), photo.right[found.shortlist[is_open]]
            examples.append(Examples(table(signals, names)[is_open], right, np.ones(len(right))))
            offsets.append(found.log_odds[is_open])
    start = np.zeros(len(names), np.float32)
    ticks = fit(Examples.joined(examples), start, 3, np.concatenate(offsets))
    return {"tick_names": names, "ticks": ticks}


def main_axes(vectors: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The directions along which the vectors vary the most, as columns, and their deviations."""
    _, lengths, axes = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
    return axes[:count].T, lengths[:count] / np.float32(len(vectors) ** 0.5)


def signal_axes(vectors: np.ndarray, count: int) -> np.ndarray:
    """The main axes, so scaled that the vectors' positions have a deviation of about a half."""
    axes, deviations = main_axes(vectors, count)
    return axes / (2 * np.sqrt(np.square(deviations).sum() / max(count, 1)))


def fit_weights(senses: Senses, centre: np.ndarray, photos: list[Photo], measured: bool) -> Weights:
    vectors = np.array([photo.vector for photo in photos])
    axes = (
        np.multiply(*main_axes(vectors, AXES * measured)),
        signal_axes(senses.everyday_vectors, MEANING_AXES * measured),
        signal_axes(vectors, SCENE_AXES * measured),
    )
    weights = Weights(*[np.empty(0)] * 5, *axes, *[np.empty(0)] * 2)
    every = [labelled(senses, centre, photo) for photo in photos]
    complete = [photo for photo in every if photo.subject.any()]
    weights = replace(weights, **fit_first_pass(senses, every, measured))
    weights = replace(weights, **fit_second_pass(senses, every, weights, measured))
    return replace(weights, **fit_ticks(senses, complete, weights))


def save(words: WordEmbeddings, photos: list[Photo]) -> None:
    arrays = {}
    for has_regions in True, False:
        some = photos if has_regions else [replace(photo, regions=None) for photo in photos]
        for measured in True, False:
            weights = fit_weights(words.senses(), words.usual_centre, some, measured)
            name = variant(has_regions, measured)
            arrays |= {f"{name}:{field}": array for field, array in vars(weights).items()}
    np.savez(SHIPPED, **arrays)


if __name__ == "__main__":
    save(WordEmbeddings(open_encoder()), [*read_photos(Path(sys.argv[1]))])
