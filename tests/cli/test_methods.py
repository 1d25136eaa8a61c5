import json
from dataclasses import fields

import pytest
from paper_cases import write_wordnet
from scenes import scene_records, vector

from tagkin import Library, TagkinError
from tagkin.cli.commands import suggest
from tagkin.ranking.methods import METHODS, REFINERS, Options

PAPER_METHODS = ["consistency", "conceptrank", "annosearch", "prominence", "if-ikf"]


@pytest.fixture
def manifest(tmp_path):
    """A query for a library of pets, whose keywords need pooling and filtering."""
    pets = {"dog": ["dog", "dogs", "People|Annika"], "cat": ["cat", "sofa"]}
    with Library(tmp_path / "library", encoder="vectors:768") as library:
        library.add(scene_records(6, pets))
    file = tmp_path / "query.jsonl"
    file.write_text(json.dumps({"file": "new.jpg", "vector": vector("dog").tolist()}))
    return file


@pytest.mark.parametrize("method", PAPER_METHODS)
def test_raw_neither_pools_nor_filters(tagkin, manifest, tmp_path, monkeypatch, method):
    monkeypatch.setenv("TAGKIN_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("WNSEARCHDIR", str(write_wordnet(tmp_path / "wordnet")))

    def suggested(*more):
        arguments = "--method", method, "--neighbours", 5, "--format", "jsonl", "--explain"
        keywords = json.loads(tagkin("suggest", manifest, *arguments, *more)[1])["keywords"]
        assert keywords[0]["score"] > 0.5
        assert keywords[0]["parts"]
        return {entry["keyword"] for entry in keywords}

    assert len(suggested() & {"dog", "dogs", "Annika"}) == 1
    assert suggested("--raw") >= {"dog", "dogs", "Annika"}


def test_help_and_completion_name_every_method():
    assert {*suggest.METHODS} == {*METHODS}
    assert {*suggest.REFINERS} == {"auto", *REFINERS}


def test_every_option_reaches_the_library(tagkin, manifest, monkeypatch):
    wanted = {
        "neighbours": 7,
        "candidates": 9,
        "expansion": 0,
        "related": 4,
        "relations": "text",
        "semantic": "sum",
        "floor": 0.25,
        "clusters": "similarity",
        "text2vis": "minimum",
        "mapping": "text",
        "restart": 0.25,
    }
    got = {}
    monkeypatch.setattr(Library, "suggest_all", lambda *_, **options: got.update(options) or [])
    arguments = [part for name, value in wanted.items() for part in (f"--{name}", value)]
    arguments += ["--block", "a", "--allow", "b", "--min-score", 0.5]
    tagkin("suggest", manifest, *arguments, "--links", 1, 2, 3, 4, 5, "--wordnet", "wn")
    assert wanted.items() <= got.items()
    assert (got["links"], str(got["wordnet"])) == ((1, 2, 3, 4, 5), "wn")
    assert {field.name for field in fields(Options)} <= got.keys()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--method", "magic"], ", ".join(METHODS)),
        (["--refine", "magic"], ", ".join(["auto", *REFINERS])),
        (["--text2vis", "median"], "average, minimum, maximum"),
        (["--relations", "google"], "offline, snippets, text"),
        (["--candidates", 0], "at least 1"),
        (["--neighbours", 10**9], "at most"),
        (["--expansion", -1], "at least 0"),
        (["--restart", 0], "above 0"),
        (["--floor", "nan"], "from 0 to 1"),
        (["--links", 1, 1, 1, 1, "inf"], "five weights"),
        (["--method", "consistency", "--relations", "snippets"], "tagkin snippets"),
        (["--method", "conceptrank", "--wordnet", "nowhere"], "Cannot read WordNet"),
    ],
)
def test_wrong_options_are_explained(tagkin, manifest, arguments, cause):
    status, output, error = tagkin("suggest", manifest, *arguments)
    assert (status, output) == (2, "")
    assert cause in error


@pytest.mark.parametrize("options", [{"links": 1}, {"related": None}, {"restart": "half"}])
def test_options_of_the_wrong_type_are_explained(options):
    with pytest.raises(TagkinError, match=next(iter(options))):
        Options(**options)
