"""The towers for photos, their regions and words, as ONNX graphs.

Inputs and outputs have a first axis for the batch. A tower that merges tokens takes batches of one.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np

from tagkin.encoders.siglip import DEFAULT_IDENTITY
from tagkin.encoders.siglip.checkpoint import WEIGHTS, Checkpoint
from tagkin.encoders.siglip.graph import Graph
from tagkin.encoders.siglip.linear import Linear
from tagkin.encoders.siglip.quantisation import Grid, apply_to_one, apply_to_pixels, load_grids
from tagkin.encoders.siglip.token_merge import Merger
from tagkin.encoders.siglip.transformer import Transformer
from tagkin.encoders.siglip.weights import Weights
from tagkin.errors import TagkinError
from tagkin.records import Floats

# The blocks that merge tokens, and the tolerance of each.
_TOLERANCES = {5: 0.22, 6: 0.21, 7: 0.3, 8: 0.31, 10: 0.32, 11: 0.5}
_HEAD = "vision_model.head"

Variant = Literal["tuned", "float32", "float16"]
Written = tuple[Transformer, *tuple[str, ...]]  # a tower, then its outputs


@dataclass(frozen=True, slots=True)
class Tuning:
    """The short cuts that a tower takes. Without any, it is the published model in float32."""

    grids: Mapping[str, Grid] = field(default_factory=dict)
    tolerances: Mapping[int, float] = field(default_factory=dict)


def grids_file(kind: str) -> Path:
    return Path(__file__).with_name(f"{kind}_grids.npz")


def write_tower(kind: str, checkpoint: Checkpoint, path: Path, variant: Variant) -> None:
    """Write one of `TOWERS`. Only the model that was calibrated can be tuned."""
    tuning = Tuning()
    if variant == "tuned" and checkpoint.identity == DEFAULT_IDENTITY:
        tuning = Tuning(load_grids(grids_file(kind)), _TOLERANCES)
    graph = Graph(path, np.float16 if variant == "float16" else np.float32)
    try:
        _, *outputs = TOWERS[kind](checkpoint, graph, tuning)
    except ValueError as error:
        raise TagkinError(f"{checkpoint.name} does not fit its config.json: {error}") from error
    graph.save(*outputs)


def photo_tower(checkpoint: Checkpoint, graph: Graph, tuning: Tuning) -> Written:
    """From a photo's bytes, (side, side, 3), to its vector, its last tokens and their areas."""
    weights = Weights(checkpoint.file(WEIGHTS))
    model = Transformer(graph, weights, "vision_model", checkpoint.photos, tuning.grids)
    x, patches = _embed_patches(model, checkpoint, bool(tuning.grids))
    model.count = None if tuning.tolerances else patches
    probes, values = _pooling_head(model)
    merger = Merger(model, patches, probes)
    for block in range(checkpoint.photos.depth):
        x, attention = model.attend(block, x, merger.log_sizes)
        if block in tuning.tolerances:
            x = merger.merge(block, x, attention, tuning.tolerances[block])
        x = model.feed_forward(block, x)
    x = model.normalise(x)
    tokens = model.by_input(x)
    averages = graph.op("MatMul", merger.pooling_attention(x), tokens)
    vector = _head_output(model, _attended(model, averages, values), bool(tuning.grids))
    return model, vector, tokens, merger.areas()


def region_tower(checkpoint: Checkpoint, graph: Graph, tuning: Tuning) -> Written:
    """From photos' last tokens to a row for each token: the pooling head, shown that one alone."""
    weights = Weights(checkpoint.file(WEIGHTS))
    model = Transformer(graph, weights, "vision_model", checkpoint.photos, tuning.grids)
    _, values = _pooling_head(model)
    # With nothing to choose between, attention leaves two linear layers in a row.
    out = Linear.read(weights, f"{_HEAD}.attention.out_proj")
    both = Linear(out.weight @ values.weight, out.weight @ values.bias + out.bias)
    width = checkpoint.photos.width
    tokens = graph.as_floats(graph.input("input", np.float32, [None, None, width]))
    tokens = graph.op("Reshape", tokens, [-1, width])
    block = checkpoint.photos.depth  # the head counts as one more
    (x,) = model.normalise_and_apply(f"{block}.out", [both], tokens)
    return model, model.feed_through(block, *_head_layers(weights), x)


def word_tower(checkpoint: Checkpoint, graph: Graph, tuning: Tuning) -> Written:
    """From a padded text's token embeddings, (positions, width), to its vector."""
    weights, depth = Weights(checkpoint.file(WEIGHTS)), checkpoint.words.depth
    model = Transformer(graph, weights, "text_model", checkpoint.words, tuning.grids)
    positions = _positions(model, "text_model.embeddings")
    x = graph.as_floats(graph.input("input", np.float32, [None, *positions.shape]))
    x, model.count = model.as_rows(graph.op("Add", x, positions)), len(positions)
    for block in range(depth):
        x, _ = model.attend(block, x)
        if block == depth - 1:
            x = graph.op("Gather", model.by_input(x), -1, axis=1)  # only this position is read out
        x = model.feed_forward(block, x)
    head = Linear.read(weights, "text_model.head")
    head = head.after_norm(weights, "text_model.final_layer_norm")
    return model, head.apply(graph, model.normalise(x))


