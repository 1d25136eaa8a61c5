"""One library, and every way by which a word can leave it."""

import json
import re
import sqlite3
from contextlib import closing
from functools import cache
from types import SimpleNamespace

import pytest
from scenes import record, vector, words
from stock_shoots import SEVEN, causes, config, rows  # noqa: F401
from tagged_photos import exiftool
from web_servers import TOKEN, put_photo, reviewing, serving

from tagkin import Library
from tagkin.evaluation import Threshold
from tagkin.library import Feedback, lightroom_list
from tagkin.library.uploads import make_copies
from tagkin.records import Keyword, Origin
from tagkin.web.app import api_app

MARKS = [
    "People|Anna Kowalski",
    "People|田中",
    "People|Smithsons|Zoë Müller",
    "Private|Acme Ltd|Job 17",
    "darktable|style|warm",
]
# A flat keyword on photos that mark nothing, and what of it must never be seen.
SECRETS = {
    "Anna's birthday": "anna",
    "Kowalski family": "kowalski",
    "Anna+Tom": "anna",
    "KowalskiAnna2019": "kowalski",
    "田中さんの誕生日": "田中",
    "Smithsons": "smithson",
    "zoe mueller": "mueller",
    "Acme Ltd party": "acme",
    "Quillon at home": "quillon",  # from a face region
    "Project Nightjar": "nightjar",  # a catalogue's flag
    "51.5074 -0.1278": "51.5074",
    "me@example.org": "example.org",
}
PUBLIC = [*SEVEN, "Hats"]


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ways")
    flat = [*SEVEN, "~5~ENTITIES|Hats", *SECRETS]
    put_photo(folder / "old/marks.jpg", "chelsea", 2, [*SEVEN, *MARKS, "darktable", "style"])
    put_photo(folder / "old/kowalski_01.jpg", "chelsea", 4, [*flat, "Marek Novak"])
    title = "-XMP-dc:Title=A cat on Anna's lap"
    exiftool().set(put_photo(folder / "old/flat.jpg", "chelsea", 6, flat), title)
    flag = Keyword(("Project Nightjar",), Origin.LISTING, private=True)
    with Library(folder / "library", encoder="classic") as library:
        library.add(folder / "old")
        seen = library.look(put_photo(folder / "new/a.jpg", "chelsea"))
        library.add(record("/catalogued.jpg", seen.vector, ["cat", flag], people=("Quillon",)))
        with serving(api_app(library, TOKEN)) as client:
            yield SimpleNamespace(library=library, folder=folder, photo=seen, client=client)


def suggestions(world):
    methods = "blend", "votes", "consistency", "commonest"
    found = (world.library.suggest(world.photo, 100, method=method) for method in methods)
    return [[entry.path for entry in one] for one in found]


def explanations(world):
    found = world.library.suggest(world.photo).as_dict(explain=True)
    return [found["withheld"], [neighbour["keywords"] for neighbour in found["neighbours"]]]


def shoot(world):
    other = world.library.look(world.folder / "old/flat.jpg")
    ticks = Feedback.of([*PUBLIC, *(f"{secret} again" for secret in SECRETS)])
    return words(world.library.suggest(world.photo, 100, shoot=[(other, ticks)]))


def completion(world):
    return [[word.path for word in world.library.complete(t[:2], 50)] for t in (*SECRETS, *PUBLIC)]


def search(world):
    return [(match.keywords, match.guesses, match.title) for match in world.library.search("cat")]


def keyword_lists(world):
    merges = [merge.change for merge in world.library.proposed_merges()]
    return [[entry.path for entry in world.library.keywords()], merges]


def list_for_lightroom(world):
    return lightroom_list(world.library.keywords())[0]


def related(world):
    return [word.keyword for word in world.library.related("cat", 100)]


def snippet_queries(world):
    return world.library.snippet_queries(SimpleNamespace(name="anywhere"))


def http(world):
    upload = world.client.post("/api/photos", content=(world.folder / "old/flat.jpg").read_bytes())
    asked = f"/api/photos/{upload.json()['photo']}/suggestions"
    found = world.client.get("/api/library/search", params={"words": "cat"})
    typed = world.client.get("/api/library/keywords", params={"typed": "k"})
    voters = world.client.post(asked, json={"why": "cat", "ignore_existing": True}).json()
    return [upload.json()["keywords"], found.json(), typed.json(), {**voters, "photo": ""}]


def csv(world):
    return world.library.export(world.folder / "old", agency="vecteezy").sheets


def upload_copies(world):
    export = world.library.export(world.folder / "old", agency="vecteezy")
    made = make_copies(export, world.folder / "copies").made
    return [
        (copy.name, copy.read_bytes().decode(errors="ignore").partition("</x:")[0]) for copy in made
    ]


def proposals(world):
    with world.library.review(world.folder / "new") as review:
        return [vars(review.propose("a.jpg")), review.filling("a.jpg", "adobe")]


