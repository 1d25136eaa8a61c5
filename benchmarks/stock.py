"""Count a contributor's actions in Chromium, from thirty photos to two agencies' CSVs.

    python benchmarks/stock.py DATA [--only actions|ticks] [--rounds 60] [--keep FOLDER]

DATA holds `gallery/`. Its photos lose their metadata and are enlarged to 4 megapixels, and the
library is empty. The script plays a user who drops each proposed word that `stock_labels.csv`
(model-labelled) does not call right, and ticks more if fewer than seven are left. They type that
file's title if the draft holds a word that it calls wrong, or is too short for Shutterstock.
Each click, key and typed field is one action. The model must be cached.
"""

import argparse
import csv
import json
import re
import threading
import time
import urllib.request
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from PIL import Image, ImageOps
from playwright.sync_api import expect
from web import OPEN_WORD, reviewing, spread

LABELS = {
    f"{row['photo']}.jpg": row
    for row in csv.DictReader(Path(__file__).with_name("stock_labels.csv").read_text().splitlines())
}
ADOBE_CATEGORIES = {str(number) for number in range(1, 22)}


def make_shoot(data, folder):
    folder.mkdir()
    for name in LABELS:
        photo = ImageOps.exif_transpose(Image.open(data / "gallery" / name)).convert("RGB")
        scale = (4.1e6 / (photo.width * photo.height)) ** 0.5
        large = photo.resize([round(scale * side) for side in photo.size], Image.Resampling.BICUBIC)
        Image.frombytes("RGB", large.size, large.tobytes()).save(folder / name, quality=90)
    return folder


def waiter(page):
    """Gives a function that waits until the page has all its answers. Polling does not count."""
    under_way = set()
    page.on("request", lambda request: request.method == "POST" and under_way.add(request))
    for ending in ("requestfinished", "requestfailed"):
        page.on(ending, lambda request: under_way.discard(request))

    def wait():
        quiet = 0
        while quiet < 4:  # an answer may be followed by another request
            page.wait_for_timeout(50)
            quiet = 0 if under_way else quiet + 1
        expect(page.locator("#suggestions")).to_have_attribute("aria-busy", "false")
        expect(page.locator("#draft-status")).not_to_have_text("Drafting…")

    return wait


def finish_photo(page, wait):
    """Returns the actions, and the characters typed."""
    wait()
    label = LABELS[page.locator("#file-name").text_content()]
    proposed, actions, typed = page.locator("#proposed .keep"), 0, ""
    right, wrong = label["right words"].split(";"), label["wrong words"].split(";")
    while word := next((w for w in proposed.all_text_contents() if w not in right), None):
        if word not in wrong:
            print(f"    {label['photo']}: {word!r} has no label, so it counts as wrong")
        page.get_by_role("button", name=f"Drop “{word}”").click()
        actions += 1
        wait()
    while page.locator("#proposed .keep, #keywords .word").count() < 7:
        page.locator(OPEN_WORD).first.click()
        actions += 1
        wait()
    draft = page.get_by_label("Description").input_value()
    is_false = any(re.search(rf"\b{word}s?\b", draft, re.IGNORECASE) for word in wrong if word)
    if is_false or len(draft.split()) < 5:
        page.keyboard.press("t")
        page.keyboard.type(typed := label["title"])
        page.keyboard.press("Escape")
        actions += 3
        wait()
    page.keyboard.press("d")
    return actions + 1, len(typed)


def download(page, folder):
    """Returns the actions."""
    files = []
    page.on("download", lambda file: files.append(file))
    page.keyboard.press("e")
    page.get_by_label("Shutterstock", exact=True).check()
    page.get_by_role("button", name="Download 2 CSVs").click()
    while len(files) < 2:
        page.wait_for_timeout(50)
    for file in files:
        file.save_as(folder / file.suggested_filename)
    return 3


def adobe_faults(row):
    """From its pages on CSV files, with the least number of keywords that contributors report."""
    return {
        "file name": len(row["Filename"]) > 30,
        "title": not 0 < len(row["Title"]) <= 70 or "," in row["Title"],
        "keywords": not 5 <= len(row["Keywords"].split(",")) <= 49,
        "category": row["Category"] not in ADOBE_CATEGORIES,
    }


