"""A terse way to write an ONNX model."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper, save_model

_OPSETS = {"": 20, "com.microsoft": 1}
_FORMAT = 9  # the onnx package would write a newer one than some runtimes read
_INLINE_BYTES = 1024


class Graph:
    """Collects nodes. Values are strings; anything else given to `op` becomes a constant.

    Weights go straight to a file beside `path`, which keeps them out of memory and clear of
    protobuf's limit of 2 GB. The graph computes in `floats`, and its outputs are float32.
    """

    def __init__(self, path: Path, floats: DTypeLike = np.float32) -> None:
        self._floats = np.dtype(floats)
        self._path, self._weights = path, path.with_suffix(".weights")
        self._weights.write_bytes(b"")
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []
        self._inputs: list[ValueInfoProto] = []

    def input(self, name: str, dtype: type[np.generic], shape: Sequence[int | None]) -> str:
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def op(self, kind: str, *inputs: ArrayLike, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"{kind}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def fused(self, kind: str, *inputs: ArrayLike, **attributes: Any) -> str:
        """Add one of ONNX Runtime's own operators."""
        return self.op(kind, *inputs, domain="com.microsoft", **attributes)

    def as_floats(self, x: str) -> str:
        return self.op("Cast", x, to=helper.np_dtype_to_tensor_dtype(self._floats))

    def save(self, *values: str) -> None:
        outputs = [self.op("Cast", value, to=TensorProto.FLOAT) for value in values]
        results = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs]
        graph = helper.make_graph(self._nodes, "tower", self._inputs, results, self._constants)
        opsets = [helper.make_opsetid(*opset) for opset in _OPSETS.items()]
        save_model(helper.make_model(graph, opset_imports=opsets, ir_version=_FORMAT), self._path)

    def _constant(self, value: ArrayLike) -> str:
        array = np.asarray(value)
        if array.dtype.kind == "f":
            array = array.astype(self._floats, copy=False)
        name = f"constant_{len(self._constants)}"
        if array.nbytes <= _INLINE_BYTES:
            self._constants.append(numpy_helper.from_array(array, name))
            return name
        kind = helper.np_dtype_to_tensor_dtype(array.dtype)
        tensor = TensorProto(name=name, data_type=kind, dims=array.shape)
        tensor.data_location = TensorProto.EXTERNAL
        with self._weights.open("ab") as file:
            file.write(bytes(-file.tell() % 64))
            place = {"location": self._weights.name, "offset": file.tell(), "length": array.nbytes}
            file.write(np.ascontiguousarray(array).data)
        for key, entry in place.items():
            tensor.external_data.add(key=key, value=str(entry))
        self._constants.append(tensor)
        return name
