"""Edits on several photos, in several tabs, and beside other programs."""

from playwright.sync_api import expect
from review_page import OPEN, button, cell, chips, press, ready, tile, type_keywords
from tagged_photos import exiftool
from web_servers import put_photo, reviewing


def test_each_tab_undoes_and_redoes_its_own_edits_also_after_a_reload(browser, page, review):
    type_keywords(page, "sofa")
    expect(chips(page)).to_have_text(["sofa"])
    other = browser.new_page()
    other.goto(review.url)
    ready(other)
    type_keywords(other, "rug")
    expect(chips(other)).to_have_text(["sofa", "rug"])
    other.close()
    page.reload()
    button(page, "Undo the last edit").click()
    expect(chips(page)).to_have_text(["rug"])
    press(page, "Shift+Z")
    expect(chips(page)).to_have_count(2)
    expect(button(page, "Redo")).to_be_disabled()


def test_a_mistake_is_discarded_after_its_save_is_undone(page, review):
    review.edit("b.jpg", accept=["cup"])
    type_keywords(page, "wrong")
    press(page, "ControlOrMeta+s")
    button(page, "Undo save").click()
    expect(page.locator("#toast")).to_contain_text("unsaved again")
    page.locator("#discard").click()
    button(page, "Discard on this photo").click()
    expect(chips(page)).to_have_count(0)
    expect(button(page, "Save 1 photo")).to_be_visible()
    page.locator("#discard").click()
    button(page, "Discard everywhere").click()
    expect(button(page, "Nothing to save")).to_be_visible()
    press(page, "z")
    expect(chips(page)).to_have_text(["cup"])


def test_a_title_set_outside_is_shown_beside_the_users(page, review, folder):
    with page.expect_response("**/api/shoot/edits"):
        page.get_by_label("Title").fill("My title")
    exiftool().set(folder / "a.jpg", "-XMP-dc:Title=Their title")
    press(page, "ControlOrMeta+s")
    expect(page.locator("#report-findings")).to_contain_text("a.jpg")
    assert exiftool().words(folder / "a.jpg", "XMP-dc:Title") == ["Their title"]
    press(page, "Escape")
    expect(page.locator("#conflict dd")).to_have_text(["My title", "Their title"])
    button(page, "Take theirs").click()
    expect(page.locator("#title")).to_have_value("Their title")
    press(page, "z")
    button(page, "Keep mine").click()
    expect(page.locator("#conflict")).to_be_hidden()
    expect(button(page, "Save 1 photo")).to_be_enabled()  # or the next wait could end at once
    press(page, "ControlOrMeta+s")
    expect(button(page, "Nothing to save")).to_be_visible()
    assert exiftool().words(folder / "a.jpg", "XMP-dc:Title") == ["My title"]


def test_ticking_and_unticking_a_partly_held_word_leaves_it_where_it_was(page, review):
    word = page.locator(OPEN).first.text_content()
    review.edit("c.jpg", accept=[word])
    press(page, "l")
    box = cell(page, word).get_by_role("checkbox")
    for state in "mixed", "true":
        expect(box).to_have_attribute("aria-checked", state)
        box.click()
    expect(box).to_have_attribute("aria-checked", "mixed")
    assert [review.keywords(name) for name in ("a.jpg", "c.jpg")] == [[], [word]]


def test_a_photo_of_the_folder_shows_under_why_and_can_be_struck_out(page, review):
    review.edit("c.jpg", accept=["Quokka den"])
    page.reload()
    cell(page, "Quokka den").hover()
    button(page, "Why “Quokka den”?").click()
    expect(page.locator("#voters img")).to_have_js_property("complete", True)
    button(page, "Strike out c.jpg").click()
    expect(page.locator("#why-summary")).to_contain_text("You have struck out every")
    expect(cell(page, "Quokka den")).to_have_count(0)
    press(page, "ArrowDown", "w")  # c.jpg was not struck out for this word
    expect(page.locator("#why-summary")).to_contain_text("No similar photo")
    expect(page.locator("#voters li")).to_have_count(0)


def test_photos_that_wait_to_be_analysed_keep_their_keywords(page, library, tmp_path):
    put_photo(tmp_path / "shoot/a.jpg", "chelsea")
    owned = put_photo(tmp_path / "shoot/b.jpg", "coffee", 0, ["cat", "heirloom"])
    with reviewing(library, tmp_path / "shoot", analyse=False) as review:
        page.goto(review.url)
        ready(page)
        press(page, "ControlOrMeta+a")
        expect(page.locator(".chip.partial")).to_have_count(2)
        type_keywords(page, "home")
        press(page, "Escape", "r", "ControlOrMeta+s")
        expect(page.locator("#toast")).to_contain_text("Saved 2 photos")
        assert exiftool().words(owned) == ["cat", "heirloom", "home"]


def test_copy_and_paste_need_not_wait_for_anything(page, review):
    review.edit("b.jpg", accept=["Food|espresso", "Washington, D.C."])
    page.route("**/suggestions", lambda route: None)  # as while a photo waits for the model
    tile(page, "b.jpg").click()
    press(page, "c", "p", "v")
    expect(page.locator("#toast")).to_contain_text("Pasted 2 keywords")
    paths = [entry["path"] for entry in review.sheet("c.jpg")["keywords"]]
    assert paths == [["Food", "espresso"], ["Washington, D.C."]]
