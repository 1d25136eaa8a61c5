"""Time every feature through Python, the command line and HTTP, for libraries side by side.

uv run benchmarks/features.py DATA LIBRARY... [--only suggest related] [--skip dump] [--work DIR]

DATA holds `camera/`, whose JPEGs are the photos, and `corel5k/`, whose queries are evaluated.
Each library needs the default encoder, and is copied first. The model must be cached.

Python and HTTP take each photo in turn, and show the median of all but the first. The first is in
brackets where it took notably longer. The command line is one whole process, which also loads the
model and encodes its photo. Quick ones that change nothing are repeated in the same way.
Jobs that take seconds are timed one way only.
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.parse import parse_qs, urlsplit
from uuid import uuid4

import httpx2
from scale_measures import timed
from web import running

from tagkin import Library
from tagkin.evaluation import evaluate
from tagkin.library import Suggestions
from tagkin.metadata import Edit
from tagkin.ranking.blend.model import WEIGHTS
from tagkin.ranking.methods import METHODS

WAYS = ("Python", "CLI", "HTTP")
REFINERS = ("visual-first", "text-first", "text2vis")
QUICK_COMMANDS = ("suggest", "search", "info", "related")
QUERIES = 10


@dataclass
class Shot:
    """A photo, and what each way knows of it."""

    file: Path
    first: Suggestions
    upload: str = ""

    @property
    def photo(self):
        return self.first.photo

    @property
    def words(self):
        return [entry.keyword for entry in self.first]

    @property
    def verdicts(self):
        return {"accept": self.words[:3], "reject": self.words[3:10]}

    def phrase(self):
        """Hardly ever the same twice, so that no cache spares the text tower."""
        return ", ".join(random.sample(self.words, 3))


@dataclass
class Feature:
    """Each way takes a `Shot`: two do the work, and `cli` gives the command's arguments."""

    name: str
    python: Callable | None = None
    cli: Callable | None = None
    http: Callable | None = None
    once: bool = False


def flags(**options):
    listed = {name: it if isinstance(it, list) else [it] for name, it in options.items()}
    return [f"--{name}={value}" for name, values in listed.items() for value in values]


def suggesting(library, api):
    def ask(shot, **question):
        api.post(f"photos/{shot.upload}/suggestions", json=question)

    def asked_with(name, options):
        return Feature(
            name,
            lambda shot: library.suggest(shot.photo, **options(shot)),
            lambda shot: ["suggest", shot.file, *flags(**options(shot))],
            lambda shot: ask(shot, **options(shot)),
        )

    yield Feature(
        "Suggest from a camera JPEG",
        lambda shot: library.suggest(shot.file.read_bytes()),
        lambda shot: ["suggest", shot.file],
        lambda shot: upload(api, shot),
    )
    for method in METHODS:
        # The server would answer from its memory of the upload, unless `refine` is another.
        options = {"method": method, "refine": METHODS[method].refine}
        yield asked_with(f"Suggest by {method}", lambda shot, options=options: options)
    yield Feature(
        "Suggest with --explain",
        lambda shot: library.suggest(shot.photo).as_dict(explain=True),
        lambda shot: ["suggest", shot.file, "--explain"],
        lambda shot: ask(shot, why=shot.words[0]),
    )
    many = asked_with("Suggest from 2,000 neighbours", lambda shot: {"neighbours": 2000})
    yield replace(many, http=None)
    yield Feature(
        "Suggest with --describe",
        lambda shot: library.suggest(shot.photo, describe=True),
        lambda shot: ["suggest", shot.file, "--describe"],
        lambda shot: ask(shot, describe=True),
    )
    yield Feature(
        "Feedback, the next round",
        lambda shot: shot.first.refine(**shot.verdicts),
        lambda shot: ["suggest", shot.file, *flags(**shot.verdicts)],
        lambda shot: ask(shot, **shot.verdicts),
    )
    yield Feature(
        "Feedback with a new word",
        lambda shot: shot.first.refine(uuid4().hex[:9]),
        lambda shot: ["suggest", shot.file, "--accept", uuid4().hex[:9]],
        lambda shot: ask(shot, accept=[uuid4().hex[:9]]),
    )
    for name in REFINERS:
        yield asked_with(f"Feedback by {name}", lambda shot, r=name: {"refine": r, **shot.verdicts})


def finding(library, api):
    yield Feature(
        "Info", lambda _: library.info(), lambda _: ["info"], lambda _: api.get("library")
    )
    yield Feature(
        "Search by words",
        lambda shot: library.search(shot.phrase()),
        lambda shot: ["search", shot.phrase()],
        lambda shot: api.get("library/search", params={"words": shot.phrase()}),
    )
    yield Feature(
        "Search by photo",
        lambda shot: library.search(like=shot.photo),
        lambda shot: ["search", "--like", shot.file],
        lambda shot: api.get("library/search", params={"like": shot.upload}),
    )
    yield Feature(
        "Related words",
        lambda shot: library.related(shot.words[0]),
        lambda shot: ["related", shot.words[0]],
    )
    yield Feature(
        "Completion",
        lambda shot: library.complete(shot.words[0][:3]),
        http=lambda shot: api.get("library/keywords", params={"typed": shot.words[0][:3]}),
    )


