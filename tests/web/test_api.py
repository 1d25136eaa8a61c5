"""The API of `tagkin serve`."""

import io
import ntpath
import select
import socket
from contextlib import ExitStack
from types import SimpleNamespace

import httpx2
import pytest
from photo_samples import jpeg_claiming
from PIL import Image
from tagged_photos import exiftool
from web_servers import TOKEN, jpeg, open_library, put_photo, serving, until

from tagkin import folders
from tagkin.web import limits
from tagkin.web.app import api_app

PRIVATE = "People|Smiths|Zenobia"


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    place = tmp_path_factory.mktemp("api")
    put_photo(place / "root/cats/a.jpg", "chelsea", 4, ["Animals|cat", "sofa", PRIVATE])
    put_photo(
        place / "root/cats/b.jpg",
        "chelsea",
        8,
        ["cat", "sofa", "Zenobia", "Smiths", "Zenobia's cat"],
    )
    put_photo(place / "root/cup.jpg", "coffee", 0, ["coffee", "cup"])
    put_photo(place / "outside/secret.jpg", "rocket", 0, ["rocket"])
    (place / "root/linked").symlink_to(place / "outside")
    (place / "root/linked.jpg").symlink_to(place / "outside/secret.jpg")
    (place / "root/list.csv").write_text(f"file,keywords\n{place}/outside/secret.jpg,rocket\n")
    return place


@pytest.fixture(scope="module")
def api(place):
    with (
        open_library(place / "library") as library,
        serving(api_app(library, TOKEN, [place / "root"], ["photos.example"])) as client,
    ):
        assert client.post("/api/library/paths", json={"path": "."}).json()["added"] == 3
        yield client


@pytest.fixture(scope="module")
def cat(api):
    return api.post("/api/photos", content=jpeg("chelsea")).json()["photo"]


def words(answer):
    return [entry["keyword"] for entry in answer["keywords"]]


def ask(api, photo, **question):
    return api.post(f"/api/photos/{photo}/suggestions", json=question).raise_for_status().json()


def search(api, **query):
    return api.get("/api/library/search", params=query).raise_for_status().json()


def test_an_upload_gets_its_neighbours_words_as_bytes_or_as_a_form(api):
    plain = api.post("/api/photos?n=20", content=jpeg("chelsea")).json()
    form = api.post("/api/photos?n=20", files={"file": ("x.jpg", jpeg("chelsea"))}).json()
    assert len(words(plain)) == 20
    assert "cat" in words(plain)
    assert form["keywords"] == plain["keywords"]


def test_accepted_words_come_first_and_rejected_ones_never(api, cat):
    answer = ask(api, cat, accept={"window": 0.5}, reject=["Cats"], n=10)
    first = answer["keywords"][0]
    assert (first["keyword"], first["score"], first["accepted"]) == ("window", 0.5, True)
    assert "cat" not in words(answer)
    assert "cat" in words(ask(api, cat)), "the server keeps no verdicts"


def test_a_neighbour_can_be_seen_and_struck_out(api, cat):
    voters = ask(api, cat, why="sofa")["voters"]
    assert {voter["name"] for voter in voters} == {"a.jpg", "b.jpg"}
    preview = api.get(f"/api/library/photos/{voters[0]['id']}/preview").content
    assert Image.open(io.BytesIO(preview)).width == 400
    assert b"sofa" not in preview
    left = ask(api, cat, why="sofa", without=[voters[0]["id"]])["voters"]
    assert [voter["id"] for voter in left] == [voters[1]["id"]]


def test_an_uploads_own_keywords_count_as_accepted(api, tmp_path):
    photo = put_photo(tmp_path / "x.jpg", "rocket", 2, ["night"])
    answer = api.post("/api/photos", content=photo.read_bytes()).json()
    assert [entry["keyword"] for entry in answer["keywords"] if entry["accepted"]] == ["night"]
    hidden = ask(api, answer["photo"], ignore_existing=True)
    assert not any(entry["accepted"] for entry in hidden["keywords"])


