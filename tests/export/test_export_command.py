import json
import shutil

import pytest
from photo_samples import cat, dng
from PIL import Image
from scenes import record, vector
from stock_shoots import SEVEN, TITLE, config, exiftool, keyworded, rows, tags  # noqa: F401

from tagkin import Library
from tagkin.library import Feedback

FACE = (
    "-RegionInfo={AppliedToDimensions={W=451,H=300,Unit=pixel},"
    "RegionList=[{Name=Bo Lind,Type=Face,Area={X=0.5,Y=0.5,W=0.1,H=0.1,Unit=normalized}}]}"
)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return keyworded(
        tmp_path_factory.mktemp("original") / "cat.jpg",
        [*SEVEN, "Anna", "Bo Lind", "Köln"],
        TITLE,
        "-HierarchicalSubject=People|Family|Anna",
        "-IPTC:Keywords=Anna",
        "-EXIF:Copyright=Kim Lee 2024",
        "-GPSLatitude=50.9",
        "-GPSLatitudeRef=N",
        "-GPSLongitude=6.9",
        "-GPSLongitudeRef=E",
        FACE,
    )


@pytest.fixture(autouse=True)
def shoot(original, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "shoot").mkdir()
    shutil.copy(original, tmp_path / "shoot")
    return tmp_path / "shoot"


def test_a_shoot_becomes_a_csv(tagkin, tmp_path):
    status, out, err = tagkin(
        "export", "shoot", "shoot/cat.jpg", "--agency", "adobe", "-o", "a.csv"
    )
    assert (status, out) == (0, "Wrote 1 photo for Adobe Stock to a.csv.\n")
    assert (tmp_path / "a.csv").read_bytes().decode() == (
        "Filename,Title,Keywords,Category,Releases\r\n"
        f'cat.jpg,{TITLE},"{",".join(SEVEN)},Köln",1,\r\n'
    )
    assert "needs 4 megapixels" in err
    assert "--copies" in err
    assert "unconfirmed" not in err
    assert not (tmp_path / "library").exists()


def test_each_photo_that_fails_is_named_and_the_rest_go_on(tagkin, shoot, tmp_path):
    keyworded(shoot / "few.jpg", ["cat"])
    keyworded(shoot / "bare.jpg", [], "")
    (shoot / "empty.jpg").touch()
    (shoot / "text.jpg").write_text("no photo")
    status, _, err = tagkin("export", "shoot", "gone.jpg", "--agency", "123rf", "-o", "a.csv")
    assert status == 1
    assert [row["oldfilename"] for row in rows(tmp_path / "a.csv")] == ["cat.jpg", "few.jpg"]
    assert "few.jpg: would be refused: 123RF needs 7 keywords, and it has 1" in err
    for name in ("bare", "empty", "text", "gone"):
        assert f"{name}.jpg: left out: " in err
    assert "unconfirmed" in err


def test_nothing_to_export_leaves_the_old_csv(tagkin, shoot, tmp_path):
    (tmp_path / "a.csv").write_text("old")
    bare = keyworded(shoot / "bare.jpg", [], "")
    assert tagkin("export", bare, "--agency", "adobe", "-o", "a.csv")[0] == 2
    assert (tmp_path / "a.csv").read_text() == "old"


def test_saved_listed_ticked_and_accepted_words_leave_but_no_guess(tagkin, library, shoot):
    path = keyworded(shoot / "new.jpg", ["cat", "dog"])
    (shoot / "list.csv").write_text("file,keywords\nnew.jpg,pet\n")
    library.add(shoot / "list.csv")
    library.confirm((library.look(path), Feedback.of(accept=["fur"], reject=["dog"])))
    entries = [
        {"keyword": "tabby", "score": 1, "accepted": True},
        {"keyword": "lion", "score": 0.9, "accepted": False},
    ]
    (shoot / "s.jsonl").write_text(json.dumps({"file": "new.jpg", "keywords": entries}))
    assert tagkin("write", "--from", shoot / "s.jsonl", "--top", 2)[0] == 0
    assert "lion" in tags(path)["XMP-dc:Subject"]
    entries[0]["keyword"] = "kitten"
    (shoot / "s.jsonl").write_text(json.dumps({"file": "new.jpg", "keywords": entries}))
    for photos in ([path], []):
        arguments = *photos, "--from", "shoot/s.jsonl", "--agency", "vecteezy", "-o", "shoot/a.csv"
        status, _, said = tagkin("export", *arguments)
        assert status == 0 and "guesses are left out until you confirm them: lion\n" in said
        assert rows(shoot / "a.csv")[0]["Keywords"] == "cat,tabby,pet,fur,kitten"


def test_a_raw_file_and_its_jpeg_are_one_row(library, shoot):
    (shoot / "cat.dng").write_bytes(dng(cat()))
    exiftool("-XMP-dc:Subject=raw word", shoot / "cat.dng.xmp")
    result = library.export(shoot, agency="vecteezy")
    assert [(e.name, e.keywords[-1]) for e in result.entries] == [("cat.jpg", "raw word")]
    assert [problem.cause for problem in result.problems] == [
        "people's names are left out: Anna, Bo Lind",
        "Vecteezy needs 4 megapixels: upload a larger version",
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("shoot -o a.csv", "Give --agency"),
        ("shoot --agency adobe", "Give -o"),
        ("--agency adobe -o a.csv", "Name the photos"),
        ("config --agency adobe -o a.csv", "Found no photos"),
        ("shoot --agency alamy -o a.csv", "takes no CSV"),
        ("shoot --agency adobe -o shoot/cat.jpg", "not a CSV"),
        ("shoot --agency adobe -o link.csv", "not a CSV"),
        ("shoot --agency adobe -o nowhere/a.csv", "no folder"),
        ("list.csv --agency adobe -o ./list.csv", "also an input"),
        ("shoot --agency adobe --copies list.csv", "needs a folder"),
        ("shoot --agency adobe -o a.csv --from other.jsonl", "names none of these"),
        ("shoot --agency adobe -o a.csv --from list.csv", "not JSON"),
    ],
)
def test_wrong_use_changes_nothing(tagkin, shoot, tmp_path, arguments, message):
    (tmp_path / "list.csv").write_text("file,keywords\nshoot/cat.jpg,pet\n")
    (tmp_path / "other.jsonl").write_text('{"file": "dog.jpg", "keywords": ["dog"]}')
    (tmp_path / "link.csv").symlink_to(shoot / "cat.jpg")

    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    before = files()
    status, _, err = tagkin("export", *arguments.split())
    assert (status, files()) == (2, before)
    assert message in err


