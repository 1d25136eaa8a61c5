import csv
import io
import json
import sys

import pytest
from scenes import SCENES, sample, vector

from tagkin.cli.console import ProgressDisplay
from tagkin.library import Progress


def manifest(path, rows):
    lines = ({"file": file, "keywords": words, "vector": v.tolist()} for file, words, v in rows)
    path.write_text("\n".join(map(json.dumps, lines)))
    return path


@pytest.fixture
def queries(tagkin, tmp_path):
    rows = [
        (f"{scene}{n}.jpg", words, vector(scene, n + 1))
        for scene, words in SCENES.items()
        for n in range(8)
    ]
    assert tagkin("add", manifest(tmp_path / "all.jsonl", rows)) == (
        0,
        "32 added (0 encoded)\n",
        "",
    )
    new = [("z.jpg", [], vector("snow")), ("a.jpg", ["holiday"], vector("beach"))]
    return manifest(tmp_path / "new.jsonl", new)


def lines(result):
    status, out, _ = result
    assert status == 0
    return [json.loads(line) for line in out.splitlines()]


def test_json_lines_come_in_input_order_with_accepted_words_first(tagkin, queries):
    snow, beach = lines(tagkin("suggest", queries, "--format", "jsonl", "-n", 5))
    assert (snow["file"], beach["file"]) == ("z.jpg", "a.jpg")
    assert {entry["keyword"] for entry in snow["keywords"][:4]} == {*SCENES["snow"]}
    assert beach["keywords"][0] == {"keyword": "holiday", "score": 1.0, "accepted": True}
    assert {entry["keyword"] for entry in beach["keywords"][1:]} == {*SCENES["beach"]}
    _, beach = lines(tagkin("suggest", queries, "--format", "jsonl", "--ignore-existing"))
    assert not any(entry["accepted"] for entry in beach["keywords"])


def test_a_feedback_file_reaches_its_photo_only(tagkin, queries, tmp_path):
    said = tmp_path / "feedback.jsonl"
    said.write_text('\ufeff{"file": "z.jpg", "accept": ["car"], "reject": ["Sky"]}\n\n', "utf-8")
    snow, beach = lines(tagkin("suggest", queries, "--format", "jsonl", "--feedback", said))
    assert snow["keywords"][0] == {"keyword": "car", "score": 1.0, "accepted": True}
    assert "sky" not in {entry["keyword"] for entry in snow["keywords"]}
    assert "sky" in {entry["keyword"] for entry in beach["keywords"]}

    said.write_text('{"file": "typo.jpg", "accept": ["car"]}')
    status, _, errors = tagkin("suggest", queries, "--feedback", said)
    assert (status, errors) == (1, "typo.jpg: has feedback, but is not among the photos\n")
    said.write_text('{"file": "z.jpg", "accept": []}\n{"file": "z.jpg", "accept": 3}')
    status, _, errors = tagkin("suggest", queries, "--feedback", said)
    assert status == 2
    assert "line 2" in errors


def test_explain_names_the_parts_and_the_neighbours(tagkin, queries):
    snow, _ = lines(tagkin("suggest", queries, "--format", "jsonl", "--explain", "-n", 1))
    assert {"neighbours", "text"} <= snow["keywords"][0]["parts"].keys()
    assert "snow" in snow["keywords"][0]["neighbours"][0]["file"]
    table = tagkin("suggest", queries, "--explain")[1]
    assert "neighbours +" in table
    assert "from snow" in table


def test_text_stays_text_in_a_spreadsheet_and_a_terminal(tagkin, queries):
    nasty = ["--accept", "=1+1", "--accept", 'a,"b"', "--accept", "\x1b[2J[bold]", "-n", 3]
    rows = [*csv.DictReader(io.StringIO(tagkin("suggest", queries, "--format", "csv", *nasty)[1]))]
    assert [row["keyword"] for row in rows[:3]] == ["'=1+1", 'a,"b"', r"\x1b[2J[bold]"]
    assert r"\x1b[2J[bold]" in tagkin("suggest", queries, *nasty)[1]


