"""What the encoder's short cuts cost in keywords, against the same model in float32.

    uv run benchmarks/precision.py DATA --work DIR [--photos 800]

A sample of each set's library is stored twice, once with each kind of vector. Every photo is then
held out in turn and asked about.
"""

import csv
import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from datasets import opened, parser, print_table
from encoding_peer import Peer

from tagkin import Library
from tagkin.evaluation import measure, open_trial
from tagkin.records import Record


def sample(manifest, count):
    with manifest.open(encoding="utf-8", newline="") as file:
        files = [manifest.parent / row["file"] for row in csv.DictReader(file)]
    random.Random(7).shuffle(files)
    return files[:count]


def float32_vectors(files, cores):
    with TemporaryDirectory() as scratch, ThreadPoolExecutor(cores) as pool:
        peer = Peer(Path(scratch))
        return [*pool.map(lambda file: peer.encode_file(file, draft=False), files)]


def precision(photos, vectors):
    with TemporaryDirectory() as folder, Library(folder) as library:
        library.add(
            Record(f"photo:{number}", photo.file, listed=photo.metadata, vector=vector)
            for number, (photo, vector) in enumerate(zip(photos, vectors, strict=True))
        )
        with open_trial(library, sample=len(photos)) as trial:
            return measure(trial, "blend", n=5, vocabulary="library").ranking["P@5"].value


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--photos", type=int, default=800, help="from each set")
    options, rows = arguments.parse_args(), []
    for name in options.sets:
        files = sample(options.data / name / "library.csv", options.photos)
        with opened(options, name) as (library, _):
            photos = [*map(library.photo, files)]
            tuned = [library.look(file).vector for file in files]
            exact = float32_vectors(files, library.encoder.streams)
        cosines = np.einsum("nd,nd->n", tuned, exact)
        figures = precision(photos, exact), precision(photos, tuned), cosines.mean(), cosines.min()
        rows.append((name, *(f"{figure:.4f}" for figure in figures)))
    header = ["Set", "P@5, float32", "P@5, tuned", "Mean cosine", "Worst"]
    print_table("Float32 against the tuned encoder", header, rows)


if __name__ == "__main__":
    main()