def test_further_parts_replace_only_earlier_parts(tagkin, shoot, tmp_path):
    (tmp_path / "own.toml").write_text('max_rows = 2\n[columns]\nF = "{file}"\nK = "{keywords}"')
    shutil.copy(shoot / "cat.jpg", shoot / "dog.jpg")
    run = "--agency", "own.toml", "-o", "a.csv"
    (tmp_path / "a-2.csv").write_text("my accounts")
    assert tagkin("export", "shoot", *run)[0] == 2
    assert (tmp_path / "a-2.csv").read_text() == "my accounts"
    (tmp_path / "a-2.csv").unlink()
    for _ in range(2):
        assert tagkin("export", "shoot", *run)[0] == 0
    assert [rows(tmp_path / name)[0]["F"] for name in ("a.csv", "a-2.csv")] == [
        "cat.jpg",
        "dog.jpg",
    ]
    assert "a-2.csv is left from an earlier export" in tagkin("export", "shoot/cat.jpg", *run)[2]


def test_a_full_disk_leaves_the_old_csv_whole(tagkin, tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    (tmp_path / "a.csv").write_text("old")
    monkeypatch.setattr("os.fsync", full)
    status, _, err = tagkin("export", "shoot", "--agency", "pond5", "-o", "a.csv")
    assert (status, (tmp_path / "a.csv").read_text()) == (2, "old")
    assert "the disk is full" in err
    assert [*tmp_path.glob(".tagkin*")] == []


def test_upload_copies_hold_the_keywords_and_nothing_private(tagkin, original, shoot):
    assert {"XMP-mwg-rs:RegionName", "GPS:GPSLatitude"} <= tags(original).keys()
    for _ in range(2):  # the second run finds the first one's copy inside the shoot
        assert tagkin("export", "shoot", "--agency", "alamy", "--copies", "shoot/up")[0] == 0
    copy = shoot / "up" / "cat.jpg"
    found = tags(copy)
    assert found["IPTC:Keywords"] == found["XMP-dc:Subject"] == [*SEVEN, "Köln"]
    assert found["IPTC:Caption-Abstract"] == found["XMP-dc:Title"] == TITLE
    assert found["IPTC:CopyrightNotice"] == found["XMP-dc:Rights"] == "Kim Lee 2024"
    assert [name for name in found if "GPS" in name or "Region" in name] == []
    assert [word for word in (b"Anna", b"Family", b"Bo Lind") if word in copy.read_bytes()] == []
    with Image.open(copy) as new, Image.open(original) as old:
        assert new.tobytes() == old.tobytes()
    assert (shoot / "cat.jpg").read_bytes() == original.read_bytes()


@pytest.mark.parametrize("folder", ["shoot", "other", "edited"])
def test_a_copy_never_replaces_an_original(tagkin, tmp_path, folder):
    run = "export", "shoot", "--agency", "alamy", "--copies", folder
    if folder == "other":
        keyworded(tmp_path / "other" / "cat.jpg", [], "", picture="coffee")
    elif folder == "edited":
        tagkin(*run)
        exiftool("-Rating=5", tmp_path / "edited" / "cat.jpg")
    before = (tmp_path / folder / "cat.jpg").read_bytes()
    status, _, err = tagkin(*run)
    assert (status, (tmp_path / folder / "cat.jpg").read_bytes()) == (2, before)
    assert "is in the way" in err


def test_the_agencies_are_listed_with_their_standing(tagkin):
    lines = {line.split()[0]: line for line in tagkin("export", "--agencies")[1].splitlines()}
    assert lines["shutterstock"].endswith("7 to 50 keywords")
    assert lines["pond5"].endswith("unconfirmed")
    assert lines["alamy"].endswith("no CSV")


def test_without_a_model_for_words_the_keywords_choose_the_category(tmp_path):
    photos = [
        record(f"/{word}.jpg", vector(word), [word], title=word) for word in ("dogs", "Zierfisch")
    ]
    with Library(tmp_path / "given", encoder="vectors:768") as library:
        result = library.export(photos, agency="adobe")
    assert [row["Category"] for row in rows(result.sheets[0])] == ["1", ""]
    assert "no category fits" in result.problems[-1].cause


def test_each_of_several_agencies_gets_its_own_files(tagkin, tmp_path):
    agencies = [part for name in ("adobe", "alamy", "shutterstock") for part in ("--agency", name)]
    status, _, _ = tagkin("export", "shoot", *agencies, "-o", "may.csv", "--copies", "up")
    assert status == 0
    assert sorted(csv.name for csv in tmp_path.glob("*.csv")) == [
        "may-adobe.csv",
        "may-shutterstock.csv",
    ]
    assert rows(tmp_path / "may-shutterstock.csv")[0]["Description"] == TITLE
    assert sorted(copy.parent.name for copy in tmp_path.glob("up/*/cat.jpg")) == agencies[1::2]
