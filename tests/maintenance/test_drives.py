"""A drive that is not there is no deletion."""

import ntpath
import os
import shutil
from types import SimpleNamespace

import pytest
from kept_libraries import knowledge, put_picture

from tagkin import Library
from tagkin.ingest import drives
from tagkin.library import Feedback
from tagkin.records import Metadata
from tagkin.store import StoredPhoto


@pytest.fixture
def mounts(monkeypatch):
    mounted, really = set(), os.path.ismount
    monkeypatch.setattr(os.path, "ismount", lambda path: str(path) in mounted or really(path))
    return mounted


@pytest.mark.parametrize("joined_by", ["add", "confirm"])
@pytest.mark.parametrize("left", ["nothing", "an empty folder", "stray files", "another disk"])
def test_an_unplugged_drive_keeps_its_photos(files, pictures, mounts, tagkin, left, joined_by):
    drive = pictures.parent / "Volumes" / "Untitled"
    mounts.add(str(drive))
    photos = [put_picture(drive / "DCIM" / f"{n}.jpg", 10 + n) for n in range(2)]
    files.add(photos) if joined_by == "add" else files.confirm(
        *((files.look(photo), Feedback()) for photo in photos)
    )
    before = knowledge(files)
    shutil.rmtree(drive)
    if left != "another disk":
        mounts.clear()
    if left != "nothing":
        drive.mkdir()
    if left in ("stray files", "another disk"):
        (drive / "DCIM").mkdir()
        (drive / "DCIM" / "other.txt").touch()

    files.add(pictures.parent)
    assert files.remove(missing=True) == 0
    status, _, said = tagkin("remove", "--missing", drive)
    assert status == 2 and "plugged in" in said and knowledge(files) == before
    (pictures / "1.jpg").unlink()
    assert files.remove(missing=True) == 1
    assert files.remove(drive) == 2


def test_a_mount_point_that_does_not_show_as_one(files, pictures, caplog):
    bound = pictures.with_name("bound")
    files.add(put_picture(bound / "a.jpg", 10), put_picture(bound / "trip" / "b.jpg", 11))
    shutil.rmtree(bound)
    bound.mkdir()
    assert files.remove(missing=True) == 0 and "2 missing photos stay" in caplog.text


def test_deletions_on_a_drive_that_is_there_are_removed(files, pictures, mounts):
    drive = pictures.with_name("drive")
    mounts.add(str(drive))
    files.add(put_picture(drive / name, n) for n, name in enumerate(["a/1.jpg", "b/2.jpg"], 10))
    shutil.rmtree(drive / "a")
    assert files.remove(missing=True) == 1


def test_drive_letters(tmp_path, monkeypatch):
    """With Windows's rules for names, and a made-up set of files."""
    there = {"C:\\", "C:\\Users", "C:\\Users\\kept.jpg", "F:\\", "F:\\Photos"}
    names = ["C:\\Users\\kept.jpg", "C:\\Users\\Old\\deleted.jpg", "E:\\Photos\\unplugged.jpg"]
    names += ["F:\\Photos\\Trip\\swapped.jpg", "\\\\nas\\share\\away.jpg", "/home/linux.jpg"]
    library = Library(tmp_path / "library", encoder="vectors:2")
    with library.workspace.writing() as transaction:
        transaction.put_drives(["C:\\", "E:\\", "F:\\", "\\\\nas\\share\\"])
        for name in names:
            transaction.put(StoredPhoto(name, Metadata(), "stamp"), [1.0, 0.0])

    def stat(name):
        if name not in there:
            raise FileNotFoundError

    exists = dict.fromkeys(("exists", "lexists", "isdir"), there.__contains__)
    path = SimpleNamespace(**vars(ntpath) | exists)
    monkeypatch.setattr(drives, "os", SimpleNamespace(path=path, name="nt", sep="\\", stat=stat))
    assert library.remove(missing=True) == 1
    assert {photo.file for photo in library.photos()} == {*names} - {names[1]}
