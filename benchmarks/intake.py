"""How fast `add` can feed a GPU: all of it is timed but the model, whose answers are random.

uv run benchmarks/intake.py DATA
"""

import argparse
import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
from datasets import SETS, print_table
from encoding import crop_camera_photos

from tagkin import Library
from tagkin.encoders import GPU_BATCH
from tagkin.encoders.siglip.encoder import SiglipEncoder


def random_vectors(encoder, pixels):
    batch = np.stack(pixels)  # as it would be handed to the card
    return np.random.default_rng().standard_normal((len(batch), encoder.dimensions), np.float32)


def measure(kind, folders):
    for folder in folders:
        for file in folder.iterdir():
            file.read_bytes()
    with (
        patch.multiple(SiglipEncoder, encode_photos=random_vectors, batch_size=GPU_BATCH),
        TemporaryDirectory() as scratch,
        Library(scratch) as library,
    ):
        started, used = time.perf_counter(), time.process_time()
        count = library.add(folders).added
        seconds, used = time.perf_counter() - started, time.process_time() - used
    rates = count / seconds, count / seconds / os.cpu_count(), count / used
    return kind, count, *(f"{rate:.0f}" for rate in rates)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds camera/ and the three sets")
    data = parser.parse_args().data
    rows = [measure("Small", [data / name / "photos" for name in SETS])]
    with TemporaryDirectory() as camera:
        crop_camera_photos(data, Path(camera), 6 * GPU_BATCH, None)
        rows.append(measure("Camera", [Path(camera)]))
    columns = ["Files", "Photos", "A second", "A core", "A second of the main process"]
    print_table("Intake", columns, rows)


if __name__ == "__main__":
    main()
