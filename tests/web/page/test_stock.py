"""From proposals to an agency's files."""

import re

import pytest
from photo_samples import dng
from playwright.sync_api import expect
from review_page import button, cell, chips, press, ready, tile, type_keywords
from scenes import sample
from stock_shoots import rows
from tagged_photos import exiftool
from web_servers import put_photo, reviewing, until

from tagkin.errors import TagkinError

DRAFT = re.compile("drafted")


@pytest.fixture
def proposing():
    return True


def proposed(page):
    return page.locator("#proposed .keep")


def test_a_photo_is_pruned_and_confirmed_and_the_others_stay_as_they_were(page, review, folder):
    title = page.get_by_label("Title")
    expect(title).to_have_class(DRAFT)
    expect(cell(page, "cat")).to_have_attribute("data-state", "proposed")
    expect(page.locator("#save")).to_be_disabled()
    cell(page, "mammal").locator(".tick").click()
    expect(page.locator("#rejected-count")).to_have_text("1 rejected")
    page.wait_for_load_state("networkidle")
    words, draft = proposed(page).all_text_contents(), title.input_value()
    assert len(words) >= 7 and "mammal" not in words
    press(page, "d")
    ready(page, "c.jpg")
    expect(title).to_have_class(DRAFT)
    assert title.input_value() != draft
    assert (review.keywords("a.jpg"), review.sheet("a.jpg")["title"]) == (words, draft)

    press(page, "ControlOrMeta+s")
    expect(page.locator("#toast")).to_contain_text("Saved 1 photo")
    assert not exiftool().words(folder / "c.jpg", "XMP-dc:Subject")
    press(page, "e")
    page.get_by_label("Shutterstock", exact=True).check()
    downloads = []
    page.on("download", lambda download: downloads.append(download))
    button(page, "Download 2 CSVs").click()
    until(lambda: page.wait_for_timeout(20) or len(downloads) == 2)
    assert [[row["Keywords"] for row in rows(d.path())] for d in downloads] == [
        [",".join(words)]
    ] * 2


def test_the_draft_on_screen_loses_a_name_that_another_photo_marks(page, library, tmp_path):
    put_photo(tmp_path / "shoot/a.jpg", "chelsea", keywords=["Ocelot"])
    with reviewing(library, put_photo(tmp_path / "shoot/b.jpg", "coffee").parent) as review:
        page.goto(review.encoded().url)
        title = page.get_by_label("Title")
        expect(title).to_have_value(re.compile("ocelot", re.I))
        review.edit("b.jpg", accept=["People|Ocelot"])
        expect(title).to_have_value(re.compile(r"^(?!.*ocelot).*\bcat\b", re.I))


def test_a_draft_follows_rejections_and_gives_way_to_typing(page, review):
    title, cat = page.get_by_label("Title"), re.compile(r"\bcat\b", re.I)
    expect(title).to_have_value(cat)
    button(page, "Drop “cat”").click()
    expect(title).not_to_have_value(cat)
    type_keywords(page, "lynx")
    expect(chips(page)).to_have_text(["lynx"])
    button(page, "Redraft").click()
    expect(title).to_have_value(re.compile("lynx", re.I))
    type_keywords(page, "Lisbon")
    button(page, "Redraft").click()
    expect(page.get_by_label("Description")).to_have_value(re.compile("Lisbon"))
    button(page, "Undo the last edit").click()
    expect(page.get_by_label("Description")).not_to_have_value(re.compile("Lisbon"))
    press(page, "t")
    page.keyboard.type("Mine")
    page.get_by_label("Agency", exact=True).select_option("shutterstock")
    page.get_by_label("Description").fill("Too short")
    expect(page.locator("#description-count")).to_have_text("needs 5 words")
    press(page, "Escape", "Shift+T", "d")
    ready(page, "c.jpg")
    until(lambda: review.tiles()["a.jpg"]["done"])
    assert review.sheet("a.jpg")["title"] == "Mine"


def test_done_before_the_draft_leaves_the_photo_to_do(page, review):
    held = []
    page.route(re.compile(r"/caption\b"), lambda route: held.append(route))
    page.reload()
    ready(page, "a.jpg")
    expect(page.locator("#draft-status")).to_have_text("Drafting…")
    press(page, "d")
    expect(page.locator("#toast")).to_contain_text("a.jpg has no title yet. Its draft will be")
    assert "cat" in review.keywords("a.jpg") and not review.tiles()["a.jpg"]["done"]

    press(page, "ControlOrMeta+a", "d")
    expect(page.locator("#toast")).to_contain_text("of these had no keywords")
    page.unroute_all(behavior="ignoreErrors")


