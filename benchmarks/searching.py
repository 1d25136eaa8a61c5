"""Search at scale, how often a match by looks is right, and the speed of a rename.

    python benchmarks/searching.py filters LIBRARY [--size 1000000 --real LIBRARY...]
    python benchmarks/searching.py looks LIBRARY QUERIES.csv
    python benchmarks/searching.py rename FOLDER_OF_JPEGS [--photos 10000]

`filters` makes LIBRARY from synthetic records if it is not there. Queries are drawn at random.
`looks` adds the photos of QUERIES.csv to a copy of LIBRARY without their keywords, and searches.
`rename` works on copies in a temporary folder.
"""

import argparse
import csv
import os
import random
import shutil
import subprocess
import sys
import time
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scale_measures import milliseconds, row, spare_the_text_tower
from synthetic import TOWNS, SyntheticArchive, real_vectors
from writing import synced_copy

from tagkin import Library
from tagkin.metadata import Edit
from tagkin.records import Record
from tagkin.sources import locate

FILTERED = [
    "{a} date:{year}",
    "{a} -{b} rating:3..",
    "keyword:{a} keyword:{b}",
    "({a} OR {b}) date:{year}..{later} -{c}",
    'under:"Branch {branch}" date:{year}-0{month}',
    "title:{a} place:{town}",
    "place:Nepal {a}",
    "near:{position},20km rating:5 -{a}",
    "no:keywords date:{year}-0{month}",
    "no:keywords {a}",
    "only:guesses guess:{a}",
    '"{a} and" camera:{branch}',
]
OTHERS = ["{a}", "{a}, {b} date:{year}", "{a} {b} date:{year}"]


def filters(arguments):
    if not arguments.library.exists():
        spare_the_text_tower()
        with Library(arguments.library) as library:
            library.add(SyntheticArchive(real_vectors(arguments.real), arguments.size))
        sys.exit("The library is made. Run this again to measure.")
    for file in filter(Path.is_file, arguments.library.rglob("*")):  # into the system's cache
        with file.open("rb") as opened:
            while opened.read(2**24):
                pass
    chance = random.Random()  # the disk's cache of word vectors must not know the phrases

    with Library(arguments.library) as library:
        lexicon = library.workspace.collection().lexicon
        words = [lexicon.texts[word] for word in np.argsort(-lexicon.counts)[:2000]]
        words = [word for word in words if word.isalpha()]

        def timed(shape):
            # As often a word of the first 10 as of the first 100 or 1,000.
            a, b, c = (words[int(len(words) ** chance.random()) - 1] for _ in range(3))
            year, town = chance.randrange(2005, 2025), chance.choice([*TOWNS])
            query = shape.format(
                a=a,
                b=b,
                c=c,
                year=year,
                later=year + 3,
                month=chance.randrange(1, 10),
                branch=chance.randrange(20),
                town=town,
                position="{},{}".format(*TOWNS[town]),
            )
            wall, work = time.perf_counter(), time.process_time()
            library.search(query)
            return time.perf_counter() - wall, time.process_time() - work

        print(f"{library.counts()['photos']:,} photos; wall time, and then processor time")
        everything = []
        for shape in [*FILTERED, *OTHERS]:
            first, *times = (timed(shape) for _ in range(arguments.queries + 1))
            everything += times * (shape in FILTERED)
            wall, work = map(milliseconds, zip(*times, strict=True))
            row(shape, f"{wall}; {work}; the first {first[0]:.2f} s; {first[1]:.2f} s")
        wall, work = map(milliseconds, zip(*everything, strict=True))
        row(f"The first {len(FILTERED)} kinds", f"{wall}; {work}", "p95 <= 100 ms")