def test_nothing_tells_a_private_keyword_or_a_folder(api, cat, place):
    answers = [
        ask(api, cat, n=1000, why="cat"),
        search(api, like=cat),
        search(api, words="cat"),
        api.get("/api/library/keywords?typed=zen").json(),
        api.get("/api/library/keywords?typed=smi").json(),
        api.get("/api/library").json(),
    ]
    for secret in ("Zenobia", "Smiths", str(place)):
        assert secret not in str(answers)
    assert ask(api, cat, why="Zenobia")["voters"] == []
    assert search(api, words="zenobia") == search(api, words="zenobia", cutoff=0) == []


def test_a_copy_of_a_library_photo_does_not_reveal_its_sidecar(api, place):
    photo = put_photo(place / "root/later/moon.jpg", "moon")
    exiftool().set(photo.with_suffix(".xmp"), f"-XMP-lr:HierarchicalSubject={PRIVATE}")
    api.post("/api/library/paths", json={"path": str(photo)}).raise_for_status()
    answer = api.post("/api/photos", content=photo.read_bytes())
    found = search(api, like=answer.json()["photo"])[0]
    api.delete(f"/api/library/photos/{found['id']}").raise_for_status()
    assert found["name"] == "moon.jpg"
    assert "Zenobia" not in answer.text
    assert photo.exists()


def test_completion_puts_the_librarys_words_first(api):
    found = api.get("/api/library/keywords?typed=CA").json()
    assert found[0] == {"keyword": "cat", "path": ["Animals", "cat"], "photos": 2}
    assert len(found) == 8


def test_an_upload_is_added_replaced_and_removed_by_name(api, place):
    photo = api.post("/api/photos", content=jpeg("rocket", 5)).json()["photo"]
    name = f"../../../../../../../..{place}/root/cup.jpg"
    for keywords in (["tower"], ["rocket", "night"]):
        entry = {"photo": photo, "name": name, "keywords": keywords}
        number = api.post("/api/library/photos", json=entry).json()["id"]
        found = search(api, like=photo)[0]
        assert (found["id"], found["name"], found["keywords"]) == (number, name, keywords)
    assert api.get(f"/api/library/photos/{number}/preview").status_code == 404
    assert api.delete("/api/library/photos", params={"name": name}).status_code == 204
    assert api.delete("/api/library/photos", params={"name": name}).status_code == 404
    assert api.get("/api/library").json()["photos"] == 3


@pytest.mark.parametrize("path", ["../outside", "linked", "linked.jpg", "{}/outside", "{}/root2"])
def test_a_path_outside_the_roots_is_refused(api, place, path):
    assert api.post("/api/library/paths", json={"path": path.format(place)}).status_code == 403


def test_windows_never_resolves_a_share_that_is_no_root(monkeypatch):
    resolved = []
    windows = SimpleNamespace(**vars(ntpath))
    windows.realpath = lambda path: resolved.append(path) or path
    monkeypatch.setattr(folders, "os", SimpleNamespace(path=windows))
    assert not folders.is_inside("//other/share/a.jpg", r"\\nas\photos")
    assert not folders.is_inside(r"\\?\UNC\other\share\a.jpg", r"C:\photos")
    assert not resolved
    assert folders.is_inside(r"\\nas\photos\a.jpg", r"\\nas\photos")


def test_a_manifest_cannot_bring_in_other_files(api):
    report = api.post("/api/library/paths", json={"path": "list.csv"}).json()
    assert (report["added"], len(report["failures"])) == (0, 1)


def test_the_review_pages_routes_are_absent(api, place):
    assert api.post("/api/shoot/additions", json={"path": str(place)}).status_code == 404


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Authorization": ""}, 401),
        ({"Authorization": f"Bearer {TOKEN}x"}, 401),
        ({"Authorization": b"Bearer \xff"}, 401),
        ({"Host": "other.example"}, 403),
        ({"Host": "127.0.0.1.other.example"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),
        ({"Host": "photos.example"}, 200),
    ],
)
def test_token_host_and_origin_are_checked(api, headers, status):
    assert api.get("/api/library", headers=headers).status_code == status


