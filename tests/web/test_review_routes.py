"""The review page's server: drafts, saving, undoing and what it will not serve."""

import io
import os
import signal
import subprocess
import sys
from unittest.mock import patch

import httpx2
import pytest
from photo_samples import cat, dng, encoded
from PIL import Image
from tagged_photos import contents, exiftool
from web_servers import Review, put_photo, reviewing, until

from tagkin.metadata import Edit


@pytest.fixture
def folder(tmp_path):
    put_photo(tmp_path / "shoot/a.jpg", "chelsea", 0, ["Animals|cat", "indoors"])
    put_photo(tmp_path / "shoot/b.jpg", "coffee")
    return tmp_path / "shoot"


@pytest.fixture
def review(library, folder):
    with reviewing(library, folder) as review:
        yield review.encoded()


def test_a_restart_keeps_the_drafts_and_encodes_nothing(library, folder):
    before = contents(folder)
    with reviewing(library, folder) as review:
        review.encoded().edit("a.jpg", accept=["pet"], reject=["dog"], title="Chelsea")
        sheet = review.edit("a.jpg", order=["pet", "indoors", "cat"], done=True)
    encode = library.encoder.encode_all_with_regions
    with (
        patch.object(library.encoder, "encode_all_with_regions", wraps=encode) as spy,
        reviewing(library, folder) as review,
    ):
        assert review.encoded().sheet("a.jpg") == sheet
        assert review.keywords("a.jpg") == ["pet", "indoors", "cat"]
        assert [(t["done"], t["unsaved"]) for t in review.tiles().values()] == [(1, 1), (0, 0)]
    assert not spy.called
    assert contents(folder) == before
    assert library.info()["photos"] == 0


def test_a_save_reaches_files_and_library_and_undo_takes_back_both(review, library, folder):
    before = contents(folder)
    review.edit("a.jpg", accept=["pet"], remove=["indoors"], reject=["dog"], title="Chelsea")
    review.edit("a.jpg", order=["pet", "cat"])
    assert review.save()["photos"] == 1

    tags = exiftool().tags(folder / "a.jpg")
    assert (tags["XMP-dc:Subject"], tags["XMP-dc:Title"]) == (["pet", "cat"], "Chelsea")
    assert "Animals|cat" in exiftool().words(folder / "a.jpg", "XMP-lr:HierarchicalSubject")
    stored = library.photo(folder / "a.jpg")
    assert [keyword.text for keyword in stored.metadata.keywords] == ["pet", "cat"]
    assert stored.rejected == ("dog",)
    assert [voter["name"] for voter in review.ask("b.jpg", why="pet")["voters"]] == ["a.jpg"]
    assert not review.tiles()["a.jpg"]["unsaved"]

    review.edit("a.jpg", accept=["fur"])
    assert review.undo()["photos"] == 1
    assert contents(folder) == before
    assert library.info()["photos"] == 0
    assert review.keywords("a.jpg") == ["pet", "cat", "fur"]
    assert review.tiles()["a.jpg"]["unsaved"]
    assert review.undo()["error"] == "There is no save to undo."


def test_undo_leaves_a_photo_that_the_library_had_as_it_was(review, library, folder):
    library.add(folder / "a.jpg")
    before = library.photo(folder / "a.jpg")
    review.edit("a.jpg", accept=["pet"], reject=["indoors"])
    review.save()
    review.undo()
    after = library.photo(folder / "a.jpg")
    assert (after.metadata, after.rejected) == (before.metadata, ())


def test_a_keyword_that_another_program_adds_survives_the_save(review, folder):
    review.edit("a.jpg", order=["indoors", "cat"])
    exiftool().set(folder / "a.jpg", "-XMP-dc:Subject+=fur")
    review.save()
    assert exiftool().words(folder / "a.jpg") == ["indoors", "cat", "fur"]


def test_a_photo_that_cannot_be_saved_is_named_and_keeps_its_ticks(review, folder):
    review.edit("a.jpg", "b.jpg", accept=["home"])
    (folder / "a.jpg").rename(folder / "a.away")
    job = review.save()
    assert (job["photos"], job["failures"]) == (1, [{"name": "a.jpg", "cause": "no such file"}])
    (folder / "a.away").rename(folder / "a.jpg")
    assert review.save()["photos"] == 1
    assert exiftool().words(folder / "a.jpg") == ["cat", "indoors", "home"]


