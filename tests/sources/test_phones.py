"""What comes off a phone or out of Google Takeout: hidden files, Live Photos, videos and JSON."""

import csv
import json
import os

import pytest
from photo_samples import cat, encoded
from PIL import Image
from scenes import sample
from video_samples import video

from tagkin import Library, PhotoError
from tagkin.metadata import Edit, read_metadata
from tagkin.sources import locate, open_source


def names(folder):
    return [os.path.relpath(record.name, folder) for record in open_source(folder).records()]


def touch(folder, *paths):
    for path in paths:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).touch()


def test_a_walk_skips_hidden_and_deleted_files_and_counts_what_it_skips(tmp_path, caplog):
    touch(tmp_path, "a.jpg", ".trashed-1700000000-b.jpg", ".pending-1700000000-c.jpg", ".d.jpg")
    touch(tmp_path, "Sent/.nomedia", "Sent/e.jpg", "Recently Deleted/f.jpg", ".nomedia")
    touch(tmp_path, "g.pdf", "h.PDF", "README", "a.xmp", "a.AAE", "._a.jpg", "Thumbs.db")
    assert names(tmp_path) == ["a.jpg"]
    tally = "skipped 7 files (4 hidden or deleted, 2 .pdf, 1 without a suffix)."
    assert caplog.messages == [f"{tmp_path}: {tally}"]


def test_a_folder_of_nothing_but_skipped_files_fails(tagkin, tmp_path):
    touch(tmp_path, "scans/a.pdf")
    assert tagkin("add", tmp_path / "scans", "--encoder", "classic")[0] == 2


@pytest.mark.skipif(os.name == "nt" or os.uname().sysname == "Darwin", reason="shorter paths")
def test_a_photo_520_folders_deep_is_added(tagkin, tmp_path):
    folder = tmp_path
    for _ in range(520):
        (folder := folder / "d").mkdir()
    cat().save(folder / "a.jpg")
    assert tagkin("add", tmp_path / "d", "--encoder", "classic")[1].startswith("1 added")
    (folder / "a.jpg").unlink()
    os.removedirs(folder)


def test_a_live_photo_is_one_photo_and_a_namesake_video_is_not(tmp_path):
    frame = [cat(64, 48)]
    touch(tmp_path, "short.HEIC", "marked.jpg", "long.JPG")
    video(tmp_path / "short.MOV", frame, seconds=3)
    video(tmp_path / "long.MOV", frame, seconds=6)
    video(tmp_path / "alone.mov", frame, seconds=3)
    apple = {"com.apple.quicktime.content.identifier": "1"}
    video(tmp_path / "marked.mp4", frame, seconds=6, tags=apple, movflags="use_metadata_tags")
    assert names(tmp_path) == ["alone.mov", "long.JPG", "long.MOV", "marked.jpg", "short.HEIC"]


def test_a_video_gets_the_words_of_all_its_scenes_a_sidecar_and_a_row(library, tagkin, tmp_path):
    (shoot := tmp_path / "shoot").mkdir()
    pictures = [sample(name).resize((320, 240)) for name in ("coffee", "chelsea")]
    file = video(shoot / "clip.mp4", pictures)
    before = file.read_bytes()
    assert {"cat", "coffee"} <= {entry.keyword for entry in library.suggest(file)}
    assert tagkin("write", shoot, "--keyword", "cat", "--title", "A cat")[0] == 0
    assert file.read_bytes() == before and len([*shoot.glob("*.xmp")]) == 1
    tagkin("export", shoot, "--agency", "adobe", "-o", tmp_path / "a.csv")
    (row,) = csv.DictReader((tmp_path / "a.csv").read_text().splitlines())
    assert (row["Filename"], row["Title"], row["Keywords"]) == ("clip.mp4", "A cat", "cat")


