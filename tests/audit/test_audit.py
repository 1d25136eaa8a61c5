"""Finding missing and wrong keywords, and acting on the findings."""

import json
import os
import random

import pytest
from audited_library import CONTEXT, audited_library
from scenes import SCENES, record, scene_records, vector
from tagged_photos import exiftool
from web_servers import TOKEN, serving

from tagkin import Failure, Library, TagkinError
from tagkin.library import Feedback
from tagkin.metadata import read_metadata
from tagkin.store import StoredPhoto
from tagkin.web.app import api_app


@pytest.fixture
def library(tmp_path):
    with audited_library(tmp_path) as opened:
        yield opened


def brief(findings):
    return [(os.path.basename(finding.file), finding.keyword) for finding in findings]


def words_in(file):
    return {keyword.text for keyword in read_metadata(file).keywords}


def test_the_mistakes_are_found_and_true_context_is_not(library):
    assert brief(library.audit("missing")) == [("beach-0.jpg", "sand")]
    assert brief(library.audit("doubtful")) == [("forest-0.jpg", "Cars")]
    assert brief(library.audit("doubtful", keyword="car")) == [("forest-0.jpg", "Cars")]
    assert library.audit("missing", keyword="car") == []
    for word in *CONTEXT, "never used":
        with pytest.raises(TagkinError, match="cannot be audited"):
            library.audit("doubtful", keyword=word)


def test_planted_mistakes_come_first_wherever_they_are(tmp_path):
    chance = random.Random(0)
    words = {(scene, n): [*usual] for scene, usual in SCENES.items() for n in range(20)}
    planted = {"missing": set(), "doubtful": set()}
    for scene, other in zip(SCENES, [*SCENES][::-1], strict=True):
        lacking, wrong = chance.sample(range(20), 2)
        planted["missing"].add((f"{scene}{lacking}", words[scene, lacking].pop(1)))
        words[scene, wrong].append(word := SCENES[other][0])
        planted["doubtful"].add((f"{scene}{wrong}", word))
    with Library(tmp_path, encoder="vectors:768") as library:
        library.add(record(f"/{s}{n}", vector(s, n), own) for (s, n), own in words.items())
        for kind, pairs in planted.items():
            found = library.audit(kind, 4)
            assert {*brief(found)} == pairs
            assert [f.score for f in found] == sorted((f.score for f in found), reverse=True)


