import json
import logging
import zipfile

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from loopback_service import Answer, serve

from tagkin.errors import PhotoError, TagkinError
from tagkin.network import WebClient
from tagkin.records import Failure
from tagkin.sources import open_source
from tagkin.sources.archives import MAX_TEXT_BYTES, Archives
from tagkin.sources.flickr.search import FlickrSearch

KEY = "0123secret4567"
BY = "https://creativecommons.org/licenses/by/2.0/"


@pytest.fixture(autouse=True)
def key(monkeypatch):
    monkeypatch.setenv("FLICKR_API_KEY", KEY)


def flickr(total, trouble=lambda request: None, pictures=None):
    """Pages overlap by one photo, as when the ranking shifts, and repeat beyond 4,000."""

    def respond(request):
        if answer := trouble(request):
            return answer
        if request.path.endswith(".jpg"):
            return Answer(request.path.encode())
        if request.fields["api_key"] != KEY:
            return Answer({"stat": "fail", "code": 100, "message": "Invalid API Key"})
        if request.fields["method"] == "flickr.photos.licenses.getInfo":
            licences = [{"id": 0, "name": "All Rights Reserved", "url": ""}, {"id": 4, "url": BY}]
            return Answer({"stat": "ok", "licenses": {"license": licences}})
        start = min((int(request.fields["page"]) - 1) * 500, 3500)
        host = pictures or f"http://{request.headers['Host']}"
        photos = [
            {"id": str(n), "owner": "1@N0", "ownername": "Ann", "title": "T", "license": "4",
             "tags": "sea 007" if n else "", "url_m": f"{host}/{n}.jpg"}
            for n in range(max(start - 1, 0), min(start + 500, total))
        ]  # fmt: skip
        page = {"pages": -(-total // 500), "perpage": 500, "total": total, "photo": photos}
        return Answer({"stat": "ok", "photos": page})

    return serve(respond)


def search(service):
    client = WebClient("Flickr", backoff=0, attempts=3)
    return FlickrSearch("sea & sky", endpoint=service.url, api=client, pictures=client)


def test_search_pages_and_fetches_only_on_demand():
    with flickr(1200) as service:
        source = search(service)
        records = list(source.records())
        assert source.count() == len({record.file for record in records}) == 1199
        assert len(service.requests) == 4
        assert records[0].fetch() == b"/1.jpg"
    asked = service.requests[1].fields
    assert (asked["text"], asked["license"]) == ("sea & sky", "4")
    listed, page = records[0].listed, "https://www.flickr.com/photos/1@N0/1/"
    assert [keyword.text for keyword in listed.keywords] == ["sea", "007"]
    assert (records[0].file, listed.credit, listed.licence) == (page, f"Ann, {page}", BY)
    assert listed.borrowed


def test_search_stops_at_the_cap_and_says_so(caplog):
    with flickr(90_000) as service:
        assert search(service).count() == 3999
    assert len(service.requests) == 1 + 8
    assert "first 4000 of 90000" in caplog.text


def test_search_takes_no_photo_that_is_not_openly_licensed():
    photo = {"id": "1", "owner": "1@N0", "license": 0, "tags": "sea", "url_m": "1.jpg"}
    page = Answer({"stat": "ok", "photos": {"pages": 1, "perpage": 500, "photo": [photo]}})
    with flickr(1, lambda request: "page" in request.fields and page) as service:
        assert search(service).count() == 0


@pytest.mark.parametrize("code", [105, 0, 201])
def test_search_rides_out_throttling_and_outages(code):
    down = Answer({"stat": "fail", "code": code, "message": "Service currently unavailable"})
    troubles = iter([Answer(status=429), down, None, Answer(status=502)])
    with flickr(3, lambda _: next(troubles, None)) as service:
        assert search(service).count() == 2


@pytest.mark.parametrize("answer", [Answer(status=500), Answer({"stat": "ok"}), Answer([])])
def test_a_late_failure_keeps_the_earlier_pages(answer):
    with flickr(900, lambda request: request.fields.get("page") == "2" and answer) as service:
        *records, failure = search(service).records()
    assert len(records) == 499 and "add it again" in failure.cause


def test_the_key_is_never_shown(caplog, monkeypatch):
    caplog.set_level(logging.DEBUG)
    echo = Answer({"stat": "fail", "code": 3, "message": f"bad request from {KEY}"})
    with flickr(1, lambda _: echo) as service, pytest.raises(TagkinError) as raised:
        search(service).count()
    assert "bad request" in str(raised.value) and "HTTP Request" in caplog.text
    assert KEY not in f"{raised.value} {caplog.text} {service.requests[0].target}"
    monkeypatch.setenv("FLICKR_API_KEY", "wrong")
    with flickr(1) as service, pytest.raises(TagkinError, match="does not accept the key"):
        search(service).count()
    monkeypatch.delenv("FLICKR_API_KEY")
    with pytest.raises(TagkinError, match="FLICKR_API_KEY"):
        open_source("flickr:sea")


@pytest.mark.parametrize(
    "answer", [Answer(status=404), Answer(status=302, headers={"Location": "/x"})]
)
def test_a_picture_that_is_gone(answer):
    with flickr(2, lambda request: request.path == "/1.jpg" and answer) as service:
        (record,) = search(service).records()
        with pytest.raises(PhotoError, match=str(answer.status)):
            record.fetch()


def test_pictures_come_only_from_flickr():
    with serve(lambda _: Answer()) as other, flickr(2, pictures=other.url) as service:
        (record,) = search(service).records()
        with pytest.raises(PhotoError, match="not on Flickr"):
            record.fetch()
    assert not other.requests


def pack(path, files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)


@pytest.fixture
def export(tmp_path):
    first = {"name": "Dom", "tags": [{"tag": "Köln, Dom"}], "date_taken": "1970-01-02 00:00:00"}
    first |= {"geo": [{"latitude": "50941000", "longitude": "-6958000"}], "privacy": "private"}
    second = {"tags": [{"tag": "sea"}], "geo": [], "people": [{"username": "Ann"}]}
    details = {"photo_111.json": json.dumps(first), "photo_222.json": json.dumps(second)}
    pack(tmp_path / "7215_ab12_part1.zip", details | {"photo_333.json": "{"})
    names = ["222_dom_111_o.jpg", "222_9f3a_o.png", "broken_333_o.jpg", "film_444.mov"]
    pack(tmp_path / "data-download-1.zip", {name: name for name in names})
    return tmp_path


@pytest.mark.parametrize("unpacked", [False, True])
def test_an_export(export, unpacked):
    for path in export.glob("*.zip") if unpacked else ():
        with zipfile.ZipFile(path) as archive:
            archive.extractall(path.with_suffix(""))
    source = open_source(export)
    second, first, broken, *videos = source.records()
    assert source.count() == 3 + len(videos) == 3 + unpacked
    assert [keyword.text for keyword in first.listed.keywords] == ["Köln, Dom"]
    assert (first.listed.title, first.listed.taken) == ("Dom", 86400)
    assert (first.listed.place, first.listed.borrowed) == ((50.941, -6.958), False)
    assert (second.listed.people, second.listed.place) == (("Ann",), None)
    assert "cannot be read" in broken.cause
    if unpacked:
        assert first.stamp and first.file == str(export / "data-download-1/222_dom_111_o.jpg")
    else:
        assert first.file.endswith("id=111") and first.fetch() == b"222_dom_111_o.jpg"


@pytest.mark.parametrize(
    "names",
    [
        ["data_72157_0a1b2c3d4e5f_1.zip"],
        ["data-download-1 (1).zip"],
        ["data-download-1.zip", "data-download-1(2).zip"],
    ],
)
def test_the_zips_go_by_any_name_that_flickr_or_a_browser_gives_them(export, names):
    content = (export / "data-download-1.zip").read_bytes()
    (export / "data-download-1.zip").unlink()
    for name in names:
        (export / name).write_bytes(content)
    second, first, _ = open_source(export).records()
    assert (first.listed.title, second.listed.people) == ("Dom", ("Ann",))


FIELDS = "name description tags tag geo latitude longitude people username date_taken license"
FIELD = st.sampled_from(FIELDS.split())
VALUES = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(st.characters(), max_size=12),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(FIELD, inner, max_size=3),
    max_leaves=6,
)


def test_any_details_give_a_record_that_can_be_stored_or_a_cause(tmp_path):
    pack(tmp_path / "data-download-1.zip", {"a_1_o.jpg": ""})

    @settings(max_examples=150)
    @given(st.dictionaries(FIELD, VALUES) | VALUES)
    @example({"name": "cut \ud83d", "geo": {"latitude": "9" * 400, "longitude": 1}})
    @example({"date_taken": 10**400})
    def attempt(details):
        (tmp_path / "photo_1.json").write_text(json.dumps(details))
        (item,) = open_source(tmp_path).records()
        if isinstance(item, Failure):
            assert "photo_*.json" in item.cause
        else:
            listed = item.listed
            "".join((listed.title, listed.description, listed.licence, *listed.people)).encode()

    attempt()


def test_an_incomplete_export_says_what_is_wrong(export):
    (export / "7215_ab12_part1.zip").write_bytes(b"PK cut short")
    (export / "other.jpg").touch()
    items = list(open_source(export).records())
    assert "zip file" in items[0].cause and "account data" in items[1].cause
    assert [item.name for item in items if not isinstance(item, Failure)] == [
        str(export / "other.jpg")
    ]


def test_zips_expand_only_within_the_limit(tmp_path):
    pack(tmp_path / "big.zip", {"a": bytes(MAX_TEXT_BYTES + 1)})
    pack(tmp_path / "odd.zip", {"a": b"x"}, zipfile.ZIP_BZIP2)
    for name, cause in {"big.zip": "too large", "odd.zip": "unusual"}.items():
        with pytest.raises(PhotoError, match=cause):
            Archives().read(str(tmp_path / name), "a", MAX_TEXT_BYTES)