TOWERS = {"photo": photo_tower, "region": region_tower, "word": word_tower}


def _positions(model: Transformer, name: str, count: int | None = None) -> Floats:
    positions, tower = model.weights[f"{name}.position_embedding.weight"], model.tower
    if positions.shape != (count or len(positions), tower.width) or tower.width % tower.heads:
        raise ValueError(f"{name} has the shape {positions.shape}")
    return positions


def _embed_patches(model: Transformer, checkpoint: Checkpoint, in_bytes: bool) -> tuple[str, int]:
    """The patch convolution as a matrix product, with the pixels' mean and spread folded in."""
    graph, weights, side = model.graph, model.weights, checkpoint.side
    name = "vision_model.embeddings"
    kernel = weights[f"{name}.patch_embedding.weight"].transpose(0, 2, 3, 1)
    patch = kernel.shape[1]
    across = side // patch
    kernel = np.asarray(kernel / np.array(checkpoint.pixel_spread, np.float32), np.float32)
    positions = _positions(model, name, across**2)
    offset = (kernel * checkpoint.pixel_mean).sum((1, 2, 3))
    bias = np.asarray(weights[f"{name}.patch_embedding.bias"] + positions - offset, np.float32)

    x = graph.input("input", np.uint8, [None, side, side, 3])
    x = x if in_bytes else graph.as_floats(x)
    if side % patch:
        x = graph.op("Slice", x, [0, 0], [across * patch] * 2, [1, 2])
    x = graph.op("Reshape", x, [-1, across, patch, across, patch * 3])
    x = graph.op("Transpose", x, perm=[0, 1, 3, 2, 4])
    x = graph.op("Reshape", x, [-1, across**2, patch**2 * 3])
    if in_bytes:
        x = apply_to_pixels(graph, kernel / np.float32(255), x)
    else:  # divided by 255, the weights would be too small for float16
        x = graph.op("MatMul", graph.op("Mul", x, 1 / 255), kernel.reshape(len(kernel), -1).T)
    return model.as_rows(graph.op("Add", x, bias)), across**2


def _pooling_head(model: Transformer) -> tuple[Floats, Linear]:
    """A probe for each head, and the layer that makes values.

    The head's one query is a constant, so it folds into the layer that makes keys; and values can
    be made after averaging. No token then needs a key or a value of its own.
    """
    weights, name = model.weights, _HEAD
    heads, width = model.tower.heads, model.tower.width
    qkv = Linear(*(weights[f"{name}.attention.in_proj_{part}"] for part in ("weight", "bias")))
    query = qkv.weight[:width] @ weights[f"{name}.probe"].ravel() + qkv.bias[:width]
    kv = qkv.outputs(slice(width, None)).after_norm(weights, "vision_model.post_layernorm")
    keys = kv.weight[:width].reshape(heads, -1, width)
    probes = np.einsum("hd,hdw->hw", query.reshape(heads, -1), keys) * (width // heads) ** -0.5
    return probes, kv.outputs(slice(width, None))


def _attended(model: Transformer, averages: str, values: Linear) -> str:
    """The pooling head's attention layer, given each head's weighted average of the tokens."""
    graph, heads, width = model.graph, model.tower.heads, model.tower.width
    by_head = values.weight.reshape(heads, -1, width).transpose(0, 2, 1)
    x = graph.op("MatMul", graph.op("Transpose", averages, perm=[1, 0, 2]), by_head)
    x = graph.op("Add", model.as_rows(x), values.bias)
    return Linear.read(model.weights, f"{_HEAD}.attention.out_proj").apply(graph, x)


def _head_output(model: Transformer, x: str, in_bytes: bool) -> str:
    """The pooling head's feed-forward step. For one row, the time goes into reading weights."""
    graph, (up, down) = model.graph, _head_layers(model.weights)

    def apply(layer: Linear, row: str) -> str:
        return apply_to_one(graph, layer, row) if in_bytes else layer.apply(graph, row)

    return graph.op("Add", x, apply(down, model.gelu(apply(up, model.normalise(x)))))


def _head_layers(weights: Weights) -> tuple[Linear, Linear]:
    up = Linear.read(weights, f"{_HEAD}.mlp.fc1").after_norm(weights, f"{_HEAD}.layernorm")
    return up, Linear.read(weights, f"{_HEAD}.mlp.fc2")
