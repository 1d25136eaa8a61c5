import csv
import json
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scenes import SCENES, record, scene_records, vector

from tagkin import Library, TagkinError
from tagkin.evaluation import Simulation, evaluate, open_trial, trial
from tagkin.evaluation.judgements import read_judgements
from tagkin.evaluation.truth import Query
from tagkin.records import Keyword

HOSTILE = "<script>alert(1)</script>"


@pytest.fixture
def library(tmp_path):
    """In place of the usual one: four scenes, and no model."""
    with Library(tmp_path / "library", encoder="vectors:768") as opened:
        opened.add(scene_records(scenes=SCENES | {"beach": ["beach", "sea", "=1+1", "sky"]}))
        yield opened


def manifest(tmp_path, *keywords):
    rows = [
        {
            "file": f"{number}.jpg",
            "keywords": words,
            "vector": vector("beach", 99 + number).tolist(),
        }
        for number, words in enumerate(keywords)
    ]
    (tmp_path / "queries.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return tmp_path / "queries.jsonl"


@pytest.fixture
def figures(tagkin, library):
    def run(*arguments):
        status, output, _ = tagkin("evaluate", *arguments, "--method", "votes", "--format", "json")
        assert status == 0
        return json.loads(output)["methods"]

    return run


def test_figures_from_a_manifest_worked_by_hand(tmp_path, figures):
    # Both get the beach's four words and one more. The commonest word is sky.
    queries = manifest(tmp_path, ["SKY", "sea", "beach", "gull"], ["beaches"])
    exact = figures(queries, "-n", 5)
    assert exact["votes"]["ranking"]["P@5"]["value"] == (3 / 5 + 0) / 2
    assert exact["commonest"]["ranking"]["S@1"]["value"] == 1 / 2
    assert exact["votes"]["corel"]["N+"]["value"] == 3
    assert exact["votes"]["corel"]["recall"]["value"] == 3 / 5
    assert exact["votes"]["corel"]["precision"]["value"] == 1.5 / 5
    pooled = figures(queries, "-n", 5, "--matching", "pooled")
    assert pooled["votes"]["ranking"]["P@5"]["value"] == (3 / 5 + 1 / 5) / 2


def test_refining_that_learns_nothing_equals_the_control(tmp_path, library):
    every_word = [word for words in SCENES.values() for word in words]
    feedback = [Simulation(options={"refine": "none"}), Simulation("last", 1, 0)]
    queries = manifest(tmp_path, every_word, every_word[4:])
    result = evaluate(library, queries, methods=["votes"], feedback=feedback, n=5).methods["votes"]
    full, slight = result.feedback
    assert full.refined == full.control and full.gain.value == 0
    assert full.refined["MP"].value > result.ranking["P@5"].value
    assert slight.control["MP"] == result.ranking["P@5"]


def test_exported_words_can_be_graded_and_close_the_bounds(tmp_path, tagkin, figures):
    queries, grades = manifest(tmp_path, ["sea"]), tmp_path / "grades.csv"
    figures(queries, "-n", 5, "--unjudged", grades)
    header, *rows = csv.reader(grades.read_text("utf-8-sig").splitlines())
    assert header == ["file", "keyword", "grade"]
    assert ["0.jpg", "'=1+1", ""] in rows and ["0.jpg", "sea", ""] not in rows

    # As a German spreadsheet saves it. Right: sea and =1+1. Wrong: sky. Two are unjudged.
    grades.write_text(
        "File;Keyword;Grade\n0.jpg;'=1+1;0,75\n\n0.jpg;Sky;0\n0.jpg;beach;\n0.jpg;sand;n/a\n",
        "utf-16",
    )
    votes = figures(queries, "-n", 5, "--judgements", grades, "--graded")["votes"]
    assert [votes["ranking"][name]["value"] for name in ("P@5", "P@5 upper")] == [2 / 5, 4 / 5]
    refined = votes["feedback"][0]["refined"]
    assert [refined[name]["value"] for name in ("MP", "MP upper")] == [2 / 5, 1]

    before = grades.read_bytes()
    for option in ("--unjudged", "-o"):
        assert tagkin("evaluate", queries, option, grades)[0] == 2
    assert grades.read_bytes() == before


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,keyword,grade\n0.jpg,sea,2", "line 2: a grade is a number from 0 to 1"),
        ("file,keyword,grade\n0.jpg,sea,good", "not 'good'"),
        ("file,keyword,grade\n0.jpg,,1", "needs a file and a keyword"),
        ("file,keyword\n0.jpg,sea", "needs the columns file, keyword and grade"),
        ("file,keyword,grade\nother.jpg,sea,1", "no grade for any of the photos"),
    ],
)
def test_bad_judgements_are_explained(tmp_path, library, text, message):
    (tmp_path / "grades.csv").write_text(text)
    with pytest.raises(TagkinError, match=message):
        evaluate(library, manifest(tmp_path, ["sea"]), judgements=[tmp_path / "grades.csv"])


