import shutil
import sqlite3
import subprocess
from contextlib import closing
from datetime import UTC, datetime

import pytest
from catalogue_samples import build
from stock_shoots import keyworded

from tagkin import Library, PhotoError, TagkinError
from tagkin.metadata import read_metadata
from tagkin.records import Keyword, Metadata, Origin
from tagkin.sources import open_source

NOON = datetime(2024, 3, 25, 12, tzinfo=UTC).timestamp()
CATEGORY, PRIVATE = 1, 2


def catalogue(folder, photos, taken):
    build(folder / "data.db", {"tags(id, name, synonyms, flags)": [
        (1, "where", None, CATEGORY), (2, "where|Köln", "Cologne, Colonia", 4),
        (3, "darktable|format|jpg", None, None), (4, "Jobs", None, PRIVATE),
        (5, "Jobs|Acme", None, 0), (6, "st|dog", None, 0)]})  # fmt: skip
    return build(folder / "library.db", {
        "film_rolls(id, folder)": [(1, str(photos))],
        "images(id, film_id, filename, version, flags, datetime_taken, latitude, longitude)": [
            (1, 1, "a.jpg", 1, 0, 0, None, None), (2, 1, "a.jpg", 0, 1, taken, 50.5, 7.0),
            (3, 1, "removed.jpg", 0, 257, 0, None, None)],
        "tagged_images(imgid, tagid)": [(2, 1), (2, 2), (2, 3), (1, 2), (1, 5), (1, 6)],
        "meta_data(id, key, value)": [
            (1, 2, "A copy"), (2, 0, "Bo"), (2, 2, "Sun"), (2, 3, "By the river"), (2, 4, "© Bo")],
    })  # fmt: skip


@pytest.mark.parametrize("taken", [int(NOON + 62_135_596_800) * 10**6, "2024:03:25 12:00:00"])
def test_its_database_is_a_catalogue_under_either_files_name(tmp_path, taken):
    (tmp_path / "a.jpg").touch()
    keywords = (
        Keyword(("where", "Köln"), Origin.LISTING, synonyms=("Cologne", "Colonia")),
        Keyword(("Jobs", "Acme"), Origin.LISTING, private=True),
        Keyword(("Jobs",), Origin.LISTING, private=True),
        Keyword(("st", "dog"), Origin.GUESS),
    )
    for file in catalogue(tmp_path, tmp_path, taken), tmp_path / "data.db":
        (record,) = open_source(file).records()
        assert record.listed == Metadata(
            keywords,
            "Sun",
            "By the river",
            "Bo",
            NOON,
            (50.5, 7),
            credit="© Bo",
            catalogue="darktable",
        )
    (tmp_path / "data.db").unlink()
    with pytest.raises(TagkinError, match=r"data\.db is missing"):
        open_source(tmp_path / "library.db")


@pytest.mark.skipif(not shutil.which("darktable-cli"), reason="needs darktable")
def test_what_darktable_itself_keeps_private_reaches_no_agency(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    config = tmp_path / "darktable"
    tags = [f"-XMP-lr:HierarchicalSubject={tag}" for tag in ("Jobs|Acme", "what|cat", "Quorn")]
    photo = keyworded(tmp_path / "shoot" / "a.jpg", [], "A cat", *tags)
    stranger = shutil.copy(photo, tmp_path / "b.jpg")
    options = "--configdir", config, "--cachedir", tmp_path, "--library", config / "library.db"
    options += "--conf", "write_sidecar_files=on import"
    command = "darktable-cli", photo, tmp_path / "out.jpg", "--width", "32", "--core", *options
    subprocess.run(command, check=True, capture_output=True)
    with closing(sqlite3.connect(config / "data.db")) as database, database:
        database.execute("UPDATE tags SET flags = ? WHERE name = 'Quorn'", [PRIVATE])
        marked = ("Jobs", PRIVATE), ("what", CATEGORY)
        database.executemany("INSERT INTO tags (name, flags) VALUES (?, ?)", marked)

    with Library(tmp_path / "library", encoder="classic") as library:
        for source in photo.parent, config / "library.db":
            (row,) = library.export(source, agency="adobe").entries
            assert (row.title, row.keywords) == ("A cat", ("cat",))
    assert not any(keyword.private for keyword in read_metadata(tmp_path / stranger).keywords)
    (config / "data.db").write_text("damaged" * 100)
    with pytest.raises(PhotoError, match="private tags are unknown"):
        read_metadata(photo)
