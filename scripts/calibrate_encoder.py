"""Measure the grids on which the default model's towers compute in 8 bits.

    python scripts/calibrate_encoder.py photo|region MANIFEST.csv... FOLDER...
    python scripts/calibrate_encoder.py word MANIFEST.csv... TAGS.jsonl...

A manifest gives its photos or its keywords, and a folder gives crops of its JPEGs. The result
replaces the tower's file of grids in the package. It holds two statistics for each channel and
nothing of any one photo or word.
"""

import argparse
import csv
import json
import random
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from tagkin.encoders import open_encoder
from tagkin.encoders.siglip.checkpoint import DEFAULT_CHECKPOINT
from tagkin.encoders.siglip.graph import Graph
from tagkin.encoders.siglip.quantisation import (
    GROUP,
    MIXED_ZERO,
    UNMIXED_ZERO,
    Grid,
    mix,
    save_grids,
)
from tagkin.encoders.siglip.sessions import open_on_cpu, open_session
from tagkin.encoders.siglip.tokens import Tokeniser
from tagkin.encoders.siglip.towers import TOWERS, Tuning, grids_file, write_tower

SAMPLES = {"photo": 96, "region": 180, "word": 240}
# Hidden layers are sparse in late blocks, where mixing would cost time and gain nothing.
MIXED_HIDDEN_BLOCKS = 4
WILD = 6  # times the median neuron's largest effect
GELU_FLOOR = 0.17
HEADROOM = 1.8


def sample_photos(source: Path, count: int, chance: random.Random) -> Iterator[Image.Image]:
    if not source.is_dir():
        for row in chance.sample(read_rows(source), count):
            yield Image.open(source.parent / row["file"])
        return
    originals = [Image.open(path).reduce(2) for path in sorted(source.glob("*.jpg"))]
    for _ in range(count):
        photo, part = chance.choice(originals), chance.uniform(0.25, 1)
        left, top = (chance.uniform(0, 1 - part) * extent for extent in photo.size)
        yield photo.crop((left, top, left + part * photo.width, top + part * photo.height))


def sample_texts(source: Path, count: int, chance: random.Random) -> Iterator[str]:
    """Mostly prompts, but also bare words and long lists, as searches bring them."""
    if source.suffix == ".jsonl":
        lists = [json.loads(line)["keywords"] for line in source.read_bytes().splitlines()]
    else:
        lists = [row["keywords"].split(", ") for row in read_rows(source)]
    words = sorted({word for keywords in lists for word in keywords})
    for word in chance.sample(words, count):
        several = " ".join(chance.sample(words, chance.choice([2, 4, 12, 50])))
        yield chance.choice([f"a photo of {word}."] * 3 + [word, several])


def read_rows(manifest: Path) -> list[dict[str, str]]:
    with manifest.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


class Site:
    """Watches the input of a layer, first for the shape of its grid and then for the size."""

    def __init__(self, name: str, weight: np.ndarray) -> None:
        block, kind = name.split(".")
        self.hidden = kind == "down"
        self.mixed = not self.hidden or int(block) < MIXED_HIDDEN_BLOCKS
        effect = np.linalg.norm(weight, axis=0)
        self.effect = effect.clip(np.median(effect) / 100)
        self.means: list[np.ndarray] = []
        self.low, self.high, self.peak = np.inf, -np.inf, 0.0

    def watch_range(self, values: np.ndarray) -> None:
        self.low = np.minimum(self.low, values.min(0))
        self.high = np.maximum(self.high, values.max(0))
        self.means.append(values.mean(0))

    def choose_shape(self) -> None:
        """Share the rounding error between input and weights, and set wild neurons apart."""
        span = (self.high - self.low).clip(GELU_FLOOR if self.hidden else 1e-3)
        self.tame = np.ones(len(span), bool)
        if self.hidden:
            reach = span * self.effect
            groups = min(-(-np.sum(reach > WILD * np.median(reach)) // GROUP), 2)
            self.tame[np.argsort(-reach)[: groups * GROUP]] = False
        share = 0.5 if self.mixed else 0.65
        self.shape = (span**share / self.effect ** (1 - share))[self.tame]
        self.mean = np.mean(self.means, axis=0)

    def watch_mixed(self, values: np.ndarray) -> None:
        if self.mixed:
            values = values.compress(self.tame, 1) if self.hidden else values - self.mean
            peaks = np.abs(mix(values / self.shape)).max(0).reshape(-1, GROUP).max(1)
            self.peak = np.maximum(self.peak, peaks.repeat(GROUP))

    def grid(self) -> Grid:
        # A channel that was quiet in the sample may be loud for some other subject. Above all in
        # late blocks, where a neuron stands for one thing, clipping costs far more than rounding.
        if self.mixed:
            steps = raise_to(self.peak / MIXED_ZERO, 0.5) * self.shape
        else:
            size = self.high[self.tame] / self.shape / (255 - UNMIXED_ZERO)
            steps = (raise_to(size, 0.9) * self.shape).clip(GELU_FLOOR / UNMIXED_ZERO)
            steps = raise_to(steps, 0.9) * HEADROOM
        step = np.zeros_like(self.mean)
        step[self.tame] = steps
        return Grid(step, self.mean, centred=not self.hidden, mixed=self.mixed)


def raise_to(values: np.ndarray, quantile: float) -> np.ndarray:
    return values.clip(np.quantile(values, quantile))


def calibrate(kind: str, inputs: list[np.ndarray], scratch: Path) -> dict[str, Grid]:
    model, *_ = TOWERS[kind](DEFAULT_CHECKPOINT, Graph(scratch), Tuning())
    model.graph.save(*(value for value, _ in model.sites.values()))
    sites = {
        name: Site(name, np.concatenate([layer.weight for layer in layers]))
        for name, (_, layers) in model.sites.items()
    }
    session = open_session(scratch)

    def activations() -> Iterator[tuple[Site, np.ndarray]]:
        for sample in inputs:
            yield from zip(sites.values(), session.run(None, {"input": sample[None]}), strict=True)

    for site, values in activations():
        site.watch_range(values)
    for site in sites.values():
        site.choose_shape()
    for site, values in activations():
        site.watch_mixed(values)
    return {name: site.grid() for name, site in sites.items()}


def last_tokens(photos: list[np.ndarray], scratch: Path) -> list[np.ndarray]:
    """What the photo tower hands to the region tower."""
    write_tower("photo", DEFAULT_CHECKPOINT, scratch, "tuned")
    tower = open_on_cpu(scratch)
    return [tower([photo], outputs=2)[1][0] for photo in photos]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tower", choices=TOWERS)
    parser.add_argument("sources", nargs="+", type=Path)
    options = parser.parse_args()
    if options.tower == "word":
        sample, prepare = sample_texts, Tokeniser(DEFAULT_CHECKPOINT).embed
    else:
        sample, prepare = sample_photos, open_encoder().prepare
    count, chance = SAMPLES[options.tower] // len(options.sources), random.Random(0)
    inputs = [prepare(item) for path in options.sources for item in sample(path, count, chance)]
    with TemporaryDirectory() as scratch:
        if options.tower == "region":
            inputs = last_tokens(inputs, Path(scratch, "photo.onnx"))
        grids = calibrate(options.tower, inputs, Path(scratch, "tower.onnx"))
    save_grids(grids_file(options.tower), grids)


if __name__ == "__main__":
    main()