CELLS = st.sampled_from(["0.jpg", "sea", "1", "0,5", "nan", "1e999", "", '"', "a\0/b", "'=1", "/"])


def test_any_rows_give_grades_or_a_message(tmp_path):
    query, grades = Query(None, "0.jpg", "0.jpg", ()), tmp_path / "grades.csv"
    row = st.tuples(CELLS, CELLS, st.just("1")) | st.lists(CELLS, max_size=4)

    @settings(max_examples=100)
    @given(st.lists(row, max_size=3), st.sampled_from(",;\t"))
    def attempt(rows, separator):
        table = [("file", "keyword", "grade"), ("0.jpg", "sky", "1"), *rows]
        grades.write_text("\n".join(map(separator.join, table)), "utf-8")
        try:
            found = read_judgements([grades], [query])[query]
        except TagkinError as error:
            assert str(grades) in str(error)
        else:
            assert found[0] == ("sky", 1)
            assert all(word and 0 <= grade <= 1 for word, grade in found)

    attempt()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--method", "best"], "Unknown method"),
        (["--refine", "best"], "Unknown way to refine"),
        (["--positive", "few"], "number of words or all"),
        (["--select", "all", "--positive", "2"], "select first, last or random"),
        (["--sweep", "--positive", "2"], "--sweep"),
        (["--set", "colour=red"], "NAME=VALUE"),
        (["--set", "related=many"], "whole number"),
        (["--sample", "0"], "at least 1"),
        (["-n", "3"], "at least 5"),
        (["-o", "no/such/folder.html"], "no folder"),
        (["missing.csv"], "missing.csv"),
    ],
)
def test_mistakes_get_a_message(library, tagkin, arguments, message):
    status, output, error = tagkin("evaluate", *arguments)
    assert (status, output) == (2, "") and message in error


def test_too_little_to_measure_is_explained(tmp_path):
    with Library(tmp_path / "small", encoder="vectors:768") as small:
        small.add(scene_records(each=1))
        with pytest.raises(TagkinError, match="at least 10"):
            evaluate(small)
        with pytest.raises(TagkinError, match="no photo with keywords"):
            evaluate(small, manifest(tmp_path, []))


def test_the_table_names_a_failed_query_and_the_library_is_untouched(tmp_path, library, tagkin):
    before = {file: file.read_bytes() for file in library.path.iterdir()}
    status, output, _ = tagkin("evaluate", "--sample", 8, "--set", "block=sky,sea")
    assert status == 0
    assert all(word in output for word in ("MRR", "F1", "commonest", "next words", "held out"))
    assert before == {file: file.read_bytes() for file in library.path.iterdir()}

    queries = manifest(tmp_path, ["sea"])
    queries.write_text(queries.read_text() + '\n{"file": "gone.jpg", "keywords": ["sea"]}')
    status, output, error = tagkin("evaluate", queries)
    assert status == 1 and "Queries: 1." in output and "gone.jpg" in error


def test_a_huge_library_is_sampled_and_says_so(library, monkeypatch):
    monkeypatch.setattr(trial, "MOST_PHOTOS", 20)
    with open_trial(library, sample=2) as opened:
        assert "a random 20 of the library's 48" in opened.notes[0]
        assert opened.cases[0][0].info()["photos"] == 18


def test_borrowed_photos_vote_but_are_not_asked_and_names_are_no_answers(library):
    name = Keyword(("Anna Smith",), person=True)
    library.add(record("/mine.jpg", vector("city", 70), ["street", name]))
    library.add(record("/theirs.jpg", vector("city", 71), ["street"], borrowed=True))
    with open_trial(library) as opened:
        asked = {query.file: query.keywords for query in opened.queries}
    assert asked["/mine.jpg"] == ("street",) and "/theirs.jpg" not in asked


def test_no_baseline_puts_a_name_up_for_grading(tmp_path, library, tagkin):
    library.add(record("/mine.jpg", vector("city", 70), ["People|Anna", "Anna's party"]))
    grades = tmp_path / "grades.csv"
    assert tagkin("evaluate", manifest(tmp_path, ["sea"]), "--unjudged", grades)[0] == 0
    assert "street" in grades.read_text("utf-8") and "Anna" not in grades.read_text("utf-8")


def test_the_page_stands_alone_and_keeps_text_as_text(tmp_path, library, tagkin):
    queries, page = manifest(tmp_path, *[["sea", HOSTILE]] * 5), tmp_path / "report.html"
    sweep = ["--method", "votes", "--sweep", "--refine", "visual-first"]
    assert tagkin("evaluate", queries, *sweep, "-n", 5, "-o", page)[:2] == (0, "")
    tags, attributes, texts = [], set(), []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, pairs: (tags.append(tag), attributes.update(dict(pairs)))
    parser.handle_data = texts.append
    parser.feed(page.read_text("utf-8"))
    assert "script" not in tags and not attributes & {"src", "href"}
    assert HOSTILE in texts
    assert tags.count("svg") == 11 and "votes: MP by right words ticked" in texts
