"""The transformer block that both towers are made of."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from tagkin.encoders.siglip.checkpoint import Tower
from tagkin.encoders.siglip.graph import Graph
from tagkin.encoders.siglip.linear import Linear
from tagkin.encoders.siglip.quantisation import Grid
from tagkin.encoders.siglip.weights import Weights


class Transformer:
    """Writes a tower's blocks into a graph.

    Tokens are the rows of one matrix: the first token of every input in the batch, then the second,
    and so on. A batch's inputs then pass through attention as if they were more heads. `count` is
    the number of tokens in each input. While it is None there is one input, of any length.

    A block multiplies by weights at four sites: "qkv", "out", "up" and "down". With `grids`, which
    has an entry such as "3.up" for every site, it does so in 8 bits. Without, it does so in
    float32, and `sites` collects what goes in at each, for calibration.
    """

    def __init__(
        self, graph: Graph, weights: Weights, prefix: str, tower: Tower, grids: Mapping[str, Grid]
    ) -> None:
        self.graph, self.weights, self.tower = graph, weights, tower
        self.sites: dict[str, tuple[str, list[Linear]]] = {}
        self.count: int | None = None
        self._prefix, self._grids = prefix, grids

    def as_rows(self, batch: str) -> str:
        """From (inputs, count, width) to the matrix of tokens."""
        rows = self.graph.op("Transpose", batch, perm=[1, 0, 2])
        return self.graph.op("Reshape", rows, [-1, self.tower.width])

    def by_input(self, x: str) -> str:
        """The reverse of `as_rows`."""
        return self._regrouped(x, 1, [1, 0, 2])

    def normalise(self, x: str) -> str:
        """Layer norm without gain or shift, which the next layer takes over."""
        ones = np.ones(self.tower.width, np.float32)
        return self.graph.op("LayerNormalization", x, ones, epsilon=self.tower.epsilon)

    def gelu(self, x: str) -> str:
        return self.graph.op("Gelu", x, approximate="tanh")

    def attend(self, block: int, x: str, log_sizes: str | None = None) -> tuple[str, str]:
        """The tokens after self-attention, and the attention, as (heads, count, count).

        With `log_sizes`, a token that stands for several counts as that many.
        """
        graph, heads, width = self.graph, self.tower.heads, self.tower.width
        layers = [self._layer(block, f"self_attn.{part}_proj", "layer_norm1") for part in "qkv"]
        layers[0] = layers[0].scaled((width // heads) ** -0.5)
        out, grid = self._layer(block, "self_attn.out_proj"), self._grids.get(f"{block}.out")
        if grid:
            # Attention averages values, so it hands them on in whatever units they come.
            layers[2] = grid.fold_into(layers[2])
        # Standard operators, which any GPU runs. For the CPU the runtime fuses the transposes.
        parts = self.normalise_and_apply(f"{block}.qkv", layers, x)
        query, key, value = (
            self._regrouped(part, heads, axes)
            for part, axes in zip(parts, ([1, 0, 2], [1, 2, 0], [1, 0, 2]), strict=True)
        )
        scores = graph.op("MatMul", query, key)
        if log_sizes:
            scores = graph.op("Add", scores, log_sizes)
        attention = graph.op("Softmax", scores, axis=2)
        seen = graph.op("MatMul", attention, value)
        seen = graph.op("Reshape", graph.op("Transpose", seen, perm=[1, 0, 2]), [-1, width])
        if grid:
            change = grid.apply(graph, out, grid.round(graph, seen))
        else:
            (change,) = self._apply_in_float(f"{block}.out", [out], seen)
        return graph.op("Add", x, change), attention

    def feed_forward(self, block: int, x: str) -> str:
        up, down = self._layer(block, "mlp.fc1", "layer_norm2"), self._layer(block, "mlp.fc2")
        return self.feed_through(block, up, down, x)

    def feed_through(self, block: int, up: Linear, down: Linear, x: str) -> str:
        """`feed_forward` with these two layers."""
        graph, grid = self.graph, self._grids.get(f"{block}.down")
        if not grid:
            (hidden,) = self.normalise_and_apply(f"{block}.up", [up], x)
            (change,) = self._apply_in_float(f"{block}.down", [down], self.gelu(hidden))
            return graph.op("Add", x, change)

        wild, grid = grid.step == 0, grid.without_wild_channels()
        entry = self._grids[f"{block}.up"]
        steps = self._normalise_to_steps(entry, x)
        hidden = entry.apply(graph, up.outputs(~wild), entry.mix_and_round(graph, steps))
        codes = grid.mix_and_round(graph, graph.op("Mul", self.gelu(hidden), 1 / grid.step))
        change = grid.apply(graph, Linear(down.weight.compress(~wild, 1), down.bias), codes)
        if wild.any():
            hidden = self.gelu(entry.taking_steps(up.outputs(wild)).apply(graph, steps))
            change = graph.op("Add", change, graph.op("MatMul", hidden, down.weight.T[wild]))
        return graph.op("Add", x, change)

    def _layer(self, block: int, name: str, norm: str = "") -> Linear:
        prefix = f"{self._prefix}.encoder.layers.{block}"
        layer = Linear.read(self.weights, f"{prefix}.{name}")
        return layer.after_norm(self.weights, f"{prefix}.{norm}") if norm else layer

    def normalise_and_apply(self, site: str, layers: list[Linear], x: str) -> list[str]:
        graph, grid = self.graph, self._grids.get(site)
        if not grid:
            return self._apply_in_float(site, layers, self.normalise(x))
        codes = grid.mix_and_round(graph, self._normalise_to_steps(grid, x))
        return [grid.apply(graph, layer, codes) for layer in layers]

    def _normalise_to_steps(self, grid: Grid, x: str) -> str:
        gain, shift = 1 / grid.step, -grid.centre / grid.step
        return self.graph.op("LayerNormalization", x, gain, shift, epsilon=self.tower.epsilon)

    def _regrouped(self, x: str, parts: int, axes: list[int]) -> str:
        """Tokens as (count, inputs x parts, width / parts), with the axes in this order."""
        shape = [self.count, -1] if self.count else [-1, parts]
        x = self.graph.op("Reshape", x, [*shape, self.tower.width // parts])
        return self.graph.op("Transpose", x, perm=axes)

    def _apply_in_float(self, site: str, layers: list[Linear], x: str) -> list[str]:
        self.sites[site] = x, layers
        return [layer.apply(self.graph, x) for layer in layers]
