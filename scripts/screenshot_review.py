"""Take docs/guide/review.png, on scikit-image's public-domain and CC0 sample photos.

    python scripts/screenshot_review.py

The library starts empty, so the suggestions are what a first run gives. The script plays the
user: it ticks the suggestions that are among each photo's (model-written) fitting words.
"""

import shutil
import signal
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import expect, sync_playwright
from skimage import data

PICTURE = Path(__file__).parents[1] / "docs" / "guide" / "review.png"
# A sample, and the part of it to keep as shares of its width and height.
WHOLE = (0, 0, 1, 1)
SHOOT = [
    ("chelsea", WHOLE),
    ("chelsea", (0.08, 0.05, 0.95, 0.92)),
    ("rocket", WHOLE),
    ("coffee", WHOLE),
    ("coffee", (0.1, 0.02, 0.92, 0.86)),
    ("hubble_deep_field", WHOLE),
    ("camera", WHOLE),
    ("grass", WHOLE),
    ("brick", WHOLE),
    ("coins", WHOLE),
]
CAT = "cat, tabby cat, tabby, pet, whiskers, feline, animal, fur, close-up, eye, domestic cat"
ROCKET = "rocket, launch, space, spacecraft, tower, dusk, night, sky, technology, space travel"
COFFEE = (
    "coffee, espresso, cup, coffee cup, saucer, spoon, drink, beverage, hot drink, cafe, caffeine, "
    "coffee break, table, wood, red, brown, breakfast, still life"
)


def make_shoot(folder):
    folder.mkdir()
    for number, (name, box) in enumerate(SHOOT, 2041):
        photo = Image.fromarray(getattr(data, name)()).convert("RGB")
        edges = [share * side for share, side in zip(box, photo.size * 2, strict=True)]
        photo.crop(edges).save(folder / f"IMG_{number}.jpg", quality=95)


def tick(page, name, fitting):
    expect(page.locator("#file-name")).to_have_text(name)
    expect(page.locator("#suggestions")).to_have_attribute("aria-busy", "false")
    for word in page.locator('.cell[data-state="open"] .word').all_text_contents():
        box = page.locator(".cell .tick", has=page.get_by_text(word, exact=True))
        if word in fitting.split(", ") and box.count():
            box.click()
            page.wait_for_timeout(400)


def play(page):
    page.wait_for_selector(".cell")
    page.wait_for_selector("#activity", state="hidden")
    page.keyboard.press("l")
    tick(page, "IMG_2041.jpg", CAT)
    page.keyboard.press("d")
    tick(page, "IMG_2043.jpg", ROCKET)
    page.keyboard.press("d")
    page.get_by_label("Not now").click()
    expect(page.locator("#file-name")).to_have_text("IMG_2044.jpg")
    expect(page.locator("#keywords-hint")).to_contain_text("None yet")
    page.get_by_label("Title").fill("Espresso in a red cup on a wooden table")
    tick(page, "IMG_2044.jpg", COFFEE)
    page.locator("#picture").click()
    page.locator("#tiles").evaluate("strip => (strip.scrollLeft = 0)")
    page.wait_for_timeout(500)


def main():
    expect.set_options(timeout=120_000)
    with TemporaryDirectory() as scratch, sync_playwright() as playwright:
        make_shoot(folder := Path(scratch, "Samples"))
        command = ["review", folder, "--no-browser", "--library", Path(scratch, "library")]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1440, "height": 760}, color_scheme="dark")
        page.set_default_timeout(120_000)
        with subprocess.Popen(
            [sys.executable, "-m", "tagkin", *command], stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                page.goto(server.stdout.readline().strip())
                play(page)
                page.screenshot(path=PICTURE)
            finally:
                server.send_signal(signal.SIGINT)


if __name__ == "__main__":
    main()
