import time
from math import sqrt

import pytest
from loopback_service import Answer, serve
from paper_cases import library_of, library_without_a_model
from pytest import approx
from scenes import scene_records, vector

from tagkin import TagkinError
from tagkin.network import WebClient
from tagkin.records import Keyword, Origin
from tagkin.relations import snippet_services as services
from tagkin.relations.snippet_corpus import Corpus
from tagkin.relations.snippet_services import Searxng, Wikipedia
from tagkin.relations.snippets import anchor_terms


def hasty(service):
    return WebClient(service, backoff=0, attempts=3)


def wiki_page(snippets, **more):
    return Answer({"query": {"search": [{"snippet": text} for text in snippets]}, **more})


def searx_page(snippets, down=()):
    results = [{"url": f"urn:{text}", "content": text} for text in snippets]
    return Answer({"results": results, "unresponsive_engines": [*down]})


def in_turn(*answers):
    left = iter(answers)
    return lambda request: next(left)


@pytest.fixture
def plain(tmp_path):
    with library_without_a_model(tmp_path / "library") as opened:
        yield opened


@pytest.fixture
def unpaced(monkeypatch):
    for name in "WIKIPEDIA_INTERVAL", "ANONYMOUS_INTERVAL", "SEARXNG_INTERVAL":
        monkeypatch.setattr(services, name, 0)


def test_anchor_terms_are_normalised_snippet_by_snippet():
    snippets = ["The towers of Paris, and a tower.", "Towering!", "of the"]
    assert anchor_terms(snippets) == approx({"tower": (2 / 3 + 1) / 2, "pari": 1 / 3 / 2})


def test_both_spellings_of_an_accent_are_one_term():
    assert anchor_terms(["Köln Ko\u0308ln"]) == {"köln": 1}


def test_relatedness_is_the_cosine_of_anchor_vectors(tmp_path):
    snippets = {"eiffel": ["iron tower", "tower"], "pylon": ["iron iron wire"], "soup": []}
    with (
        library_of(tmp_path / "l", [*snippets]) as library,
        serve(lambda request: wiki_page(snippets[request.fields["srsearch"]])) as service,
    ):
        report = library.fetch_snippets(Wikipedia(service.url, client=hasty("Wikipedia")))
        (found,) = library.related("eiffel", relations="snippets")
    assert (report.fetched, report.empty) == (3, 1)
    # (iron 1/4, tower 3/4) and (iron 2/3, wire 1/3)
    assert (found.keyword, found.score) == ("pylon", approx(1 / sqrt(10) * 2 / sqrt(5)))


def test_wikipedia_pages_to_fifty_and_drops_markup():
    def respond(request):
        start = int(request.fields.get("sroffset", 0))
        hits = [f'<span class="searchmatch">A</span> &amp; {n}' for n in range(start, start + 20)]
        return wiki_page(hits, **{"continue": {"sroffset": start + 20, "continue": "-||"}})

    with serve(respond) as service:
        found = Wikipedia(service.url, "me@example.org", hasty("Wikipedia")).search("a")
    assert found == [f"A & {n}" for n in range(50)]
    assert len(service.requests) == 3
    assert "(me@example.org)" in service.requests[0].headers["User-Agent"]


@pytest.mark.parametrize("code", ["cirrussearch-too-busy-error", "cirrussearch-backend-error"])
def test_wikipedia_is_asked_again_when_busy(code):
    answers = in_turn(
        Answer(b"", 429, {"Retry-After": 0}),
        Answer({"error": {"code": code}}),
        wiki_page(["at last"]),
    )
    with serve(answers) as service:
        assert Wikipedia(service.url, client=hasty("Wikipedia")).search("a") == ["at last"]


@pytest.mark.parametrize(
    ("make", "seconds"),
    [
        (lambda url: Wikipedia(url, "me@example.org"), 60 / 200),
        (Wikipedia, 60 / 10),
        (Searxng, 1),
    ],
)
def test_requests_keep_to_the_services_pace(monkeypatch, make, seconds):
    clock, starts = [0.0], []
    monkeypatch.setattr(time, "monotonic", lambda: clock[0])
    monkeypatch.setattr(time, "sleep", lambda pause: clock.__setitem__(0, clock[0] + pause))
    empty = Answer({"query": {"search": []}, "results": []})
    with serve(lambda request: starts.append(clock[0]) or empty) as service:
        source = make(service.url)
        assert source.search("a") == source.search("b") == []
    assert starts[1] - starts[0] >= seconds


@pytest.mark.parametrize(
    ("kind", "answer", "cause"),
    [
        (Wikipedia, Answer({"error": {"code": "readapidenied"}}), "readapidenied"),
        (Wikipedia, Answer(b"<html>"), "JSON"),
        (Wikipedia, Answer([1]), "not a list of results"),
        (Wikipedia, Answer(b"", 503), "503"),
        (Searxng, Answer(b"", 403), "search.formats"),
        (Searxng, Answer(b"", 429), "limiter"),
        (Searxng, Answer({"results": ["text"]}), "not a list of results"),
    ],
)
def test_a_failing_service_is_explained(kind, answer, cause):
    with serve(lambda request: answer) as service, pytest.raises(TagkinError, match=cause):
        kind(service.url, client=hasty("It")).search("a")


