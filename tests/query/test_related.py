import json
from math import sqrt

import numpy as np
import pytest
from paper_cases import library_of, library_without_a_model
from pytest import approx
from scenes import record, scene_records, vector, words
from scipy.sparse import csr_array

from tagkin import TagkinError
from tagkin.ranking.papers.statistics import WEIGHTS
from tagkin.relations.relatives import Relations
from tagkin.relations.spelling import likeness

TAGS = [
    *[["sanfrancisco", "california", "goldengate"]] * 6,
    ["sanfransisco", "fog"],
    ["San Francisco", "tram"],
    ["san-francisco"],
    ["sanfranciscobay", "boat"],
    ["sandiego", "zoo"],
]


@pytest.fixture
def plain(tmp_path):
    with library_without_a_model(tmp_path / "library") as opened:
        yield opened


def add_lists(tagkin, folder, lists):
    file = folder / "tags.jsonl"
    file.write_text("".join(json.dumps({"keywords": tags}) + "\n" for tags in lists))
    assert tagkin("add", file)[0] == 0


@pytest.mark.parametrize(
    ("one", "other", "wanted"),
    [
        ("eiffel", "eiffel", 1),
        ("eiffel", "eiffle", 5 / 6),
        ("sanfrancisco", "sanfransisco", 11 / 12),
        ("eiffel", "toureiffel", 0.8 * sqrt(6 / 10)),
        ("horse", "house", 0),
        ("flower", "slower", 0),
        ("rain", "train", 0),
        ("summer2023", "summer2024", 0),
    ],
)
def test_likeness(one, other, wanted):
    assert likeness(one, other) == likeness(other, one) == approx(wanted)


def test_signals_add_up_as_independent_chances():
    def signal(row):
        return lambda asked: csr_array(np.array([row] * len(asked), np.float32))

    signals = [(signal([1, 0.5, 0, 1, 0]), 0.8), (signal([1, 1, 0.2, 1, 0]), 0.5)]
    source = Relations(signals, np.array([1, 1, 1, 0, 1], bool), 3)
    relatives, similarity = source.closest(np.array([0]), 3)
    assert relatives[0, :2].tolist() == [1, 2]
    assert similarity[0] == approx([1 - 0.6 * 0.5, 0.1, 0], abs=1e-6)


def test_keyword_lists_alone_give_spellings_and_company(tagkin, tmp_path):
    add_lists(tagkin, tmp_path, TAGS)
    status, output, _ = tagkin("related", "sanfrancisco", "--format", "jsonl")
    found = {entry["keyword"]: entry["score"] for entry in map(json.loads, output.splitlines())}
    assert status == 0
    assert [*found][:4] == ["San Francisco", "san-francisco", "sanfransisco", "sanfranciscobay"]
    assert {*[*found][4:]} == {"california", "goldengate"}
    assert found["california"] == approx(WEIGHTS["cooccurrence"] * 6 / sqrt(8 * 8), abs=1e-4)
    assert tagkin("related", "San", "Francisco", "-n", 1)[1] == "0.90  sanfrancisco\n"


def test_a_word_that_the_library_lacks_is_looked_up_by_its_spelling(tmp_path):
    with library_of(tmp_path / "l", ["harbour boat", "harbour boat", "desert"]) as library:
        assert [entry.keyword for entry in library.related("harbuor", 2)] == ["harbour", "boat"]
        assert library.related("zzz") == []


def test_words_are_related_by_the_look_of_their_photos(plain):
    scenes = [("beach", "strand"), ("beach", "plage"), ("city", "ville"), ("snow", "neige")]
    plain.add(
        record(f"/p/{word}{n}.jpg", vector(scene, 10 * at + n), [word])
        for at, (scene, word) in enumerate(scenes)
        for n in range(4)
    )
    assert [entry.keyword for entry in plain.related("strand")] == ["plage"]


def test_words_are_related_by_the_text_tower(library):
    library.add(scene_records(2, {word: [word] for word in ["dog", "puppy", "bridge", "soup"]}))
    for source in "text", "offline":
        assert library.related("dog", 1, source)[0].keyword == "puppy"


def test_expansion_offers_a_word_that_no_neighbour_has(plain):
    plain.add(scene_records(6, {"beach": ["lighthouse"], "city": ["car"]}))
    plain.add([record("/p/slip.jpg", vector("forest"), ["lighthuose"])])
    options = {"method": "consistency", "neighbours": 4, "raw": True}
    assert words(plain.suggest(vector("beach"), expansion=1, **options)) == [
        "lighthouse",
        "lighthuose",
    ]
    assert words(plain.suggest(vector("beach"), expansion=0, **options)) == ["lighthouse"]


def test_private_and_blocked_words_are_not_listed(plain, tagkin):
    keywords = ["beach", "sand", "People|Smiths|Annika", "annika", "Smiths", "Annika's day", "acme"]
    plain.add(scene_records(3, {"beach": keywords}))
    plain.configure(blocked=["ACME"])
    assert [line.split()[1:] for line in tagkin("related", "beach")[1].splitlines()] == [["sand"]]


def test_nothing_to_list_and_wrong_use(library, tagkin):
    status, output, error = tagkin("related", "beach")
    assert (status, output) == (0, "")
    assert "No keyword" in error
    for word, n in (" ", 5), ("beach", 0), ("beach", 101):
        with pytest.raises(TagkinError):
            library.related(word, n)
