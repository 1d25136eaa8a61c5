"""What is typed or pasted reaches the photos that it was meant for, whole."""

import pytest
from playwright.sync_api import expect
from review_page import button, chips, in_both_browsers, paste, press, ready, tile, type_keywords
from tagged_photos import exiftool
from web_servers import until


def hold(page, path):
    """Keep the page's requests for a path from the server. Returns them, and how to end that."""
    held, pattern = [], f"**/api/shoot/{path}"
    page.route(pattern, lambda route: held.append(route))

    def release():
        for route in [*held]:
            route.continue_()
        page.unroute(pattern)

    return held, release


def refuse_edits(page):
    page.route("**/api/shoot/edits", lambda r: r.fulfill(status=503, json={"detail": "Disk full."}))


@in_both_browsers
def test_a_word_without_enter_goes_to_its_own_photo_whatever_comes_next(page, review, folder):
    entry = page.locator("#entry")
    ways_on = {
        "sofa": button(page, "Next photo").click,
        "rug": tile(page, "b.jpg").click,
        "spoon": button(page, "Done, next").click,
    }
    for (word, leave), arrival in zip(ways_on.items(), ["c.jpg", "b.jpg", "a.jpg"], strict=True):
        entry.fill(word)
        leave()
        ready(page, arrival)
        expect(entry).to_have_value("")
    entry.fill("lamp")
    button(page, "Save 3 photos").click()
    expect(page.locator("#toast")).to_contain_text("Saved 3 photos")
    saved = [exiftool().words(folder / name) for name in ("a.jpg", "c.jpg", "b.jpg")]
    assert saved == [["sofa", "lamp"], ["rug"], ["spoon"]]

    entry.fill("window")  # the only unsaved thing
    expect(button(page, "Save 1 photo")).to_be_enabled()
    page.get_by_label("Title").fill("At home")
    page.reload()
    until(lambda: review.keywords("a.jpg")[-1] == "window" and review.sheet("a.jpg")["title"])


def test_a_title_typed_before_the_photos_own_has_arrived_joins_it(page, review):
    review.edit("c.jpg", title="Cat")
    page.get_by_label("Title").fill("First")
    _, release = hold(page, "sheet")
    press(page, "Escape", "n", "t")
    page.keyboard.type("asleep")
    expect(page.get_by_label("Title")).to_have_value("asleep")
    press(page, "Escape", "n", "t")
    page.keyboard.type("Cup")
    release()
    page.keyboard.type(" of coffee")
    press(page, "Escape")
    expect(button(page, "Save 3 photos")).to_be_visible()
    titles = lambda: [review.sheet(n)["title"] for n in ("a.jpg", "c.jpg", "b.jpg")]  # noqa: E731
    until(lambda: page.title() and titles() == ["First", "Cat asleep", "Cup of coffee"])


@pytest.mark.parametrize("field", ["#entry", "#description"])
def test_text_that_was_not_stored_comes_back_with_its_own_photo(page, review, field):
    refuse_edits(page)
    page.locator(field).fill("harbor")
    button(page, "Next photo").click()
    expect(page.locator("#toast")).to_contain_text("What you typed for a.jpg could not be stored")
    ready(page, "c.jpg")
    expect(page.locator(field)).to_have_value("")
    page.unroute_all()
    press(page, "p")
    expect(page.locator(field)).to_have_value("harbor")
    press(page, "n")
    until(lambda: page.title() and review.tiles()["a.jpg"]["unsaved"])
    sheet = review.sheet("a.jpg")
    assert "harbor" in [sheet["description"], *review.keywords("a.jpg")]
    assert not review.tiles()["c.jpg"]["unsaved"]


@in_both_browsers
def test_a_paste_keeps_quotes_and_all_but_its_bad_items(page, review):
    press(page, "/")
    paste(page, f'vinyl 12", "Washington, D.C."\r\nbell\x07tower\t{"x" * 600}; pier')
    expect(page.locator("#toast")).to_contain_text("…” is left out")
    expect(chips(page)).to_have_count(4)
    words = review.keywords("a.jpg")
    assert [*words[:2], words[3]] == ['vinyl 12"', "Washington, D.C.", "pier"]

    page.keyboard.type('"Paris, Texas",')
    expect(chips(page).last).to_have_text("Paris, Texas")
    press(page, "Escape", "n")
    paste(page, "mast, sail")  # with no field in focus
    expect(chips(page)).to_have_text(["mast", "sail"])


def test_a_letter_typed_and_deleted_leaves_each_title(page, review):
    review.edit("a.jpg", title="Awake")
    review.edit("c.jpg", title="Asleep")
    press(page, "l")
    title = page.get_by_label("Title")
    expect(title).to_have_attribute("placeholder", "These differ. Type one for all 2 photos.")
    for key, titles in ("x", ["x", "x"]), ("Backspace", ["Awake", "Asleep"]):
        with page.expect_response("**/api/shoot/edits"):
            title.press(key)
        assert [review.sheet(name)["title"] for name in ("a.jpg", "c.jpg")] == titles
    title.blur()
    expect(title).to_have_value("")


def test_a_text_that_was_not_stored_stays_in_its_field(page, review):
    description = page.get_by_label("Description")
    refuse_edits(page)
    description.fill("A long story")
    expect(page.locator("#toast")).to_have_text("Disk full.")
    expect(description).to_have_value("A long story")
    page.unroute_all()
    with page.expect_response("**/api/shoot/edits"):
        description.blur()
    assert review.sheet("a.jpg")["description"] == "A long story"


def test_a_word_that_the_export_merges_is_counted_once(page, review):
    type_keywords(page, "dog, Dogs, leash, park, ball, People|Zenobia")
    expect(page.locator("#keyword-count")).to_have_text("4 of 49, needs 5")
    expect(page.get_by_title("so exported once")).to_have_text("Dogs")
    expect(page.locator("#withheld")).to_contain_text("Zenobia")


def test_the_last_photos_keywords_are_not_shown_under_the_next(page, review):
    type_keywords(page, "tabby")
    expect(chips(page)).to_have_text(["tabby"])
    _, release = hold(page, "sheet*")
    tile(page, "b.jpg").click()
    expect(page.locator("#keywords")).to_have_css("opacity", "0")
    release()
    expect(chips(page)).to_have_count(0)
    expect(page.locator("#keywords")).to_have_css("opacity", "1")
