"""Files inside zips, read in place and within a limit. Nothing is ever unpacked to disk."""

import os
import struct
import threading
import zipfile
import zlib
from functools import lru_cache

from tagkin.errors import PhotoError

MAX_PICTURE_BYTES = 250_000_000  # Flickr takes no photo over 200 MB
MAX_TEXT_BYTES = 16_000_000
_MAX_EXPANSION = 100  # of a whole archive, past the first gigabyte

_DAMAGE = (
    zipfile.BadZipFile, zlib.error, struct.error, OSError, EOFError, KeyError, ValueError,
    OverflowError, RuntimeError,
)  # fmt: skip


class Archives:
    """Reads zips for any number of threads, and keeps only a few of them open."""

    def __init__(self) -> None:
        self._open = lru_cache(maxsize=16)(_open)
        self._lock = threading.Lock()

    def names(self, archive: str) -> list[str]:
        try:
            with self._lock:
                return self._open(archive).namelist()
        except _DAMAGE as error:
            raise PhotoError(f"not a whole, readable zip file: {error}") from error

    def read(self, archive: str, name: str, limit: int) -> bytes:
        try:
            with self._lock:
                zipped = self._open(archive)
                entry = zipped.getinfo(name)
                if entry.file_size > limit:
                    raise PhotoError(f"too large: it unpacks to over {limit / 1e6:.0f} MB")
                # The other methods would expand a block whole, whatever size was declared.
                if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise PhotoError("packed in an unusual way; unpack the zip first")
                with zipped.open(entry) as stream:
                    return stream.read(entry.file_size)
        except _DAMAGE as error:
            raise PhotoError(f"damaged in its zip file: {error}") from error


def _open(archive: str) -> zipfile.ZipFile:
    if os.path.exists(archive) and not os.path.isfile(archive):  # a pipe would wait for ever
        raise PhotoError("not a regular file")
    zipped = zipfile.ZipFile(archive)  # it closes itself when the cache lets go of it
    unpacked = sum(entry.file_size for entry in zipped.infolist())
    if unpacked > 10**9 + _MAX_EXPANSION * os.path.getsize(archive):
        raise PhotoError(f"too large: it unpacks to over {_MAX_EXPANSION} times its size")
    return zipped
