"""The unsaved edits and past saves of a format 1 library."""

import shutil
import sqlite3
from pathlib import Path
from unittest.mock import patch

import pytest
from tagged_photos import exiftool

from tagkin import Library


@pytest.fixture
def old(tmp_path):
    shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "old")
    with Library(tmp_path / "old/library") as library:
        yield library


def opened(library, *renames):
    library.relocate("/srv/reviewed/shoot", shoot := library.path.with_name("shoot"))
    for old, new in renames:
        (shoot / old).rename(shoot / new)
    return library.review(shoot)


def words(review, name):
    return [entry.keyword for entry in review.sheet(name).keywords]


def test_unsaved_edits_can_be_saved(old):
    with opened(old) as review:
        assert words(review, "2.jpg") == ["dune", "gull", "sea"]
        assert review.sheet("2.jpg").rejected == ["snow"]
        assert review.save().photos == 3
        assert [photo.name for photo in review.photos if photo.done] == ["1.jpg", "4.jpg"]
        tags = exiftool().tags(review.photos[2].file)
    assert (tags["XMP-dc:Subject"], tags["XMP-dc:Title"]) == (["dune", "gull", "sea"], "New title")


def test_past_saves_can_be_undone(old):
    with opened(old) as review:
        for number, word in (1, "second"), (0, "first"):
            photo = review.photos[number]
            assert exiftool().words(photo.file) == [word]
            assert review.undo_save().photos == 1
            assert (exiftool().words(photo.file), old.photo(photo.file)) == ([], None)
            assert (words(review, photo), photo.unsaved) == ([word], True)
        assert not review.can_undo_save
        assert exiftool().words(review.photos[2].file) == ["sea", "sky", "gull"]


def test_edits_and_saves_find_photos_that_were_renumbered_before_the_upgrade(old):
    with opened(old, *((f"{n}.jpg", f"{n + 1}.jpg") for n in range(5, -1, -1))) as review:
        assert words(review, "4.jpg") == []  # its pixels say that "four" is not for it
        for photo in review.photos:
            review.analysed(photo)
        assert [words(review, f"{n}.jpg") for n in (4, 5, 6)] == [["three"], ["four"], []]
        assert review.undo_save().photos == 1
        assert [photo.name for photo in review.photos if photo.title == "Second"] == ["2.jpg"]
        assert exiftool().words(review.photo("2.jpg").file) == []


def test_a_kill_during_the_migration_loses_nothing(old, tmp_path):
    connect, copies = sqlite3.connect, []

    def copy(statement):
        """The files as a kill before this statement would leave them."""
        if statement.split()[0] in ("DROP", "COMMIT"):
            copies.append(tmp_path / f"killed-{len(copies)}")
            shutil.copytree(old.path.parent, copies[-1], ignore=shutil.ignore_patterns("*.lock"))

    def watched(*arguments, **options):
        database = connect(*arguments, **options)
        database.set_trace_callback(copy)
        return database

    with patch("sqlite3.connect", watched):
        old.review(old.path.with_name("shoot")).close()
    assert len(copies) > 4
    for folder in copies[::2]:
        with Library(folder / "library") as library, opened(library) as review:
            assert words(review, "2.jpg") == ["dune", "gull", "sea"]
            assert [review.undo_save().photos for _ in range(2)] == [1, 1]
            assert (review.can_undo_save, exiftool().words(review.photos[0].file)) == (False, [])
