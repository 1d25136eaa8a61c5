"""Clicks act once and on what was aimed at, and leave the keys doing what they should."""

from playwright.sync_api import expect
from review_page import (
    OPEN,
    button,
    cell,
    chips,
    in_both_browsers,
    press,
    ready,
    tile,
    type_keywords,
)
from web_servers import put_photo, reviewing


@in_both_browsers
def test_no_control_keeps_the_focus_after_a_click(page, review):
    button(page, "Done, next").click()
    ready(page, "c.jpg")
    press(page, "Space")
    expect(chips(page)).to_have_count(1)  # it has ticked a word
    expect(page.locator("#done-count")).to_have_text("1 of 3 done")

    button(page, "Export").click()
    press(page, "Escape", "Space")
    expect(chips(page)).to_have_count(0)
    expect(page.locator("#export")).to_be_hidden()

    agency = page.locator("#agency")
    agency.focus()
    agency.select_option("shutterstock")
    press(page, "p")
    ready(page, "a.jpg")
    agency.focus()  # as when the list is closed without a choice
    press(page, "v", "i", "n")
    ready(page, "c.jpg")
    expect(agency).to_have_value("shutterstock")


def test_a_double_click_acts_once(page, review):
    """Not in Firefox, to which Playwright sends two single clicks."""
    type_keywords(page, "aaa, aab, aac")
    button(page, "Remove “aaa”").dblclick(delay=80)
    word = page.locator(OPEN).first.text_content()
    cell(page, word).get_by_role("checkbox").dblclick(delay=80)
    expect(chips(page)).to_have_text(["aab", "aac", word])

    page.locator("#entry").fill("wind")
    page.get_by_role("option", name="window", exact=True).dblclick(delay=80)
    button(page, "Done, next").dblclick(delay=80)
    ready(page, "c.jpg")
    assert review.keywords("a.jpg") == ["aab", "aac", word, "window"]
    assert [name for name, photo in review.tiles().items() if photo["done"]] == ["a.jpg"]


def test_a_held_key_removes_one_keyword(page, review):
    type_keywords(page, "aaa, aab, aac")
    chips(page).first.click()
    page.keyboard.down("Delete")
    expect(chips(page)).to_have_count(2)
    page.keyboard.down("Delete")
    page.keyboard.up("Delete")
    press(page, "n")
    ready(page, "c.jpg")
    assert review.keywords("a.jpg") == ["aab", "aac"]


def test_tiles_regroup_only_once_the_pointer_has_left(page, library, tmp_path):
    for name, sample, crop in ("a", "chelsea", 0), ("b", "coffee", 0), ("c", "chelsea", 10):
        put_photo(tmp_path / f"shoot/{name}.jpg", sample, crop)
    with reviewing(library, tmp_path / "shoot", analyse=False) as review:
        page.goto(review.url)
        ready(page)
        tile(page, "b.jpg").hover()
        place = tile(page, "b.jpg").bounding_box()
        review.review.analyse_in_background()
        expect(button(page, "Select 2 similar")).to_be_visible()
        assert tile(page, "b.jpg").bounding_box() == place
        page.locator("#stage").hover()
        expect(tile(page, "c.jpg")).to_have_attribute("aria-posinset", "2")
        assert tile(page, "c.jpg").bounding_box() == place
