"""Files of a library that no longer hold what was written to them."""

import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from zipfile import BadZipFile

from tagkin.errors import TagkinError

# RuntimeError is how zipfile refuses a member that seems encrypted, or of an unknown kind.
_UNPACKING = (BadZipFile, RuntimeError, EOFError, zlib.error)
_GARBLED = (ValueError, TypeError, LookupError, AttributeError, struct.error, *_UNPACKING)
RESTORE = "Restore it from a backup, or move the folder away and add a dump or the photos again."


class Damaged(TagkinError):
    def __init__(self, cause: str, advice: str = "Run `tagkin check` to repair it.") -> None:
        super().__init__(cause, advice)  # from which a copy is made
        self.cause, self._advice = cause, advice

    def __str__(self) -> str:
        return f"The library is damaged: {self.cause}. {self._advice}"


@contextmanager
def decoding(what: str) -> Iterator[None]:
    """Report any error in decoding stored bytes as damage to `what`."""
    try:
        yield
    except _GARBLED as error:
        raise Damaged(f"{what} cannot be read") from error
