"""The jobs that durability.py interrupts. Each works on a folder that `prepare` has filled."""

import json
import shutil
import sys
import threading
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import httpx2
import numpy as np
from PIL import Image

from tagkin import Library, TagkinError
from tagkin.cli import program
from tagkin.ingest import add
from tagkin.metadata import read_metadata
from tagkin.sources.dumps import Dump
from tagkin.store.index.building import Builder
from tagkin.workspace import refit

PARTS, VECTORS, PICTURES = range(3), 400, 5  # photos in each part
WORDS = [f"{a}{b}" for a in ("mar", "sol", "ven", "tor") for b in ("ina", "ado", "ula", "esk")]


def quicken() -> None:
    """So that a short job has many commits, and is not mostly the blend's fit."""
    add._COMMIT_SECONDS, add._COMMIT_PHOTOS, refit.HELD_OUT_PHOTOS = 0.02, 150, 3


def tagkin(*arguments: object) -> bool:
    sys.argv[1:] = map(str, arguments)
    return program.run() == 0


def contents(folder: Path) -> dict[str, Any]:
    """Each photo with its vector. Stamps are left out, since they differ from copy to copy."""
    with Library(folder) as library, library.store.reading() as reader:
        photos = reader.photos_after(-1, 10**6)
        vectors = reader.vectors([photo.id for photo in photos])
    return {
        photo.file: (replace(photo, id=0, stamp="", size=0), vector.tobytes())
        for photo, vector in zip(photos, vectors, strict=True)
    }


class Job:
    """Its steps run in turn, in a process of their own. One that ends well is acknowledged."""

    steps = len(PARTS)
    grows = True  # whether photos only ever come

    def __init__(self, folder: Path, models: list[str]) -> None:
        self.folder, self.library, self.models = folder, folder / "library", models
        self.manifests = [folder / f"{part}.jsonl" for part in PARTS]
        self.shoot = folder / "shoot"

    def prepare(self) -> None:
        self.write_manifests()
        with Library(self.library, encoder="vectors:32") as library:
            library.add(self.manifests)

    def start(self, printed: list[str]) -> None:
        """Whatever comes before the work, and is spared."""

    def step(self, number: int) -> bool:
        raise NotImplementedError

    def is_finished(self) -> bool:
        """As far as its result does not show that."""
        return True

    def result(self) -> Any:
        return contents(self.library)

    def holds(self, acknowledged: int, before: Any, after: Any) -> bool:
        """Unless a job says more: the work is wholly done or wholly undone."""
        return self.result() in ([after] if acknowledged == self.steps else [before, after])

    def write_manifests(self) -> None:
        chance = np.random.default_rng(0)
        for part, manifest in enumerate(self.manifests):
            rows = (
                {
                    "file": f"/photos/{part}/{n}.jpg",
                    "keywords": [*chance.choice(WORDS, 3), f"People|Guest{part}x{n % 7}"],
                    "vector": chance.normal(size=32).round(3).tolist(),
                }
                for n in range(VECTORS)
            )
            manifest.write_text("\n".join(map(json.dumps, rows)))

    def write_pictures(self) -> None:
        chance = np.random.default_rng(0)
        for part in PARTS:
            (self.shoot / str(part)).mkdir(parents=True)
            for n in range(PICTURES):
                noise = Image.fromarray(chance.integers(256, size=(6, 6, 3), dtype=np.uint8))
                noise.resize((320, 240)).save(self.shoot / str(part) / f"{n}.jpg")

    def add_pictures(self) -> None:
        self.write_pictures()
        with Library(self.library, encoder=self.models[0]) as library:
            library.add(self.shoot)


def part_of(file: str) -> int:
    return int(Path(file).parent.name)


class AddVectors(Job):
    def prepare(self) -> None:
        self.write_manifests()

    def step(self, number: int) -> bool:
        return tagkin("add", self.manifests[number], "--encoder", "vectors:32")

    def holds(self, acknowledged: int, before: Any, after: Any) -> bool:
        now = self.result()
        due = {file for file in after if part_of(file) < acknowledged}
        return now.items() <= after.items() and due <= now.keys()


class AddPictures(AddVectors):
    def prepare(self) -> None:
        self.write_pictures()

    def step(self, number: int) -> bool:
        return tagkin("add", self.shoot / str(number), "--encoder", self.models[0])


class Restore(AddVectors):
    steps = 1

    def prepare(self) -> None:
        Job.prepare(self)
        with Library(self.library) as library:
            library.dump(self.folder / "backup.jsonl")
        shutil.rmtree(self.library)

    def step(self, number: int) -> bool:
        return tagkin("add", self.folder / "backup.jsonl")


class Remove(Job):
    steps, grows = 2, False

    def prepare(self) -> None:
        super().prepare()
        with Library(self.library) as library:
            Builder(library.store).force()

    def step(self, number: int) -> bool:
        """Run again after its commit, it says that it finds nothing, and ends the rest."""
        held = Library(self.library).photo(f"/photos/{number}/0.jpg")
        return tagkin("remove", f"/photos/{number}") == bool(held)

    def holds(self, acknowledged: int, before: Any, after: Any) -> bool:
        firsts = {acknowledged, min(acknowledged + 1, self.steps)}
        left = [{f: before[f] for f in before if part_of(f) >= first} for first in firsts]
        return self.result() in left

    def is_finished(self) -> bool:
        return b"Guest0" not in (self.library / "library.sqlite").read_bytes()