def takeout(path, **fields):
    usual = {
        "title": "a.jpg",
        "description": "Low tide",
        "creationTime": {"timestamp": "1700000000"},
        "photoTakenTime": {"timestamp": "1600000000"},
        "geoData": {"latitude": 0.0, "longitude": 0.0},
        "geoDataExif": {"latitude": -33.4, "longitude": -70.6},
        "people": [{"name": "Zoë Ray"}],
    }
    path.write_text(json.dumps(usual | fields, indent=2), "utf-8")


LONG = "Screenshot_20240325-120000_a_rather_long_name_here"


@pytest.mark.parametrize(
    ("photo", "sidecar"),
    [
        ("a.jpg", "a.jpg.json"),
        ("a.jpg", "a.json"),
        ("a.jpg", "a.jpg.supplemental-metadata.json"),
        ("a(1).jpg", "a.jpg(1).json"),
        ("a(1).jpg", "a(1).jpg.json"),
        ("a-edited(2).jpg", "a.jpg.supplemental-metadata(2).json"),
        ("a-bearbeitet.jpg", "a.jpg.json"),
        ("PXL_20240325_120000000.MP.jpg", "PXL_20240325_120000000.MP.jpg.supplemental-met.json"),
        (f"{LONG}.jpg", f"{LONG[:46]}.json"),
    ],
)
def test_takeouts_json_gives_the_caption_people_time_and_place(tmp_path, photo, sidecar):
    (file := tmp_path / photo).write_bytes(encoded(cat()))
    stamp = locate(file)[1]
    takeout(tmp_path / sidecar)
    found = read_metadata(file)
    assert (found.title, found.description, found.people) == ("", "Low tide", ("Zoë Ray",))
    assert (found.taken, found.place) == (1_600_000_000, (-33.4, -70.6))
    (record,) = open_source(tmp_path).records()
    assert stamp != record.stamp == locate(file)[1]


def test_takeout_never_lends_its_json_to_another_photo_or_overrules_the_camera(tmp_path):
    (exif := Image.Exif()).get_ifd(0x8769)[0x9003] = "1970:01:02 00:00:00"
    for name in "a.jpg", "a(1).jpg", "b.jpg", "binned.jpg":
        (tmp_path / name).write_bytes(encoded(cat(), exif=exif))
    takeout(tmp_path / "a.jpg.json")
    takeout(tmp_path / "binned.jpg.json", trashed=True)
    (tmp_path / "b.jpg.json").write_text('{"description": "by another program"}')
    assert read_metadata(tmp_path / "a.jpg").taken == 86_400
    assert not any(read_metadata(tmp_path / name).description for name in ("a(1).jpg", "b.jpg"))
    assert names(tmp_path) == ["a(1).jpg", "a.jpg", "b.jpg"]


@pytest.mark.parametrize(
    "content", ['{"photoTakenTime": {"time', '["photoTakenTime"]', "[" * 9999, " " * 1_000_001]
)
def test_a_damaged_takeout_file_is_named(tmp_path, content):
    (tmp_path / "a.jpg").write_bytes(encoded(cat()))
    (tmp_path / "a.jpg.supplemental-metadata.json").write_text(content)
    with pytest.raises(PhotoError, match=r"sidecar a\.jpg\.supp.*cannot be read"):
        read_metadata(tmp_path / "a.jpg")


@pytest.mark.parametrize("placement", ["embed", "sidecar"])
def test_a_write_keeps_takeouts_facts_and_can_clear_its_caption(tmp_path, placement):
    (file := tmp_path / "a.jpg").write_bytes(encoded(cat()))
    takeout(tmp_path / "a.jpg.json")
    with Library(tmp_path / "library", encoder="classic") as library:
        library.add(file)
        library.write({file: Edit(["sea", "Zoë Ray"])}, placement=placement)
        stored = library.photo(file).metadata
        assert (stored.description, stored.people) == ("Low tide", ("Zoë Ray",))
        assert library.export(file, agency="adobe").entries[0].keywords == ("sea",)
        library.write({file: Edit(description="")}, placement=placement)
        assert read_metadata(file).description == library.photo(file).metadata.description == ""
        library.undo()
        assert read_metadata(file).description == "Low tide"
