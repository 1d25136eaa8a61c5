"""Whole jobs in the review page, as a user does them."""

import csv
import re
import sys

import pytest
from playwright.sync_api import expect
from review_page import OPEN, cell, chips, in_both_browsers, paste, press, ready, type_keywords
from tagged_photos import contents, exiftool
from web_servers import put_photo, reviewing

from tagkin import TagkinError


@pytest.fixture
def own_review(page, library, tmp_path):
    """For tests that change the library."""
    with reviewing(library, put_photo(tmp_path / "shoot/a.jpg", "chelsea").parent) as review:
        page.goto(review.url)
        ready(page)
        yield review


def test_from_an_empty_library_to_keywords_in_the_file(page, own_review, tmp_path):
    review, folder = own_review, tmp_path / "shoot"
    before = contents(folder)
    for crop in (4, 8):
        put_photo(tmp_path / f"old/{crop}.jpg", "chelsea", crop, ["Animals|cat", "sofa"])
    page.get_by_role("button", name="Add a keyworded folder").click()
    page.get_by_label("The folder’s path").fill(str(tmp_path / "nowhere"))
    press(page, "Enter")
    expect(page.locator("#add-status")).to_contain_text("no such folder")
    page.get_by_label("The folder’s path").fill(str(tmp_path / "old"))
    press(page, "Enter")
    expect(page.locator("#add-status")).to_contain_text("Read 2 photos")
    press(page, "Escape")
    expect(page.locator("#welcome")).to_be_hidden()

    cell(page, "sofa").hover()
    page.get_by_role("button", name="Why “sofa”?").click()
    expect(page.locator("#voters img")).to_have_count(2)
    page.get_by_role("button", name="Strike out 4.jpg").click()
    expect(page.get_by_role("button", name="Restore 4.jpg")).to_be_visible()
    assert [voter["name"] for voter in review.ask("a.jpg", why="sofa")["voters"]] == ["8.jpg"]

    cell(page, "cat").get_by_role("checkbox").click()
    page.get_by_role("combobox", name="Add keywords").fill("wind")
    page.get_by_role("option", name="window", exact=True).click()
    page.get_by_label("Title").fill("Chelsea at home")
    expect(page.locator("#title-count")).to_have_text("15 of 70")
    expect(chips(page)).to_have_text(["cat", "window"])
    chips(page).last.drag_to(page.locator(".chip").first, target_position={"x": 2, "y": 8})
    expect(chips(page)).to_have_text(["window", "cat"])
    expect(page.locator("#keyword-count")).to_have_text("2 of 49, needs 5")
    assert contents(folder) == before

    page.get_by_role("button", name="Save 1 photo").click()
    expect(page.locator("#library-size")).to_have_text("3 photos in library")
    tags = exiftool().tags(folder / "a.jpg")
    assert (tags["XMP-dc:Subject"], tags["XMP-dc:Title"]) == (["window", "cat"], "Chelsea at home")
    assert "Animals|cat" in exiftool().words(folder / "a.jpg", "XMP-lr:HierarchicalSubject")

    page.get_by_role("button", name="Undo save").click()
    expect(page.locator("#library-size")).to_have_text("2 photos in library")
    assert contents(folder) == before


@in_both_browsers
def test_a_shoot_is_keyworded_by_keyboard_alone(page, review, folder):
    shown = page.locator(OPEN).all_text_contents()
    press(page, "Space", "ArrowRight", "x")
    expect(chips(page)).to_have_text(shown[:1])
    expect(page.locator("#rejected-count")).to_have_text("1 rejected")
    press(page, "r")
    ready(page)
    rejected = review.sheet("a.jpg")["rejected"]
    assert len(rejected) >= len(shown) - 1
    assert set(page.locator(OPEN).all_text_contents()).isdisjoint([shown[0], *rejected])
    press(page, "z")
    expect(page.locator("#rejected-count")).to_have_text("1 rejected")

    press(page, "/")
    page.keyboard.type("bridge,harbor")
    press(page, "Enter")
    expect(chips(page)).to_have_text([shown[0], "bridge", "harbor"])
    page.get_by_role("combobox", name="Add keywords").blur()
    press(page, "k", "End", "Shift+Home", "End", "Delete")
    expect(chips(page)).to_have_text(["harbor", shown[0]])
    press(page, "c")
    expect(page.locator("#toast")).to_contain_text("Copied 2 keywords")
    press(page, "d")
    ready(page, "c.jpg")  # the look-alike comes next
    press(page, "v", "t")
    expect(chips(page)).to_have_count(2)
    page.keyboard.type("Second")
    press(page, "Escape", "?")
    expect(page.get_by_role("dialog", name="Keyboard shortcuts")).to_be_visible()
    press(page, "Escape", "ControlOrMeta+s")
    expect(page.locator("#toast")).to_contain_text("Saved 2 photos")
    expect(page.locator("#done-count")).to_have_text("1 of 3 done")
    for name in ("a.jpg", "c.jpg"):
        assert exiftool().words(folder / name) == ["harbor", shown[0]]
    titles = [exiftool().words(folder / name, "XMP-dc:Title") for name in ("a.jpg", "c.jpg")]
    assert titles == [[], ["Second"]]