def test_undo_never_takes_back_a_write_made_elsewhere(review, library, folder, tmp_path):
    other = put_photo(tmp_path / "other.jpg", "rocket")
    library.write({other: Edit(["night"])})
    review.edit("b.jpg", accept=["cup"])
    review.save()
    library.write({other: Edit(["rocket"])})
    assert "tagkin undo" in review.undo()["error"]
    library.undo()
    library.undo()  # the page's own save
    assert review.undo()["photos"] == 1
    assert exiftool().words(other) == ["night"]
    assert review.tiles()["b.jpg"]["unsaved"]


def test_look_alikes_are_grouped_and_their_ticks_reach_each_other(library, folder):
    put_photo(folder / "c.jpg", "chelsea", 10)
    with reviewing(library, folder) as review:
        assert [tile["group"] for tile in review.encoded().tiles().values()] == [0, 1, 0]
        review.edit("b.jpg", accept=["cup"])
        review.edit("a.jpg", accept=["volcano", "People|Zenobia"], reject=["dog"])
        shown = [entry["keyword"] for entry in review.ask("c.jpg")["keywords"]]
    assert "volcano" in shown
    assert not {"cup", "Zenobia"} & {*shown}


def test_a_photo_of_the_folder_is_named_as_a_voter_and_can_be_struck_out(library, folder):
    put_photo(folder / "c.jpg", "chelsea", 10)
    with reviewing(library, folder) as review:
        review.encoded().edit("a.jpg", accept=["volcano"])
        (voter,) = review.ask("c.jpg", why="volcano")["voters"]
        assert (voter["name"], voter["id"]) == ("a.jpg", None)
        assert review.edit("c.jpg", strike=[voter["photo"]])["without"][0]["name"] == "a.jpg"
        for _ in ("unsaved", "saved"):
            answer = review.ask("c.jpg", why="volcano")
            assert "volcano" not in [entry["keyword"] for entry in answer["keywords"]]
            assert (answer["voters"], [one["name"] for one in answer["struck"]]) == ([], ["a.jpg"])
            assert review.ask("c.jpg", why="cup")["struck"] == []
            review.save()


def test_each_tab_undoes_its_own_edits(review):
    def call(tab, method, path, **body):
        headers = {"Tagkin-Client": tab}
        return review.client.request(method, f"/api/shoot{path}", json=body, headers=headers).json()

    for tab in ("one", "two"):
        call(tab, "POST", "/edits", photos=[review.ids["b.jpg"]], text=f"{tab}\x07")
    assert call("one", "DELETE", "/edits/last") == [review.ids["b.jpg"]]
    assert (call("one", "DELETE", "/edits/last"), review.keywords("b.jpg")) == ([], ["two"])
    assert [call(tab, "GET", "")["can_redo"] for tab in ("one", "two")] == [True, False]


def test_a_tile_stays_with_its_picture_when_files_are_swapped(review, folder):
    for old, new in ("a.jpg", "c"), ("b.jpg", "a.jpg"), ("c", "b.jpg"):
        (folder / old).rename(folder / new)
    review.edit("b.jpg", accept=["cup"])  # by the id that it had
    assert review.tiles()["a.jpg"]["id"] == review.ids["b.jpg"]
    review.save()
    assert exiftool().words(folder / "a.jpg") == ["cup"]


def test_reports_keep_subfolders_and_an_add_can_be_cancelled(review, library, tmp_path):
    for number in range(60):
        put_photo(tmp_path / f"old/{number}.jpg", "rocket", number)
    review.post("/shoot/additions", path=str(tmp_path / "old"))
    review.client.delete("/api/shoot/additions/current").raise_for_status()
    (job,) = until(lambda: [job for job in review.state()["jobs"] if not job["running"]])
    assert (job["cancelled"], job["error"]) == (True, "")
    assert library.info()["photos"] < 60

    (tmp_path / "more/day 2").mkdir(parents=True)
    (tmp_path / "more/day 2/bad.jpg").write_bytes(b"text")
    job = review.job("POST", "/additions", path=str(tmp_path / "more"))
    assert [failure["name"] for failure in job["failures"]] == [os.path.join("day 2", "bad.jpg")]


def test_an_old_link_gets_a_page_and_an_old_call_a_sentence(review):
    del review.client.headers["Authorization"]
    for path, kind in ("/?token=old", "text/html"), ("/api/shoot", "application/json"):
        answer = review.client.get(path)
        assert (answer.status_code, answer.headers["content-type"][: len(kind)]) == (401, kind)


def test_the_text_tower_is_loaded_once_typing_starts(review, library):
    with patch.object(library.workspace.words, "load") as load:
        review.ask("a.jpg")
        assert not load.called
        for typed in ("m", "mi"):
            review.client.get("/api/library/keywords", params={"typed": typed})
        assert until(lambda: load.call_count) == 1