class Index(Job):
    """Three segments, one after another."""

    steps = 1

    def step(self, number: int) -> bool:
        try:
            with Library(self.library) as library:
                Builder(library.store).add_full_segments(500)
                Builder(library.store).force()
        except TagkinError as error:
            print(f"tagkin: {error}", file=sys.stderr)
            return False
        return True

    def is_finished(self) -> bool:
        with Library(self.library) as library:
            found = library.search(like=library.look(np.ones(32)), n=3)
            return library.workspace.collection().snapshot.is_indexed and len(found) == 3


class Reencode(Job):
    steps = 1
    prepare = Job.add_pictures

    def step(self, number: int) -> bool:
        return tagkin("reencode", "--encoder", self.models[1])


class Backup(Job):
    steps = 2

    def step(self, number: int) -> bool:
        return tagkin("dump", self.folder / ("backup.jsonl", "backup.parquet")[number])

    def result(self) -> Any:
        dumps = [file for file in self.folder.glob("backup.*") if file.suffix != ".part"]
        return {file.name: [r.file for r in Dump(str(file)).records()] for file in dumps}

    def holds(self, acknowledged: int, before: Any, after: Any) -> bool:
        now = self.result()
        return now.items() <= after.items() and len(now) >= acknowledged


class Write(Job):
    prepare = Job.add_pictures

    def step(self, number: int) -> bool:
        return tagkin("write", self.shoot / str(number), "--keyword", WORDS[number])

    def result(self) -> Any:
        """Each file's pixels and keywords, and the keywords that the library has for it."""
        held = {
            file: photo.metadata.keywords for file, (photo, _) in contents(self.library).items()
        }
        return {
            str(file): (_pixels(file), read_metadata(file).keywords, held.get(str(file)))
            for file in self.shoot.glob("*/*.jpg")
        }

    def holds(self, acknowledged: int, before: Any, after: Any) -> bool:
        now = self.result()
        return now.keys() == after.keys() and all(
            now[f][:2] == after[f][:2] or (part_of(f) >= acknowledged and now[f] == before[f])
            for f in now
        )


class Review(Write):
    """The page's own requests: tick a part of the shoot, save it, and so on."""

    steps = 2 * len(PARTS)
    _client: httpx2.Client | None = None

    def prepare(self) -> None:
        self.write_pictures()
        with Library(self.library, encoder=self.models[0]) as library:
            library.add(self.shoot / "0")

    def start(self, printed: list[str]) -> None:
        arguments = "review", self.shoot, "--no-browser"
        threading.Thread(target=tagkin, args=arguments, daemon=True).start()
        while not (urls := [text for text in printed if text.startswith("http")]):
            time.sleep(0.01)
        origin, token = urls[0].strip().split("/?token=")
        headers = {"Authorization": f"Bearer {token}"}
        self._client = httpx2.Client(base_url=origin, headers=headers, timeout=60, trust_env=False)
        while any(tile["waiting"] for tile in self._ask("GET", "")["photos"]):
            time.sleep(0.05)

    def step(self, number: int) -> bool:
        """Acknowledged ticks are not sent again, so the saves show whether they were kept."""
        part, saving = divmod(number, 2)
        if not saving:
            tiles = self._ask("GET", "")["photos"]
            ids = [tile["id"] for tile in tiles if part_of(tile["name"]) == part]
            return bool(
                self._ask("POST", "/edits", photos=ids, accept=[WORDS[part]], reject=["no"])
            )
        started = self._ask("POST", "/saves")["number"]
        while True:
            (job,) = (job for job in self._ask("GET", "")["jobs"] if job["number"] == started)
            if not job["running"]:
                return not (job["error"] or job["failures"])
            time.sleep(0.02)

    def result(self) -> Any:
        rejected = {file: photo.rejected for file, (photo, _) in contents(self.library).items()}
        return {file: (*state, rejected.get(file)) for file, state in super().result().items()}

    def holds(self, acknowledged: int, before: Any, after: Any) -> bool:
        now, saved = self.result(), acknowledged // 2
        return all(
            now[f] == after[f]
            if part_of(f) < saved
            else now[f][:2] in (before[f][:2], after[f][:2])
            for f in after
        )

    def _ask(self, method: str, path: str, **body: object) -> Any:
        assert self._client
        answer = self._client.request(method, f"/api/shoot{path}", json=body or None)
        return answer.raise_for_status().json()


def _pixels(file: Path) -> bytes:
    with Image.open(file) as photo:
        return photo.tobytes()


JOBS = {
    "add vectors": AddVectors,
    "add pictures": AddPictures,
    "remove": Remove,
    "index": Index,
    "review": Review,
    "reencode": Reencode,
    "restore": Restore,
    "dump": Backup,
    "write": Write,
}
