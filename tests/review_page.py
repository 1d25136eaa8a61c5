"""The review page as its tests see it."""

import pytest
from playwright.sync_api import expect

expect.set_options(timeout=30_000)
OPEN = '.cell[data-state="open"]:not(.vacant) .word'

# For what browsers do differently: focus, the clipboard and layout.
in_both_browsers = pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)


def ready(page, name=None):
    """Wait until the suggestions on screen are those of the photo on screen."""
    if name:
        expect(page.locator("#file-name")).to_have_text(name)
    expect(page.locator("#suggestions")).to_have_attribute("aria-busy", "false")


def chips(page):
    return page.locator("#keywords .word")


def cell(page, word):
    return page.locator(".cell", has=page.get_by_text(word, exact=True))


def tile(page, name):
    return page.locator(f'.tile[title="{name}"]')


def button(page, name):
    return page.get_by_role("button", name=name)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def type_keywords(page, text):
    page.locator("#entry").fill(text)
    press(page, "Enter")


def paste(page, text):
    """Through the browser's own clipboard, to wherever the focus is."""
    page.evaluate(
        """text => addEventListener("copy", (event) => {
            event.clipboardData.setData("text/plain", text);
            event.preventDefault();
        }, {once: true})""",
        text,
    )
    press(page, "ControlOrMeta+c", "ControlOrMeta+v")
