"""How right unattended guesses are on an archive's later photos, and how quick `watch` is.

The folder holds one owner's photos, as for archive.py. Each of the last three fifths arrives
without its keywords and titles, at a library of all before it, which alone decides the threshold.
A guess is right only if the owner gave that very word.
"""

import argparse
import json
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import psutil
from datasets import print_table

from tagkin import Failure, Library
from tagkin.evaluation import choose_threshold
from tagkin.evaluation.truth import Query
from tagkin.vocabulary import identity

IDLE_SECONDS = 30


def guess_rows(library, photos, precisions):
    totals = {precision: [0] * 5 for precision in precisions}
    for fifth in 3, 4, 5:
        start, end = (len(photos) * cut // 5 for cut in (fifth - 1, fifth))
        library.add(photo.file for photo in photos[:start])
        queries = [Query.of(photo, library.keyworded()) for photo in photos[start:end]]
        found = [library.suggest(query.blind, vocabulary="library") for query in queries]
        given = [{*map(identity, query.keywords)} for query in queries]
        for precision in precisions:
            threshold = choose_threshold(library, precision)
            guessed = [{identity(k.text) for k in threshold.guesses(one)} for one in found]
            right = sum(len(words & own) for words, own in zip(guessed, given, strict=True))
            counts = [right, sum(map(len, guessed)), sum(map(len, given))]
            counts += [sum(map(bool, guessed)), len(queries)]
            totals[precision] = [*map(sum, zip(totals[precision], counts, strict=True))]
            yield row(precision, fifth, f"{threshold.score or 1:.3f}", *counts)
    yield from (row(precision, "all", "", *counts) for precision, counts in totals.items())


def row(precision, fifth, score, right, guesses, keywords, served, photos):
    shares = f"{right / max(guesses, 1):.3f}", f"{right / keywords:.3f}"
    return [precision, fifth, score, guesses, *shares, f"{served} of {photos}"]


def timing_row(library, photos, folder):
    """The real command, on the last ten photos, one at a time."""
    library.add(photo.file for photo in photos[:-10])
    command = [sys.executable, "-m", "tagkin", "watch", folder, "--format", "jsonl"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with psutil.Popen([*command, "--library", library.path], **pipes) as process:
        next(line for line in process.stderr if line.startswith("Watching"))
        seconds = []
        for photo in photos[-10:]:
            started = time.monotonic()
            shutil.copy(photo.file, folder)
            assert json.loads(process.stdout.readline())["keywords"]
            seconds.append(time.monotonic() - started)
        time.sleep(5)  # for the refresh that follows
        before = sum(process.cpu_times()[:2])
        time.sleep(IDLE_SECONDS)
        idle = (sum(process.cpu_times()[:2]) - before) / IDLE_SECONDS
        process.terminate()
    return [f"{median(seconds):.2f}", f"{max(seconds):.2f}", f"{idle:.2%}"]


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="the folder of photos")
    parser.add_argument("--precisions", nargs="+", type=float, default=[0.9])
    parser.add_argument("--time", action="store_true", help="only time the command")
    arguments = parser.parse_args()
    with TemporaryDirectory() as home, Library(Path(home, "library")) as library:
        photos = [p for p in library.look_all(arguments.data) if not isinstance(p, Failure)]
        photos = [p for p in photos if p.metadata.taken is not None and p.metadata.keywords]
        photos.sort(key=lambda photo: photo.metadata.taken)
        if arguments.time:
            (inbox := Path(home, "inbox")).mkdir()
            header = ["Median seconds", "Longest", "Idle share of a core"]
            print_table(
                "A new file to its suggestions", header, [timing_row(library, photos, inbox)]
            )
        else:
            header = ["Precision", "Fifth", "Threshold", "Guesses", "Right", "Recovered", "Photos"]
            print_table("Guesses", header, guess_rows(library, photos, arguments.precisions))


if __name__ == "__main__":
    main()
