import errno
import os
import sys

import pytest
from tagged_photos import contents, keywords, photo, save, sidecar

from tagkin.errors import PhotoError
from tagkin.metadata import Edit
from tagkin.metadata.plan import plan_write
from tagkin.metadata.replace import make_changes
from tagkin.sources import locate

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX files")


@posix
def test_permissions_and_owner_survive(tmp_path):
    file = photo(tmp_path / "a.jpg")
    file.chmod(0o640)
    if os.geteuid() == 0:
        os.chown(file, 1234, 5678)
    before = file.stat()
    save(file, "owl")
    after = file.stat()
    assert after.st_ino != before.st_ino
    assert (after.st_mode, after.st_uid, after.st_gid) == (
        before.st_mode,
        before.st_uid,
        before.st_gid,
    )


def test_extended_attributes_survive(tmp_path):
    file = photo(tmp_path / "a.jpg")
    try:
        os.setxattr(file, "user.xdg.tags", b"red")
    except (AttributeError, OSError):
        pytest.skip("no extended attributes here")
    save(file, "owl")
    assert os.getxattr(file, "user.xdg.tags") == b"red"


@pytest.mark.parametrize("keep", [False, True])
def test_the_modification_time_moves_unless_it_is_kept(tmp_path, keep):
    file = photo(tmp_path / "a.jpg")
    os.utime(file, (10**9, 10**9))
    make_changes(plan_write(file, Edit(["owl"])).changes, "test", keep_mtime=keep)
    assert (file.stat().st_mtime == 10**9) == keep


@posix
def test_symbolic_links_are_followed(tmp_path):
    (tmp_path / "real").mkdir()
    real = [photo(tmp_path / "real/b.jpg"), sidecar(tmp_path / "real/c.xmp", "sea")]
    links = [tmp_path / "a.jpg", tmp_path / "a.xmp"]
    for link, target in zip(links, real, strict=True):
        link.symlink_to(target)
    save(links[0], "owl")
    assert all(link.is_symlink() for link in links)
    assert [keywords(file) for file in real] == [["owl"], ["sea", "owl"]]


@posix
def test_a_sidecar_that_links_to_an_unplugged_drive_is_named(tmp_path):
    (tmp_path / "a.xmp").symlink_to(tmp_path / "drive/a.xmp")
    with pytest.raises(PhotoError, match="leads nowhere"):
        save(photo(tmp_path / "a.nef"), "owl")


@posix
def test_a_link_has_the_sidecar_of_its_target_too(tmp_path):
    (tmp_path / "real").mkdir()
    real, link = photo(tmp_path / "real/b.nef"), tmp_path / "a.nef"
    link.symlink_to(real)
    stamp = locate(link)[1]
    sidecar(tmp_path / "real/b.xmp", "sea")
    assert locate(link)[1] != stamp
    save(link, "owl")
    assert keywords(link) == keywords(real) == ["sea", "owl"]
    (tmp_path / "a.xmp").symlink_to(tmp_path / "real/b.xmp")
    assert len(save(link, "sky").changes) == 1


@pytest.mark.parametrize("cause", ["2 hard links", "it is read-only"])
def test_a_protected_photo_is_left_alone_and_gets_a_sidecar(tmp_path, cause):
    file = photo(tmp_path / "a.jpg", "-XMP-dc:Subject=sea")
    os.link(file, tmp_path / "b.jpg") if "links" in cause else file.chmod(0o444)
    before = file.read_bytes()
    assert not save(file, "sea").changes
    with pytest.raises(PhotoError, match=cause):
        save(file, "owl", placement="embed")
    assert cause in save(file, "owl").note
    assert (keywords(file), file.read_bytes()) == (["sea", "owl"], before)


def test_a_read_only_sidecar_is_left_alone(tmp_path):
    sidecar(tmp_path / "a.xmp", "sea").chmod(0o444)
    with pytest.raises(PhotoError, match=r"a\.xmp: it is read-only"):
        save(photo(tmp_path / "a.nef"), "owl")


@posix
def test_a_read_only_folder_is_named_as_the_cause(tmp_path, monkeypatch):
    file = photo(tmp_path / "a.jpg")
    file.chmod(0o666)
    monkeypatch.chdir(tmp_path)  # the folders above it are closed to other users
    changes = plan_write(file.relative_to(tmp_path), Edit(["owl"])).changes
    before, user = contents(tmp_path), os.geteuid()
    tmp_path.chmod(0o555)
    os.seteuid(user or 65534)  # root may write anywhere
    try:
        with pytest.raises(PhotoError, match="folder is read-only"):
            make_changes(changes, "test")
    finally:
        os.seteuid(user)
        tmp_path.chmod(0o755)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("failing", [1, 2], ids=["photo", "sidecar"])
def test_a_full_disk_leaves_photo_and_sidecar_as_they_were(tmp_path, monkeypatch, failing):
    file = photo(tmp_path / "a.jpg")
    sidecar(tmp_path / "a.xmp", "sea")
    before, calls = contents(tmp_path), []

    def fsync(descriptor):
        calls.append(descriptor)
        if len(calls) == failing:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(PhotoError, match="the disk is full"):
        save(file, "owl")
    assert contents(tmp_path) == before


@pytest.mark.parametrize("moment", ["before the copy", "during the copy"])
@pytest.mark.parametrize(("name", "changed"), [("a.jpg", "a.jpg"), ("a.nef", "a.xmp")])
def test_a_file_that_changed_meanwhile_is_not_overwritten(
    tmp_path, monkeypatch, name, changed, moment
):
    changes = plan_write(photo(tmp_path / name), Edit(["owl"])).changes
    if moment == "before the copy":
        (tmp_path / changed).write_bytes(b"theirs")
    else:
        monkeypatch.setattr(os, "fsync", lambda _: (tmp_path / changed).write_bytes(b"theirs"))
    with pytest.raises(PhotoError, match="changed it meanwhile"):
        make_changes(changes, "test")
    assert (tmp_path / changed).read_bytes() == b"theirs"
    assert {*contents(tmp_path)} == {name, changed}
