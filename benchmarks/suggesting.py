"""Processor time to add a photo, to suggest from a camera JPEG, and to refine after a tick.

uv run benchmarks/suggesting.py DATA

It uses only the public API, so that PYTHONPATH can point it at another version to compare with.
"""

import argparse
import csv
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import process_time

from tagkin import Library

ADDED, ROUNDS = 100, 2


def milliseconds(job):
    start = process_time()
    job()
    return (process_time() - start) * 1000


def suggest_and_tick(library, files):
    """The median times of both."""
    firsts = [library.suggest(file) for file in files]
    suggesting = [milliseconds(partial(library.suggest, file)) for file in files * ROUNDS]
    ticking = [
        milliseconds(partial(first.refine, accept=[entry.keyword]))
        for first in firsts
        for entry in islice(first, 3, 8)
    ]
    return f"suggest {median(suggesting):.0f} ms, tick {median(ticking):.1f} ms"


def main():
    arguments = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    arguments.add_argument("data", type=Path, help="the folder that holds the sets")
    data = arguments.parse_args().data.resolve()
    files = sorted((data / "camera").glob("*.jpg"))
    with (data / "flickr8k/library.csv").open(encoding="utf-8", newline="") as file:
        rows = [(data / "flickr8k" / r["file"], r["keywords"]) for r in csv.DictReader(file)]
    with TemporaryDirectory() as folder, Library(Path(folder, "library")) as library:
        print("No library:", suggest_and_tick(library, files))
        for number, some in enumerate((rows[:1], rows[1 : ADDED + 1])):  # the first loads the model
            manifest = Path(folder, f"{number}.csv")
            with manifest.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows([("file", "keywords"), *some])
            adding = milliseconds(partial(library.add, manifest)) / ADDED
        print(f"Add: {adding:.0f} ms a photo, with its new words and the blend's fit")
        print(f"{ADDED} photos:", suggest_and_tick(library, files))


if __name__ == "__main__":
    main()
