"""Replacing files so that each is at every moment wholly old or wholly new."""

import errno
import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from hashlib import blake2b
from pathlib import Path
from typing import BinaryIO

from tagkin.atomic_write import atomic_write, put_in_place, sync_file, sync_folder
from tagkin.errors import PhotoError
from tagkin.metadata.changes import FileChange, file_status, open_file
from tagkin.metadata.content import CannotEmbed, Spliced
from tagkin.metadata.sidecars import extension, naming_sidecar

_CHANGED = "another program changed it meanwhile, so it was left alone"
_DACL = 4  # Windows' DACL_SECURITY_INFORMATION
_ADVICE = {
    errno.ENOSPC: "the disk is full",
    errno.EDQUOT: "the disk quota is used up",
    errno.EROFS: "its drive is read-only",
    errno.EACCES: "its folder is read-only, or another program has it locked",
}


class PartlyWritten(PhotoError):
    """Some of a photo's files were replaced before another refused."""


def check_replaceable(changes: Sequence[FileChange]) -> None:
    """Refuse what a rename would do wrong or could not do. A dry run stops after this."""
    for change in changes:
        with _errors_of(change.path):
            target = _target(change.path)
            if not os.path.isdir(target.parent):
                raise PhotoError("its folder is not there, or its link leads nowhere")
            if not os.access(target.parent, os.W_OK):
                raise PhotoError("its folder is read-only")
            if change.status:
                check_unprotected(target)


def check_unprotected(path: Path) -> None:
    """Refuse a file that a rename could replace, but should not."""
    with _system_errors():
        status = path.stat()
    if status.st_nlink > 1:
        raise CannotEmbed(f"writing would split its {status.st_nlink} hard links")
    if not (status.st_mode & 0o222 and os.access(path, os.W_OK)):
        raise CannotEmbed("it is read-only")


def make_changes(changes: Sequence[FileChange], token: str, *, keep_mtime: bool = False) -> None:
    """Change one photo's files. None is replaced until all the copies are synced and checked.

    `token` goes into the copies' names, so that `remove_copies` finds those that a crash leaves.
    The renames are durable after `sync_folders`.
    """
    check_replaceable(changes)
    try:
        for change in changes:
            with _errors_of(change.path):
                _write_copy(change, _copy_path(change.path, token), keep_mtime)
        for change in changes:
            with _errors_of(change.path):
                if file_status(change.path) != change.status:
                    raise PhotoError(_CHANGED)
        for n, change in enumerate(changes):
            try:
                _finish(change, token)
            except PhotoError as error:
                raise PartlyWritten(f"written only in part: {error}") if n else error from None
    except BaseException:
        for change in changes:
            _remove_copy(change.path, token)
        raise


def remove_copies(paths: Iterable[Path], token: str) -> None:
    """Delete the unfinished copies that a crash has left beside these files."""
    for folder in {place.parent for path in paths for place in (path, _target(path))}:
        with suppress(OSError):
            for copy in folder.glob(f".tagkin-{token}-*.tmp"):
                copy.unlink()


def _remove_copy(path: Path, token: str) -> None:
    with suppress(OSError):
        _copy_path(path, token).unlink()


def sync_folders(paths: Iterable[Path]) -> None:
    for folder in {_target(path).parent for path in paths}:
        sync_folder(folder)


@contextmanager
def replace_file(path: Path) -> Iterator[Path]:
    """A temporary file that replaces `path`, or what that links to, if all goes well."""
    with _system_errors(), atomic_write(_target(path)) as temporary:
        yield temporary


def _finish(change: FileChange, token: str) -> None:
    with _errors_of(change.path):
        if change.splices is None:
            _target(change.path).unlink()
        else:
            put_in_place(_copy_path(change.path, token), _target(change.path))


def _target(path: Path) -> Path:
    return Path(os.path.realpath(path)) if os.path.islink(path) else path


