"""Check that writes damage nothing, survive being killed, and are fast.

    python benchmarks/writing.py DATA [--only fidelity|kills|speed]

DATA holds `metadata/` and `camera/`. Every write goes to a copy in a temporary folder.
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

from exiftool_judge import ExifTool, collateral
from PIL import Image

from tagkin import Library
from tagkin.metadata import Edit
from tagkin.records import Failure, split_joined

WORDS = ["harbour", "AC/DC", "007", "北京", "Places|Germany|Köln"]
LEAVES = [word.rpartition("|")[2] for word in WORDS]


def fidelity(files: list[Path], scratch: Path) -> bool:
    """Each file changes in nothing but keywords, keeps its old ones, and is restored by undo."""
    judge, faults, refused = ExifTool(), 0, 0
    with Library(scratch / "library") as library:
        for number, original in enumerate(files):
            folder = scratch / str(number)
            folder.mkdir()
            copy = Path(shutil.copyfile(original, folder / original.name))
            before, old_words = judge.tags(copy), split_joined(judge.words(copy))
            (result,) = library.write({copy: Edit(WORDS)})
            if isinstance(result, Failure):
                refused += 1
                print(f"{original.name}: refused: {result.cause}")
                continue
            (written,) = result.changed
            problems = collateral(before, judge.tags(copy))
            if not {*LEAVES, *old_words} <= set(judge.words(written)):
                problems.append("keywords are missing")
            if written != copy and copy.read_bytes() != original.read_bytes():
                problems.append("the original changed")
            if _pixels(copy) != _pixels(original):
                problems.append("the pixels changed")
            if library.write({copy: Edit(WORDS)})[0].changed:
                problems.append("a second run changed it")
            library.undo()
            if contents(folder) != {copy.name: original.read_bytes()}:
                problems.append("undo did not restore it")
            faults += bool(problems)
            place = "in the file" if written == copy else f"in {written.name}"
            print(f"{original.name}: {place}; {', '.join(problems) or 'ok'} {result.note}")
    judge.close()
    print(f"{len(files)} files: {refused} refused, {faults} with other changes")
    return not faults


def _pixels(file: Path) -> bytes | None:
    try:
        with Image.open(file) as picture:
            return picture.tobytes()
    except (OSError, ValueError):  # many of the test files have none
        return None


def contents(folder: Path) -> dict[str, bytes]:
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def kills(folder: Path, library_folder: Path, count: int) -> tuple[int, int]:
    """Kill a process that writes to a folder's photos and undoes it, over and over.

    Returns how many kills left a file that is neither old nor new, or that undo could not put
    right, and how many fell while a copy was being written.
    """
    chance, damaged, midway = random.Random(0), 0, 0
    with Library(library_folder) as library:
        old = contents(folder)
        started = time.perf_counter()
        library.write({folder: Edit(WORDS)})
        new = contents(folder)
        library.undo()
        period = time.perf_counter() - started
        for _ in range(count):
            command = [sys.executable, __file__, folder, "--victim", library_folder]
            with subprocess.Popen(command, stdout=subprocess.PIPE) as victim:
                assert victim.stdout and victim.stdout.readline()
                time.sleep(chance.uniform(0, period))
                while victim.poll() is None and not any(folder.glob(".tagkin-*")):
                    time.sleep(0.0002)
                victim.kill()
            left = contents(folder)
            midway += bool(left.keys() - new.keys())
            whole = all(left.get(name) in (old.get(name), new[name]) for name in new)
            library.undo()
            damaged += not (whole and contents(folder) == old)
    return damaged, midway


def _write_until_killed(folder: Path, library_folder: Path) -> None:
    with Library(library_folder) as library:
        print("ready", flush=True)
        while True:
            library.write({folder: Edit(WORDS)})
            library.undo()


def speed(originals: list[Path], scratch: Path, count: int) -> bool:
    """Both tools start cold, on fresh copies. Only tagkin syncs what it writes."""
    photos, copies = scratch / "photos", scratch / "copies"

    def timed(job: Callable[[], object]) -> float:
        for folder in (photos, copies):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
        for number, original in zip(range(count), cycle(originals)):
            synced_copy(original, photos / f"{number:05}.jpg")
        started = time.perf_counter()
        job()
        return time.perf_counter() - started

    def run(*command: str | Path) -> None:
        subprocess.run(command, check=True, capture_output=True)

    ours = [sys.executable, "-m", "tagkin", "write", "--library", scratch / "library"]
    ours += [f"--keyword={word}" for word in LEAVES]
    theirs = ["exiftool", "-m", "-overwrite_original", *(f"-XMP-dc:Subject+={w}" for w in LEAVES)]
    tagkin = timed(lambda: run(*ours, photos))
    exiftool = timed(lambda: run(*theirs, photos))
    copy = timed(lambda: [synced_copy(file, copies / file.name) for file in photos.iterdir()])
    print(
        f"{count:,} camera JPEGs: tagkin {tagkin:.2f} s,"
        f" ExifTool {exiftool:.2f} s, synced copy {copy:.2f} s"
    )
    print(f"{exiftool / tagkin:.2f}x as fast as ExifTool (target 2), or")
    print(f"{tagkin / copy:.2f}x the time of a synced copy (target 1.5)")
    return exiftool >= 2 * tagkin or tagkin <= 1.5 * copy


def synced_copy(source: Path, target: Path) -> None:
    shutil.copyfile(source, target)
    with target.open("r+b") as file:
        os.fsync(file.fileno())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=["fidelity", "kills", "speed"])
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--photos", type=int, default=1000)
    parser.add_argument("--victim", type=Path, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.victim:
        _write_until_killed(given.data, given.victim)
    files = sorted([*(given.data / "metadata").iterdir(), *(given.data / "camera").iterdir()])

    def survives(scratch: Path) -> bool:
        (scratch / "photos").mkdir()
        for file in files:
            shutil.copyfile(file, scratch / "photos" / file.name)
        damaged, midway = kills(scratch / "photos", scratch / "library", given.kills)
        print(f"{given.kills} kills, {midway} with a copy under way: {damaged} left damage")
        return not damaged

    checks: dict[str, Callable[[Path], bool]] = {
        "fidelity": lambda scratch: fidelity(files, scratch),
        "kills": survives,
        "speed": lambda scratch: speed(
            sorted(given.data.glob("camera/*.jpg")), scratch, given.photos
        ),
    }
    met = []
    for name in [given.only] if given.only else checks:
        with TemporaryDirectory() as scratch:
            met.append(checks[name](Path(scratch)))
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