@cache
def larger_library(folder):
    """One cat photo lacks the secrets that all others have, and one beach photo has them."""
    flat = [*SECRETS, "whiskers", "hats", "Marek Novak"]
    flag = Keyword(("Project Nightjar",), Origin.LISTING, private=True)
    with Library(folder / "larger", encoder="vectors:768") as library:
        library.add(
            record("/marks.jpg", vector("other"), [*MARKS, flag], people=("Quillon",)),
            (
                record(f"/{scene}{n}.jpg", vector(scene, n), [scene, *flat * has])
                for scene in ("cat", "beach")
                for n in range(30)
                for has in [(scene == "cat") == bool(n)]
            ),
        )
        library.configure(allowed=["Acme Ltd party", "Kowalski family"])
    return library


def missing_words(world):
    return [found.keyword for found in larger_library(world.folder).audit("missing")]


def doubtful_words(world):
    return [found.keyword for found in larger_library(world.folder).audit("doubtful")]


def guesses(world):
    found = larger_library(world.folder).suggest(vector("cat", 99), vocabulary="library")
    return [keyword.path for keyword in Threshold(0, "").guesses(found)]


WAYS_TO_OTHER_PHOTOS = [
    missing_words,
    doubtful_words,
    guesses,
    suggestions,
    proposals,
    shoot,
    completion,
    related,
    snippet_queries,
    http,
]


@pytest.mark.parametrize(
    "way",
    [
        *WAYS_TO_OTHER_PHOTOS,
        explanations,
        search,
        keyword_lists,
        list_for_lightroom,
        csv,
        upload_copies,
    ],
)
def test_no_secret_leaves_and_ordinary_words_do(world, way):
    said = json.dumps(way(world), ensure_ascii=False).lower()
    said = re.sub(r"annapurna|anna's hummingbird", "", said)  # every library has these words
    assert [secret for secret in SECRETS.values() if secret in said] == []
    assert "whiskers" in said and "hats" in said
    if way in WAYS_TO_OTHER_PHOTOS:
        assert [word for word in ("marek", "darktable", '"style"') if word in said] == []


def test_an_explanation_says_what_is_withheld_and_why(world):
    withheld = world.library.suggest(world.photo, 100, vocabulary="library", block=["fur"]).withheld
    assert {(word.keyword, word.why) for word in withheld} >= {
        ("…'s birthday", "holds a private name"),
        ("…", "a person's name"),
        ("…", "a GPS position"),
        ("Marek Novak", "looks like a person's name"),
        ("warm", "a housekeeping tag"),
        ("fur", "on your blocked list"),
    }


def test_an_export_says_what_it_leaves_out_and_points_out_a_possible_name(world):
    source = record(
        "/a.jpg", world.photo.vector, ["cat", "Marek Novak", "People|Bo", "Status|Sold"]
    )
    result = world.library.export(source, agency="vecteezy")
    assert result.entries[0].keywords == ("cat", "Marek Novak")
    assert {note.rpartition(": ")[2] for note in causes(result, "note")} >= {
        "Marek Novak",
        "Bo",
        "Sold",
    }


@pytest.fixture
def plain(tmp_path):
    with Library(tmp_path / "library", encoder="vectors:768") as library:
        yield library


def beaches(keywords, start=0, count=4):
    return [
        record(f"/{n}.jpg", vector("beach", n + 1), keywords) for n in range(start, start + count)
    ]


def suggested(library, **options):
    return {*words(library.suggest(vector("beach"), vocabulary="library", **options))}


def test_allowing_a_word_brings_it_back_from_any_clutter_branch(plain):
    plain.add(beaches(["sea", "Status|hat", "Status|Sold", "Marek", "People|Rose"]))
    assert suggested(plain) == {"sea"}
    assert suggested(plain, allow=["hats", "sold", "marek", "rose"]) == {
        "sea",
        "hat",
        "Sold",
        "Marek",
    }
    plain.configure(allowed=["hat"])
    assert suggested(plain) == {"sea", "hat"}
    export = plain.export(beaches(["sea", "Status|hat"], start=9, count=1), agency="vecteezy")
    assert export.entries[0].keywords == ("sea", "hat")


def test_a_flat_copy_does_not_vote_but_the_same_word_elsewhere_does(plain):
    copies = ["sea", "darktable|style|Iceland", "darktable|sky|x", "darktable", "style", "sky"]
    plain.add(beaches(copies))
    assert suggested(plain) == {"sea"}
    plain.add(beaches(["sky", "Iceland"], start=10, count=2))
    found = plain.suggest(vector("beach"), vocabulary="library", method="votes")
    assert {*words(found)} == {"sea", "sky", "Iceland"}
    assert {voter.file for voter in found.voters("sky")} == {"/10.jpg", "/11.jpg"}