def test_only_health_and_docs_are_open_without_a_token(api):
    with httpx2.Client(base_url=api.base_url, trust_env=False) as stranger:
        spec = stranger.get("/openapi.json").json()
        assert stranger.get("/health").json() == {"status": "ok"}
        assert "default-src 'none'" in stranger.get("/docs").headers["content-security-policy"]
        for path in spec["paths"].keys() - {"/health"}:
            for method in spec["paths"][path]:
                assert stranger.request(method, path).status_code == 401
        assert stranger.get(f"/api/library?token={TOKEN}").status_code == 200
        assert stranger.post(f"/api/photos?token={TOKEN}").status_code == 401
        for path in ("%2e%2e/guard.py", "%00", "x" * 300):
            assert stranger.get(f"/static/{path}").status_code == 404


@pytest.mark.parametrize(
    ("content", "status"),
    [(b"", 422), (b"not a photo", 422), (jpeg_claiming(20_000, 20_000), 413)],
    ids=["empty", "text", "400 megapixels"],
)
def test_an_unusable_upload_is_refused_with_its_cause(api, content, status):
    response = api.post("/api/photos", content=content)
    assert response.status_code == status
    assert response.json()["detail"].startswith("The photo cannot be used: ")


@pytest.mark.parametrize(
    "body",
    [
        b"{",
        b"[" * 100_000,
        b'{"accept": ["\\ud800"]}',
        b'{"\\ud800": 1}',
        b'{"method": "\\ud800"}',
        b'{"accept": {"cat": NaN}}',
        b'{"accept": ["cat"], "reject": ["cats"]}',
        b'{"acept": ["cat"]}',
        b'{"vocabulary": "words.txt"}',
        b"\xff\xfe",
    ],
    ids=lambda body: ascii(body[:20]),
)
def test_a_malformed_question_gets_a_sentence(api, cat, body):
    headers = {"Content-Type": "application/json"}
    response = api.post(f"/api/photos/{cat}/suggestions", content=body, headers=headers)
    assert response.status_code in (400, 422)
    assert isinstance(response.json()["detail"], str)
    assert "function-after" not in response.text


def test_a_question_of_the_wrong_type_or_size_is_told_so(api, cat):
    url, many = f"/api/photos/{cat}/suggestions", dict.fromkeys(map(str, range(1001)), 9)
    assert "Content-Type" in api.post(url, data={"n": 3}).json()["detail"]
    for question in (many, {"accept": many}, {"shoot": [many]}):
        assert "at most 1,000 entries" in api.post(url, json=question).json()["detail"]


def start_upload(api, length):
    """A connection that has sent its headers, and none of its body."""
    connection = socket.create_connection((api.base_url.host, api.base_url.port), 30)
    headers = f"Host: localhost\r\nAuthorization: Bearer {TOKEN}\r\nContent-Length: {length}"
    connection.sendall(f"POST /api/photos HTTP/1.1\r\n{headers}\r\n\r\n".encode())
    return connection


def test_a_large_upload_is_refused_before_it_is_sent(api, monkeypatch):
    with start_upload(api, limits.UPLOAD_BYTES + 1) as connection:
        assert connection.recv(12) == b"HTTP/1.1 413"
    monkeypatch.setattr(limits, "UPLOAD_BYTES", 1000)
    assert api.post("/api/photos", content=iter([b"x" * 600] * 2)).status_code == 413


def test_an_upload_that_stalls_loses_its_place(api, monkeypatch):
    monkeypatch.setattr(limits, "SILENT_SECONDS", 0.05)
    with start_upload(api, 10) as connection:
        assert connection.recv(12) == b"HTTP/1.1 408"


def test_a_full_queue_refuses_uploads_and_still_answers_questions(api, cat, monkeypatch):
    monkeypatch.setattr(limits, "WAITING", 2)
    with ExitStack() as stack:
        connections = [stack.enter_context(start_upload(api, 10)) for _ in range(3)]
        (refused,), _, _ = select.select(connections, [], [], 30)
        head = refused.recv(4096)
        assert head.startswith(b"HTTP/1.1 503")
        assert b"retry-after: 1" in head
        assert words(ask(api, cat))
    until(lambda: api.post("/api/photos", content=jpeg("rocket")).status_code == 200)
