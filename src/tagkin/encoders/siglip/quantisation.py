"""Matrix products in 8-bit integers."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tagkin.encoders.siglip.graph import Graph
from tagkin.encoders.siglip.linear import Linear
from tagkin.records import Floats

GROUP = 32  # channels that are mixed with one another
MIXED_ZERO = 128
UNMIXED_ZERO = 24  # these values come from GELU, which never goes below -0.17

_ranks = np.arange(GROUP)
# Orthogonal and symmetric, so its own inverse.
_HADAMARD = ((-1.0) ** np.bitwise_count(_ranks[:, None] & _ranks) / GROUP**0.5).astype(np.float32)


def mix(values: Floats) -> Floats:
    """Spread each channel over its group, which turns rare large values into common small ones."""
    return np.reshape(values.reshape(-1, GROUP) @ _HADAMARD, values.shape)


@dataclass(frozen=True, slots=True)
class Grid:
    """How the input of a layer becomes bytes: shifted, counted in steps, perhaps mixed, rounded."""

    step: Floats  # for each channel; zero for one that is too wild for bytes
    mean: Floats
    centred: bool
    mixed: bool

    @property
    def centre(self) -> Floats:
        return self.mean * np.float32(self.centred)

    @property
    def zero(self) -> np.uint8:
        return np.uint8(MIXED_ZERO if self.mixed else UNMIXED_ZERO)

    def without_wild_channels(self) -> Grid:
        tame = self.step > 0
        return Grid(self.step[tame], self.mean[tame], self.centred, self.mixed)

    def fold_into(self, layer: Linear) -> Linear:
        """Make a layer give its outputs in steps, already mixed."""
        weight = mix(layer.weight.T / self.step).T
        return Linear(weight, mix((layer.bias - self.centre) / self.step))

    def taking_steps(self, layer: Linear) -> Linear:
        """Make a layer take its input in steps, unmixed."""
        return Linear(layer.weight * self.step, layer.bias + layer.weight @ self.centre)

    def mix_and_round(self, graph: Graph, steps: str) -> str:
        if self.mixed:
            steps = graph.op("MatMul", graph.op("Reshape", steps, [-1, GROUP]), _HADAMARD)
            steps = graph.op("Reshape", steps, [-1, len(self.step)])
        return self.round(graph, steps)

    def round(self, graph: Graph, steps: str) -> str:
        return graph.op("QuantizeLinear", steps, 1.0, self.zero)

    def apply(self, graph: Graph, layer: Linear, codes: str) -> str:
        """Apply a layer to the bytes that `round` made of its input."""
        weight, usual = layer.weight * self.step, (self.mean - self.centre) / self.step
        if self.mixed:
            weight, usual = mix(weight), mix(usual)
        scale = _scale(weight)
        whole = np.rint(weight / scale[:, None])
        # Whatever rounding did to the weights, the mean input still gives the right output.
        bias = layer.bias + layer.weight @ self.mean - scale * (whole @ (usual + self.zero))
        return _product(graph, codes, whole, scale, bias)


def apply_to_one(graph: Graph, layer: Linear, x: str) -> str:
    """Apply a layer to a single row, whose own range gives its step. No grid is needed."""
    scale = _scale(layer.weight)
    whole = np.rint(layer.weight / scale[:, None]).astype(np.int8)
    return graph.fused("DynamicQuantizeMatMul", x, whole.T, scale, np.int8(0), layer.bias)


def apply_to_pixels(graph: Graph, kernel: Floats, patches: str) -> str:
    """Multiply patches of a photo's own bytes by a kernel of (outputs, rows, columns, colours).

    Neighbouring pixels are alike, so plain rounding errors would add up. Here each weight takes
    over its neighbour's error, along a path that winds through the patch, and they cancel.
    """
    outputs, side, _, colours = kernel.shape
    scale = _scale(kernel.reshape(outputs, -1), 126)  # this rounding can be out by a whole step
    path = np.arange(side * side).reshape(side, side)
    path[1::2] = path[1::2, ::-1]
    along = kernel.reshape(outputs, -1, colours)[:, path.ravel()] / scale[:, None, None]
    whole = np.diff(np.rint(along.cumsum(1)), axis=1, prepend=0)[:, path.ravel()]
    bias = 127.5 * scale * (along.sum((1, 2)) - whole.sum((1, 2)))  # grey gives the exact output
    return _product(graph, patches, whole.reshape(outputs, -1), scale, bias)


def cosines(graph: Graph, normal: str, width: int, factor: float) -> str:
    """`factor` times the cosine of each pair of rows that a plain layer norm has given."""
    step = width**0.5 / 111  # such rows are then short enough for no pair of products to overflow
    rows = graph.op("QuantizeLinear", normal, step, zero := np.uint8(MIXED_ZERO))
    columns = graph.op("Transpose", graph.op("QuantizeLinear", normal, step, np.int8(0)))
    return graph.fused("MatMulIntegerToFloat", rows, columns, factor * step**2 / width, 1.0, zero)


def _scale(weight: Floats, most: int = 127) -> Floats:
    """Each row's step.

    Without VNNI, x86 adds two neighbouring products in 16 bits. A pair of weights that sums to 128
    at most cannot overflow there, and loses less than 7-bit weights would.
    """
    pairs = weight[:, 0::2] + weight[:, 1::2]
    scale: Floats = np.maximum(np.abs(pairs).max(1), np.abs(weight).max(1)).clip(1e-12) / most
    return scale


def _product(graph: Graph, codes: str, whole: np.ndarray, scale: Floats, bias: np.ndarray) -> str:
    operands = codes, whole.astype(np.int8).T, 1.0, scale, np.uint8(0), np.int8(0)
    return graph.fused("MatMulIntegerToFloat", *operands, bias)


def save_grids(path: Path, grids: dict[str, Grid]) -> None:
    arrays = {}
    for site, grid in grids.items():
        arrays[site] = np.array([grid.step, grid.mean], np.float16)
        arrays[f"{site}:flags"] = np.array([grid.centred, grid.mixed])
    np.savez_compressed(path, allow_pickle=False, **arrays)


def load_grids(path: Path) -> dict[str, Grid]:
    with np.load(path) as arrays:
        return {
            site: Grid(*arrays[site].astype(np.float32), *arrays[f"{site}:flags"].tolist())
            for site in arrays
            if ":" not in site
        }