def test_a_name_that_only_the_photo_or_its_shoot_marks_is_withheld(plain):
    plain.add(beaches(["sea", "Quillon swims"]))
    (marked,) = plain.look_all(record("/new.jpg", vector("beach", 50), people=("Quillon",)))
    assert suggested(plain) == {"sea", "Quillon swims"}
    assert words(plain.suggest(marked, vocabulary="library")) == ["sea"]
    assert suggested(plain, shoot=[(marked, Feedback())]) == {"sea"}
    assert suggested(plain, accept=["People|Quillon"]) == {"sea", "Quillon"}


def test_a_name_marked_on_one_photo_of_an_export_leaves_with_no_other(plain):
    first = record("/1.jpg", vector("beach"), ["sea", "Quillon"], title="Quillon at sea")
    second = record("/2.jpg", vector("city"), ["street"], people=("Quillon",))
    (sheet,) = plain.export([first, second], agency="vecteezy").sheets
    assert [(row["Keywords"], row["Title"]) for row in rows(sheet)] == [("sea", ""), ("street", "")]


def test_a_name_marked_on_one_photo_of_a_review_is_private_on_all(tmp_path):
    put_photo(tmp_path / "shoot/a.jpg", "chelsea", 0, [*SEVEN, "Quillon", "Marek"])
    put_photo(tmp_path / "shoot/b.jpg", "coffee")
    with (
        Library(tmp_path / "library", encoder="classic") as library,
        reviewing(library, tmp_path / "shoot") as review,
    ):
        review.encoded().edit("b.jpg", accept=["People|Quillon"])
        remarks = {
            k["keyword"]: (k["private"], k["why"]) for k in review.sheet("a.jpg")["keywords"]
        }
        assert remarks["Quillon"] == (True, "a person's name")
        assert remarks["Marek"] == (False, "looks like a person's name")
        assert remarks["cat"] == (False, "")
        (sheet,) = review.review.export("vecteezy", ["a.jpg"]).sheets
        assert "Quillon" not in sheet


def test_an_uploads_own_names_do_not_come_back(world, tmp_path):
    content = put_photo(tmp_path / "a.jpg", "chelsea", 1, ["cat", "People|Ximo", "Ximo's cat"])
    own = world.client.post("/api/photos", content=content.read_bytes())
    other = world.client.post("/api/photos", content=(world.folder / "new/a.jpg").read_bytes())
    ticks = {"photo": own.json()["photo"], "accept": ["Ximo again", "People|Yvo", "mouser"]}
    asked = f"/api/photos/{other.json()['photo']}/suggestions"
    helped = world.client.post(asked, json={"shoot": [ticks]})
    said = json.dumps(
        [own.json()["keywords"], helped.json()["keywords"], helped.json()["withheld"]]
    )
    assert "mouser" in said and "Ximo" not in said and "Yvo" not in said


def test_voters_do_not_show_a_name_that_only_the_upload_marks(tmp_path):
    upload = put_photo(tmp_path / "b.jpg", "rocket", 0, ["People|Qorvin"])
    with (
        Library(tmp_path / "library", encoder="classic") as library,
        serving(api_app(library, TOKEN)) as client,
    ):
        library.add(put_photo(tmp_path / "a.jpg", "rocket", 9, ["launch", "Qorvin's rocket"]))
        photo = client.post("/api/photos", content=upload.read_bytes()).json()["photo"]
        answer = client.post(f"/api/photos/{photo}/suggestions", json={"why": "launch"}).json()
    assert [voter["keywords"] for voter in answer["voters"]] == [["launch"]]


@pytest.mark.parametrize("sidecar", ["a.xmp", "a.jpg.xmp", "a.XMP", "a.jpg.json"])
def test_a_sidecar_that_links_out_of_the_roots_is_not_read(tmp_path, sidecar):
    outside = tmp_path / "outside.xmp"
    exiftool().set(outside, "-XMP-dc:Subject=hushed")
    for name in "a.jpg", "b.jpg":
        put_photo(tmp_path / "root" / name, "chelsea", len(name))
    (tmp_path / "root" / sidecar).symlink_to(outside)
    with (
        Library(tmp_path / "library", encoder="classic") as library,
        serving(api_app(library, TOKEN, [tmp_path / "root"])) as client,
    ):
        report = client.post("/api/library/paths", json={"path": "."}).json()
        assert (report["added"], [failure["name"] for failure in report["failures"]]) == (
            1,
            ["a.jpg"],
        )
        assert not any(photo.metadata.keywords for photo in library.photos())


def test_a_library_from_older_rules_is_judged_again(plain):
    plain.add(beaches(["~5~ENTITIES|Hats"]), beaches(["51.5074"], start=10, count=2))
    before = plain.info()
    plain.close()
    with closing(sqlite3.connect(plain.path / "library.sqlite")) as database, database:
        database.execute("DELETE FROM facts WHERE name = 'policy'")
        database.execute("UPDATE terms SET withheld = iif(withheld IS NULL, 'housekeeping', NULL)")
    plain.check()  # makes the votes and counts agree with those verdicts
    with Library(plain.path) as library:
        assert suggested(library) == {"Hats"}
        assert library.info()["keyworded"] == before["keyworded"] == 4
