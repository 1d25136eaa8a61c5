import csv
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from stock_shoots import SEVEN, TITLE, causes, config, entry, exported, rows  # noqa: F401

from tagkin.export import Profile, assemble, find_profile, fit
from tagkin.export.phrases import Phrases

MANY = [f"word{number}" for number in range(60)]
STRICT = Profile(
    title="Strict",
    max_keywords=4,
    max_title=12,
    title_commas=False,
    columns=tuple((name, f"{{{name}}}") for name in ("file", "title", "description", "keywords")),
)
AWKWARD = st.text("=+-@;,\"' \t\r\n\0ab1.é猫", max_size=20)


def only_row(agency, photo):
    (row,) = rows(exported(agency, photo).sheets[0])
    return row


@pytest.mark.parametrize(("agency", "most"), [("adobe", 49), ("shutterstock", 50)])
def test_the_first_keywords_stay_when_the_limit_cuts(agency, most):
    result = exported(agency, entry(keywords=MANY))
    assert rows(result.sheets[0])[0]["Keywords"].split(",") == MANY[:most]
    assert causes(result, "note") == [f"only the first {most} of its 60 keywords fit"]


def test_variants_count_once_and_separators_split_no_keyword():
    words = ["Dogs", "close-up", "dog", "closeup", "Washington, D.C.", "AC/DC", "007", "猫；犬"]
    assert only_row("adobe", entry(keywords=words))["Keywords"] == (
        "Dogs,close-up,Washington D.C.,AC/DC,007,猫 犬"
    )


def test_a_photo_that_can_be_completed_on_the_site_keeps_its_row():
    result = exported("shutterstock", entry(keywords=[*SEVEN[:6], "cats"], title=""))
    assert len(rows(result.sheets[0])) == 1
    assert causes(result, "refused") == [
        "Shutterstock needs 7 keywords, and it has 6",
        "Shutterstock needs a description, and it has none",
    ]


def test_an_incomplete_row_is_left_out_where_it_would_sink_the_file():
    result = exported("pond5", entry("a.jpg", title=""), entry("b.jpg"))
    assert [row["originalfilename"] for row in rows(result.sheets[0])] == ["b.jpg"]
    assert causes(result, "omitted") == ["Pond5 needs a title, and it has none"]


def test_title_and_description_stand_in_for_each_other():
    assert only_row("shutterstock", entry())["Description"] == TITLE
    assert only_row("adobe", entry(title="", description="Two\nlines"))["Title"] == "Two lines"
    both = only_row("vecteezy", entry(title="Short", description="Long"))
    assert (both["Title"], both["Description"]) == ("Short", "Long")


@pytest.mark.parametrize(
    ("title", "fitted"),
    [
        ("Oslo, Norway,at 1,200 m", "Oslo Norway at 1200 m"),
        ("x" * 70, "x" * 70),
        ("猫" * 71, "猫" * 70),
        ("abcdefghi " * 8, ("abcdefghi " * 7).strip()),
        ("abcdefghi " * 4 + "ends. " + "abcdefghi " * 4, "abcdefghi " * 4 + "ends."),
        ("=SUM(A1)", "SUM(A1)"),
        ("-20 degrees", "−20 degrees"),
        ("Sale;=1+1", "Sale 1+1"),
        ("Salt; pepper - and more", "Salt; pepper - and more"),
    ],
)
def test_adobes_titles(title, fitted):
    assert only_row("adobe", entry(title=title))["Title"] == fitted


def test_a_keyword_that_would_start_a_formula_gives_way_and_stays_whole():
    row = only_row("vecteezy", entry(keywords=["=1+1", "-5 degrees", "snow", "@home"]))
    assert row["Keywords"] == "snow,=1+1,-5 degrees,@home"
    assert only_row("vecteezy", entry(keywords=["=cat"]))["Keywords"] == "cat"


@given(AWKWARD, st.lists(AWKWARD, max_size=6), AWKWARD, AWKWARD)
def test_any_text_gives_one_row_within_the_limits_and_no_formula(name, words, title, description):
    photo = entry(f"{name}1.jpg", words, title, description=description)
    result = assemble([fit(photo, STRICT, Phrases([]))], STRICT)
    assert bool(result.sheets) != bool(causes(result, "omitted"))
    for sheet in result.sheets:
        (row,) = rows(sheet)
        assert row["file"] == f"{name}1.jpg"
        assert len(row["title"]) <= 12
        assert "," not in row["title"]
        assert all(row["keywords"].split(","))
        assert row["keywords"].count(",") < 4
        for delimiter in ",;":  # whichever the spreadsheet splits at
            cells = [
                c for line in csv.reader(sheet.splitlines(), delimiter=delimiter) for c in line
            ]
            assert not any(cell.lstrip().startswith(("=", "+", "-", "@")) for cell in cells)


@pytest.mark.parametrize(
    ("photo", "cause"),
    [
        (entry("x" * 27 + ".jpg"), "its name has 31 characters"),
        (entry("=cmd.jpg"), "formula"),
        (entry("caf\udce9.jpg"), "cannot hold"),
        (entry(keywords=[]), "no saved or accepted keywords"),
        (entry(keywords=[]), "tagkin confirm"),
    ],
)
def test_a_photo_that_can_have_no_row(photo, cause):
    result = exported("adobe", photo, entry("x" * 26 + ".jpg"))
    assert len(rows(result.sheets[0])) == 1
    (problem,) = result.problems
    assert (problem.file, problem.severity) == (photo.file, "omitted")
    assert cause in problem.cause


def test_namesakes_are_both_left_out():
    result = exported("adobe", entry("a/IMG_1.jpg"), entry("b/img_1.JPG"), entry("b/IMG_2.jpg"))
    assert [photo.name for photo in result.entries] == ["IMG_2.jpg"]
    assert [(problem.file, problem.cause.split()[0]) for problem in result.problems] == [
        ("a/IMG_1.jpg", "b/img_1.JPG"),
        ("b/img_1.JPG", "a/IMG_1.jpg"),
    ]


def test_a_format_that_the_agency_refuses_gets_the_row_of_its_future_jpeg():
    result = exported("adobe", entry("a.CR3"), entry("b.heic"), entry("b.jpg"))
    assert [(photo.file, photo.name) for photo in result.entries] == [
        ("a.CR3", "a.jpg"),
        ("b.jpg", "b.jpg"),
    ]
    assert causes(result, "refused")[0] == "Adobe Stock takes no .CR3 files: convert it to a.jpg"


@pytest.mark.parametrize(("taken", "date"), [(1e9, "09/09/2001"), (None, ""), (1e30, "")])
def test_the_date(taken, date):
    assert only_row("getty", entry(taken=taken))["created date"] == date


@pytest.mark.parametrize(("count", "words"), [(5001, SEVEN), (900, [w * 4 + "猫" for w in MANY])])
def test_adobes_limits_on_rows_and_bytes_split_the_file(count, words):
    adobe = find_profile("adobe")
    fitted = fit(entry(keywords=words), adobe, Phrases([]))
    names = [f"{number}.jpg" for number in range(count)]
    first, second = assemble([replace(fitted, name=name) for name in names], adobe).sheets
    assert [row["Filename"] for row in rows(first) + rows(second)] == names
    assert len(first.splitlines()) == 5000 or 998_000 < len(first.encode()) <= 1_000_000


def test_a_row_larger_than_a_file_is_left_out():
    result = exported(replace(STRICT, max_bytes=100), entry(description="long " * 20))
    assert result.sheets == []
    assert "its row alone" in causes(result, "omitted")[0]
