"""Kill tagkin at random moments, and fill its disk. Nothing that it acknowledged may be lost.

    python benchmarks/durability.py [--kills 200] [--fills 5] [--disk FOLDER] [--seed 0]

After each blow the library has to open, pass `check` with nothing found, and hold all that was
acknowledged. The job, run again, then has to end as if nothing had happened.

The kills are shared among add, remove, index building and review; reencode and restoring a dump
get a tenth as many again each. Half of them wait for a write to be under way.
FOLDER is on a small file system that may be filled, such as a
tmpfs of 16 MB. Without it, a limit on the size of files stands in for a full disk.
"""

import argparse
import io
import multiprocessing
import os
import random
import shutil
import sys
import threading
import time
import traceback
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from tempfile import TemporaryDirectory

from durability_jobs import JOBS, Job, quicken

from tagkin import Library

KILLED = {"add vectors": 15, "add pictures": 15, "remove": 20, "index": 20, "review": 30}  # percent
ALSO_KILLED = {"reencode": 10, "restore": 10}
FILLED = [name for name in JOBS if name != "review"]
_LARGEST_DISK = 2**28

# Each job starts as a copy of one process that has the imports done, so no kill falls in those.
_processes = multiprocessing.get_context("forkserver")
_IMPORTS = "tagkin.library tagkin.cli.program tagkin.web.app tagkin.encoders.siglip.encoder"
_processes.set_forkserver_preload([*_IMPORTS.split(), "faiss", "httpx2", "uvicorn", "filelock"])


@dataclass
class Moment:
    seconds: float
    in_a_write: bool  # from then on, wait for a journal or a draft to appear


@dataclass
class Run:
    acknowledged: int  # steps, counted from the job's first
    seconds: float
    killed: bool
    output: str


class _Recorder(io.StringIO):
    def __init__(self, printed: list[str]) -> None:
        super().__init__()
        self.write = printed.append  # type: ignore[assignment,method-assign]


def _work(job: Job, first: int, pipe: Connection, largest_file: int | None) -> None:
    import resource

    printed: list[str] = []
    sys.stdout = sys.stderr = _Recorder(printed)
    os.environ["TAGKIN_LIBRARY"] = str(job.library)
    quicken()
    job.start(printed)
    if largest_file is not None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
    pipe.send(first)
    try:
        for number in range(first, job.steps):
            if not job.step(number):
                break
            pipe.send(number + 1)
    except BaseException:
        print(*printed, traceback.format_exc(), sep="", file=sys.__stderr__, flush=True)
        raise
    pipe.send("".join(printed))
    os._exit(0)


def run(job: Job, first: int = 0, kill_at: Moment | None = None, limit: int | None = None) -> Run:
    """Run the steps from `first` on. Until the kill, this process reads the library meanwhile."""
    ours, theirs = _processes.Pipe(duplex=False)
    process = _processes.Process(target=_work, args=(job, first, theirs, limit))
    process.start()
    theirs.close()
    heard, started, seen = [ours.recv()], time.monotonic(), 0
    if kill_at is not None:
        killer = threading.Timer(kill_at.seconds, _kill, (process, job, kill_at.in_a_write))
        killer.start()
        while killer.is_alive() and not wait([process.sentinel], 0):
            seen = _read(job)
            killer.join(0.05)
        killer.cancel()
        killer.join()
    with suppress(EOFError):
        while True:
            heard.append(ours.recv())
    seconds = time.monotonic() - started
    process.join()
    output = heard.pop() if isinstance(heard[-1], str) else None
    assert output is not None or (kill_at is not None and process.exitcode == -9), "it crashed"
    assert not job.grows or _read(job) >= seen, "photos that a reader saw are gone"
    return Run(heard[-1], seconds, output is None, output or "")


def _kill(process: BaseProcess, job: Job, in_a_write: bool) -> None:
    while in_a_write and not (_is_writing(job) or wait([process.sentinel], 0.001)):
        pass
    process.kill()


def _is_writing(job: Job) -> bool:
    signs = ("library.sqlite-journal", "undo.sqlite-journal", "index/*.part")
    return any(any(job.library.glob(sign)) for sign in signs)


def _read(job: Job) -> int:
    with Library(job.library) as library, library.store.reading() as reader:
        reader.vectors([photo.id for photo in reader.photos_after(-1, 20)])
        return int(reader.meta("photos", 0))


