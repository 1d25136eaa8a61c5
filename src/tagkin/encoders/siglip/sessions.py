"""Running a built tower in ONNX Runtime, on the CPU or on a GPU."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from tagkin.encoders.base import DEVICE_VARIABLE
from tagkin.errors import TagkinError
from tagkin.records import Floats

if TYPE_CHECKING:
    from numpy.typing import NDArray

Tower: TypeAlias = "Callable[[NDArray[Any]], list[Floats]]"  # the vectors come first

WEBGPU = "WebGpuExecutionProvider"  # the gpu extra's plug-in
# These come with builds of the runtime that a user installs in place of the usual one.
_BUILT_IN = ("CUDAExecutionProvider", "MIGraphXExecutionProvider", "DmlExecutionProvider")
_gpu_turn = threading.Lock()  # WebGPU and DirectML take one call at a time


def import_runtime() -> Any:
    """Import ONNX Runtime with its usage reports off, which it only heeds before it loads."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime


def open_session(path: Path) -> Any:
    """A session that runs on the calling thread alone. Any number of threads may share it."""
    return import_runtime().InferenceSession(path, _options(), providers=["CPUExecutionProvider"])


def open_on_cpu(path: Path) -> Tower:
    session = open_session(path)
    return lambda values: session.run(None, {"input": values})


def gpu_providers() -> list[str]:
    """The runtime's ways to a GPU on this machine, best first."""
    built_in = [name for name in _BUILT_IN if name in import_runtime().get_available_providers()]
    with _gpu_turn:
        return [*built_in, WEBGPU] if _webgpu_devices() else built_in


def open_on_gpu(provider: str, path: Path) -> Tower:
    runtime, options = import_runtime(), _options()
    options.enable_mem_pattern = False  # DirectML refuses it
    if provider == WEBGPU:
        options.add_provider_for_devices(_webgpu_devices()[:1], {})
    elif provider == "CUDAExecutionProvider":
        runtime.preload_dlls()  # finds NVIDIA's libraries among the Python packages
    with _gpu_turn:
        providers = None if provider == WEBGPU else [provider]
        session = runtime.InferenceSession(path, options, providers, enable_fallback=False)
    if provider not in session.get_providers():
        raise TagkinError("its libraries or its driver did not load")

    def run(values: NDArray[Any]) -> list[Floats]:
        try:
            with _gpu_turn:
                outputs: list[Floats] = session.run(None, {"input": values})
        except Exception as error:  # the runtime's errors have no closer base class
            raise TagkinError(
                f"The GPU failed: {error}\nSet {DEVICE_VARIABLE}=cpu to do without it."
            ) from error
        return outputs

    return run


def _options() -> Any:
    options = import_runtime().SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    return options


@cache
def _webgpu_devices() -> list[Any]:
    if not find_spec("onnxruntime_ep_webgpu"):
        return []
    import onnxruntime_ep_webgpu

    runtime = import_runtime()
    runtime.register_execution_provider_library("tagkin", onnxruntime_ep_webgpu.get_library_path())
    return [device for device in runtime.get_ep_devices() if device.ep_name == WEBGPU]