def shutterstock_faults(row):
    return {
        "description": len(row["Description"].split()) < 5 or len(row["Description"]) > 200,
        "keywords": not 7 <= len(row["Keywords"].split(",")) <= 50,
        "categories": not row["Categories"] or row["Categories"].count(",") > 1,
    }


def count_actions(arguments, page, scratch):
    wait, began = waiter(page), time.perf_counter()
    page.set_default_timeout(30_000)
    actions, typed = zip(*(finish_photo(page, wait) for _ in LABELS), strict=True)
    folder = arguments.keep or scratch
    exporting = download(page, folder)
    print(f"  actions: {sum(actions)} on {len(actions)} photos, and {exporting} to export")
    print(f"  on a photo: median {median(actions):g}, most {max(actions)}")
    print(f"  photos with three actions or fewer: {sum(count <= 3 for count in actions)}")
    print(f"  characters typed: {sum(typed)}, on {sum(map(bool, typed))} photos")
    print(f"  time, with no pause to look: {time.perf_counter() - began:.0f} s")
    for agency, faults_of in ("adobe", adobe_faults), ("shutterstock", shutterstock_faults):
        rows = [*csv.DictReader((folder / f"shoot-{agency}.csv").read_text("utf-8").splitlines())]
        faults = {r["Filename"]: [f for f, is_so in faults_of(r).items() if is_so] for r in rows}
        refused = {name: found for name in LABELS if (found := faults.get(name, ["no row"]))}
        words = median(len(row["Keywords"].split(",")) for row in rows)
        print(f"  {agency}: {len(LABELS) - len(refused)} rows pass, median {words:g} keywords")
        for name, found in refused.items():
            print(f"    {name}: {', '.join(found)}")


@contextmanager
def drafting(url):
    """Another client asks for one new draft after another. Gives a list of them so far."""
    address, drafts, stop = urlsplit(url), [], threading.Event()
    headers = {
        "Authorization": f"Bearer {address.query.removeprefix('token=')}",
        "Content-Type": "application/json",
    }
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def call(path, body=None):
        request = urllib.request.Request(f"http://{address.netloc}/api/shoot{path}", body, headers)
        with opener.open(request) as response:
            return json.load(response)

    def work():
        for photo in cycle(call("")["photos"]):
            if stop.is_set():
                return
            drafts.append(call(f"/photos/{photo['id']}/caption", b'{"again": true}')["title"])

    thread = threading.Thread(target=work)
    thread.start()
    try:
        yield drafts
    finally:
        stop.set()
        thread.join()


def time_ticks(arguments, page, scratch):
    page.wait_for_selector("#activity", state="hidden")
    wait, ticks = waiter(page), []
    wait()
    with drafting(page.url) as drafts:
        while len(ticks) < arguments.rounds:
            for _ in range(3):
                page.wait_for_timeout(400)
                box = page.locator(OPEN_WORD).first.bounding_box()
                page.evaluate("arm()")
                page.mouse.click(box["x"] + 15, box["y"] + 15)
                ticks.append(page.evaluate("lap"))
            page.keyboard.press("n")
            wait()
    print(f"  tick to repainted suggestions: {spread(ticks)}")
    print(f"  drafts made meanwhile, one after another: {sum(map(bool, drafts))}")


def main():
    parts = {"actions": count_actions, "ticks": time_ticks}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--rounds", type=int, default=60, help="ticks to time")
    parser.add_argument("--keep", type=Path, help="a folder for the CSVs")
    arguments = parser.parse_args()
    expect.set_options(timeout=300_000)
    for name in [arguments.only] if arguments.only else parts:
        with TemporaryDirectory() as scratch:
            print(name.title())
            folder = make_shoot(arguments.data, Path(scratch, "shoot"))
            with reviewing(Path(scratch, "library"), folder) as page:
                parts[name](arguments, page, Path(scratch))


if __name__ == "__main__":
    main()
