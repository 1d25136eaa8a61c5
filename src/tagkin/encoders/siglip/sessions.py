"""Running a built tower in ONNX Runtime, on the CPU or on a GPU."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tagkin.encoders.base import DEVICE_VARIABLE, GPU_BATCH
from tagkin.errors import TagkinError
from tagkin.records import Floats

_CUDA, _CORE_ML = "CUDAExecutionProvider", "CoreMLExecutionProvider"
# The runtime's ways to a GPU, best first. Each comes as the plug-in in this module, or else with
# some builds of the runtime: Core ML with the usual one for macOS.
_PROVIDERS = {
    "NvTensorRTRTXExecutionProvider": "onnxruntime_ep_nv_tensorrt_rtx",
    _CUDA: None,
    "MIGraphXExecutionProvider": None,
    "DmlExecutionProvider": None,
    _CORE_ML: None,
    "WebGpuExecutionProvider": "onnxruntime_ep_webgpu",
}
_gpu_lock = threading.Lock()  # WebGPU and DirectML take one call at a time


@dataclass(frozen=True, slots=True)
class Tower:
    """An open tower. Any number of threads may share it."""

    run: Callable[[NDArray[Any], int], list[Floats]]
    batch_size: int = 1

    def __call__(self, batch: Sequence[NDArray[Any]], outputs: int = 1) -> list[Floats]:
        """The tower's first `outputs` for up to `batch_size` inputs. The vectors come first."""
        return self.run(np.stack(batch), outputs)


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
    """One input's tokens fill a core, so a batch would be no faster."""
    session = open_session(path)
    return Tower(lambda batch, outputs: _run(session, batch, outputs))


def gpu_providers() -> list[str]:
    """The runtime's ways to a GPU on this machine, best first."""
    built_in = import_runtime().get_available_providers()
    with _gpu_lock:
        return [name for name in _PROVIDERS if _plug_in_devices(name) or name in built_in]


def open_on_gpu(provider: str, path: Path) -> Tower:
    runtime, options, settings = import_runtime(), _options(), {}
    options.enable_mem_pattern = False  # DirectML refuses it
    if devices := _plug_in_devices(provider):
        options.add_provider_for_devices(devices[:1], {})
    elif provider == _CUDA:
        runtime.preload_dlls()  # finds NVIDIA's libraries among the Python packages
    elif provider == _CORE_ML:  # its older format lacks layer norms, and compiling is slow
        settings = {"ModelFormat": "MLProgram", "ModelCacheDirectory": str(path.parent)}
    with _gpu_lock:
        providers = None if devices else [(provider, settings)]
        session = runtime.InferenceSession(path, options, providers, enable_fallback=False)
    if provider not in session.get_providers():
        raise TagkinError("its libraries or its driver did not load")

    def run(batch: NDArray[Any], outputs: int) -> list[Floats]:
        try:
            with _gpu_lock:
                results = _run(session, batch, outputs)
            np.asarray_chkfinite(results[0])  # float16 can overflow
        except Exception as error:  # the runtime's errors have no closer base class
            raise TagkinError(
                f"The GPU failed: {error}\nSet {DEVICE_VARIABLE}=cpu to do without it."
            ) from error
        return results

    return Tower(run, GPU_BATCH)


def _run(session: Any, batch: NDArray[Any], outputs: int) -> list[Floats]:
    """What is not asked for is not copied back from a GPU."""
    names = [output.name for output in session.get_outputs()[:outputs]]
    results: list[Floats] = session.run(names, {"input": batch})
    return results


def _options() -> Any:
    options = import_runtime().SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    return options


@cache
def _plug_in_devices(provider: str) -> list[Any]:
    module, runtime = _PROVIDERS[provider], import_runtime()
    if not (module and find_spec(module)):
        return []
    try:
        library = import_module(module).get_library_path()
        runtime.register_execution_provider_library(provider, library)
    except Exception:  # without its maker's driver; the error has no closer base class
        return []
    return [device for device in runtime.get_ep_devices() if device.ep_name == provider]
