import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stock_shoots import causes, config, entry, exported, rows  # noqa: F401

from tagkin.errors import TagkinError
from tagkin.export import Profile, find_profile, profiles
from tagkin.export.profile import parse_profile

OWN = """
title = "Crème Images"
max_keywords = 3
delimiter = ";"

[columns]
"File name" = "{file}"
Tags = "{Keywords}"
Licence = "free"
"""


@pytest.mark.parametrize(
    ("agency", "header"),
    [
        ("adobe", "Filename,Title,Keywords,Category,Releases"),
        ("shutterstock", "Filename,Description,Keywords,Categories"),
        ("pond5", "originalfilename,title,description,keywords,price"),
        ("getty", "file name,created date,description,country,brief code,title,keywords"),
        ("123rf", '"oldfilename","123rf_filename","description","keywords","country"'),
        ("vecteezy", "Filename,Title,Description,Keywords"),
    ],
)
def test_each_agency_gets_its_header(agency, header):
    (sheet,) = exported(agency, entry()).sheets
    assert sheet.startswith(header + "\r\n")
    assert len(rows(sheet)) == 1


def test_only_profiles_from_an_agencys_own_documentation_are_confirmed():
    assert {p.name for p in profiles() if p.confirmed} == {"adobe", "alamy", "shutterstock"}


def test_adobes_categories_are_numbered_without_a_gap():
    assert [c.code for c in find_profile("adobe").categories] == [str(n) for n in range(1, 22)]


def test_category_words_need_no_text_model(library):
    words = {word for p in profiles() for category in p.categories for word in category.words}
    assert [word for word in words if not library.workspace.words.is_shipped(word)] == []


@pytest.mark.parametrize(
    ("spelling", "name"),
    [("Adobe Stock", "adobe"), ("adobe-stock", "adobe"), ("iStock", "getty"), ("123RF", "123rf")],
)
def test_an_agency_answers_to_its_usual_names(spelling, name):
    assert find_profile(spelling).name == name


def test_an_unknown_agency_gets_the_list():
    with pytest.raises(TagkinError, match=r"adobe.*shutterstock.*agencies"):
        find_profile("dreamstime")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_profile_of_ones_own(config, encoding):  # noqa: F811
    path = config / "agencies" / "creme.toml"
    path.write_text(OWN, encoding, newline="\r\n")
    for name in ("creme", str(path)):
        result = exported(name, entry())
        assert result.sheets == ["File name;Tags;Licence\r\ncat.jpg;cat,pet,fur;free\r\n"]
        assert (result.profile.title, result.profile.confirmed) == ("Crème Images", False)


def test_an_own_profile_replaces_a_built_in_one_and_a_broken_one_harms_no_other(config):  # noqa: F811
    (config / "agencies" / "Adobe.toml").write_text(OWN, "utf-8")
    (config / "agencies" / "broken.toml").write_text("title = ")
    assert find_profile("adobe").max_keywords == 3
    assert find_profile("istock").name == "getty"
    with pytest.raises(TagkinError, match=r"broken\.toml: not valid TOML"):
        find_profile("broken")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("max_keyword = 3", "no setting 'max_keyword'"),
        ('max_keywords = "3"', "whole number"),
        ("max_keywords = true", "whole number"),
        ("max_title = -1", "whole number"),
        ("min_keywords = 60", "above max_keywords"),
        ("formats = []", "list of words"),
        ('formats = " , "', "list of words"),
        pytest.param("max_rows = " + "9" * 5000, "not valid TOML", id="5,000 digits"),
        pytest.param("formats = " + "[" * 100_000, "not valid TOML", id="deeply nested"),
        ('delimiter = "ab"', "delimiter"),
        ("columns = 3", "must be a table"),
        ('[columns]\nA = "{file}"', "one for {keywords}"),
        (OWN + 'Name = "{titel}"', "column 'Name'"),
        (OWN + 'Name = "title"', "column 'Name'"),
        (OWN + 'Sum = "=1+1"', "formula"),
        (OWN + 'Kind = "{categories}"', "need each other"),
        (OWN + 'Kind = "{categories}"\n[categories]\nCats.code = 1', "list of words"),
    ],
)
def test_a_mistake_in_a_profile_is_named(tmp_path, text, message):
    (tmp_path / "own.toml").write_text(text, "utf-8")
    with pytest.raises(TagkinError, match=message):
        find_profile(str(tmp_path / "own.toml"))


VALUES = st.recursive(
    st.booleans() | st.integers(-1, 9) | st.just(2**70) | st.text("a%Y=;,.{\t\n\0é", max_size=4),
    lambda inner: st.lists(inner, max_size=2),
    max_leaves=3,
)


@settings(max_examples=200)
@given(st.dictionaries(st.sampled_from(sorted(vars(Profile()))), VALUES, max_size=2))
def test_any_settings_give_a_harmless_csv_or_a_message(chosen):
    lines = [f"{key} = {json.dumps(value)}" for key, value in chosen.items()]
    columns = [f'{name} = "{{{name}}}"' for name in ("file", "title", "keywords", "date")]
    try:
        profile = parse_profile("own", "\n".join([*lines, "[columns]", *columns]))
    except TagkinError:
        return
    for sheet in exported(profile, entry(taken=0.0)).sheets:
        (row,) = rows(sheet, delimiter=profile.delimiter)
        assert row["keywords"].startswith("cat")
        assert not any(cell.lstrip().startswith("=") for cell in row.values())


def test_brand_names_are_flagged_and_kept():
    words = ["running", "nike shoes", "coca cola", "nikel", "apple"]
    result = exported("adobe", entry(keywords=words, title="Outside McDonald’s"))
    assert rows(result.sheets[0])[0]["Keywords"] == ",".join(words)
    (note,) = causes(result, "note")
    assert note.endswith(": McDonald’s, nike, coca cola")


def test_the_brand_list_is_editable(config):  # noqa: F811
    (config / "brands.txt").write_text("# mine\n!NIKE\n\nÄcme Anvils; Globex\n", "utf-8-sig")
    result = exported("vecteezy", entry(keywords=["nike", "acme anvils", "globex", "lego"]))
    (note,) = causes(result, "note")
    assert note.endswith(": acme anvils, globex, lego")


def test_a_config_folder_out_of_reach_is_like_none(tmp_path, monkeypatch):
    monkeypatch.setenv("TAGKIN_CONFIG", str(tmp_path / ("x" * 300)))
    assert exported("adobe", entry()).sheets