def looks(arguments):
    """Over the keywords that five or more of the new photos have."""
    with arguments.queries.open(encoding="utf-8") as file:
        files = [str(arguments.queries.parent / line["file"]) for line in csv.DictReader(file)]
    with TemporaryDirectory() as scratch:
        copy = shutil.copytree(arguments.library, Path(scratch, "copy"))
        with Library(copy) as library:
            photos = [*library.look_all(arguments.queries)]
            library.add(Record(f"/new/{n}", "", vector=p.vector) for n, p in enumerate(photos))
            key, truth = library.workspace.collection().lexicon.key, {}
            for number, photo in enumerate(photos):
                for word in photo.metadata.keywords:
                    truth.setdefault(key(word.text), (word.text, set()))[1].add(f"/new/{number}")
            asked = [(word, right) for word, right in truth.values() if len(right) >= 5]
            for cutoff in None, 0.035, 0.05, 0.07:
                found = [
                    {m.file for m in library.search(f"folder:/new {word}", n=None, cutoff=cutoff)}
                    for word, _ in asked
                ]
                hits = [len(one & right) for one, (_, right) in zip(found, asked, strict=True)]
                recall = np.mean([n / len(r) for n, (_, r) in zip(hits, asked, strict=True)])
                listed = sum(map(len, found))
                figure = f"{listed / len(asked):.1f} of {len(files)} listed"
                figure += f", {sum(hits) / listed:.2f} right, recall {recall:.2f}"
                row(f"{len(asked)} words, cut-off {cutoff or 'by default'}", figure)


def rename(arguments):
    """The command starts cold. The library is given vectors, to spare encoding the photos."""
    with TemporaryDirectory() as scratch, Library(f"{scratch}/lib", encoder="vectors:8") as library:
        first, photos, copies = (Path(scratch, name) for name in ("first", "photos", "copies"))
        for folder in first, photos, copies:
            folder.mkdir()
        originals = [shutil.copyfile(f, first / f.name) for f in arguments.folder.glob("*.jp*g")]
        library.write({first: Edit(["ocan"])})
        files = [photos / f"{number:05}.jpg" for number in range(arguments.photos)]
        for file, original in zip(files, cycle(originals)):
            shutil.copyfile(original, file)
        vectors = np.random.default_rng(0).normal(size=(len(files), 8)).astype(np.float32)
        library.add(
            Record(str(file), str(file), locate(str(file))[1], vector=vector)
            for file, vector in zip(files, vectors, strict=True)
        )
        os.sync()

        def timed(job):
            started, work = time.perf_counter(), sum(os.times()[:4])
            job()
            return time.perf_counter() - started, sum(os.times()[:4]) - work

        command = [sys.executable, "-m", "tagkin", "keywords", "rename", "ocan", "oceans"]
        command += ["--library", library.path]
        ours = timed(lambda: subprocess.run(command, check=True, capture_output=True))
        copy = timed(lambda: [synced_copy(file, copies / file.name) for file in files])
        assert library.search("keyword:oceans").total == len(files)
        size = np.mean([file.stat().st_size for file in files]) / 1e6
        figure = "{:.1f} s ({:.1f} s of processor); a synced copy {:.1f} s ({:.1f} s)"
        figure = f"{figure.format(*ours, *copy)}: {ours[0] / copy[0]:.2f}x"
        row(f"A rename on {len(files):,} files of {size:.2f} MB", figure, "<= 1.5x")


def main():
    options = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    measures = options.add_subparsers(required=True)
    parsers = {job: measures.add_parser(job.__name__) for job in (filters, looks, rename)}
    for job, parser in parsers.items():
        parser.set_defaults(job=job)
        parser.add_argument("folder" if job is rename else "library", type=Path)
    parsers[filters].add_argument("--size", type=int, default=1_000_000)
    parsers[filters].add_argument("--real", type=Path, nargs="+", metavar="LIBRARY")
    parsers[filters].add_argument("--queries", type=int, default=40, help="of each kind")
    parsers[looks].add_argument("queries", type=Path)
    parsers[rename].add_argument("--photos", type=int, default=10_000)
    arguments = options.parse_args()
    arguments.job(arguments)


if __name__ == "__main__":
    main()
