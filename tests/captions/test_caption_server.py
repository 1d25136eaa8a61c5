"""A caption server's answers are checked, and it is told nothing private."""

import base64
import io
import json
import threading

import pytest
from loopback_service import Answer, serve
from PIL import Image
from tagged_photos import exiftool
from web_servers import jpeg, open_library, put_photo

from tagkin.errors import TagkinError
from tagkin.library import CaptionServer

GOOD = "Tabby cat with green eyes"


def completion(content):
    text = content if isinstance(content, str) else json.dumps(content)
    return Answer({"choices": [{"message": {"role": "assistant", "content": text}}]})


@pytest.fixture(scope="module")
def cat(tmp_path_factory):
    """Drafts for one photo, and tagkin's own draft."""
    with open_library(tmp_path_factory.mktemp("library")) as library:
        result = library.suggest(jpeg("chelsea"), reject=["sofa"])

        def describe(server):
            return library.describe(result, server=server, picture=jpeg("chelsea"))

        yield describe, library.describe(result)


@pytest.mark.parametrize(
    ("content", "title"),
    [
        ({"title": GOOD, "description": f"{GOOD}."}, GOOD),
        ({"title": "Tabby Cat With Green Eyes"}, "Tabby Cat With Green Eyes"),
        (f'<think>{{hm}}</think>Sure!\n```json\n{{"title": "{GOOD}", "description": "A c', GOOD),
        ("In this picture we can see a tabby cat with green eyes.", f"A {GOOD.lower()}"),
        (f"{GOOD} in Paris", GOOD),
        (f"{GOOD} in paris", GOOD),
        (f"{GOOD} in Ouagadougouville", GOOD),
        (f"{GOOD} next to a dog", GOOD),
        (f"{GOOD} on sofas", GOOD),
        (f"{GOOD} with an iphone", GOOD),
        (f'{GOOD} and whiskers that spell "hello"', f"{GOOD} and whiskers"),
        (f"{GOOD} with anna", GOOD),
        (f"{GOOD}. " + "It is a cat and " * 5000, None),
        ({"title": "cat", "description": f"{GOOD}."}, GOOD),
        ("A Tabby cat with green eyes", "A Tabby cat with green eyes"),
        (f"{GOOD} at the White House", GOOD),
        (f"{GOOD} with Red Bull", GOOD),
        ("Siamese cat with green eyes", ""),
        ("A red truck on a bridge", ""),
        ("I am sorry, but I cannot help with that.", ""),
        ("=HYPERLINK(1) cat", ""),
        ({"title": 3, "description": None, "keywords": "cat"}, ""),
        ('{"title": ' + "[" * 100_000, ""),
        ("", ""),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_answers_are_checked(cat, content, title):
    describe, own = cat
    with serve(lambda _: completion(content)) as service:
        caption = describe(CaptionServer(service.url))
    assert 0 < len(caption.title) <= 70 and len(caption.description) <= 180
    if title is not None:
        assert (caption.title, bool(caption.note)) == (title or own.title, not title)


def test_proposed_keywords_are_checked(cat):
    words = ["whiskers", "Whiskers", "curiosity", "sofa", "Paris", "Nike", "dog", "Anna Smith", 3]
    words.append("n")  # from lettering
    with serve(lambda _: completion({"title": GOOD, "keywords": words})) as service:
        assert cat[0](CaptionServer(service.url)).keywords == ("whiskers", "curiosity")


def test_only_a_small_bare_picture_and_public_words_go_to_the_named_host(
    tagkin, tmp_path, monkeypatch
):
    file = put_photo(tmp_path / "Kowalski.jpg", "retina", keywords=["eye", "People|Anna Kowalski"])
    exiftool().set(file, "-GPSLatitude=38.72", "-Comment=Kowalski", "-XMP-dc:Title=Kowalski's eye")
    with serve(lambda _: completion("")) as proxy, serve(lambda _: completion("")) as service:
        for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, proxy.url)
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("TAGKIN_CAPTION_KEY", "secret")
        tagkin(
            "suggest", file, "--describe", "--caption-server", service.url, "--caption-model", "m"
        )
    (request,), body = service.requests, json.loads(service.requests[0].body)
    assert (request.path, body["model"], proxy.requests) == ("/v1/chat/completions", "m", [])
    assert request.headers["Authorization"] == "Bearer secret"
    picture, words = body["messages"][0]["content"]
    assert "eye" in words["text"] and "Anna" not in words["text"] and "Kowalski" not in request.body
    sent = Image.open(io.BytesIO(base64.b64decode(picture["image_url"]["url"].partition(",")[2])))
    assert (sent.size, [name for name, _ in sent.applist]) == ((512, 512), ["APP0"])


def test_a_redirect_is_not_followed(cat):
    with (
        serve(lambda _: completion(GOOD)) as other,
        serve(lambda _: Answer(status=307, headers={"Location": other.url})) as service,
    ):
        assert "307" in cat[0](CaptionServer(service.url)).note
    assert other.requests == []


@pytest.mark.parametrize(
    "answer",
    [
        Answer(status=500),
        Answer(status=404),
        Answer(status=429, headers={"Retry-After": "500"}),
        Answer(b"<html>"),
        Answer({"choices": []}),
        Answer(b"x" * 2_000_000),
        Answer(b"{}" * 100, cut_after=10),
        None,
    ],
)
def test_a_server_that_fails_or_hangs_costs_only_its_draft(cat, answer):
    describe, own = cat
    ended = threading.Event()
    with serve(lambda _: answer or (ended.wait(30) and Answer())) as service:
        server = CaptionServer(service.url, timeout=30 if answer else 0.1)
        captions = [describe(server) for _ in range(3)]
        ended.set()
    assert all(one.title == own.title and "caption server" in one.note for one in captions)
    assert len(service.requests) <= 2


@pytest.mark.parametrize("url", ["localhost:11434", "file:///etc", "http://", "http://a:b/"])
def test_a_bad_address_is_refused(url):
    with pytest.raises(TagkinError, match="looks like"):
        CaptionServer(url)
