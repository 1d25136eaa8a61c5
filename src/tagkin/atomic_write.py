"""Replacing a file through a temporary one, so that it is always wholly old or wholly new."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

TEMPORARY_FILES = "*.part"  # the pattern of what a kill may leave behind

# Windows refuses a rename while any program has the file open, as a virus scanner briefly does.
_PAUSES = (0.01, 0.05, 0.2, 0.5, 1.0) if os.name == "nt" else ()


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """A new name beside `path`. What is written there, and closed, takes its place for good."""
    temporary = path.with_name(f"{path.name[:50]}.{os.urandom(4).hex()}.part")
    try:
        yield temporary
        sync_file(temporary)
        put_in_place(temporary, path)
        sync_folder(path.parent)
    finally:
        with suppress(OSError):
            temporary.unlink()


def put_in_place(temporary: Path, path: Path) -> None:
    """Rename over whatever file has that name. This outlasts a power cut after `sync_folder`."""
    for pause in _PAUSES:
        with suppress(PermissionError):
            return os.replace(temporary, path)
        time.sleep(pause)
    return os.replace(temporary, path)


def sync_file(path: Path) -> None:
    """Wait until the file's bytes are on the disk."""
    with path.open("r+b") as file:  # Windows syncs only what is open for writing
        if sys.platform == "darwin":  # where fsync stops at the drive's own cache
            import fcntl

            with suppress(OSError):  # which some shares refuse
                fcntl.fcntl(file, fcntl.F_FULLFSYNC)
                return
        os.fsync(file.fileno())


def sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows and some network drives cannot sync a folder
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
