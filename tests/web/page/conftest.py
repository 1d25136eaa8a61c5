"""One browser of each kind, and one server for the tests that need none of their own."""

import os
import shutil
from functools import cache

import pytest
from playwright.sync_api import sync_playwright
from review_page import ready
from web_servers import open_library, put_photo, reviewing

PROGRAMS = {"chromium": ("chromium", "chromium-browser"), "firefox": ("firefox-esr", "firefox")}


@pytest.fixture(scope="package")
def launch():
    with sync_playwright() as playwright:

        @cache
        def launched(kind):
            program = next(filter(None, map(shutil.which, PROGRAMS[kind])), None)
            if not program and not os.getenv("CI"):
                pytest.skip(f"needs {kind.title()}")
            # This channel drives an ordinary Firefox, through WebDriver BiDi.
            channel = "moz-firefox" if kind == "firefox" else None
            return getattr(playwright, kind).launch(executable_path=program, channel=channel)

        yield launched


@pytest.fixture
def browser(launch, request):
    with launch(getattr(request, "param", "chromium")).new_context(
        viewport={"width": 1280, "height": 720}
    ) as context:
        yield context


@pytest.fixture
def proposing():
    """Most tests tick words one by one, as a user does who has turned proposals off."""
    return False


@pytest.fixture
def page(browser, proposing):
    """Fails its test on a script's error, a breach of the policy, or a request to another site."""
    faults = []
    if not proposing:
        browser.add_cookies(
            [{"name": "tagkin-proposing", "value": "no", "url": "http://127.0.0.1"}]
        )
    page = browser.new_page()
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda m: "Content Security" in m.text and faults.append(m.text))
    page.on("request", lambda r: "//127.0.0.1:" in r.url or faults.append(r.url))
    yield page
    assert not faults


@pytest.fixture(scope="package")
def shared_server(tmp_path_factory):
    home = tmp_path_factory.mktemp("page")
    put_photo(home / "shoot/a.jpg", "chelsea")
    put_photo(home / "shoot/b.jpg", "coffee")
    put_photo(home / "shoot/c.jpg", "chelsea", 10)
    with open_library(home / "library") as library, reviewing(library, home / "shoot") as review:
        yield review.encoded(), home / "shoot"


@pytest.fixture
def folder(shared_server):
    """a.jpg and c.jpg look alike, so the page shows them before b.jpg."""
    return shared_server[1]


@pytest.fixture
def review(shared_server, page):
    """The page, open on a.jpg. Whatever a test does to the folder is taken back afterwards."""
    review, folder = shared_server
    originals = {file: file.read_bytes() for file in folder.iterdir()}
    page.goto(review.url)
    ready(page, "a.jpg")
    yield review
    page.close()
    while review.state()["can_undo_save"]:
        assert not review.undo()["failures"]
    for file, content in originals.items():
        if file.read_bytes() != content:
            file.write_bytes(content)
    review.edit(*review.ids, discard=True)
    review.edit(*review.ids, done=False)
