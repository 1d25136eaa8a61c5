"""How fast `add` can feed a GPU, beside the usual way.

    uv run benchmarks/intake.py DATA [--model PYTHON] [--crops 1000]

All of `add` is timed but the model, whose answers are random. On a machine with a GPU, --model
leaves the model in. PYTHON has torch and transformers, for the peer.
"""

import argparse
import subprocess
import sys
import time
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
from datasets import SETS, print_table
from encoding import crop_camera_photos

from tagkin import Library
from tagkin.encoders import GPU_BATCH
from tagkin.encoders.siglip.encoder import SiglipEncoder

COLUMNS = "Files", "Photos", "A second", "A core", "A second of the main process", "Peer"


def random_vectors(encoder, pixels):
    batch = np.stack(pixels)  # as it would be handed to the card
    return np.random.default_rng().standard_normal((len(batch), encoder.dimensions), np.float32)


def measure(kind, folders, python):
    for folder in folders:
        for file in folder.iterdir():
            file.read_bytes()
    no_model = patch.multiple(SiglipEncoder, encode_photos=random_vectors, batch_size=GPU_BATCH)
    with (
        nullcontext() if python else no_model,
        TemporaryDirectory() as scratch,
        Library(scratch) as library,
    ):
        library.encoder.load()
        started, used = time.perf_counter(), time.process_time()
        count = library.add(folders).added
        seconds, used = time.perf_counter() - started, time.process_time() - used
        ours = count / seconds
        rates = ours, ours / library.encoder.streams, count / used
    script = Path(__file__).with_name("intake_peer.py")
    command = [python, script, "--model"] if python else [sys.executable, script]
    peer = float(subprocess.check_output([*command, *folders]))
    return kind, count, *(f"{rate:.0f}" for rate in rates), f"{peer:.0f} ({ours / peer:.2f}x)"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds camera/ and the three sets")
    parser.add_argument("--model", metavar="PYTHON", help="time the model too")
    parser.add_argument("--crops", type=int, default=1000, help="how many camera JPEGs to make")
    options = parser.parse_args()
    rows = [measure("Small", [options.data / name / "photos" for name in SETS], options.model)]
    with TemporaryDirectory() as camera:
        crop_camera_photos(options.data, Path(camera), options.crops, None)
        rows.append(measure("Camera", [Path(camera)], options.model))
    print_table("Intake", COLUMNS, rows)


if __name__ == "__main__":
    main()