def _copy_path(path: Path, token: str) -> Path:
    """Hidden, with no photo's extension, and short however long the photo's name is."""
    target = _target(path)
    name = blake2b(os.fsencode(target.name), digest_size=8).hexdigest()
    return target.with_name(f".tagkin-{token}-{name}.tmp")


@contextmanager
def _errors_of(path: Path) -> Iterator[None]:
    with naming_sidecar(path) if extension(path) == "xmp" else nullcontext(), _system_errors():
        yield


@contextmanager
def _system_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise PhotoError(_ADVICE.get(error.errno or 0) or error.strerror or str(error)) from None


def _write_copy(change: FileChange, copy: Path, keep_mtime: bool) -> None:
    if change.splices is None:
        return
    target = _target(change.path)
    with open_file(change.path, missing_ok=True) as old:
        if old.status != change.status:
            raise PhotoError(_CHANGED)
        new = Spliced(old.content, change.splices)
        with _system_errors():
            with _start_copy(target if old.status else None, copy) as file:
                if _write_checked(file, new.pieces()) != len(new):
                    raise PhotoError(_CHANGED)
            sync_file(copy)
            if old.status:  # last, since Windows and SMB set the time when a file is closed
                _copy_attributes(target, copy, keep_mtime=keep_mtime)


def _write_checked(file: BinaryIO, pieces: Iterable[bytes]) -> int:
    """Write each piece and read it back, and return the size of the file."""
    for piece in pieces:
        file.write(piece)
        file.flush()  # or the read would be served from Python's own buffer
        file.seek(-len(piece), os.SEEK_CUR)
        if file.read(len(piece)) != piece:
            raise PhotoError("its new copy did not read back as written, so it was left alone")
    return file.truncate()


def _start_copy(original: Path | None, copy: Path) -> BinaryIO:
    """Open a new file that, if it has an original, nobody else can read before it is finished."""
    if sys.platform == "win32" and original:
        import ctypes

        # Only the system's own copy carries alternate data streams over.
        if not ctypes.windll.kernel32.CopyFileW(str(original), str(copy), True):
            raise ctypes.WinError()
        # That leaves out the access list, so the copy has its folder's. ReplaceFile would keep the
        # list, but it renames twice, and a crash in between leaves no file under the name.
        wanted = _access_list(original)
        if wanted != _access_list(copy) and not ctypes.windll.advapi32.SetFileSecurityW(
            str(copy), _DACL, wanted
        ):
            raise PhotoError("its permissions could not be kept, so it was left alone")
        return copy.open("r+b")
    mode = 0o600 if original else 0o666
    return open(copy, "x+b", opener=lambda path, flags: os.open(path, flags, mode))


def _access_list(path: Path) -> bytes:
    """On Windows, a security descriptor with the file's DACL. Empty on a drive that has none."""
    if sys.platform == "win32":
        import ctypes

        room, size = ctypes.create_string_buffer(2**16 + 1024), ctypes.c_ulong()
        read = ctypes.windll.advapi32.GetFileSecurityW
        if read(str(path), _DACL, room, len(room), ctypes.byref(size)):
            return room.raw[: size.value]
    return b""


def _copy_attributes(original: Path, copy: Path, *, keep_mtime: bool) -> None:
    """Owner, group, permissions, access lists and extended attributes."""
    if sys.platform != "win32":
        status = original.stat()
        for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):
            with suppress(OSError):  # only root may give a file away
                os.chown(copy, owner, group)
    if sys.platform == "darwin":
        import ctypes

        access_list_and_attributes = 1 | 4  # which Python copies on Linux only
        libc = ctypes.CDLL(None, use_errno=True)
        if libc.copyfile(bytes(original), bytes(copy), None, access_list_and_attributes):
            raise OSError(ctypes.get_errno(), "its Finder tags could not be copied")
    try:
        shutil.copystat(original, copy)
    except PermissionError:
        # A drive without permissions refuses to set them, and gives every file the same.
        if copy.stat().st_mode != original.stat().st_mode or keep_mtime:
            raise
    if not keep_mtime:
        with suppress(PermissionError):
            os.utime(copy)