def test_raw_and_heic_have_previews_and_are_saved_in_sidecars(library, tmp_path):
    (folder := tmp_path / "shoot").mkdir()
    (folder / "a.dng").write_bytes(dng(cat(), cat()))
    (folder / "b.heic").write_bytes(encoded(cat(), "HEIF"))
    before = contents(folder)
    with reviewing(library, folder) as review:
        for photo in review.ids.values():
            preview = review.client.get(f"/api/shoot/photos/{photo}/preview?size=large")
            assert Image.open(io.BytesIO(preview.content)).size == (450, 300)
        review.edit("a.dng", "b.heic", accept=["cat"])
        review.save()
    assert before.items() <= contents(folder).items()
    assert exiftool().words(folder / "a.xmp") == exiftool().words(folder / "b.xmp") == ["cat"]


def test_links_out_of_the_folder_are_not_served(library, folder, tmp_path):
    outside = put_photo(tmp_path / "shoot-2/secret.jpg", "rocket")
    (folder / "file.jpg").symlink_to(outside)
    (folder / "folder").symlink_to(outside.parent)
    with reviewing(library, folder) as review:
        assert [*review.encoded().ids] == ["a.jpg", "b.jpg"]
        assert [entry["name"] for entry in review.state()["left_out"]] == ["file.jpg", "folder"]
        (folder / "b.jpg").unlink()
        (folder / "b.jpg").symlink_to(outside)
        preview = review.client.get(f"/api/shoot/photos/{review.ids['b.jpg']}/preview")
        assert preview.status_code == 403
        review.edit("b.jpg", accept=["cup"])
        assert "leads out" in review.save()["failures"][0]["cause"]
    assert exiftool().words(outside) == []


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_file_name_need_not_be_unicode(library, tmp_path):
    put_photo(tmp_path / "shoot" / os.fsdecode(b"caf\xe9.jpg"), "coffee")
    with reviewing(library, tmp_path / "shoot") as review:
        review.edit("caf?.jpg", accept=["cup"])
        assert review.save()["photos"] == 1
        assert review.post("/shoot/exports", agency="adobe")["findings"][0]["name"] == "caf?.jpg"


def test_the_command_prints_its_link_and_a_tick_survives_a_kill(library, folder):
    command = [sys.executable, "-m", "tagkin", "review", folder, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = process.stdout.readline().strip()
            origin, token = url.split("/?token=")
            assert origin.startswith("http://127.0.0.1:")
            with httpx2.Client(base_url=origin, timeout=120, trust_env=False) as client:
                assert client.get("/").status_code == 401
                assert "<h2" in client.get(url).text
                client.headers["Authorization"] = f"Bearer {token}"
                Review(client).edit("b.jpg", accept=["cup"])
        finally:
            process.kill()
    with reviewing(library, folder) as review:
        assert review.keywords("b.jpg") == ["cup"]


@pytest.mark.skipif(sys.platform == "win32", reason="no SIGINT for a child")
def test_serve_takes_its_token_from_the_environment_and_stops_cleanly(monkeypatch):
    monkeypatch.setenv("TAGKIN_TOKEN", token := "a-token-of-ones-own")
    command = [sys.executable, "-m", "tagkin", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = process.stdout.readline().strip()
            assert token not in url
            options = {"headers": {"Authorization": f"Bearer {token}"}, "trust_env": False}
            assert httpx2.get(f"{url}api/library", timeout=120, **options).json()["photos"] == 0
            refused = httpx2.post(f"{url}api/library/paths", json={"path": "x"}, **options)
            assert refused.status_code == 403
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0


def test_wrong_use_of_the_commands_is_explained(tagkin, review, folder, monkeypatch):
    assert tagkin("review", folder / "a.jpg")[::2] == (
        2,
        f"tagkin: {folder}/a.jpg: no such folder\n",
    )
    unreachable = folder / ("x" * 300)  # like a folder that may not be entered, even for root
    assert tagkin("review", unreachable)[0] == tagkin("serve", "--root", unreachable)[0] == 2
    status, _, said = tagkin("review", folder, "--port", review.client.base_url.port)
    assert (status, "Cannot listen" in said) == (2, True)
    assert tagkin("serve", "--host", "é" * 70)[0] == 2
    monkeypatch.setenv("TAGKIN_TOKEN", "short")
    status, _, said = tagkin("serve")
    assert (status, "at least 16" in said) == (2, True)


def test_a_text_of_the_wrong_type_is_refused(review):
    photos = [review.tiles()["a.jpg"]["id"]]
    for change in ({"title": True}, {"confirm": {"description": 1}}, {"releases": [None]}):
        response = review.client.post("/api/shoot/edits", json={"photos": photos, **change})
        assert response.status_code == 422