def test_fresh_suggestions_move_no_word_and_a_reload_keeps_the_ticks(page, review):
    places = """() => Object.fromEntries([...document.querySelectorAll('.cell:not(.vacant)')].map(
        cell => [cell.querySelector('.word').textContent, [cell.offsetLeft, cell.offsetTop]]))"""
    page.evaluate("""async () => {
        const { on } = await import('/static/js/events.js');
        let rounds = 0;
        on('ranking', () => (document.body.dataset.rounds = ++rounds));
    }""")
    first, ticked = page.evaluate(places), []
    for number in range(1, 11):  # more than there are empty slots
        before = page.evaluate(places)
        ticked.append(word := page.locator(OPEN).first.text_content())
        cell(page, word).get_by_role("checkbox").click()
        expect(page.locator("body")).to_have_attribute("data-rounds", str(number))
        after = page.evaluate(places)
        assert word in after
        assert all(after[kept] == before[kept] for kept in before.keys() & after.keys())
    assert len(after.keys() - first.keys()) >= 6
    type_keywords(page, "volcano")
    expect(chips(page)).to_have_count(11)
    page.reload()
    expect(chips(page)).to_have_text([*ticked, "volcano"])
    expect(page.locator(".chip.top")).to_have_count(10)


def test_many_photos_are_edited_at_once_and_exported(page, review):
    press(page, "/")
    paste(page, 'cat; "pet"\r\nfur\t,, People|Zenobia')
    expect(chips(page)).to_have_text(["cat", "pet", "fur", "Zenobia"])
    page.get_by_role("button", name="Select 2 similar").click()
    page.get_by_role("button", name="Apply “cat” to all").click()
    expect(page.locator(".chip.partial")).to_have_count(3)
    press(page, "r")  # "pet" is on one of the two, so it is no part of the rest
    expect(page.locator("#rejected-box")).to_be_visible()
    assert "pet" in review.keywords("a.jpg")
    page.get_by_role("button", name="Remove “fur”").click()
    page.get_by_role("option", name="b.jpg").click(modifiers=["ControlOrMeta"])
    expect(page.locator("#scope")).to_have_text("Ticks apply to 3 photos")
    type_keywords(page, "home")
    page.get_by_label("Title").fill("At home")

    page.get_by_role("button", name="Export").click()
    expect(page.locator("#export-findings")).to_contain_text("Would be refused")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    text = download.value.path().read_text("utf-8")
    rows = {row["Filename"]: row for row in csv.DictReader(text.splitlines())}
    assert [re.split(", ?", rows[name]["Keywords"]) for name in ("b.jpg", "c.jpg")] == [
        ["home"],
        ["cat", "home"],
    ]
    assert [row["Title"] for row in rows.values()] == ["At home"] * 3
    assert "Zenobia" not in text


@pytest.mark.skipif(sys.platform == "win32", reason="Windows refuses such a file name")
def test_names_and_keywords_stay_text_and_troubles_are_explained(page, library, tmp_path):
    markup = "<img src=x onerror=alert(1)>"
    put_photo(tmp_path / f"shoot/{markup}.jpg", "coffee", 0, [markup])
    (tmp_path / "shoot/broken.jpg").write_text("not a photo")
    with reviewing(library, tmp_path / "shoot") as review:
        page.goto(review.url)
        ready(page, f"{markup}.jpg")
        expect(chips(page)).to_have_text([markup])
        expect(page.locator('img[src="x"]')).to_have_count(0)
        press(page, "n")
        expect(page.locator("#stage-note")).to_contain_text("Not a JPEG")
    press(page, "p")
    expect(page.get_by_role("alert")).to_contain_text("tagkin has stopped")


def test_a_missing_model_is_explained_and_the_page_goes_on_when_it_is_there(
    page, library, tmp_path, monkeypatch
):
    folder = put_photo(tmp_path / "shoot/a.jpg", "chelsea").parent
    monkeypatch.setattr("tagkin.review.background.RETRY_SECONDS", 0.2)
    encode, missing = (
        library.encoder.encode_all_with_regions,
        [TagkinError("Could not download the model.")],
    )

    def fetching(pixels):
        for error in missing:
            raise error
        return encode(pixels)

    monkeypatch.setattr(library.encoder, "encode_all_with_regions", fetching)
    with reviewing(library, folder) as review:
        page.goto(review.url)
        expect(page.get_by_role("alert")).to_contain_text("Could not download the model.")
        type_keywords(page, "cat")
        expect(chips(page)).to_have_text(["cat"])
        missing.clear()
        expect(page.get_by_role("alert")).to_be_hidden()
        expect(page.locator(OPEN).first).to_be_visible()


def test_an_empty_folder_explains_itself(page, library, tmp_path):
    (tmp_path / "empty").mkdir()
    with reviewing(library, tmp_path / "empty") as review:
        page.goto(review.url)
        expect(page.get_by_text("There are no photos in this folder")).to_be_visible()


def test_the_grid_of_a_large_folder_holds_only_the_tiles_in_sight(page, library, tmp_path):
    put_photo(tmp_path / "shoot/last.jpg", "coffee")
    for number in range(9_999):  # empty files fail at once, and spare the encoder
        (tmp_path / f"shoot/{number:04}.jpg").touch()
    with reviewing(library, tmp_path / "shoot") as review:
        page.goto(review.url)
        expect(page.locator("#file-place")).to_contain_text("of 10,000")
        press(page, "g", "Home", "End")
        ready(page, "last.jpg")
        expect(page.get_by_role("option", name="last.jpg")).to_be_in_viewport()
        assert page.locator(".tile").count() < 60
