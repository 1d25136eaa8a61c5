"""The Audit and Watch views of the library's page."""

from contextlib import contextmanager

from audited_library import audited_library
from playwright.sync_api import expect
from web_servers import TOKEN, open_library, put_photo, serving

from tagkin.metadata import read_metadata
from tagkin.web.app import review_app

PATIENT = {"timeout": 120_000}


@contextmanager
def opened(page, library, view):
    with library, library.review() as review, serving(review_app(library, review, TOKEN)) as client:
        page.set_default_timeout(PATIENT["timeout"])
        page.goto(str(client.base_url.join(f"/?token={TOKEN}")))
        page.get_by_role("button", name=view, exact=True).click()
        yield page.get_by_role("region", name=view)
        page.close()


def test_findings_are_accepted_dismissed_and_undone(page, tmp_path):
    beach = tmp_path / "photos/beach-0.jpg"
    with opened(page, audited_library(tmp_path), "Audit") as view:
        before, cards = beach.read_bytes(), view.get_by_role("checkbox")

        def press(name):
            view.get_by_role("button", name=name, exact=True).click()

        view.get_by_label("beach-0.jpg").check()
        press("Add to 1 photo")
        expect(cards).to_have_count(0, **PATIENT)
        assert "sand" in [keyword.text for keyword in read_metadata(beach).keywords]
        press("Undo")
        expect(cards).to_have_count(1, **PATIENT)
        assert beach.read_bytes() == before

        press("Doubtful")
        expect(view.get_by_role("heading")).to_have_text("Cars", **PATIENT)
        press("Select all")
        press("Keep on 1 photo")
        expect(cards).to_have_count(0, **PATIENT)
        with page.expect_response("**/audit?*"):
            press("Audit again")
        expect(view).to_contain_text("No doubtful keywords found", **PATIENT)

        view.get_by_role("searchbox").fill("<b>Lisbon")
        page.keyboard.press("Enter")
        expect(view).to_contain_text("'<b>Lisbon' cannot be audited", **PATIENT)


def test_a_watched_folders_bare_photo_is_queued_and_shown(page, tmp_path):
    library = open_library(tmp_path / "library", "classic")
    library.add(put_photo(tmp_path / "old/bare.jpg", "coffee"))
    put_photo(tmp_path / 'in "box"/new.jpg', "chelsea")
    with opened(page, library, "Watch") as view:
        view.get_by_label("Folder").fill(f'{tmp_path}/in "box"/')
        page.keyboard.press("Enter")
        expect(view.get_by_role("listitem")).to_contain_text("new.jpg", **PATIENT)
        page.get_by_role("button", name="1 queued for review").click()
        expect(page.locator("#found")).to_have_text("1 photo", **PATIENT)
        expect(page.locator(".tile")).to_have_count(1)

        # The folder is offered again, but not from a cookie, which any local server would get.
        page.get_by_role("button", name="Watch", exact=True).click()
        view.get_by_role("button", name="Stop").click()
        expect(view.get_by_label("Folder")).to_be_enabled(**PATIENT)
        page.reload()
        page.get_by_role("button", name="Watch", exact=True).click()
        expect(view.get_by_label("Folder")).to_have_value(str(tmp_path / 'in "box"'), **PATIENT)
        assert "box" not in str(page.context.cookies())
