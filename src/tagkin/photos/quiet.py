"""Silence the decoders' warnings in one thread, leaving the rest of the program its own.

`warnings.catch_warnings` swaps a list that all threads share, so it cannot be used from a pool.
Instead, one filter stays in place whose category matches only while its thread is decoding.
"""

import logging
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_decoding = ContextVar("decoding", default=False)
_installing = threading.Lock()

for _name in ("tifffile", "PIL.TiffImagePlugin"):  # these log theirs
    logging.getLogger(_name).addFilter(lambda _: not _decoding.get())


class _MatchesWhileDecoding(type):
    def __subclasscheck__(cls, subclass: type) -> bool:
        return _decoding.get()


class _DecoderWarning(Warning, metaclass=_MatchesWhileDecoding):
    pass


@contextmanager
def quietly() -> Iterator[None]:
    with _installing:
        if not warnings.filters or warnings.filters[0][2] is not _DecoderWarning:
            warnings.simplefilter("ignore", _DecoderWarning)
    token = _decoding.set(True)
    try:
        yield
    finally:
        _decoding.reset(token)
