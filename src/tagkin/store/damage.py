"""Files of a library that no longer hold what was written to them."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from zipfile import BadZipFile

from tagkin.errors import TagkinError

# RuntimeError is how zipfile refuses a member that seems encrypted, or of an unknown kind.
_UNPACKING = (BadZipFile, RuntimeError, EOFError, zlib.error)
_GARBLED = (ValueError, TypeError, LookupError, AttributeError, *_UNPACKING)


class Damaged(TagkinError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"The library is damaged: {cause}. Run `tagkin check` to repair it.")
        self.cause = cause


@contextmanager
def decoding(what: str) -> Iterator[None]:
    """Around code that takes stored bytes apart, and that sound ones never make fail."""
    try:
        yield
    except _GARBLED as error:
        raise Damaged(f"{what} cannot be read") from error