class Trial:
    """One job, with its folder as it is before, and the results before and after."""

    def __init__(self, name: str, disk: Path, scratch: Path, models: list[str]) -> None:
        self.job = job = JOBS[name](disk / "job", models)
        self._template, self._copy = scratch / "template", scratch / "copy"
        for folder in job.folder, self._template:
            shutil.rmtree(folder, ignore_errors=True)
        job.folder.mkdir()
        job.prepare()
        shutil.copytree(job.folder, self._template)
        self._before, size = job.result(), _size(job.folder)
        whole = run(job)
        assert whole.acknowledged == job.steps, whole.output
        self._after, self._seconds = job.result(), whole.seconds
        self._largest = max(file.stat().st_size for file in job.folder.rglob("*"))
        self._needed = max(_size(job.folder) - size, 0) + self._largest // 4

    def kill(self, chance: random.Random) -> None:
        while True:
            self._reset()
            moment = Moment(chance.uniform(0, self._seconds), chance.random() < 0.5)
            cut = run(self.job, kill_at=moment)
            if cut.killed and cut.acknowledged < self.job.steps:
                return self._judge(cut)
            self._seconds *= 0.95  # it ended first, which does not count

    def fill(self, chance: random.Random, ballast: Path | None) -> None:
        room = self._needed if ballast else self._largest
        while True:
            self._reset()
            room = chance.randint(0, room)
            if ballast:
                ballast.write_bytes(bytes(shutil.disk_usage(ballast.parent).free - room))
            cut = run(self.job, limit=None if ballast else room)
            if ballast:
                ballast.unlink()
            assert "Traceback" not in cut.output and "damaged" not in cut.output, cut.output
            if cut.acknowledged < self.job.steps:
                assert cut.output, "it failed in silence"
                return self._judge(cut)
            assert room, "it needs no room"

    def _reset(self) -> None:
        shutil.rmtree(self.job.folder)
        shutil.copytree(self._template, self.job.folder)

    def _judge(self, cut: Run) -> None:
        job = self.job
        assert job.holds(cut.acknowledged, self._before, self._after), f"work was lost: {cut}"
        self._check()
        if "run `tagkin add` later" in cut.output:  # the files had room, and the library had none
            with Library(job.library) as library:
                library.add(job.shoot)
        again = run(job, cut.acknowledged)
        assert again.acknowledged == job.steps, again.output
        assert job.result() == self._after and job.is_finished(), f"left unfinished: {cut}"
        self._check()

    def _check(self) -> None:
        """On a copy, so that `check` cannot do the second run's work for it."""
        shutil.rmtree(self._copy, ignore_errors=True)
        if self.job.library.exists():
            with Library(shutil.copytree(self.job.library, self._copy)) as library:
                if library.store.exists():
                    report = library.check()
                    assert not (report.found or report.failures), report


def _size(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--fills", type=int, default=5, help="for each job")
    parser.add_argument("--disk", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", choices=JOBS, nargs="+", default=JOBS)
    arguments = parser.parse_args()
    if arguments.disk and shutil.disk_usage(arguments.disk).total > _LARGEST_DISK:
        parser.error(f"{arguments.disk} is too large to be a file system made for filling")
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    from tiny_siglip import write_tiny_siglip

    quicken()
    chance, tally = random.Random(arguments.seed), Counter[str]()
    with TemporaryDirectory() as name, TemporaryDirectory(dir=arguments.disk) as small:
        scratch, ballast = Path(name).resolve(), arguments.disk and Path(small, "ballast")
        models = [str(write_tiny_siglip(scratch / f"model-{seed}", seed)) for seed in (0, 1)]
        blows = [
            ("kills", n, arguments.kills * p // 100) for n, p in (KILLED | ALSO_KILLED).items()
        ]
        for kind, job, count in blows + [("full disks", job, arguments.fills) for job in FILLED]:
            if not count or job not in arguments.only:
                continue
            disk = scratch if kind == "kills" else Path(small).resolve()
            trial, faults = Trial(job, disk, scratch, models), 0
            for _ in range(count):
                try:
                    trial.kill(chance) if kind == "kills" else trial.fill(chance, ballast)
                except Exception as fault:
                    faults += 1
                    print(f"  {job}: {fault!r}")
            print(f"{job:<14}{count:>4} {kind}, {faults} faults", flush=True)
            tally.update({kind: count, "faults": faults})
    print(", ".join(f"{count} {kind}" for kind, count in tally.items()))
    sys.exit(bool(tally["faults"]))


if __name__ == "__main__":
    main()
