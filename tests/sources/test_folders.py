import os
import sys

import pytest

from tagkin.errors import TagkinError
from tagkin.photos import is_photo, is_raw
from tagkin.records import Failure
from tagkin.sources import Source, locate, open_source
from tagkin.sources.files import Locator, Rerooting


def make(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(b"x")


def listed(location):
    source = open_source(location)
    items = list(source.records())
    assert isinstance(source, Source)
    assert source.count() == len(items)
    return items


def test_names_tell_photos_and_raw_files():
    assert all(map(is_photo, ["a.JPG", "b.heic", "c/d.Cr3", "e._f.tif"]))
    assert not any(map(is_photo, ["jpg", "a.xmp", "._a.jpg", "b/._a.jpg", "a.jpg/b"]))
    assert [is_raw(name) for name in ("a.NEF", "a.dng", "a.tif")] == [True, True, False]


def test_a_folder_gives_its_photos_in_order_and_skips_clutter(tmp_path, monkeypatch):
    wanted = ["a.NEF", "b.jpg", "2024/x/z.png", "2025/c.heic", "trip.jpg/d.jpg"]
    clutter = ["._b.jpg", "notes.txt", "@eaDir/b.jpg/SYNO.jpg", "#recycle/e.jpg", "#snapshot/e.jpg"]
    clutter += ["Cat Previews.lrdata/1.jpg", ".thumbnails/1.png", "CaptureOne/Cache/1.jpg"]
    make(tmp_path / "in", *reversed(wanted), *clutter)
    monkeypatch.chdir(tmp_path)
    records = listed("in")
    assert [r.name for r in records] == [os.path.join("in", *n.split("/")) for n in wanted]
    assert [r.file for r in records] == [str(tmp_path / "in" / name) for name in wanted]
    assert all(record.stamp and record.listed is None for record in records)


def test_links_are_followed_once_and_a_file_has_one_name(tmp_path):
    make(tmp_path, "in/real/a.jpg", "elsewhere/b.jpg", "outside.jpg")
    for name, target in {
        "alias": "real",
        "loop": ".",
        "up": "..",
        "self": "self",
        "out": "../elsewhere",
    }.items():
        (tmp_path / "in" / name).symlink_to(target)
    records = listed(tmp_path / "in")
    assert [r.name for r in records] == [
        str(tmp_path / n) for n in ("in/real/a.jpg", "in/out/b.jpg")
    ]
    assert records[1].file == str(tmp_path / "elsewhere/b.jpg")
    assert listed(tmp_path / "in/alias/a.jpg")[0].file == records[0].file


def test_a_folder_that_cannot_be_listed_is_named_and_the_rest_go_on(tmp_path):
    make(tmp_path, "a.jpg", "c/d.jpg")
    (tmp_path / "b").mkdir()
    records = open_source(tmp_path).records()
    items = [next(records)]
    (tmp_path / "b").rmdir()
    items += records
    assert [isinstance(item, Failure) for item in items] == [False, True, False]
    assert items[1].file.startswith(str(tmp_path / "b"))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows such names")
def test_a_name_that_is_not_utf8(tmp_path):
    make(tmp_path, os.fsdecode(b"K\xf6ln.jpg"))
    (record,) = listed(tmp_path)
    assert record.stamp and os.path.exists(record.file)


@pytest.mark.parametrize("name", ["a.NEF", "a.xmp", "a.NEF.xmp", "a.XMP"])
def test_the_stamp_follows_the_photo_and_its_sidecars(tmp_path, name):
    make(tmp_path, "a.NEF", "b.NEF")
    stamps = [[record.stamp for record in listed(tmp_path)]]
    for content in (b"new", b"newer"):
        (tmp_path / name).write_bytes(content)
        stamps.append([record.stamp for record in listed(tmp_path)])
    assert len({a for a, _ in stamps}) == 3
    assert len({b for _, b in stamps}) == 1


def test_every_source_gives_a_file_the_same_name_and_stamp(tmp_path):
    names = [f"{number:03}.jpg" for number in range(80)]
    make(tmp_path, *names, "001.xmp", "002.jpg.xmp", "070.XMP", "071.jpg.xmp", "071.xmp")
    (tmp_path / "list.csv").write_text("\n".join(["file", *names]))
    expected = [locate(tmp_path / name) for name in names]
    for location in (tmp_path, tmp_path / "list.csv"):
        assert [(record.file, record.stamp) for record in listed(location)] == expected
    assert locate(tmp_path / "gone.jpg") == (str(tmp_path / "gone.jpg"), "")


@pytest.mark.parametrize(
    ("name", "cause"),
    [("gone", "no such file"), ("a.xlsx", "CSV UTF-8"), ("a.zip", "unpack"), ("a.db", "catalogue")],
)
def test_locations_of_no_use(tmp_path, name, cause):
    for present in ("a.xlsx", "a.zip", "a.db"):
        (tmp_path / present).write_bytes(b"x" * 2000)
    with pytest.raises(TagkinError, match=cause):
        open_source(tmp_path / name)


def test_a_windows_share_moves_in_any_letter_case_and_to_the_home_folder():
    moved = Rerooting({r"\\NAS\Photos": "~/photos"}).apply(r"\\nas\photos\a.jpg")
    assert moved == os.path.join(os.path.expanduser("~"), "photos", "a.jpg")


@pytest.mark.parametrize("photos", [100, 3000])
def test_stamps_take_in_the_same_sidecars_before_and_after_a_folder_is_listed(tmp_path, photos):
    names = [f"{n}.jpg" for n in range(photos)]
    make(tmp_path, *names, *(f"{n}.xmp" for n in range(0, photos, 7)))
    locator = Locator(str(tmp_path))
    stamps = [locator.locate(name)[1] for name in names]
    assert stamps == [locate(tmp_path / name)[1] for name in names]
    assert [" " in stamp for stamp in stamps] == [n % 7 == 0 for n in range(photos)]