def test_mistakes_are_found_all_through_thousands_of_photos(tmp_path):
    scenes = [*SCENES] * (2100 // len(SCENES))
    words = [[*SCENES[scene]] for scene in scenes]
    planted = {(str(n), words[n].pop(1)) for n in (0, 2047, 2048, len(scenes) - 1)}
    with Library(tmp_path, encoder="vectors:768") as library:
        with library.workspace.writing() as transaction:  # `add` would also fit the blend
            for n, own in enumerate(words):
                photo = StoredPhoto(f"/{n}", record(f"/{n}", None, own).listed)
                transaction.put(photo, vector(scenes[n], n))
        assert {*brief(library.audit("missing"))} == planted


def test_there_is_no_finding_where_looks_can_judge_no_word(tmp_path):
    with Library(tmp_path, encoder="vectors:768") as library:
        library.add(record(f"/{n}", vector("beach", n), ["Paris", "summer"]) for n in range(20))
        assert library.audit("missing") == library.audit("doubtful") == []


def test_branches_rejections_borrowed_photos_and_blocked_words_are_left_alone(tmp_path):
    odd = [
        record("/branch.jpg", vector("beach"), ["beach", "sea", "sand|dune", "sky"]),
        record("/borrowed.jpg", vector("beach", 50), ["beach", "sea", "sky"], borrowed=True),
        record("/rejected.jpg", vector("beach", 51), ["beach", "sea", "sky"]),
        record("/blocked.jpg", vector("forest"), ["forest", "tree", "green"]),
        record("/listed.jpg", vector("city"), ["city", "street", "sky"]),
    ]
    with Library(tmp_path, encoder="vectors:768") as library:
        library.add(scene_records(20), odd)
        library.confirm((next(library.look_all(odd[2])), Feedback.of(reject="sand")))
        library.configure(blocked=["moss"])
        assert brief(library.audit("missing")) == [("listed.jpg", "car")]


def test_accepting_merges_with_the_file_and_can_be_undone(library, tmp_path):
    beach, forest = (tmp_path / f"photos/{scene}-0.jpg" for scene in ("beach", "forest"))
    findings, before = library.audit("missing") + library.audit("doubtful"), forest.read_bytes()
    exiftool().set(beach, "-XMP-dc:Subject+=gull")
    batch = library.resolve(findings, "accept")
    assert {"sand", "gull"} <= words_in(beach) and words_in(forest) == {*SCENES["forest"]}
    assert library.audit("missing") == library.audit("doubtful", keyword="car") == []
    library.undo(batch)
    assert forest.read_bytes() == before and {"sand", "gull"} & words_in(beach) == {"gull"}
    assert brief(library.audit("doubtful", 1)) == [("forest-0.jpg", "Cars")]


@pytest.mark.parametrize("new", ["dune", "People|sand", "Sand"])
def test_a_finding_never_brings_back_a_word_that_was_renamed_since(library, tmp_path, new):
    findings, file = library.audit("missing"), tmp_path / "photos/beach-0.jpg"
    library.rename_keywords({"sand": new})
    before = words_in(file)
    failures = library.resolve(findings, "accept").failures
    assert (words_in(file) - before, len(failures)) == (({new}, 0) if new == "Sand" else (set(), 1))


def test_a_dismissal_follows_a_rename_and_its_undo(library):
    library.resolve(library.audit("missing") + library.audit("doubtful"), "dismiss")
    library.rename_keywords({"sand": "dune", "Cars": "automobile", "car": "automobile"})
    assert library.audit("missing") == library.audit("doubtful") == []
    library.undo()
    assert library.audit("missing") == library.audit("doubtful") == []


def test_a_finding_never_changes_another_picture(library, tmp_path):
    findings, photos = library.audit("missing"), tmp_path / "photos"
    (photos / "beach-0.jpg").rename(photos / "renamed.jpg")
    (photos / "snow-0.jpg").rename(photos / "beach-0.jpg")
    assert not any(isinstance(result, Failure) for result in library.resolve(findings, "accept"))
    assert "sand" in words_in(photos / "renamed.jpg") - words_in(photos / "beach-0.jpg")


@pytest.mark.parametrize("backup", ["dump.jsonl", "dump.parquet"])
def test_a_dismissal_outlasts_a_move_and_a_backup_until_it_is_reopened(library, tmp_path, backup):
    findings = library.audit("missing") + library.audit("doubtful")
    files = {file: file.read_bytes() for file in (tmp_path / "photos").iterdir()}
    assert library.resolve(findings, "dismiss") == []
    assert all(file.read_bytes() == content for file, content in files.items())
    library.relocate(tmp_path / "photos", (tmp_path / "photos").rename(tmp_path / "moved"))
    library.dump(tmp_path / backup)
    with Library(tmp_path / "restored", encoder="vectors:768") as restored:
        restored.add(tmp_path / backup)
        assert restored.audit("missing") == restored.audit("doubtful") == []
        assert restored.resolve(findings, "reopen") == []
        assert brief(restored.audit("missing") + restored.audit("doubtful")) == brief(findings)


def test_the_command_lists_findings_and_reads_them_back(library, tagkin, tmp_path):
    status, out, _ = tagkin("audit", "--doubtful", "-n", 100, "--format", "jsonl")
    line, file = json.loads(out), tmp_path / "photos/forest-0.jpg"
    assert (status, line["file"], line["keyword"]) == (0, str(file), "Cars")
    assert 0 < line["score"] < 1
    (listed := tmp_path / "findings.jsonl").write_text(out)
    assert tagkin("audit", "--dismiss", listed)[1] == "Dismissed 1 finding.\n"
    assert tagkin("audit", "--doubtful") == (0, "", "Found no doubtful keywords.\n")
    assert "- Cars" in tagkin("audit", "--accept", listed)[1]
    assert tagkin("undo")[0] == 0 and "Cars" in words_in(file)

    listed.write_text(out + '{"file": "a.jpg"}')
    for arguments, message in {
        ("--accept", listed): "line 2",
        ("--missing", "--doubtful"): "Give one of",
        ("--missing", "-n", 0): "at least 1",
        ("--missing", "-n", 10**6): "at most",
        ("--missing", "--library", tmp_path / "mistyped"): "at least 10 photos",
    }.items():
        status, _, errors = tagkin("audit", *arguments)
        assert status == 2 and message in errors
    assert "Cars" in words_in(file)


def test_a_server_lists_and_dismisses_but_changes_no_file(library):
    with serving(api_app(library, TOKEN)) as client:

        def missing():
            return client.get("/api/library/audit", params={"kind": "missing"}).json()

        def send(verdict, **changed):
            findings = [{"id": found["id"], "keyword": "sand", "kind": "missing"} | changed]
            body = {"verdict": verdict, "findings": findings}
            return client.post("/api/library/audit/verdicts", json=body).status_code

        (found,) = missing()
        assert (found["name"], found["keyword"]) == ("beach-0.jpg", "sand")
        assert (send("accept"), send("dismiss", id=999), send("dismiss")) == (403, 404, 200)
        assert missing() == []
        assert client.delete("/api/library/audit/writes/1").status_code == 404
