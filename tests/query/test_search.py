"""Queries, held against small libraries whose every photo is known."""

import io
import json
import os
import random
import re
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenes import record, sample, vector
from tagged_photos import guess, keywords
from web_servers import TOKEN, serving

from tagkin import Library, TagkinError
from tagkin.metadata import Edit
from tagkin.store.index.building import Builder
from tagkin.web.app import api_app


def day(*date):
    return datetime(*date, tzinfo=UTC).timestamp()


PHOTOS = {
    "peak": (["Places|Nepal|Annapurna", "mountains"], {"taken": day(2017, 12, 31, 23, 59)}),
    "trek": (["nepal", "Annapurna Circuit"], {"taken": day(2018, 1, 1), "rating": 5}),
    "stupa": (["Nepal"], {"title": "Prayer-flags, at dusk", "place": (27.71, 85.32), "rating": 3}),
    "lake": (["nepal"], {"title": "Annapurna’s Café", "camera": "NIKON D300S"}),
    "quay": (["Places|Spain|Cádiz", "old town"], {"description": "Low tide", "rating": -1}),
    "tower": (["town", "old", "東京タワー", "C++"], {"place": (48.858, 2.294), "owner": "Jo"}),
    "anna": (["People|Anna Kowalski"], {"title": "Anna at home"}),
    "guessed": ([guess("dog")], {"place": (28.21, 83.99)}),
    "both": (["dogs", guess("Animals|cat")], {"taken": day(1969, 7, 20)}),
    "bare": ([], {}),
    "raw": (["darktable|format|nef"], {}),
}
NEPAL = "peak trek stupa lake"


@pytest.fixture(scope="module", params=["plain", "indexed"])
def archive(request, tmp_path_factory):
    with Library(tmp_path_factory.mktemp("archive"), encoder="vectors:768") as library:
        library.add(record("/old/gone.jpg", vector("gone"), ["nepal"], title="dusk"))
        library.add(record("/trips/bare.jpg", vector("bare"), ["nepal"]))
        if request.param == "indexed":
            Builder(library.store).force()
        library.add(
            record(f"/{'trips' if len(name) == 4 else 'rest'}/{name}.jpg", vector(name), w, **facts)
            for name, (w, facts) in PHOTOS.items()
        )
        library.remove("/old/gone.jpg")
        yield library


def names(matches):
    return [os.path.basename(match.file).partition(".")[0] for match in matches]


@pytest.mark.parametrize(
    ("query", "expected"),
    {
        "nepal": NEPAL,
        "nepal -annapurna": "stupa",
        "nepal –annapurna": "stupa",
        "nepal\u00a0−annapurna": "stupa",
        "nepal —'annapurna circuit'": "peak stupa lake",
        "keyword:‘old town’": "quay",
        "«old town»": "quay",
        "annapurna’s café": "lake",
        "People|Anna Kowalski": "anna",
        "People|Anna Kowalski home": "anna",
        "has:title -keyword:Anna Kowalski": "stupa lake",
        "keyword:old town": "tower",
        "near:48.86, 2.35, 5km old": "tower",
        "nepal AND NOT (annapurna OR dusk)": "",
        "the mountain of Nepal": "peak",
        "dog": "guessed both",
        "animals": "both",
        "cadiz OR dusk nepal": "quay stupa",
        "cafe, annapurna": "lake",
        "anna": "anna",
        '"old town"': "quay",
        "“prayer flags”": "stupa",
        '"dog"': "guessed",
        '"spain cadiz"': "",
        "東京": "tower",
        "keyword:annapurna": "peak",
        "keyword:c++": "tower",
        "keyword:dog": "",
        "keyword:Spain|Cádiz": "quay",
        "keyword:Spain": "",
        "guess:cat": "both",
        "under:places": "peak quay",
        "Places|Nepal": "peak",
        "title:annapurna": "lake",
        "title:flag": "",
        'description:"low tide"': "quay",
        "camera:d300s OR creator:jo": "lake tower",
        "folder:/trips file:lake": "lake",
        "date:2017": "peak",
        "date:2017-12-31": "peak",
        "date:2017-12..2018-01": "peak trek",
        "date:>2017": "trek",
        "date:..2017-12-30": "both",
        "nepal -date:2017": "trek stupa lake",
        "rating:3..": "trek stupa",
        "rating:>=4": "trek",
        "rating:rejected": "quay",
        "place:Nepal": f"{NEPAL} guessed",
        "place:Frankreich": "tower",
        "place:Spanien": "quay",
        "place:kathmandu": "stupa",
        "place:paris": "tower",
        "near:48.86,2.35,5km": "tower",
        "near:48.86,2.35,3km": "",
        "no:keywords": "bare raw",
        "only:guesses": "guessed",
        "has:guesses": "guessed both",
        "has:title no:gps": "lake anna",
    }.items(),
)
def test_a_query_finds_exactly_its_photos(archive, query, expected):
    found = archive.search(query)
    assert sorted(names(found)) == sorted(expected.split())
    assert found.total == len(found)


