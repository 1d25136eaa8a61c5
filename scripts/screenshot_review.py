"""Take docs/guide/review.png, on scikit-image's public-domain and CC0 sample photos.

    python scripts/screenshot_review.py

The library starts empty, so the suggestions are what a first run gives. The script plays the
user: it presses Done on three photos, and touches nothing on the fourth.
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


def make_shoot(folder):
    folder.mkdir()
    for number, (name, box) in enumerate(SHOOT, 2041):
        photo = Image.fromarray(getattr(data, name)()).convert("RGB")
        edges = [share * side for share, side in zip(box, photo.size * 2, strict=True)]
        photo.crop(edges).save(folder / f"IMG_{number}.jpg", quality=95)


def wait_for(page, name):
    expect(page.locator("#file-name")).to_have_text(name)
    expect(page.locator("#suggestions")).to_have_attribute("aria-busy", "false")
    expect(page.get_by_label("Title")).to_have_class("drafted")


def play(page):
    page.wait_for_selector(".cell")
    page.wait_for_selector("#activity", state="hidden")
    for number in range(2041, 2044):
        wait_for(page, f"IMG_{number}.jpg")
        page.keyboard.press("d")
    wait_for(page, "IMG_2044.jpg")
    page.get_by_label("Not now").click()
    expect(page.get_by_label("Category", exact=True)).to_contain_text("(guess)")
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
