"""The page says what is so: in the export, in reports, and in words that can be read whole."""

import threading

import numpy as np
from playwright.sync_api import expect
from review_page import button, cell, in_both_browsers, press, ready, type_keywords
from scenes import vector
from tagged_photos import exiftool
from web_servers import put_photo, reviewing

CUT_OFF = """() => [...document.querySelectorAll("body *")].filter((box) => {
    const cuts = box.checkVisibility() && getComputedStyle(box).overflow === "hidden";
    const beyond = Math.max(box.scrollWidth - box.clientWidth, box.scrollHeight - box.clientHeight);
    return cuts && beyond > 3 && box.textContent.trim();
}).map((box) => box.textContent)"""


def test_an_open_export_follows_other_tabs_and_programs(page, review, folder):
    type_keywords(page, "cat")
    button(page, "Export").click()
    expect(page.locator("#export-status")).to_contain_text("1 of the folder’s 3 photos")
    review.edit("b.jpg", accept=["cup"])
    expect(page.locator("#export-status")).to_contain_text("2 of the folder’s 3 photos")
    exiftool().set(folder / "b.jpg", "-XMP-dc:Subject=saucer")
    with page.expect_download() as download:
        button(page, "Download").click()
    assert "saucer" in download.value.path().read_text("utf-8")


def test_reports_name_every_photo_with_its_folder_and_keep_notes_apart(page, library, tmp_path):
    folder = tmp_path / "shoot"
    put_photo(folder / "day 1/a.jpg", "chelsea").chmod(0o444)  # so that it gets a sidecar
    put_photo(folder / "day 2/b.jpg", "coffee")
    (folder / "day 2/broken.jpg").write_text("not a photo")
    with reviewing(library, folder) as review:
        page.goto(review.encoded().url)
        ready(page)
        for keys in [], ["ControlOrMeta+a"]:
            press(page, *keys, "/")
            type_keywords(page, "home")
            press(page, "Escape", "e")
            omitted = page.locator("#export-findings li", has_text="Left out")
            expect(omitted.locator("strong")).to_have_text("day 2/broken.jpg")
            press(page, "Escape")

        (folder / "day 2/b.xmp").write_text("<damaged")
        press(page, "ControlOrMeta+s")
        expect(page.locator("#report-title")).to_have_text("1 photo could not be saved")
        expect(page.locator("#report strong")).to_have_text(["day 2/b.jpg", "day 1/a.jpg"])
        expect(page.locator("#report li").last).to_contain_text("Note: ")


def test_an_add_can_be_cancelled(page, library, tmp_path, monkeypatch):
    for crop in range(20):
        put_photo(tmp_path / f"old/{crop}.jpg", "coins", crop)
    (tmp_path / "empty").mkdir()
    go_on = threading.Event()

    def slowly(pixels):
        go_on.wait(60)
        return np.array([vector("coins")] * len(pixels))

    monkeypatch.setattr(library.encoder, "encode_photos", slowly)
    with reviewing(library, tmp_path / "empty") as review:
        page.goto(review.url)
        page.locator("#open-library").click()
        page.get_by_label("The folder’s path").fill(str(tmp_path / "old"))
        press(page, "Enter")
        with page.expect_response("**/additions/current"):
            button(page, "Cancel adding").click()
        go_on.set()
        expect(page.locator("#add-status")).to_contain_text("Stopped.")
        assert library.info()["photos"] < 20


def test_an_old_link_and_the_api_page_say_where_the_token_is(page, shared_server):
    review, _ = shared_server
    page.goto(review.url + "-old")
    expect(page.get_by_role("heading")).to_have_text("This link has expired")
    page.get_by_role("link", name="the HTTP API").click()
    expect(page.locator("#token")).to_contain_text("TAGKIN_TOKEN")
    paths = review.client.get("/openapi.json").json()["paths"]
    expect(page.locator("h3 .method")).to_have_count(sum(map(len, paths.values())))


@in_both_browsers
def test_nothing_is_cut_off_at_1280_pixels(page, library, tmp_path):
    folder = tmp_path / "2026-05 Lisbon, Sintra and the coast to Cascais"
    words = ["Basílica de la Sagrada Família de Barcelona", "Donaudampfschifffahrtsgesellschaft"]
    names = [f"day 2/2026-05-14 Alfama tram 28 at sunrise DSC_{n}.jpg" for n in (4021, 4022)]
    for crop, name in enumerate(names):
        put_photo(folder / name, "chelsea", 10 * crop)
    with reviewing(library, folder) as review:
        review.encoded().edit(names[1], accept=words)
        review.edit(names[0], accept=[" and ".join(words)])
        page.goto(review.url)
        cell(page, words[0]).hover()
        assert page.evaluate(CUT_OFF) == []
        button(page, f"Why “{words[0]}”?").click()
        expect(page.locator("#voters li")).to_have_count(1)
        press(page, "g")
        assert page.evaluate(CUT_OFF) == []
