"""The way to a GPU, through the real WebGPU provider on Chromium's software Vulkan driver."""

import os
import subprocess
import sys
import time
from glob import glob
from pathlib import Path

import numpy as np
import pytest
from tiny_siglip import sample_photos, write_tiny_siglip

from tagkin import TagkinError
from tagkin.encoders import open_encoder
from tagkin.encoders.siglip import devices, sessions

REFERENCE = dict(np.load(Path(__file__).with_name("reference.npz")))
DRIVERS = glob("/usr/lib*/chromium*/vk_swiftshader_icd.json")


@pytest.fixture
def model(tmp_path, monkeypatch):
    monkeypatch.setenv("TAGKIN_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("TAGKIN_DEVICE", raising=False)
    return str(write_tiny_siglip(tmp_path / "model"))


@pytest.mark.skipif(not DRIVERS, reason="needs Chromium's SwiftShader")
def test_webgpu_gives_the_publishers_vectors(model, tmp_path):
    pytest.importorskip("onnxruntime_ep_webgpu", reason="needs the gpu extra")
    program = """
import sys
import numpy as np
from tiny_siglip import TEXTS, sample_photos
from tagkin.encoders import open_encoder

encoder = open_encoder(sys.argv[1])
photos = encoder.encode_photos([*map(encoder.prepare, sample_photos())])
np.savez(sys.argv[2], photos=photos, words=encoder.encode_words(TEXTS))
"""
    environment = os.environ | {
        "TAGKIN_DEVICE": "gpu",
        "ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER": "1",
        "VK_ICD_FILENAMES": DRIVERS[0],
        "PYTHONPATH": str(Path(__file__).parents[1]),
    }
    command = [sys.executable, "-c", program, model, tmp_path / "vectors.npz"]
    subprocess.run(command, check=True, env=environment)
    for kind, vectors in np.load(tmp_path / "vectors.npz").items():
        assert vectors == pytest.approx(REFERENCE[f"tiny_{kind}"], abs=1e-3)


class PretendGpu:
    """The CPU's answers through `fault`, on a clock that only the towers move."""

    def __init__(self, monkeypatch, seconds, fault=lambda vector: vector):
        self.calls = self.now = 0
        self._seconds, self._fault = seconds, fault
        monkeypatch.setattr(time, "perf_counter", lambda: self.now)
        monkeypatch.setattr(devices, "gpu_providers", lambda: ["Pretend"])
        monkeypatch.setattr(devices, "open_on_gpu", lambda _, path: self._open(path, True))
        monkeypatch.setattr(devices, "open_on_cpu", lambda path: self._open(path, False))

    def _open(self, path, is_gpu):
        tower = sessions.open_on_cpu(path)

        def run(values):
            self.calls += is_gpu
            self.now += self._seconds if is_gpu else 1
            return [*map(self._fault, tower(values))] if is_gpu else tower(values)

        return run


def encode(model):
    encoder = open_encoder(model)
    return encoder.encode_photos([*map(encoder.prepare, sample_photos())])


def test_a_faster_gpu_is_chosen_and_tried_only_once(model, monkeypatch):
    gpu = PretendGpu(monkeypatch, seconds=1e-4)
    photos = len(encode(model))
    assert gpu.calls == 2 + photos
    encode(model)
    assert gpu.calls == 2 + 2 * photos

    monkeypatch.setenv("TAGKIN_DEVICE", "CPU")
    encode(model)
    assert gpu.calls == 2 + 2 * photos


@pytest.mark.parametrize(
    ("seconds", "fault", "cause"),
    [
        (2, lambda vector: vector, "slower than the CPU"),
        (1e-4, lambda vector: -vector, "results are wrong"),
        (1e-4, lambda vector: vector * np.nan, "results are wrong"),
        (1e-4, lambda vector: 1 / 0, "division by zero"),
    ],
)
def test_a_slow_or_faulty_gpu_is_set_aside(model, monkeypatch, caplog, seconds, fault, cause):
    gpu = PretendGpu(monkeypatch, seconds, fault)
    assert encode(model) == pytest.approx(REFERENCE["tiny_photos"], abs=1e-4)
    assert cause in caplog.text
    tried = gpu.calls
    encode(model)
    assert gpu.calls == tried


def test_a_gpu_that_has_stopped_working_is_set_aside(model, monkeypatch, caplog):
    PretendGpu(monkeypatch, seconds=1e-4)
    encode(model)
    monkeypatch.setattr(devices, "open_on_gpu", lambda *given: 1 / 0)
    for _ in range(3):  # one failure may be chance
        caplog.clear()
        assert encode(model) == pytest.approx(REFERENCE["tiny_photos"], abs=1e-4)
    assert "Building" not in caplog.text


def test_a_slow_gpu_can_be_insisted_on_but_not_a_faulty_one(model, monkeypatch):
    monkeypatch.setenv("TAGKIN_DEVICE", "gpu")
    gpu = PretendGpu(monkeypatch, seconds=2)
    assert len(encode(model)) + 2 == gpu.calls
    PretendGpu(monkeypatch, seconds=2, fault=lambda vector: -vector)
    with pytest.raises(TagkinError, match="results are wrong"):
        encode(model)


@pytest.mark.parametrize(("wish", "message"), [("gpu", r"tagkin\[gpu\]"), ("tpu", "auto, cpu or")])
def test_a_device_that_is_not_there_is_explained(model, monkeypatch, wish, message):
    monkeypatch.setattr(devices, "gpu_providers", list)
    monkeypatch.setenv("TAGKIN_DEVICE", wish)
    with pytest.raises(TagkinError, match=message):
        encode(model)
