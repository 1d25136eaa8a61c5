"""Users' text files as Excel or an editor saved them, and text that goes into a spreadsheet."""

import io
import json
import locale
import logging
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TextIO, TypeVar

from tagkin.errors import TagkinError

# Keywords are too little text to tell more code pages apart: each one added misreads these.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_SAMPLE = 1 << 24
_MAX_CHARACTERS = 20_000_000  # of a file that is read whole
T = TypeVar("T")
_FORMULA_STARTS = ("=", "+", "-", "@")


@contextmanager
def open_text(path: str | os.PathLike[str]) -> Iterator[TextIO]:
    """Open a file as text. Any failure to read it, then or later, is a TagkinError."""
    import chardet
    from chardet.registry import lookup_encoding

    name = os.fspath(path)
    try:
        with io.BufferedReader(io.FileIO(name), _SAMPLE) as stream:
            encoding = chardet.detect(
                stream.peek(),
                max_bytes=_SAMPLE,
                include_encodings=(*_ENCODINGS, lookup_encoding(locale.getencoding()) or "utf-8"),
            )["encoding"]
            if encoding is None:
                raise TagkinError(f"{name}: not a text file")
            _mention(name, encoding)
            # A large file, or a pipe, may leave ASCII only after the sample.
            yield io.TextIOWrapper(stream, "utf-8" if encoding == "ascii" else encoding)
    except OSError as error:
        raise TagkinError(f"{name}: {error.strerror}") from error
    except UnicodeError as error:
        raise TagkinError(f"{name}: its encoding is mixed; save it again as UTF-8") from error


def read_text(path: str | os.PathLike[str]) -> str:
    with open_text(path) as stream:
        text = stream.read(_MAX_CHARACTERS + 1)
    if len(text) > _MAX_CHARACTERS:
        raise TagkinError(f"{os.fspath(path)}: it has more than {_MAX_CHARACTERS:,} characters")
    return text


@cache
def _mention(name: str, encoding: str) -> None:
    if not encoding.lower().startswith(("utf", "ascii")):
        message = "%s: read as %s; if letters look wrong, save it as UTF-8"
        logging.getLogger(__name__).warning(message, name, encoding)


def read_lines(
    path: str | os.PathLike[str],
    lines: Iterable[str | bytes],
    parse: Callable[[object], T],
    advice: str,
) -> list[T]:
    """What `parse` makes of each line of JSON Lines. One bad line refuses the whole file.

    `advice` is shown for a file that is not JSON Lines at all.
    """
    parsed = []
    for number, line in enumerate(lines, 1):
        try:
            text = line if isinstance(line, str) else line.decode()
            if text := text.lstrip("\ufeff").strip():  # files joined end to end keep their BOMs
                parsed.append(parse(json.loads(text)))
        except (json.JSONDecodeError, UnicodeDecodeError, RecursionError) as error:
            problem = f"this is not JSON Lines ({getattr(error, 'msg', error)}); {advice}"
            raise TagkinError(f"{path}, line {number}: {problem}") from None
        except (ValueError, TagkinError) as error:
            raise TagkinError(f"{path}, line {number}: {error}") from None
    return parsed


def fields_of(value: object) -> dict[str, Any]:
    """An object's fields however their names are spelt, and none for any other value."""
    pairs = value.items() if isinstance(value, dict) else ()
    return {re.sub("[ -]", "_", name.strip().lower()): field for name, field in pairs}


def is_file_name(value: object) -> bool:
    try:
        return isinstance(value, str) and bool(value) and b"\0" not in os.fsencode(value)
    except UnicodeEncodeError:
        return False


def as_text(cell: str) -> str:
    """Put an apostrophe before a cell that a spreadsheet would run as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(_FORMULA_STARTS) else cell
