"""A folder with every file that the docs' examples name."""

import json
import shutil
from functools import cache
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from catalogue_samples import digikam, lightroom
from photo_samples import dng, encoded
from scenes import sample
from tagged_photos import packet, subject

from tagkin import Library
from tagkin.encoders import open_encoder
from tagkin.web import listener

PORTFOLIO = {
    "chelsea": "cat pet fur whiskers animal",
    "coffee": "coffee cup drink espresso spoon",
    "astronaut": "astronaut woman flag portrait",
    "rocket": "rocket sky night",
    "brick": "brick wall texture",
    "grass": "grass texture",
    "gravel": "gravel beach texture",
    "coins": "coin money",
    "camera": "man camera tripod",
    "moon": "moon night",
}
TITLE = '<dc:title><rdf:Alt><rdf:li xml:lang="x-default">A photo</rdf:li></rdf:Alt></dc:title>'
_loaded_once = cache(open_encoder)


def put(path, name, keywords=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    xmp = packet(subject(*keywords.split()) + TITLE) if keywords else b""
    path.write_bytes(encoded(sample(name), quality=95, xmp=xmp))


@pytest.fixture(scope="module")
def encoder_loaded_once():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("tagkin.encoders.open_encoder", _loaded_once)
        patch.setattr("tagkin.workspace.encoder.open_encoder", _loaded_once)
        yield


@pytest.fixture(scope="module")
def files(tmp_path_factory, encoder_loaded_once):
    """The photos repeat, since the library then needs no model to know their vectors."""
    folder = tmp_path_factory.mktemp("files")
    for name, keywords in PORTFOLIO.items():
        put(folder / f"portfolio/{name}.jpg", name, keywords)
    for shoot in "new", "intake", "Pictures/new", "Pictures/lisbon":
        put(folder / shoot / "cup.jpg", "coffee")
        put(folder / shoot / "cat.jpg", "chelsea")
    put(folder / "shoot/cat.jpg", "chelsea", PORTFOLIO["chelsea"])
    put(folder / "family/cat.jpg", "chelsea", "cat pet")
    for name in "new.jpg", "a.jpg", "cat.jpg", "catalogued/007.jpg":
        put(folder / name, "chelsea")
    (folder / "catalogued/trip").mkdir()
    for name in "b.nef", "catalogued/trip/a.NEF":
        (folder / name).write_bytes(dng(sample("coffee").resize((96, 64))))

    rows = [
        {"file": f"portfolio/{name}.jpg", "keywords": k.split()} for name, k in PORTFOLIO.items()
    ]
    pq.write_table(pa.Table.from_pylist(rows), folder / "holdings.parquet")
    lists = [["sanfrancisco", "fog"], ["sanfrancsico", "fog"]] * 3
    (folder / "notes").mkdir()
    for name, lines in {
        "tags.jsonl": [json.dumps({"keywords": words}) for words in lists],
        "thesaurus.txt": ["[Animals]", "\tcat", "coffee"],
        "notes/paris.txt": ["A cat looks at the Eiffel tower at night."],
    }.items():
        (folder / name).write_text("\n".join(lines), "utf-8")
    return folder


@pytest.fixture
def empty_desk(files, tmp_path, monkeypatch):
    """The current folder and the home folder, with those files. Servers start, and then stop."""
    desk = Path(shutil.copytree(files, tmp_path / "desk"))
    lightroom(desk / "Catalog.lrcat", (desk / "catalogued").as_posix())
    digikam(desk / "digikam4.db", f"volumeid:?path={desk / 'catalogued'}", "/")
    monkeypatch.chdir(desk)

    async def stop_at_once(server):
        assert server.started

    listen = listener.listen
    monkeypatch.setattr(listener, "listen", lambda host, _, *token: listen(host, 0, *token))
    monkeypatch.setattr("webbrowser.open", lambda url: True)
    monkeypatch.setattr("sys.setswitchinterval", lambda seconds: None)
    monkeypatch.setattr("uvicorn.Server.main_loop", stop_at_once)
    return desk


@pytest.fixture(scope="module")
def portfolio(files, tmp_path_factory):
    with Library(tmp_path_factory.mktemp("portfolio")) as library:
        assert not library.add(files / "portfolio").failures
    return library.path


@pytest.fixture
def desk(empty_desk, portfolio, tmp_path):
    """As above, and the usual library holds the portfolio."""
    shutil.copytree(portfolio, tmp_path / "library")
    return empty_desk
