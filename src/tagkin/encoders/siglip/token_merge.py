"""Token merging: patches that say the same thing travel on as one."""

from __future__ import annotations

import numpy as np

from tagkin.encoders.siglip.quantisation import cosines
from tagkin.encoders.siglip.transformer import Transformer
from tagkin.records import Floats

_PATCH_WORTH = 0.4  # even of one that nothing attends to yet: a later block may
_POOLING_SHARE = 0.4  # of a token's importance; the rest is the attention of other tokens
_POOLING_FROM = 7  # before this block, tokens mean too little to the pooling head


class Merger:
    """Merges one photo's tokens block after block, and tracks how many patches each stands for.

    A token is given up when its worth times its distance from a more important token is
    within the block's tolerance. So a plain photo loses many tokens, and a busy one few.
    """

    def __init__(self, model: Transformer, patches: int, probes: Floats) -> None:
        self._model, self._patches, self._probes = model, patches, probes
        self._sizes: str | Floats = np.ones((1, patches), np.float32)
        self.log_sizes: str | None = None

    def merge(self, block: int, x: str, attention: str, tolerance: float) -> str:
        op, normal = self._model.graph.op, self._model.normalise(x)
        importance = self._importance(block, normal, attention)
        likeness = cosines(self._model.graph, normal, self._model.tower.width, -2)
        distance = op("Add", likeness, 2.0)  # squared, between unit vectors

        outranks = op("Greater", importance, op("Transpose", importance))
        outranked = op("Where", outranks, distance, 1e9)
        worth = op("Transpose", op("Add", importance, op("Mul", self._sizes, _PATCH_WORTH)))
        loss = op("Mul", op("ReduceMin", outranked, [1]), worth)
        kept = op("Reshape", op("Greater", loss, tolerance), [-1])
        # Row k marks the tokens whose nearest kept token is k.
        members = op("Hardmax", op("Neg", op("Compress", distance, kept, axis=0)), axis=0)
        shares = op("Mul", members, op("Sqrt", op("Mul", self._sizes, importance)))
        # Of identical tokens that are all kept, the first gets every member, and the others,
        # left with a size of next to nothing, are ignored from here on.
        shares = op("Div", shares, op("Add", op("ReduceSum", shares, [1]), 1e-20))
        self._sizes = op("Add", op("Gemm", self._sizes, members, transB=1), 1e-20)
        self.log_sizes = op("Log", self._sizes)
        return op("MatMul", shares, x)

    def areas(self) -> str:
        """The share of the photo that each token stands for, as (1, count)."""
        return self._model.graph.op("Div", self._sizes, float(self._patches))

    def _importance(self, block: int, normal: str, attention: str) -> str:
        """The attention that each token draws, as (1, count); one for an average patch."""
        op = self._model.graph.op
        drawn = op("ReduceMean", op("MatMul", self._sizes, attention), [0], keepdims=0)
        if block < _POOLING_FROM:
            return drawn
        pooling = op("ReduceMean", self.pooling_attention(normal), [1], keepdims=0)
        pooling = op("Pow", op("Mul", pooling, float(self._patches)), _POOLING_SHARE)
        return op("Mul", op("Pow", drawn, 1 - _POOLING_SHARE), pooling)

    def pooling_attention(self, normal: str) -> str:
        """How the pooling head would weigh these tokens, as (inputs, heads, count)."""
        op = self._model.graph.op
        scores = op("MatMul", self._model.by_input(normal), self._probes.T)
        scores = op("Transpose", scores, perm=[0, 2, 1])
        if self.log_sizes:
            scores = op("Add", scores, self.log_sizes)
        return op("Softmax", scores, axis=2)
