"""The way to a GPU, through the real WebGPU provider on Chromium's software Vulkan driver."""

import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from software_gpu import software_gpu
from tiny_siglip import sample_photos, write_tiny_siglip

from tagkin import Library, TagkinError
from tagkin.encoders import GPU_BATCH, open_encoder
from tagkin.encoders.siglip import devices, sessions

REFERENCE = dict(np.load(Path(__file__).with_name("reference.npz")))


@pytest.fixture
def model(tmp_path, monkeypatch):
    monkeypatch.setenv("TAGKIN_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("TAGKIN_DEVICE", raising=False)
    return str(write_tiny_siglip(tmp_path / "model"))


def test_webgpu_gives_the_publishers_vectors_in_batches(model, tmp_path):
    program = """
import sys
import numpy as np
from tiny_siglip import TEXTS, sample_photos
from tagkin.encoders import open_encoder

encoder = open_encoder(sys.argv[1])
photos = encoder.encode_photos([*map(encoder.prepare, sample_photos())] * 17)
assert 1 < encoder.batch_size < len(photos)
regions = encoder.encode_all_with_regions([*map(encoder.prepare, sample_photos())])[1]
words = encoder.encode_words([*TEXTS] * 17)
np.savez(sys.argv[2], photos=photos, words=words, regions=[one.vectors for one in regions])
"""
    environment = os.environ | software_gpu() | {"PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, "-c", program, model, tmp_path / "vectors.npz"]
    subprocess.run(command, check=True, env=environment)
    found = dict(np.load(tmp_path / "vectors.npz"))
    assert found.pop("regions") == pytest.approx(regions(model), abs=5e-3)
    for kind, vectors in found.items():
        assert vectors == pytest.approx(np.tile(REFERENCE[f"tiny_{kind}"], (17, 1)), abs=5e-3)


class PretendGpu:
    """The CPU's answers through `fault`, on a clock that only the towers move."""

    def __init__(self, monkeypatch, seconds, fault=lambda vector: vector):
        self.batches, self.now = [], 0
        self._seconds, self._fault = seconds, fault
        monkeypatch.setattr(time, "perf_counter", lambda: self.now)
        monkeypatch.setattr(devices, "gpu_providers", lambda: ["Pretend"])
        monkeypatch.setattr(devices, "open_on_gpu", lambda _, path: self._open(path, True))
        monkeypatch.setattr(devices, "open_on_cpu", lambda path: self._open(path, False))

    def _open(self, path, is_gpu):
        tower = sessions.open_on_cpu(path)

        def run(batch, outputs):
            self.now += len(batch) * (self._seconds if is_gpu else 1)
            if not is_gpu:
                return tower.run(batch, outputs)
            self.batches.append((path.parent.name.split("-")[0], len(batch)))
            return [*map(self._fault, tower.run(batch, outputs))]

        return sessions.Tower(run, GPU_BATCH if is_gpu else 1)


def encode(model):
    encoder = open_encoder(model)
    return encoder.encode_photos([*map(encoder.prepare, sample_photos())])


def regions(model):
    encoder = open_encoder(model)
    found = encoder.encode_all_with_regions([*map(encoder.prepare, sample_photos())])[1]
    return np.array([one.vectors for one in found])


def test_regions_go_to_the_gpu_in_one_batch_of_half_precision(model, monkeypatch):
    one_by_one = regions(model)
    gpu = PretendGpu(monkeypatch, seconds=1e-4)
    regions(model)
    gpu.batches.clear()
    assert regions(model) == pytest.approx(one_by_one, abs=5e-3)
    assert gpu.batches == [("float16", len(one_by_one))] * 2


def test_a_faster_gpu_is_chosen_and_tried_only_once(model, monkeypatch):
    gpu = PretendGpu(monkeypatch, seconds=1e-4)
    photos = len(encode(model))
    gpu.batches.clear()
    assert encode(model) == pytest.approx(REFERENCE["tiny_photos"], abs=5e-3)
    assert gpu.batches == [("float16", photos)]

    monkeypatch.setenv("TAGKIN_DEVICE", "CPU")
    encode(model)
    assert len(gpu.batches) == 1


def test_a_gpu_that_is_wrong_in_half_precision_runs_in_full(model, monkeypatch):
    gpu = PretendGpu(monkeypatch, 1e-4, lambda v: -v if gpu.batches[-1][0] == "float16" else v)
    assert encode(model) == pytest.approx(REFERENCE["tiny_photos"], abs=1e-4)
    assert gpu.batches[-1][0] == "float32"


def test_an_add_in_batches_gives_each_photo_its_own_vector(model, monkeypatch, tmp_path):
    noise = np.random.default_rng(0)
    files = [tmp_path / f"{number:03}.png" for number in range(100)]
    for file in files:
        Image.fromarray(noise.integers(0, 256, (4, 4, 3), np.uint8)).save(file)
    files[50].write_bytes(b"no picture")
    sound = files[:50] + files[51:]
    with Library(tmp_path / "on the cpu", encoder=model) as library:
        expected = [photo.vector for photo in library.look_all(sound)]

    gpu = PretendGpu(monkeypatch, seconds=1e-4)
    with Library(tmp_path / "on the gpu", encoder=model) as library:
        report = library.add(files)
        assert [failure.file for failure in report.failures] == [str(files[50])]
        assert len(gpu.batches) < 50
        stored = np.array([library.look(file).vector for file in sound])
    assert stored == pytest.approx(np.array(expected), abs=0.02)


@pytest.mark.parametrize(
    ("seconds", "fault", "cause"),
    [
        (2, lambda vector: vector, "slower than the CPU"),
        (1e-4, lambda vector: -vector, "results are wrong"),
        (1e-4, lambda vector: vector * np.nan, "results are wrong"),
        (1e-4, lambda vector: vector[::-1], "results are wrong"),
        (1e-4, lambda vector: 1 / 0, "division by zero"),
    ],
)
def test_a_slow_or_faulty_gpu_is_set_aside(model, monkeypatch, caplog, seconds, fault, cause):
    gpu = PretendGpu(monkeypatch, seconds, fault)
    assert encode(model) == pytest.approx(REFERENCE["tiny_photos"], abs=1e-4)
    assert cause in caplog.text
    gpu.batches.clear()
    encode(model)
    assert not gpu.batches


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
    assert len(encode(model)) == gpu.batches[-1][1]
    PretendGpu(monkeypatch, seconds=2, fault=lambda vector: -vector)
    with pytest.raises(TagkinError, match="results are wrong"):
        encode(model)


@pytest.mark.parametrize(("wish", "message"), [("gpu", r"tagkin\[gpu\]"), ("tpu", "auto, cpu or")])
def test_a_device_that_is_not_there_is_explained(model, monkeypatch, wish, message):
    monkeypatch.setattr(devices, "gpu_providers", list)
    monkeypatch.setenv("TAGKIN_DEVICE", wish)
    with pytest.raises(TagkinError, match=message):
        encode(model)
