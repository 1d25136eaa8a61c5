"""How long `tagkin add` takes over a folder in which nothing has changed.

uv run benchmarks/rescanning.py [FILES]

The files are tiny, and get made-up vectors: an unchanged file is never opened, so neither matters.
"""

import io
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image
from scale_measures import timed

from tagkin import Library
from tagkin.sources.base import FolderSource

IN_A_FOLDER = 250


def main(count=100_000):
    Image.new("RGB", (8, 8)).save(photo := io.BytesIO(), "JPEG")
    random = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as name:
        photos, folder = Path(name, "photos"), Path(name, "library")
        for number in range(count):
            path = photos / f"{number // IN_A_FOLDER:04}" / f"{number:06}.jpg"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(photo.getvalue())
        with Library(folder) as library:
            vectors = random.standard_normal((count, library.encoder.dimensions), np.float32)
            records = zip(FolderSource(str(photos)).records(), vectors, strict=True)
            assert library.add(replace(r, vector=vector) for r, vector in records).added == count
        command = [sys.executable, "-m", "tagkin", "add", photos, "--library", folder]
        times = [timed(subprocess.run, command, check=True)[0] for _ in range(3)]
    print(f"{count:,} unchanged files: median {np.median(times):.2f} s (target: 5 s at 100,000)")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
