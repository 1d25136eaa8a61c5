"""The unsaved edits and past saves of a format 1 library."""

import shutil
from pathlib import Path

import pytest
from tagged_photos import exiftool

from tagkin import Library


@pytest.fixture
def old(tmp_path):
    shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "old")
    with Library(tmp_path / "old/library") as library:
        yield library


def opened(library):
    library.relocate("/srv/reviewed/shoot", shoot := library.path.with_name("shoot"))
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
