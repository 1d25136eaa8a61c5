import hashlib
import io
import random
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from loopback_service import Answer, ranged, serve

from tagkin.errors import TagkinError
from tagkin.network import WebClient
from tagkin.sources import Download, open_source
from tagkin.sources.starters.commoncatalog import CommonCatalog
from tagkin.sources.starters.mirflickr import Mirflickr


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TAGKIN_CACHE", str(tmp_path))


def client():
    return WebClient("the server", backoff=0, attempts=2)


def picture(number):
    return random.Random(number).randbytes(20_000)


def collection():
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for number in (10, 2):
            archive.writestr(f"mirflickr/im{number}.jpg", picture(number))
            archive.writestr(f"mirflickr/meta/tags/tags{number}.txt", "newyork\r\n")
        archive.writestr("mirflickr/meta/tags_raw/tags2.txt", "New York\r\nKöln\r\n")
        archive.writestr(
            "mirflickr/meta/license/license2.txt", "License: BY\r\nOwner name: Ann\r\n"
        )
    return stream.getvalue()


ZIP = collection()


def mirflickr(service, size=None):
    md5 = hashlib.md5(ZIP).hexdigest()
    return Mirflickr(url=f"{service.url}/m.zip", size=size or len(ZIP), md5=md5, client=client())


def test_names():
    assert open_source("starter:mirflickr").download_size() == 3_069_184_257
    assert isinstance(open_source("starter:commoncatalog:5,000"), Download)
    for name in ("starter:", "starter:commoncatalog", "starter:commoncatalog:0"):
        with pytest.raises(TagkinError, match="how many photos"):
            open_source(name)


def test_mirflickr_arrives_over_a_line_that_keeps_dropping():
    heard = []
    with serve(lambda request: ranged(request, ZIP, cut_after=9000)) as service:
        source = mirflickr(service)
        first, second = source.records(lambda *progress: heard.append(progress))
    assert heard == sorted(heard) and heard[-1] == (len(ZIP), len(ZIP))
    assert [k.text for r in (first, second) for k in r.listed.keywords] == [
        "New York",
        "Köln",
        "newyork",
    ]
    assert (first.listed.owner, first.listed.licence, first.listed.borrowed) == ("Ann", "BY", True)
    assert "Ann" in first.listed.credit and first.fetch() == picture(2)
    again = mirflickr(service)  # with the server gone
    assert again.download_size() == 0
    assert [record.file for record in again.records()] == [first.file, second.file]


@pytest.mark.parametrize("ranges", [True, False])
def test_a_download_resumes_in_a_later_run(ranges):
    answers = iter([Answer(ZIP, cut_after=9000), Answer(status=503), Answer(status=503)])
    with serve(lambda r: next(answers, ranged(r, ZIP) if ranges else Answer(ZIP))) as service:
        with pytest.raises(TagkinError, match="503"):
            list(mirflickr(service).records())
        assert mirflickr(service).download_size() == len(ZIP) - 9000
        assert len(list(mirflickr(service).records())) == 2
    assert service.requests[-1].headers["Range"] == "bytes=9000-"


@pytest.mark.parametrize(
    "served", [ZIP[::-1], ZIP + b"more", ZIP[:-5]], ids=["other", "long", "short"]
)
def test_a_wrong_download_is_discarded(served):
    with serve(lambda request: ranged(request, served)) as service:
        with pytest.raises(TagkinError, match=r"checksum|shorter"):
            list(mirflickr(service).records())
        assert mirflickr(service).download_size() == len(ZIP)


def test_a_download_that_cannot_fit_is_not_begun():
    with serve(lambda _: Answer()) as service, pytest.raises(TagkinError, match="lacks room"):
        list(mirflickr(service, size=10**18).records())
    assert not service.requests


def shard(first):
    rows = [
        {"photoid": n, "jpg": picture(n), "usertags": "new+york,k%C3%B6ln" if n % 5 else None,
         "unickname": "Ann+B", "uid": "1@N0", "licenseurl": "https://licence.example/by",
         "pageurl": f"http://www.flickr.com/photos/1@N0/{n}/"}
        for n in range(first, first + 20)
    ]  # fmt: skip
    stream = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(rows), stream, row_group_size=8)
    return stream.getvalue()


SHARDS = {
    f"{part}/least_dim_range=512-768/aspect_ratio_bucket=1-1/{n}.parquet": shard(100 * n)
    for n, part in enumerate([0, 0, 1])
}


def hub(request):
    """Lists one file a page, and redirects downloads, as the Hub does."""
    if request.path.startswith("/cdn/"):
        return ranged(request, SHARDS[request.path.removeprefix("/cdn/")])
    if "/resolve/main/" in request.path:
        return Answer(status=302, headers={"Location": "/cdn/" + request.target.split("/main/")[1]})
    folder = request.path.removeprefix("/api/datasets/common-canvas/commoncatalog-cc-by/tree/main")
    if not folder:
        parts = [{"type": "directory", "path": part} for part in "01"]
        return Answer([{"type": "file", "path": "README.md"}, *parts])
    inside = [path for path in SHARDS if path.startswith(folder[1:])]
    if not inside:
        return Answer(status=404)
    page = int(request.fields.get("cursor", 0))
    content = SHARDS[inside[page]]
    lfs = {"oid": hashlib.sha256(content).hexdigest(), "size": len(content)}
    onward = f'<http://127.0.0.1:0/behind-the-mirror?cursor={page + 1}>; rel="next"'
    link = {"Link": onward} if inside[page + 1 :] else {}
    return Answer([{"type": "file", "path": inside[page], "lfs": lfs}], headers=link)


def test_commoncatalog_says_the_size_first_and_takes_only_what_is_asked(tmp_path):
    sizes = [len(content) for content in SHARDS.values()]
    with serve(hub) as service:
        source = CommonCatalog(20, hub=service.url, client=client())
        assert (source.download_size(), source.count()) == (sum(sizes[:2]), 20)
        assert not list(tmp_path.iterdir())
        heard = []
        records = list(source.records(lambda *progress: heard.append(progress)))
        assert heard[-1] == (sum(sizes[:2]),) * 2

        more = CommonCatalog(1000, hub=service.url, client=client())
        assert (more.download_size(), more.count()) == (sizes[2], 48)
        assert [r.file for r in more.records()][:20] == [r.file for r in records]
    with ThreadPoolExecutor(4) as pool:
        pictures = list(pool.map(lambda record: record.fetch(), records))
    assert pictures == [picture(int(record.file.split("/")[-2])) for record in records]
    listed = records[0].listed
    assert [keyword.text for keyword in listed.keywords] == ["new york", "köln"]
    assert (listed.credit, listed.borrowed) == (f"Ann B, {records[0].file}", True)
    assert listed.licence == "https://licence.example/by"


ENDLESS = Answer([], headers={"Link": '<?cursor=1>; rel="next"'})


@pytest.mark.parametrize("answer", [Answer(status=404), Answer([]), Answer({"e": "x"}), ENDLESS])
def test_a_hub_without_the_collection(answer):
    with serve(lambda _: answer) as service, pytest.raises(TagkinError):
        CommonCatalog(5, hub=service.url, client=client()).download_size()
