"""The usual way to run this model without PyTorch: float32 in ONNX Runtime, fed by Pillow."""

from pathlib import Path

import numpy as np
from PIL import Image

from tagkin.encoders.siglip.checkpoint import DEFAULT_CHECKPOINT
from tagkin.encoders.siglip.graph import Graph
from tagkin.encoders.siglip.sessions import import_runtime
from tagkin.encoders.siglip.towers import Tuning, photo_tower


class Peer:
    """It gets tagkin's own graph, with its folded layers.

    With `threads`, the runtime spreads each photo over the cores, as it does by default and as
    photo tools use it. Without, each photo has one core, for a caller with threads of its own.
    """

    def __init__(self, scratch: Path, threads: int = 1):
        path = scratch / "peer.onnx"
        if not path.exists():
            model, vector, *_ = photo_tower(DEFAULT_CHECKPOINT, Graph(path), Tuning())
            model.graph.save(vector)
        runtime = import_runtime()
        options = runtime.SessionOptions()
        options.intra_op_num_threads = threads
        self._session = runtime.InferenceSession(path, options, providers=["CPUExecutionProvider"])

    def encode_file(self, path: Path, draft: bool = True) -> np.ndarray:
        size = (DEFAULT_CHECKPOINT.side,) * 2
        with Image.open(path) as photo:
            if draft:
                photo.draft("RGB", size)
            square = photo.convert("RGB").resize(size, Image.BILINEAR)
        vector = self._session.run(None, {"input": np.asarray(square)[None]})[0][0]
        return vector / np.linalg.norm(vector)
