"""Real servers on loopback, and photos for them."""

import threading
import time
from contextlib import contextmanager
from functools import cache
from unittest.mock import patch

import httpx2
import uvicorn
from photo_samples import encoded
from scenes import sample
from tagged_photos import exiftool

from tagkin import Library
from tagkin.encoders import open_encoder
from tagkin.web.app import review_app
from tagkin.web.listener import LOOPBACK, listen

TOKEN = "the-token-of-the-tests"
_loaded_once = cache(open_encoder)


def open_library(folder, encoder=None):
    """All share one encoder, so that its model is loaded once."""
    with patch("tagkin.workspace.encoder.open_encoder", _loaded_once):
        return Library(folder, encoder=encoder)


def jpeg(name, crop=0):
    return encoded(sample(name, crop), quality=90)


def put_photo(path, name, crop=0, keywords=()):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(jpeg(name, crop))
    if keywords:
        tags = [f"-XMP-dc:Subject={word.rpartition('|')[2]}" for word in keywords]
        tags += [f"-XMP-lr:HierarchicalSubject={word}" for word in keywords if "|" in word]
        exiftool().set(path, *tags)
    return path


def until(condition):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


@contextmanager
def serving(app):
    """A client, with the token, of a server that runs in this process."""
    listener = listen(LOOPBACK, 0, TOKEN)
    server = uvicorn.Server(uvicorn.Config(app, log_level="error", timeout_graceful_shutdown=1))
    thread = threading.Thread(target=server.run, args=([listener.socket],), daemon=True)
    thread.start()
    headers = {"Authorization": f"Bearer {TOKEN}"}
    try:
        with httpx2.Client(
            base_url=listener.origin, headers=headers, timeout=120, trust_env=False
        ) as client:
            yield client
    finally:
        server.should_exit = True
        thread.join()


class Review:
    """The review page's server, used as the page uses it. Photos go by their names."""

    def __init__(self, client, review=None):
        self.review = review
        self.client = client
        self.url = str(client.base_url.join(f"/?token={TOKEN}"))
        self.ids = {name: tile["id"] for name, tile in self.tiles().items()}

    def state(self):
        return self.client.get("/api/shoot").raise_for_status().json()

    def tiles(self):
        return {tile["name"]: tile for tile in self.state()["photos"]}

    def encoded(self):
        until(lambda: not any(tile["waiting"] for tile in self.tiles().values()))
        return self

    def post(self, path, /, **body):
        return self.client.post(f"/api{path}", json=body).raise_for_status().json()

    def edit(self, *names, **change):
        return self.post("/shoot/edits", photos=[self.ids[name] for name in names], **change)

    def sheet(self, *names):
        return self.post("/shoot/sheet", photos=[self.ids[name] for name in names])

    def keywords(self, name):
        return [entry["keyword"] for entry in self.sheet(name)["keywords"]]

    def ask(self, name, **question):
        return self.post(f"/photos/{self.ids[name]}/suggestions", **question)

    def save(self):
        return self.job("POST", "/saves")

    def undo(self):
        return self.job("DELETE", "/saves/last")

    def job(self, method, path, /, **body):
        started = self.client.request(method, f"/api/shoot{path}", json=body).raise_for_status()
        number = started.json()["number"]
        ended = lambda job: job["number"] == number and not job["running"]  # noqa: E731
        return until(lambda: next(filter(ended, self.state()["jobs"]), None))


@contextmanager
def reviewing(library, folder, analyse=True):
    with (
        patch("tagkin.workspace.disk_cache.cache_folder", lambda: folder.parent / "cache"),
        library.review(folder) as review,
    ):
        if analyse:
            review.analyse_in_background()
        with serving(review_app(library, review, TOKEN)) as client:
            yield Review(client, review)
