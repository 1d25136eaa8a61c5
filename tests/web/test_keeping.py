"""No tick is lost: to another review, a move, a full disk, or a save that is cut short."""

import threading
from unittest.mock import patch

import pytest
from tagged_photos import exiftool
from web_servers import TOKEN, jpeg, open_library, put_photo, reviewing, serving, until

from tagkin.web.app import api_app


@pytest.fixture
def library(tmp_path):
    with open_library(tmp_path / "library", "classic") as opened:
        yield opened


@pytest.fixture
def folder(tmp_path):
    put_photo(tmp_path / "shoot/a.jpg", "chelsea")
    put_photo(tmp_path / "shoot/b.jpg", "coffee")
    return tmp_path / "shoot"


@pytest.fixture
def both(library, folder):
    with (
        open_library(library.path, "classic") as other,
        reviewing(library, folder) as first,
        reviewing(other, folder) as second,
    ):
        yield first.encoded(), second.encoded()


def test_two_reviews_of_one_folder_share_their_edits(both, folder):
    first, second = both
    first.edit("a.jpg", accept=["cat"], title="Chelsea")
    second.edit("a.jpg", accept=["pet"])
    first.client.delete("/api/shoot/edits/last")
    assert second.keywords("a.jpg") == ["pet"]
    first.post("/shoot/edits/redo")
    first.edit("a.jpg", order=["cat", "pet"])
    first.edit("b.jpg", accept=["cup"])
    assert second.save()["photos"] == 2
    assert exiftool().words(folder / "a.jpg") == ["cat", "pet"]
    assert exiftool().words(folder / "a.jpg", "XMP-dc:Title") == ["Chelsea"]
    assert [(t["keywords"], t["unsaved"]) for t in first.tiles().values()] == [(2, 0), (1, 0)]
    assert first.undo()["photos"] == 2
    assert all(tile["unsaved"] for tile in second.tiles().values())
    assert second.keywords("a.jpg") == ["cat", "pet"]


def test_edits_from_two_reviews_at_once_all_count(both):
    def tick(review, letter):
        for number in range(10):
            review.edit("a.jpg", accept=[f"{letter}{number}"])

    threads = [threading.Thread(target=tick, args=pair) for pair in zip(both, "xy", strict=True)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert [review.tiles()["a.jpg"]["keywords"] for review in both] == [20, 20]


def test_ticks_follow_a_photo_that_is_moved_but_not_a_copy(library, folder):
    with reviewing(library, folder) as review:
        review.encoded().edit("a.jpg", "b.jpg", accept=["home"])
    (moved := folder.with_name("elsewhere")).mkdir()
    (folder / "a.jpg").rename(moved / "renamed.jpg")
    (moved / "copy.jpg").write_bytes((folder / "b.jpg").read_bytes())
    with reviewing(library, moved) as review:
        assert (review.keywords("renamed.jpg"), review.keywords("copy.jpg")) == (["home"], [])
        assert review.save()["photos"] == 1


def test_a_save_does_not_wait_for_the_librarys_upkeep(library, folder, monkeypatch):
    library.add(folder / "a.jpg")
    released, runs = threading.Event(), []
    monkeypatch.setattr(
        "tagkin.workspace.refresh.erase_removed", lambda *_: runs.append(released.wait(60))
    )
    with reviewing(library, folder) as review:
        for name in ("a.jpg", "b.jpg"):
            review.edit(name, accept=["home"])
            assert review.save()["photos"] == 1
        assert not runs
        assert [voter["name"] for voter in review.ask("a.jpg", why="home")["voters"]] == ["b.jpg"]
        released.set()
        until(lambda: len(runs) == 2)  # once more for all the changes that came meanwhile


def test_an_entry_outlasts_a_replacement_that_fails(library):
    with serving(api_app(library, TOKEN)) as api:
        photo = api.post("/api/photos", content=jpeg("rocket")).json()["photo"]
        entry = {"photo": photo, "name": "asset", "keywords": ["rocket"]}
        api.post("/api/library/photos", json=entry).raise_for_status()
        with patch("tagkin.store.Transaction.put", side_effect=OSError(28, "No space left")):
            assert api.post("/api/library/photos", json=entry).status_code == 503
        assert api.get("/api/library").json()["keyworded"] == 1
        with patch("tempfile.SpooledTemporaryFile.write", side_effect=OSError(28, "No space left")):
            for upload in ({"content": b"x"}, {"files": {"file": b"x"}}):
                assert api.post("/api/photos", **upload).status_code == 503


def test_an_export_has_the_photos_that_are_still_waiting_and_agrees_with_the_padlocks(
    library, folder, tmp_path
):
    library.add(put_photo(tmp_path / "old.jpg", "rocket", 0, ["People|Zenobia"]))
    put_photo(folder / "b.jpg", "coffee", 0, ["cup", "Zenobia"])
    with reviewing(library, folder, analyse=False) as review:
        exported = review.post("/shoot/exports", agency="vecteezy")
        assert exported["sheets"][0].splitlines()[1:] == ["b.jpg,,,cup"]
        assert "--copies" in exported["advice"] and "unconfirmed" in exported["advice"]
        assert [entry["private"] for entry in review.sheet("b.jpg")["keywords"]] == [False, True]