def test_order_totals_and_what_is_said_of_a_match(archive):
    found = archive.search("has:date", n=2)
    assert (names(found), found.total, found.is_exact) == (["trek", "peak"], 3, True)
    assert [(m.score, m.keywords, m.guesses) for m in archive.search("dog")] == [
        (1, ("dogs",), ("cat",)),
        (0.5, (), ("dog",)),
    ]
    (anna,) = archive.search("kowalski")
    assert (anna.keywords, anna.title) == ((), "… at home")
    assert names(archive.search("nepal", like=vector("lake") + vector("quay"), n=1)) == ["lake"]
    assert names(archive.search(like=vector("lake"), cutoff=0.9)) == ["lake"]


@pytest.mark.parametrize(
    ("query", "message"),
    {
        "(dog": "'(' is never closed",
        "dog)": "')' closes no bracket",
        "dog OR": "'OR' needs a word or a filter after it",
        "OR dog": "'OR' needs a word or a filter before it",
        "a - b": "'-' needs something right after it",
        "a --b": "'--' should be one minus sign",
        "a !b": "-b to leave the word out",
        '"old town': "lacks its closing quotation mark",
        "titel:x": "did you mean title:",
        "title: x": "'title:' needs something right after it",
        "zebra date:2019-13": "'date:2019-13' needs a date",
        "date:2021..2019": "ends before it starts",
        "rating:6": "needs a rating from 0 to 5",
        "near:91,0": "needs a latitude",
        "has:wings": "needs one of keywords",
        "place:Narnia": "no country, region or town",
        "folder:/trip": "holds none of the library's photos",
        "-looks:dog": "cannot follow NOT",
        "(" * 99: "nested more than",
        "a " * 1001: "at most 2,000 characters",
    }.items(),
    ids=lambda text: text[:20],
)
def test_a_bad_query_names_its_mistake(archive, query, message):
    with pytest.raises(TagkinError, match=re.escape(message)):
        archive.search(query)


def test_any_nesting_agrees_with_set_algebra(archive):
    leaves = "nepal", "annapurna", "dog", "has:gps", "rating:3..", "under:places", "date:2017"
    sets = {leaf: {*names(archive.search(leaf))} for leaf in leaves}
    chance = random.Random(0)

    def made_up(depth):
        if not depth:
            return (leaf := chance.choice(leaves)), sets[leaf]
        (a, one), (b, other) = made_up(depth - 1), made_up(chance.randrange(depth))
        choices = (f"({a} {b})", one & other), (f"({a} OR {b})", one | other)
        return chance.choice([*choices, (f"-({a})", PHOTOS.keys() - one)])

    for query, expected in (made_up(3) for _ in range(60)):
        assert {*names(archive.search(query))} == expected, query


PIECES = [*'()"-,:|. \n\0é東\ud800', "OR ", "NOT ", "dog", "date:", "9999", "keyword:", "title:"]


@given(st.lists(st.sampled_from([*PIECES, "under:", "near:", "file:", "folder:"]), max_size=7))
def test_any_text_is_answered_or_refused(archive, pieces):
    try:
        assert {*names(archive.search("".join(pieces)))} <= PHOTOS.keys()
    except TagkinError as error:
        assert str(error).startswith(("In the query", "Search by"))


