import io
import json

import pytest
from tagged_photos import contents, exiftool, keywords, photo

SUGGESTED = [
    {"keyword": "owl", "score": 1.0, "accepted": True, "path": ["Birds", "owl"]},
    {"keyword": "night", "score": 0.8, "accepted": False},
    {"keyword": "tree", "score": 0.4, "accepted": False},
]


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return photo(tmp_path / "a.jpg")


def test_write_shows_the_change_and_undo_takes_it_back(tagkin, file):
    before = file.read_bytes()
    command = ("write", "a.jpg", "--keyword", "Washington, D.C.", "--title", "Dawn")
    shown = "a.jpg -> a.jpg\n  + Washington, D.C.\n  title: '' -> 'Dawn'\n"
    assert tagkin(*command, "--dry-run") == (0, f"{shown}Would change 1 photo.\n", "")
    assert file.read_bytes() == before
    assert tagkin(*command) == (0, f"{shown}Changed 1 photo.\n", "")
    assert tagkin(*command) == (0, "Changed 0 photos, 1 unchanged.\n", "")
    status, out, _ = tagkin("undo")
    assert (status, "- Washington, D.C." in out, file.read_bytes()) == (0, True, before)
    assert tagkin("undo") == (2, "", "tagkin: There is nothing to undo.\n")


def test_a_failure_is_named_and_the_rest_go_on(tagkin, file):
    raw = photo(file.with_name("b.nef"))
    status, _, errors = tagkin("write", "b.nef", "a.jpg", "--keyword", "owl", "--embed")
    assert (status, keywords(file), keywords(raw)) == (1, ["owl"], [])
    assert errors == "b.nef: only JPEG, TIFF, PNG, WebP and DNG files are ever modified\n"
    assert tagkin("write", "b.nef", "--keyword", "owl", "--embed")[0] == 2


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], ["Birds|owl"]),
        (["--min-score", "0.5"], ["Birds|owl", "night?"]),
        (["--top", "3"], ["Birds|owl", "night?", "tree?"]),
        (["--top", "3", "--min-score", "0.9"], ["Birds|owl"]),
    ],
)
def test_from_writes_accepted_words_and_guesses_only_if_asked(tagkin, file, options, expected):
    line = {"file": "elsewhere/a.jpg", "location": str(file), "keywords": SUGGESTED}
    file.with_name("s.jsonl").write_text(json.dumps(line) + "\n")
    assert tagkin("write", "--from", "s.jsonl", *options)[0] == 0
    assert keywords(file) == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_from_reads_a_file_as_editors_and_shells_save_it(tagkin, file, encoding):
    text = '\r\n{"File": "a.jpg", "Keywords": ["Köln", "北京"]}\r\n\r\n'
    file.with_name("s.jsonl").write_bytes(text.encode(encoding))
    tagkin("write", "--from", "s.jsonl")
    assert keywords(file) == ["Köln", "北京"]


def test_replace_from_standard_input_spares_a_photo_with_nothing_accepted(
    tagkin, file, monkeypatch
):
    tagkin("write", "a.jpg", "--keyword", "sea")
    line = json.dumps({"file": "a.jpg", "keywords": [" ", "|", *SUGGESTED[1:]]})
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(line.encode()), "utf-8"))
    status, _, errors = tagkin("write", "--from", "-", "--replace")
    assert (status, "--min-score" in errors, keywords(file)) == (0, True, ["sea"])


def test_standard_input_is_utf_8_whatever_the_terminals_encoding(tagkin, file, monkeypatch):
    piped = io.BytesIO('{"file": "a.jpg", "keywords": ["Köln"]}\r\n'.encode("utf-8-sig"))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(piped, "cp1252"))
    assert (tagkin("write", "--from", "-")[0], keywords(file)) == (0, ["Köln"])


def test_a_photos_own_words_coming_back_from_suggest_change_nothing(tagkin, file):
    """Lightroom lists a keyword's synonyms as flat words only."""
    exiftool().set(file, "-Subject=owl", "-Subject=Strix", "-HierarchicalSubject=Birds|owl")
    file.with_name("s.jsonl").write_text(tagkin("suggest", "a.jpg", "--format", "jsonl")[1])
    assert tagkin("write", "--from", "s.jsonl")[1] == "Changed 0 photos, 1 unchanged.\n"
    assert "same keywords" in tagkin("write", "a.jpg", "--keyword", "Strix")[1]
    assert exiftool().words(file, "XMP-lr:HierarchicalSubject") == ["Birds|owl", "Strix"]


@pytest.mark.parametrize(
    "line",
    [
        "a.jpg,owl",
        "[]",
        '{"file": "a.jpg"}',
        '{"file": "a\\u0000.jpg", "keywords": []}',
        '{"file": "a.jpg", "keywords": [7]}',
        '{"file": "a.jpg", "keywords": [{"keyword": "x", "accepted": "false"}]}',
    ],
)
def test_one_bad_line_stops_everything(tagkin, file, line):
    file.with_name("s.jsonl").write_text(f'{{"file": "a.jpg", "keywords": ["owl"]}}\n{line}\n')
    status, _, errors = tagkin("write", "--from", "s.jsonl")
    assert (status, "s.jsonl, line 2: " in errors, keywords(file)) == (2, True, [])


@pytest.mark.parametrize(
    "arguments",
    [
        "a.jpg", "--keyword owl", "a.jpg --replace --title t", "a.jpg --keyword owl --top 3",
        "a.jpg --keyword owl --embed --sidecar", "a.jpg --from s.jsonl", "--from missing.jsonl",
    ],
)  # fmt: skip
def test_wrong_use_is_explained(tagkin, file, arguments):
    before = contents(file.parent)
    status, out, errors = tagkin("write", *arguments.split())
    assert (status, out, errors.startswith("tagkin: ")) == (2, "", True)
    assert contents(file.parent) == before


def test_a_name_that_no_file_can_have_is_no_traceback(tagkin, file):
    file.with_name("s.jsonl").write_text('{"file": "\\ud800.jpg", "keywords": ["owl"]}')
    assert tagkin("write", "--from", "s.jsonl")[0] == 2