def test_many_words_are_ticked_at_once(page, review):
    assert page.locator("#suggesting .foot").evaluate("it => it.scrollWidth <= it.clientWidth")
    shown = page.locator(".cell:not(.vacant) .word").all_text_contents()
    cell(page, shown[3]).locator(".tick").click(modifiers=["Shift"])
    expect(chips(page)).to_have_text(shown[:4])
    button(page, "Tick all").click()
    expect(chips(page).nth(15)).to_be_attached()
    button(page, "Fill to 49").click()
    expect(page.locator("#keyword-count")).to_have_text("49 of 49")


def test_details_and_upload_copies(page, review, folder, tmp_path):
    category = page.get_by_label("Category", exact=True)
    expect(category.locator(":checked")).to_have_text("Animals (guess)")
    category.select_option("Travel")
    button(page, "Editorial").click()
    page.get_by_label("Releases").fill("Barn 2")
    expect(page.get_by_label("Title")).to_have_class(DRAFT)  # or Done would leave it to do
    button(page, "Done, next").click()
    ready(page, "c.jpg")
    until(lambda: review.tiles()["a.jpg"]["done"])
    press(page, "p")
    expect(category).to_have_value("Travel")
    expect(page.get_by_label("Releases")).to_have_value("Barn 2")
    expect(button(page, "Editorial")).to_have_attribute("aria-pressed", "true")
    (row,) = rows(review.post("/shoot/exports", agency="adobe")["sheets"][0])
    assert (row["Category"], row["Releases"]) == ("21", "Barn 2")

    press(page, "e")
    page.get_by_label("Alamy").check()
    for path, outcome in (folder, "Choose another folder"), (tmp_path, "Made 2 upload copies"):
        page.locator("#copy-path").fill(str(path))
        button(page, "Make copies").click()
        expect(page.locator("#copy-status")).to_contain_text(outcome)
    assert "cat" in exiftool().words(tmp_path / "alamy/a.jpg", "IPTC:Keywords")
    review.edit("a.jpg", categories={"adobe": []}, editorial=False, releases=[])


def test_filters_pairs_and_zoom(page, library, tmp_path):
    folder = tmp_path / "shoot"
    for name, picture in ("a", "chelsea"), ("b", "coffee"), ("d", "astronaut"):
        put_photo(folder / f"{name}.jpg", picture, keywords=["few"] * (name != "a"))
    (folder / "a.dng").write_bytes(dng(image := sample("chelsea"), image))
    (folder / "c.jpg").write_text("not a photo")
    with reviewing(library, folder) as review:
        page.goto(review.encoded().url)
        ready(page, "a.jpg")
        expect(page.locator("#with-raw")).to_be_visible()
        names, show = page.locator(".tile .name"), page.get_by_label("Show", exact=True)
        expect(names).to_have_count(4)
        page.locator("#picture").click()
        expect(page.locator("#zoom img")).to_have_attribute("src", re.compile("size=full"))
        assert page.locator("#zoom").evaluate("it => it.scrollWidth > it.clientWidth")
        press(page, "Escape")
        expect(page.locator("#zoom")).to_be_hidden()

        for label, name in ("Damaged", "c.jpg"), ("No keywords", "a.jpg"):
            show.select_option(label=label)
            expect(names).to_have_text([name])
        show.select_option(label="Would be refused")
        expect(page.locator("#refusal")).to_have_text("Adobe Stock needs 5 keywords, and it has 1.")
        expect(names).to_have_count(2)
        press(page, "j")
        ready(page, "d.jpg")
        expect(page.get_by_label("Title")).to_have_class(DRAFT)
        press(page, "d")
        ready(page, "b.jpg")
        press(page, "j")
        expect(page.locator("#toast")).to_have_text("There is no other such photo.")
        show.select_option(label="Unsaved")
        expect(names).to_have_text(["d.jpg"])
        show.select_option(label="Not done")
        expect(tile(page, "d.jpg")).to_be_hidden()
        expect(names).to_have_count(2)


def test_with_no_model_the_page_says_why_there_is_no_draft(page, library, tmp_path, monkeypatch):
    def unreachable(pixels):
        raise TagkinError("Could not download the model.")

    monkeypatch.setattr(library.encoder, "encode_all_with_regions", unreachable)
    with reviewing(library, put_photo(tmp_path / "shoot/a.jpg", "chelsea").parent) as review:
        page.goto(review.url)
        expect(page.locator("#draft-status")).to_contain_text("There is no draft until")
        type_keywords(page, "cat")
        page.get_by_label("Title").fill("A cat")
        button(page, "Done, next").click()
        until(lambda: review.tiles()["a.jpg"]["done"])
        assert "a.jpg,A cat,cat" in review.post("/shoot/exports", agency="adobe")["sheets"][0]