def test_strangers_learn_nothing_private_from_which_photos_match(archive):
    with serving(api_app(archive, TOKEN)) as client:

        def ask(query):
            return client.get("/api/library/search", params={"words": query})

        for secret in "anna", "title:anna", '"kowalski"', "under:people", "people", "place:paris":
            assert ask(secret).json() == [], secret
            assert ask(f"has:title -{secret}").json() == ask("has:title").json(), secret
        assert [match["name"] for match in ask("nepal -annapurna").json()] == ["stupa.jpg"]
        assert {ask(query).status_code for query in ("near:1,1", "folder:/trips", "(")} == {422}


@pytest.fixture
def shoot(library, tmp_path):
    for name, file in ("chelsea", "tagged"), ("coffee", "cup"), ("rocket", "night"):
        sample(name).save(tmp_path / f"{file}.jpg")
    sample("chelsea", 9).save(tmp_path / "bare.jpg")
    edits = {"tagged": ["cat", "Places|New York"], "cup": [guess("coffee")], "night": ["night"]}
    library.write({tmp_path / f"{name}.jpg": Edit(words) for name, words in edits.items()})
    library.add(*tmp_path.glob("*.jpg"))
    return tmp_path


def test_looks_have_a_cut_off_and_are_marked(library, shoot):
    found = library.search("cat", n=200)
    assert [*zip(names(found), (m.by_looks for m in found), strict=True)] == [
        ("tagged", False),
        ("bare", True),
    ]
    assert names(library.search("cat", exact=True)) == ["tagged"]
    assert names(library.search("cat -keyword:cat")) == ["bare"]
    assert names(library.search("cat", cutoff=0.5)) == ["tagged"]
    assert len(library.search("cat", cutoff=0)) == 4
    assert names(library.search("looks:rocket")) == ["night"]
    assert library.search("tractor") == []


def test_results_pipe_into_write_confirm_and_export(tagkin, shoot, monkeypatch):
    def piped(search, *command):
        found = tagkin("search", *search)[1]
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(found.encode())))
        return tagkin(*command)

    paths = "--format", "paths"
    assert piped(["has:keywords", "-night", "-cat", *paths], "confirm", "-")[0] == 0
    assert keywords(shoot / "cup.jpg") == ["coffee"]
    assert piped(["no:keywords", "--format", "jsonl"], "write", "-", "--keyword", "pet")[0] == 0
    assert keywords(shoot / "bare.jpg") == ["pet"]
    piped(["under:New York", *paths], "export", "-", "--agency", "adobe", "-o", shoot / "a.csv")
    assert re.findall(r"\w+\.jpg", (shoot / "a.csv").read_text("utf-8")) == ["tagged.jpg"]
    for search, message in (["tractor", *paths], "names no photos"), (["pet"], "--format paths"):
        status, _, errors = piped(search, "write", "-", "--keyword", "wrong")
        assert (status, message in errors) == (2, True)
    for query in "keyword:'new york'", "keyword:“new york”", "has:keywords –night –coffee –pet":
        assert tagkin("search", query, *paths)[1] == f"{shoot / 'tagged.jpg'}\n"
    assert "--exact for the option" in tagkin("search", "cat", "-exact")[2]
    assert "in capitals" in tagkin("search", "night", "not", "cat", "--exact")[2]
    _, out, errors = tagkin("search", "has:keywords", "-n1", "--format", "jsonl")
    assert "first 1 of 4" in errors and json.loads(out)["by_looks"] is False


def test_saved_results_follow_their_pictures(tagkin, shoot, monkeypatch):
    found = tagkin("search", "keyword:night", "--format", "jsonl")[1]

    def write(word):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(found.encode())))
        return tagkin("write", "-", "--keyword", word)

    (shoot / "night.jpg").rename(shoot / "launch.jpg")
    (shoot / "bare.jpg").rename(shoot / "night.jpg")
    assert write("rocket")[0] == 0
    assert keywords(shoot / "launch.jpg") == ["night", "rocket"]
    (shoot / "launch.jpg").unlink()
    status, _, errors = write("smoke")
    assert (status, "another picture has this name" in errors) == (2, True)
    assert keywords(shoot / "night.jpg") == []
