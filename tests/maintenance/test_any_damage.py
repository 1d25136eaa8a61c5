"""Wherever a library's files are hit, a command works or sends the user to `check`."""

import random
import shutil

import pytest
from kept_libraries import direction, of_vectors
from scenes import record

from tagkin import Library, TagkinError
from tagkin.store.index.building import Builder


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    with of_vectors(tmp_path_factory.mktemp("template")) as library:
        Builder(library.store).force()
    return library.path


def hit(folder, chance):
    files = [folder / "library.sqlite"] * 5 + [
        folder / "vectors.i8",
        *sorted(folder.glob("index/*.*"), key=lambda file: file.suffix),
    ]
    file = chance.choice(files)
    data = bytearray(file.read_bytes())
    at = chance.choice([place for place, byte in enumerate(data) if byte])
    how = chance.choice(["flip", "flip", "flip", "noise", "zeros", "cut"])
    if how == "flip":
        data[at] ^= 1 << chance.randrange(8)
    elif how == "cut":
        del data[at:]
    else:
        data[at : at + 64] = chance.randbytes(64) if how == "noise" else bytes(64)
    file.write_bytes(data)


def uses(library):
    return [
        library.info,
        lambda: library.suggest(direction(1)).keywords,
        lambda: library.search("sea"),
        lambda: library.dump(library.path.with_name("backup.jsonl")),
        lambda: library.add(record("/new.jpg", direction(60), ["sea", "new"])),
        lambda: library.remove("/new.jpg"),
    ]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # of sums with garbled vectors
@pytest.mark.parametrize("seed", [*range(8), 22, 84])
def test_any_damage(template, tmp_path, seed, monkeypatch):
    monkeypatch.setattr("tagkin.database.BUSY_TIMEOUT", 0)
    folder = shutil.copytree(template, tmp_path / "library")
    hit(folder, random.Random(seed))
    with Library(shutil.copytree(folder, tmp_path / "unchecked")) as library:
        for use in uses(library):
            try:
                use()
            except TagkinError as error:
                assert "`tagkin check`" in str(error) or "no photo there" in str(error)
    with Library(folder, encoder="vectors:8") as library:
        library.check()
        assert all(found.startswith("photos without") for found in library.check().found)
        for use in uses(library):
            use()