def changing(library, api, scratch):
    """The next answer after a change reads the library afresh, so that is timed along with it."""

    def confirm(shot):
        library.confirm(library.suggest(shot.photo, accept=shot.words[:5]))
        library.suggest(shot.photo)

    def remove(shot):
        assert library.remove(shot.file)
        library.suggest(shot.photo)

    def enter(shot):
        entry = {"photo": shot.upload, "name": shot.upload, "keywords": shot.words[:5]}
        api.post("library/photos", json=entry)
        api.post(f"photos/{shot.upload}/suggestions", json={})

    def delete(shot):
        api.delete("library/photos", params={"name": shot.upload})
        api.post(f"photos/{shot.upload}/suggestions", json={})

    yield Feature("Add a photo", confirm, lambda shot: ["add", shot.file], enter)
    yield Feature("Remove a photo", remove, lambda shot: ["remove", shot.file], delete)
    yield Feature(
        "Write keywords",
        lambda shot: library.write({shot.file: Edit(shot.words[:10], title=shot.phrase())}),
        lambda shot: ["write", shot.file, *flags(keyword=shot.words[:10], title=shot.phrase())],
    )
    yield Feature(
        "Export",
        lambda shot: library.export(shot.file, agency="adobe").sheets[0],
        lambda shot: ["export", shot.file, "--agency", "adobe", "-o", scratch / "adobe.csv"],
    )


def lengthy(library, scratch, queries):
    def refit(_):
        with library.workspace.writing() as transaction:
            transaction.put_meta(WEIGHTS, None)
        library.add()

    yield Feature(
        f"Evaluate {QUERIES} photos",
        lambda _: evaluate(library, queries, sample=QUERIES),
        lambda _: ["evaluate", queries, "--sample", QUERIES],
        once=True,
    )
    yield Feature("Fit the blend", refit, once=True)
    yield Feature("List keywords", cli=lambda _: ["keywords", "list"])
    yield Feature("Audit for missing words", cli=lambda _: ["audit", "--missing"])
    yield Feature("Check", cli=lambda _: ["check"])
    for suffix in "parquet", "jsonl":
        yield Feature(f"Dump to .{suffix}", cli=lambda _, s=suffix: ["dump", scratch / f"dump.{s}"])


def upload(api, shot):
    return api.post("photos", content=shot.file.read_bytes()).json()["photo"]


def client(url):
    address = urlsplit(url)
    return httpx2.Client(
        base_url=f"{address.scheme}://{address.netloc}/api/",
        headers={"Authorization": f"Bearer {parse_qs(address.query)['token'][0]}"},
        event_hooks={"response": [httpx2.Response.raise_for_status]},
        timeout=600,
        trust_env=False,
    )


def run_command(library, arguments):
    command = [sys.executable, "-m", "tagkin", *map(str, arguments), "--library", library.path]
    if (done := subprocess.run(command, capture_output=True, text=True, check=False)).returncode:
        sys.exit(f"tagkin {arguments[0]} failed: {done.stderr}")


def duration(seconds):
    if seconds >= 0.9995:
        return f"{seconds:.1f} s"
    return f"{1000 * seconds:.0f} ms" if seconds >= 0.001 else "<1 ms"


def cell(work, shots):
    first, *later = (timed(work, shot)[0] for shot in shots)
    usual = median(later or [first])
    return duration(usual) + f" ({duration(first)})" * (first > 2 * usual + 0.2)


def measure(data, source, scratch, is_wanted):
    """The library's number of photos, and each feature's three cells."""
    folder = shutil.copytree(source, scratch / "library")
    files = [Path(shutil.copy(file, scratch)) for file in sorted(data.glob("camera/*.jpg"))]
    with Library(folder) as library:
        library.add()  # makes whatever another release has left out of date
        photos = library.workspace.collection().snapshot.photos
        options = {"vocabulary": "library", "ignore_existing": True}
        # The command line has a photo of its own, since it adds and removes that.
        spare, *shots = (Shot(file, library.suggest(file, **options)) for file in files)
        with running(folder, "serve") as (_, url), client(url) as api:
            for shot in shots:
                shot.upload = upload(api, shot)
            features = [
                *suggesting(library, api),
                *finding(library, api),
                *changing(library, api, scratch),
                *lengthy(library, scratch, data / "corel5k" / "queries.csv"),
            ]
            rows = {}
            for feature in features:
                if is_wanted(feature.name.lower()):
                    rows[feature.name] = cells(feature, library, shots, spare)
                    print(feature.name, *rows[feature.name], sep=" | ", file=sys.stderr)
    return photos, rows


def cells(feature, library, shots, spare):
    some = shots[:1] if feature.once else shots
    repeats = 3 if feature.cli and feature.cli(spare)[0] in QUICK_COMMANDS else 0
    spares = [spare] * (1 + repeats)
    return [
        cell(feature.python, some) if feature.python else "",
        cell(lambda shot: run_command(library, feature.cli(shot)), spares) if feature.cli else "",
        cell(feature.http, some) if feature.http else "",
    ]


def main(argv=None):
    options = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    options.add_argument("data", type=Path)
    options.add_argument("libraries", type=Path, nargs="+", metavar="LIBRARY")
    for name, default in ("--only", [""]), ("--skip", []):
        options.add_argument(name, nargs="+", type=str.lower, default=default, metavar="NAME_PART")
    options.add_argument("--work", type=Path, help="where the copies are made")
    arguments = options.parse_args(argv)

    def is_wanted(name):
        only, skip = (any(map(name.count, parts)) for parts in (arguments.only, arguments.skip))
        return only and not skip

    heads, table = [], defaultdict(list)
    for source in arguments.libraries:
        with TemporaryDirectory(dir=arguments.work) as scratch:
            photos, rows = measure(arguments.data, source, Path(scratch), is_wanted)
        heads += [f"{photos:,}: {WAYS[0]}", *WAYS[1:]]
        for name, row in rows.items():
            table[name] += row
    for name, row in {"Photos": heads, "---": ["---"] * len(heads), **table}.items():
        print("|", " | ".join([name, *row]), "|")
    if hasattr(os, "getloadavg"):
        print(f"\nLoad at the end: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
