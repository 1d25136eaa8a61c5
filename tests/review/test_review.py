"""A review from Python, and what a crash or a full disk leaves of it."""

import sqlite3
from contextlib import closing
from unittest.mock import patch

import pytest
from tagged_photos import contents, exiftool

from tagkin import TagkinError


def test_a_folder_is_keyworded_saved_exported_and_undone(library, folder):
    before = contents(folder)
    with library.review(folder) as review:
        assert [photo.name for photo in review.photos] == ["a.jpg", "b.jpg"]
        review.edit("a.jpg", accept=["Animals|cat", "pet"], title="A cat")
        sheet = review.edit(review.photos, accept=["home"])
        assert [(k.keyword, k.photos) for k in sheet.keywords] == [
            ("cat", 1),
            ("pet", 1),
            ("home", 2),
        ]
        assert review.undo_edit() == review.photos
        assert [s.keyword for s in review.suggest("a.jpg") if s.accepted] == ["cat", "pet"]
        assert "A cat" in review.export("adobe").sheets[0]
        assert contents(folder) == before

        assert review.save().photos == 1
        assert exiftool().words(folder / "a.jpg") == ["cat", "pet"]
        assert review.undo_save().photos == 1
        assert (contents(folder), review.can_undo_save) == (before, False)
        with pytest.raises(TagkinError, match="not among the photos"):
            review.edit("c.jpg", done=True)


class Killed(BaseException):
    pass


def killed(progress):
    raise Killed


@pytest.mark.parametrize("moment", ["files", "library"])
def test_a_save_that_is_cut_short_can_be_finished_and_undone(library, folder, moment):
    before = contents(folder)
    with library.review(folder) as review, pytest.raises(Killed):
        review.edit("a.jpg", accept=["cat"], reject=["dog"])
        with patch("tagkin.store.Transaction.put", side_effect=Killed):
            review.save(progress=killed if moment == "files" else None)
    with library.review(folder) as review:
        review.sheet("a.jpg")
        assert review.photo("a.jpg").unsaved
        assert review.save().photos == 1
        assert exiftool().words(folder / "a.jpg") == ["cat"]
        assert library.photo(folder / "a.jpg").rejected == ("dog",)
        while review.can_undo_save:
            assert not review.undo_save().failures
        assert (contents(folder), library.info()["photos"]) == (before, 0)
        assert [keyword.text for keyword in review.photo("a.jpg").keywords] == ["cat"]


def test_an_undo_that_is_cut_short_keeps_the_ticks(library, folder):
    with library.review(folder) as review, pytest.raises(Killed):
        review.edit("a.jpg", accept=["cat"])
        review.save()
        review.undo_save(progress=killed)
    assert exiftool().words(folder / "a.jpg") == []
    with library.review(folder) as review:
        assert [entry.keyword for entry in review.sheet("a.jpg").keywords] == ["cat"]
        assert (review.undo_save().photos, library.info()["photos"]) == (1, 0)


def test_an_edit_that_cannot_be_stored_is_refused_and_the_earlier_ones_stay(library, folder):
    with library.review(folder) as review:
        review.edit("a.jpg", accept=["cat"])
        with closing(sqlite3.connect(library.path / "review.sqlite")) as database:
            database.execute(
                "CREATE TRIGGER disk BEFORE INSERT ON drafts BEGIN SELECT RAISE(FAIL, 'full'); END"
            )
            with pytest.raises(TagkinError, match=r"Cannot keep your ticks.*full"):
                review.edit("a.jpg", accept=["pet"])
            database.execute("DROP TRIGGER disk")
        review.edit("a.jpg", accept=["fur"])
    with library.review(folder) as review:
        assert [entry.keyword for entry in review.sheet("a.jpg").keywords] == ["cat", "fur"]
