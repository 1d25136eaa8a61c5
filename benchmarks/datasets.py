"""The benchmarks' data sets, and the libraries made from them.

The data folder has one folder a set, each with `library.csv` and `queries.csv`.
"""

import argparse
import sys
from contextlib import contextmanager
from pathlib import Path

from tagkin import Failure, Library
from tagkin.cli.console import ProgressDisplay, show_status
from tagkin.evaluation import open_trial

SETS = ("corel5k", "mirflickr", "flickr8k")


def parser(description):
    arguments = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    arguments.add_argument("data", type=Path, help="the folder that holds the sets")
    arguments.add_argument("--work", type=Path, required=True, help="where libraries are kept")
    arguments.add_argument("--sets", nargs="+", default=SETS, metavar="SET")
    arguments.add_argument("--queries", type=int, metavar="N", help="only N of each set's queries")
    return arguments


def evenly(photos, count):
    """A spread of the photos: the first ones of a manifest may all be of one subject."""
    count = min(count or len(photos), len(photos))
    return [photos[step * len(photos) // count] for step in range(count)]


@contextmanager
def opened(arguments, name, encoder=None):
    """A set's library and its queries, which are encoded once and kept in a library apart."""
    folder = arguments.work / (f"{name}-{encoder}" if encoder else name)
    manifest = arguments.data / name / "queries.csv"
    with _up_to_date(f"{folder}-queries", manifest, encoder) as cache:
        photos = [photo for photo in cache.look_all(manifest) if not isinstance(photo, Failure)]
    with _up_to_date(folder, arguments.data / name / "library.csv", encoder) as library:
        yield library, evenly(photos, arguments.queries)


@contextmanager
def trial_of(arguments, name, encoder=None):
    with (
        opened(arguments, name, encoder) as (library, photos),
        open_trial(library, photos) as trial,
    ):
        yield trial


def print_table(title, header, rows):
    """As Markdown, ready for the docs."""
    print(f"\n## {title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)


@contextmanager
def _up_to_date(folder, manifest, encoder):
    display = ProgressDisplay()
    with Library(folder, encoder=encoder) as library:
        failures = library.add(manifest, progress=display).failures
        show_status("")
        if failures:
            sys.exit(f"{failures[0].file}: {failures[0].cause}")
        yield library
