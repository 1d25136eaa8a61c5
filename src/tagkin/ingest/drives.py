"""Telling a deleted photo from one on a drive that is not plugged in."""

from __future__ import annotations

import os
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import PureWindowsPath

from tagkin.store import StoredPhoto
from tagkin.workspace.workspace import Workspace


class Drives:
    """Make one for each job: it remembers what it has seen of the file system."""

    def __init__(self, recorded: Iterable[str]) -> None:
        self.unplugged = tuple(
            os.path.join(mount, "")
            for mount in recorded
            if not (os.path.exists(mount) and os.path.ismount(mount))
        )
        self._is_mount = lru_cache(maxsize=4096)(os.path.ismount)
        self.mount_of = lru_cache(maxsize=4096)(self._mount_of)

    def is_deleted(self, photo: StoredPhoto) -> bool:
        """Whether the photo had a file, which has gone although its drive seems to be here."""
        return not self.is_away(photo) and _is_gone(photo)

    def is_away(self, photo: StoredPhoto) -> bool:
        """Whether its drive is known not to be here, or its name is another system's."""
        file = photo.file
        return file.startswith(self.unplugged) or not file.startswith(_root(file))

    def _mount_of(self, folder: str) -> str:
        while folder != os.path.dirname(folder) and not self._is_mount(folder):
            folder = os.path.dirname(folder)
        return folder


class Deletions:
    """The stricter test for forgetting a photo.

    Another disk may have the same letter or name, and not every mount point shows as one. So there
    has to be a sign that this is the drive that the photo was on.
    """

    def __init__(self, workspace: Workspace) -> None:
        self.doubtful, self.example = 0, ""
        self._workspace = workspace
        with workspace.store.reading() as reader:
            self._drives = Drives(reader.drives())
        self._is_mounted = lru_cache(maxsize=4096)(self._seems_mounted)
        self._has_a_photo = lru_cache(maxsize=4096)(self._holds_a_photo)

    def is_certain(self, photo: StoredPhoto) -> bool:
        if not _is_gone(photo):
            return False
        if not self._drives.is_away(photo) and self._is_mounted(os.path.dirname(photo.file)):
            return True
        self.doubtful += 1
        self.example = self.example or photo.file.removesuffix(PureWindowsPath(photo.file).name)
        return False

    def _seems_mounted(self, folder: str) -> bool:
        nearest = folder
        while not os.path.isdir(nearest) and nearest != os.path.dirname(nearest):
            nearest = os.path.dirname(nearest)
        if nearest != folder:
            return self._has_a_photo(nearest)
        mount = self._drives.mount_of(folder)
        fixed = mount == self._drives.mount_of(os.path.realpath(os.path.expanduser("~")))
        return has_files(folder) and (fixed or mount == os.sep or self._has_a_photo(mount))

    def _holds_a_photo(self, folder: str) -> bool:
        """Whether any of the library's photos is still below this folder, on the same drive."""
        mount_of = self._drives.mount_of
        return any(
            os.path.lexists(photo.file)
            and mount_of(os.path.dirname(photo.file)) == mount_of(folder)
            for photo in self._workspace.photos(os.path.join(folder, ""))
        )


def has_files(folder: str | os.PathLike[str]) -> bool:
    """An unplugged drive leaves no folder, or an empty one."""
    with suppress(OSError), os.scandir(folder) as entries:
        return any(entries)
    return False


def is_respelt(old: str, new: str) -> bool:
    """Whether these are one file, on a disk that ignores letter case or how accents are stored."""
    if len({unicodedata.normalize("NFC", name).casefold() for name in (old, new)}) == 1:
        with suppress(OSError):
            status = os.lstat(old)
            return status.st_nlink <= 1 and os.path.samestat(status, os.lstat(new))
    return False


def folder_spellings(folder: str) -> list[str]:
    """How the names of the photos in a folder may begin, if it is on this system or another."""
    windows = PureWindowsPath(folder)
    spellings = [os.path.join(to(folder), "") for to in (os.path.abspath, os.path.realpath)]
    if windows.drive:
        drive = windows.drive.upper() if windows.drive.endswith(":") else windows.drive
        spellings.append(drive + str(windows).removeprefix(windows.drive).rstrip("\\") + "\\")
    elif folder.startswith("/"):
        spellings.append(folder.rstrip("/") + "/")
    return [*dict.fromkeys(spellings)]


def _root(file: str) -> str:
    """What an absolute name starts with here."""
    return (os.path.splitdrive(file)[0] or "\0") if os.name == "nt" else "/"


def _is_gone(photo: StoredPhoto) -> bool:
    if not photo.stamp:
        return False
    try:
        os.stat(photo.file)
    except (FileNotFoundError, NotADirectoryError):
        return True
    except (OSError, ValueError):  # a share that does not answer, or a folder closed to us
        return False
    return False
