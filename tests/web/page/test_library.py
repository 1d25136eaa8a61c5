"""The page without a folder: searching the library, keywording what is found, mending keywords."""

import pytest
from playwright.sync_api import expect
from review_page import button, press, ready, type_keywords
from tagged_photos import keywords
from web_servers import TOKEN, open_library, put_photo, serving

from tagkin.web.app import review_app

PHOTOS = {
    "home/cat.jpg": ("chelsea", 0, ["cat", "ocean", "People|Anna", "<b>x</b>"]),
    "home/cup.jpg": ("coffee", 0, ["coffee", "ocean"]),
    "trip/cat.jpg": ("chelsea", 10, []),
    "trip/sky.jpg": ("rocket", 0, ["ocean"]),
    "trip/typo.jpg": ("astronaut", 0, ["ocan"]),
}


@pytest.fixture
def archive(tmp_path, page):
    with open_library(tmp_path / "library") as library:
        library.add(*(put_photo(tmp_path / name, *photo) for name, photo in PHOTOS.items()))
        with library.review() as review, serving(review_app(library, review, TOKEN)) as client:
            review.analyse_in_background()
            page.goto(str(client.base_url.join(f"/?token={TOKEN}")))
            expect(page.locator("#found")).to_have_text("5 photos")
            yield library
            page.close()


def search(page, query, outcome):
    page.locator("#query").fill(query)
    press(page, "Enter")
    expect(page.locator("#found")).to_contain_text(outcome)


def test_results_are_keyworded_and_saved_like_a_folder(page, archive, tmp_path):
    search(page, "cat", "2 photos · 1 by looks")
    expect(page.locator(".tile")).to_have_count(2)
    ready(page, "home/cat.jpg")
    press(page, "ControlOrMeta+a")
    type_keywords(page, "pet")
    expect(page.locator("#save")).to_have_text("Save 2 photos")

    search(page, "titel:x", "did you mean title:")
    expect(page.locator(".tile:visible")).to_have_count(0)
    search(page, "ocean -cat -coffee -ocan", "1 photo")
    expect(page.locator(".tile:visible")).to_have_count(1)
    expect(page.locator("#elsewhere")).to_have_text("2 more unsaved")
    page.locator("#save").click()
    expect(page.locator("#toast")).to_contain_text("Saved 2 photos")
    assert keywords(tmp_path / "trip/cat.jpg") == ["pet"]
    assert keywords(tmp_path / "trip/sky.jpg") == ["ocean"]
    assert archive.search("keyword:pet").total == 2


def test_keywords_are_merged_and_moved_after_a_preview_and_restored(page, archive, tmp_path):
    rows, typo = page.locator("#keyword-rows tr"), tmp_path / "trip/typo.jpg"
    page.locator("#tabs").get_by_text("Keywords").click()
    expect(rows.locator("label")).to_have_text(["ocean", "<b>x</b>", "cat", "coffee", "ocan"])
    page.locator("#merges label", has_text="ocan").click()
    button(page, "Merge the ticked").click()
    expect(page.locator("#renaming-status")).to_contain_text("1 photo would change")
    assert keywords(typo) == ["ocan"]
    page.locator("#renaming-apply").click()
    expect(rows).to_have_count(4)
    assert keywords(typo) == ["ocean"]
    button(page, "Undo the last change").click()
    expect(rows).to_have_count(5)
    assert keywords(typo) == ["ocan"]

    page.locator("#with-private").check()
    rows.locator("label", has_text="Anna").click()
    button(page, "Move…").click()
    page.locator("#renaming-target").fill("Pets")
    press(page, "Enter")
    expect(page.locator("#renaming-status")).to_contain_text("Pets|Anna (private)")
    page.get_by_label("It was only misfiled").check()
    expect(page.locator("#renaming-status")).to_have_text(
        "1 photo would change. They lose: People|Anna They get: Pets|Anna"
    )
    page.locator("#renaming-target").fill("Cats")
    expect(page.locator("#renaming-public")).not_to_be_checked()
    expect(page.locator("#renaming-public")).to_be_hidden()
    button(page, "Close").click()
    with page.expect_download() as saved:
        button(page, "List for Lightroom").click()
    assert "[People]\n\t[Anna]\n" in saved.value.path().read_text("utf-8")
    rows.filter(has_text="ocean").get_by_role("button").click()
    expect(page.locator("#found")).to_have_text("3 photos")
