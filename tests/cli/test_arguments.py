import pytest
from tagged_photos import keywords, photo


@pytest.fixture
def shoot(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return [photo(tmp_path / name) for name in ("a1.jpg", "a[1].jpg", "b.png")]


@pytest.mark.parametrize(
    "arguments",
    [
        ["info", "--library", ""],
        ["review", ""],
        ["serve", "--root", ""],
        ["export", "a1.jpg", "--agency", "adobe", "--copies", ""],
        ["write", "a1.jpg", "", "--keyword", "owl"],
        ["settings", "--block", " "],
    ],
)
def test_an_unset_shell_variable_is_refused(tagkin, shoot, tmp_path, arguments):
    status, out, errors = tagkin(*arguments)
    assert (status, out, "is empty" in errors) == (2, "", True)
    assert {*tmp_path.iterdir()} == {*shoot}


def test_an_empty_title_clears_it(tagkin, shoot):
    tagkin("write", "a1.jpg", "--title", "Dawn")
    assert "'Dawn' -> ''" in tagkin("write", "a1.jpg", "--title", "")[1]


def test_what_a_shell_has_left_alone_stays_as_it_is(tagkin, shoot, monkeypatch):
    monkeypatch.setattr("tagkin.cli.parsing.SHELL_EXPANDS", True)
    assert tagkin("write", "*.jpg", "--keyword", "owl")[0] == 2


@pytest.mark.parametrize(
    ("pattern", "written"),
    [("*.jpg", ["a1.jpg", "a[1].jpg"]), ("a[1].jpg", ["a[1].jpg"]), ("~/?.png", ["b.png"])],
)
def test_on_windows_paths_are_expanded_and_keywords_are_not(
    tagkin, shoot, tmp_path, monkeypatch, pattern, written
):
    monkeypatch.setattr("tagkin.cli.parsing.SHELL_EXPANDS", False)
    for name in "HOME", "USERPROFILE":
        monkeypatch.setenv(name, str(tmp_path))
    assert tagkin("write", pattern, "--keyword", "*", "--keyword", "$HOME")[0] == 0
    found = {file.name: keywords(file) for file in shoot if keywords(file)}
    assert found == {name: ["*", "$HOME"] for name in written}