def test_info_search_settings_and_remove(tagkin, queries, tmp_path):
    (info,) = lines(tagkin("info", "--format", "json"))
    assert (info["photos"], info["keywords"]) == (32, 14)
    found = lines(tagkin("search", "sky", "Streets", "--format", "jsonl", "-n", 8))
    assert all("city" in match["keywords"] for match in found)
    assert "blocked     snow" in tagkin("settings", "--block", "snow")[1]
    assert "snow" not in tagkin("suggest", queries)[1].split()
    tagkin("settings", "--reset", "Snow")
    assert "snow" in tagkin("suggest", queries)[1].split()
    assert tagkin("remove", tmp_path / "all.jsonl")[1] == "Removed 32 photos from the library.\n"


def test_exit_status_tells_some_from_nothing(tagkin, tmp_path):
    (tmp_path / "empty.jpg").touch()
    sample("chelsea").save(tmp_path / "cat.jpg")
    for command in ("add", "suggest"):
        assert tagkin(command, tmp_path / "empty.jpg")[0] == 2
        status, _, errors = tagkin(command, tmp_path / "empty.jpg", tmp_path / "cat.jpg")
        assert status == 1
        assert "empty.jpg: " in errors


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["add", "nowhere"], "nowhere"),
        (["add", "odd.csv"], "colour"),
        (["suggest", "new.jsonl", "--method", "magic"], "Choose from: blend"),
        (["suggest", "new.jsonl", "--accept", "Sea", "--reject", "sea"], "accepted and rejected"),
        (["suggest", "new.jsonl", "--vocabulary", "nowhere.txt"], "nowhere.txt"),
        (["suggest", "new.jsonl", "--feedback", "nowhere.jsonl"], "nowhere.jsonl"),
        (["suggest", "new.jsonl", "-n", "0"], "at least 1"),
        (["suggest", "new.jsonl", "--min-score", "80"], "from 0 to 1"),
        (["search"], "by words or by a photo"),
        (["remove"], "Name the photos"),
        (["settings", "--block", "Sea", "--allow", "sea"], "both blocked and allowed"),
        (["write", "--from", "new.jsonl", "--min-score", "80"], "from 0 to 1"),
        (["evaluate", "-o", "."], "is a folder"),
    ],
)
def test_a_mistake_gets_a_message(tagkin, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    manifest(tmp_path / "new.jsonl", [("a.jpg", [], vector("beach"))])
    (tmp_path / "odd.csv").write_text("colour,size\nred,3\n")
    status, out, errors = tagkin(*arguments)
    assert (status, out) == (2, "")
    assert message in errors


def test_progress_gives_the_rate_and_the_time_left(capsys, monkeypatch):
    clock = iter([0.0, 10.0])
    monkeypatch.setattr("tagkin.cli.console.monotonic", clock.__next__)
    display = ProgressDisplay()
    display(Progress("photos", 1, 1301))
    display(Progress("photos", 101, 1301))
    assert capsys.readouterr().err == "101 of 1,301 photos, 10.0 a second, 0:02:00 left\n"


def test_the_rest_is_what_the_user_saw_before_any_feedback(tagkin, queries, tmp_path):
    shoot = [(f"{name}.jpg", [], vector("beach", 70 + n, 0.2)) for n, name in enumerate("ab")]
    ask = "suggest", manifest(tmp_path / "shoot.jsonl", shoot), "--format", "jsonl", "-n", 4
    seen = {entry["keyword"] for entry in lines(tagkin(*ask))[0]["keywords"]}
    said = tmp_path / "feedback.jsonl"
    said.write_text(
        '{"file": "b.jpg", "accept": ["kite"], "reject": ["sea"]}\n'
        '{"file": "a.jpg", "reject_rest": true}'
    )
    second = {entry["keyword"] for entry in lines(tagkin(*ask, "--feedback", said))[0]["keywords"]}
    assert "kite" in second
    assert not seen & second


def test_rounds_keep_their_order_however_the_photo_is_named(tagkin, queries, tmp_path):
    rounds = [
        {"file": "z.jpg", "accept": ["car"]},
        {"file": str(tmp_path / "z.jpg").replace("/", "\\"), "reject": ["car"], "note": "no"},
        {"file": "z.jpg", "accept": ["car"]},
    ]
    said = tmp_path / "feedback.jsonl"
    said.write_text("\n".join(map(json.dumps, rounds)))
    snow, _ = lines(tagkin("suggest", queries, "--format", "jsonl", "--feedback", said))
    assert snow["keywords"][0] == {"keyword": "car", "score": 1.0, "accepted": True}


@pytest.mark.parametrize(
    ("field", "cause"),
    [('"rejected": ["sky"]', 'did you mean "reject"'), ('"reject_rest": "yes"', "true or false")],
)
def test_a_verdict_is_never_dropped_in_silence(tagkin, queries, tmp_path, field, cause):
    said = tmp_path / "feedback.jsonl"
    said.write_text(f'{{"file": "z.jpg", "accept": ["car"], {field}}}')
    status, out, errors = tagkin("suggest", queries, "--feedback", said)
    assert (status, out) == (2, "")
    assert cause in errors


def test_a_file_name_cannot_forge_or_reverse_a_line(tagkin, queries, tmp_path):
    named = manifest(tmp_path / "odd.jsonl", [("a\n  0.99  x\u202egpj.exe", [], vector("snow"))])
    for shape in "table", "csv":
        out = tagkin("suggest", named, "-n", 1, "--format", shape)[1]
        assert len(out.splitlines()) == 2
        assert r"a\n  0.99  x\u202egpj.exe" in out


def test_a_slip_in_the_librarys_name_is_noticed(tagkin, queries, tmp_path):
    assert tagkin("info", "--library", tmp_path / "library")[2] == ""
    for slip in tmp_path / "libary", tmp_path:
        assert f"{slip} is new" in tagkin("info", "--library", slip)[2]


@pytest.mark.parametrize(
    "job", ["check", "dump a.jsonl", "relocate a b", "reencode --encoder classic"]
)
def test_upkeep_says_only_that_there_is_no_library(tagkin, tmp_path, job):
    said = f"tagkin: There is no library in {tmp_path}.\n"
    assert tagkin(*job.split(), "--library", tmp_path) == (2, "", said)


@pytest.mark.parametrize("slip", ["clasic", "SigLIP2", "vectors", "vectors:0", "my-model"])
def test_a_slip_in_the_encoders_name_stays_on_this_machine(tagkin, queries, monkeypatch, slip):
    monkeypatch.delattr("tagkin.encoders.siglip.checkpoint.fetch")
    for job in ["add", queries], ["reencode"], ["check"]:
        status, _, said = tagkin(*job, "--encoder", slip)
        assert status == 2 and slip in said and "vectors:N" in said


def test_a_damaged_library_that_is_named_reaches_check(tagkin, tmp_path, monkeypatch):
    (tmp_path / "library.sqlite").write_bytes(b"not a database" * 100)
    monkeypatch.setattr("tagkin.library.Library.check", lambda _: sys.exit(7))
    assert tagkin("check", "--library", tmp_path)[0] == 7


def test_suggesting_into_a_file_shows_progress(tagkin, queries, monkeypatch):
    shown = []
    monkeypatch.setattr(ProgressDisplay, "__call__", lambda _, progress: shown.append(progress))
    tagkin("suggest", queries)
    assert shown[-1] == Progress("photos", 2, None)


def test_the_explaining_csv_says_what_was_withheld(tagkin, queries, tmp_path):
    rows = [(f"bob{n}.jpg", ["Sarah Smith", "snow"], vector("snow")) for n in range(5)]
    tagkin("add", manifest(tmp_path / "named.jsonl", rows))
    out = tagkin("suggest", queries, "--explain", "--format", "csv")[1]
    rows = [*csv.DictReader(io.StringIO(out))]
    assert any(row["withheld"].startswith("Sarah Smith: ") for row in rows)
    assert "Sarah Smith" not in {row["keyword"] for row in rows}


def test_a_list_without_a_match_names_the_word(tagkin):
    assert "Found no keywords with 'yak' in" in tagkin("keywords", "list", "yak")[2]