def test_searxng_pages_until_nothing_is_new():
    pages = searx_page(["a", "b", ""]), searx_page(["b", "c"]), searx_page(["c"])
    with serve(in_turn(*pages)) as service:
        assert Searxng(f"{service.url}/", hasty("SearXNG")).search("x") == ["a", "b", "c"]
    assert [(r.path, r.fields["pageno"]) for r in service.requests] == [
        ("/search", n) for n in "123"
    ]


def test_a_password_is_sent_but_neither_stored_nor_logged(tmp_path, caplog):
    caplog.set_level("DEBUG")
    with library_of(tmp_path / "l", ["ant"]) as library, serve(lambda _: searx_page([])) as service:
        pasted = service.url.replace("//", "//me:hunter%402@") + "/search?q=test"
        library.fetch_snippets(Searxng(pasted, hasty("SearXNG")))
    (request,) = service.requests
    assert (request.path, request.fields["q"]) == ("/search", "ant")
    assert request.headers["Authorization"] == "Basic bWU6aHVudGVyQDI="
    assert "hunter" not in caplog.text
    assert b"hunter" not in (library.path / "snippets.sqlite").read_bytes()


def test_an_interrupted_fetch_resumes(tmp_path):
    answers = in_turn(wiki_page(["x"]), wiki_page([]), Answer(b"", 403), wiki_page(["x"]))
    with library_of(tmp_path / "l", ["ant bee cow", "ant bee", "ant"]) as library:
        with serve(answers) as service:
            source = Wikipedia(service.url, client=hasty("Wikipedia"))
            with pytest.raises(TagkinError, match="1 of 3 words are left"):
                library.fetch_snippets(source)
            assert library.related("ant", relations="snippets") == []
            assert [library.fetch_snippets(source).fetched for _ in range(2)] == [1, 0]
        assert library.related("ant", relations="snippets")[0].keyword == "cow"
    assert [r.fields["srsearch"] for r in service.requests] == ["ant", "bee", "cow", "cow"]


def test_silence_from_broken_engines_is_not_cached(tagkin, tmp_path, unpaced):
    library_of(tmp_path / "library", ["ant bee", "ant"]).close()
    answers = in_turn(searx_page([], [["google", "timeout"]]), searx_page([]), searx_page([]))
    with serve(answers) as service:
        status, _, error = tagkin("snippets", "--searxng", service.url)
        assert (status, error.split(":")[0]) == (1, "ant")
        assert tagkin("snippets", "--searxng", service.url)[0] == 0
    assert [request.fields["q"] for request in service.requests] == ["ant", "bee", "ant"]


def test_only_public_words_are_sent_and_only_when_asked(plain, tagkin, unpaced):
    private = [
        "People|Smiths|Annika",
        "annika",
        "Smiths",
        "Annika's birthday",
        Keyword(("Rose",), person=True),
        "roses",
        Keyword(("clinic",), private=True),
        "darktable|exported",
        "Acme-Corp",
        Keyword(("giraffe",), Origin.GUESS),
    ]
    plain.add(scene_records(2, {"beach": ["Beach", "!g intitle:sand", *private]}))
    plain.configure(blocked=["acme corp"], allowed=["Annika"])
    with serve(lambda request: wiki_page([])) as service:
        _, listed, _ = tagkin("snippets", "--wikipedia", service.url, "--dry-run")
        assert not service.requests
        assert tagkin("snippets", "--wikipedia", service.url)[0] == 0
        plain.suggest(vector("beach"), method="consistency", relations="snippets")
    sent = [request.fields["srsearch"] for request in service.requests]
    assert sorted(sent) == sorted(listed.splitlines()) == ["beach", "g intitle sand"]


def test_a_local_corpus(tagkin, tmp_path):
    library_of(tmp_path / "library", ["sanfrancisco", "goldengate", "soup", "soup"]).close()
    (corpus := tmp_path / "corpus").mkdir()
    text = "The Golden Gate spans a strait at San Francisco.\r\n\r\nSoups are served hot.\r\n"
    (corpus / "notes.TXT").write_text(text, encoding="utf-16")
    assert "snippets" in tagkin("related", "soup", "--relations", "snippets")[2]
    assert tagkin("snippets", "--corpus", corpus, "--most", 1, "--dry-run")[1] == "soup\n"
    assert tagkin("snippets", "--corpus", corpus)[:2] == (
        0,
        "Searched for 3 words; 0 had no snippets.\n",
    )
    assert tagkin("related", "sanfrancisco", "--relations", "snippets")[1] == "1.00  goldengate\n"
    assert Corpus(corpus).search('soup" OR "gate') == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "one source"),
        (["--searxng", "x", "--corpus", "y"], "one source"),
        (["--searxng", "not an address"], "http://"),
        (["--wikipedia", "E N"], "language"),
        (["--wikipedia", "http://127.0.0.1", "--contact", "a@b\nX: y"], "contact"),
        (["--corpus", "nowhere"], "nowhere"),
    ],
)
def test_wrong_use(tagkin, arguments, cause):
    status, _, error = tagkin("snippets", "--dry-run", *arguments)
    assert status == 2
    assert cause in error
