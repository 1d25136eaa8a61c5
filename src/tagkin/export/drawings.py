"""Vector files, which go to an agency with the words of the JPEG that has their name."""

import os
import re
from collections.abc import Iterable

from tagkin.errors import PhotoError
from tagkin.photos import open_photo
from tagkin.photos.files import DRAWING_SUFFIXES, suffix_of

_POSTSCRIPT = rb"%!PS|\xc5\xd0\xd3\xc6"
_SIGNATURES = {"eps": _POSTSCRIPT, "ai": _POSTSCRIPT + rb"|%PDF", "svg": rb"(?s).*<svg\b"}


def is_drawing(name: str) -> bool:
    return suffix_of(name) in DRAWING_SUFFIXES


def beside(file: str, suffixes: Iterable[str]) -> list[str]:
    """The files that differ from this one only in having one of these suffixes."""
    stem = os.path.splitext(file)[0]
    spellings = ((f"{stem}.{suffix}", f"{stem}.{suffix.upper()}") for suffix in suffixes)
    return [found for both in spellings if (found := next(filter(os.path.isfile, both), None))]


def check_drawing(file: str) -> None:
    """Raise PhotoError unless the file is what its suffix says."""
    with open_photo(file) as stream:
        if not re.match(_SIGNATURES.get(suffix_of(file), b""), stream.read(2**16)):
            raise PhotoError(f"it is no {suffix_of(file).upper()} file, whatever its name says")
