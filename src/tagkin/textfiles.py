"""Users' text files as Excel or an editor saved them, and text that goes into a spreadsheet."""

import codecs
import io
import json
import logging
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, TextIO, TypeVar

from tagkin.errors import TagkinError

ENCODING_VARIABLE = "TAGKIN_ENCODING"  # which `--encoding` sets

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
# What Excel and older photo programs write around the world. Each one added misreads some others:
# with Baltic, chardet would misread much Italian and Danish.
_CODE_PAGES = (
    "cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp874",
    "cp932", "cp949", "gb18030", "big5hkscs", "koi8-r", "mac-roman",
)  # fmt: skip
_BEYOND_ASCII = re.compile(rb"[\x80-\xff][0-9@-\xff]*")  # with all that a second byte can be
_LETTERS_BEFORE = re.compile(rb"[A-Za-z]*\Z")
_WORDS_JUDGED = 2000
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_LE, codecs.BOM_BE)
_SAMPLE = 1 << 24
_MAX_CHARACTERS = 20_000_000  # of a file that is read whole
# Where the decimal mark is a comma, spreadsheets start a new cell after each semicolon.
_FORMULA = re.compile(r"""([;\t][;\s"]*+|^\s*+)([=+\-@])?""")
T = TypeVar("T")


def declared_encoding() -> str | None:
    """The code page that the user has named for text that is not Unicode."""
    if not (name := os.getenv(ENCODING_VARIABLE)):
        return None
    try:
        b"a".decode(name, "ignore")
    except (LookupError, ValueError):
        examples = "cp1252, cp1251, gbk, big5 or shift_jis"
        raise TagkinError(f"There is no encoding {name!r}. Name one such as {examples}.") from None
    return name


def find_encoding(data: bytes, *further: str) -> tuple[str | None, bool]:
    """The encoding of some text, or None if it is no text, and whether that is sure.

    Unicode is sure, and so is the declared encoding. chardet's choice of a code page is not.
    It chooses among the usual ones and any `further` ones.
    """
    import chardet

    is_plain = b"\0" not in data and not data.startswith(_BYTE_ORDER_MARKS)
    sample = (is_plain and b" ".join(_non_ascii_words(data))) or data
    known = (*_UNICODE, *_CODE_PAGES, *further)
    found = chardet.detect(sample, max_bytes=_SAMPLE, include_encodings=known, compat_names=False)
    best, declared = found["encoding"], declared_encoding()
    if best in _UNICODE or declared:
        return best if best in _UNICODE[1:] else declared or "utf-8", True
    return best, False


@contextmanager
def open_text(path: str | os.PathLike[str]) -> Iterator[TextIO]:
    """Open a file as text. Any failure to read it, then or later, is a TagkinError."""
    name, encoding = os.fspath(path), None
    try:
        with io.BufferedReader(io.FileIO(name), _SAMPLE) as stream:
            encoding, is_sure = find_encoding(head := stream.peek())
            if encoding is None:
                raise TagkinError(f"{name}: not a text file")
            if not is_sure:
                words = (one.decode(encoding, "replace")[:30] for one in _non_ascii_words(head)[:3])
                _say_guessed(name, encoding, " ".join(words))
            yield io.TextIOWrapper(stream, encoding)
    except OSError as error:
        raise TagkinError(f"{name}: {error.strerror}") from error
    except UnicodeError as error:
        raise TagkinError(
            f"{name}: not all of it is {encoding}; name its code page with --encoding, "
            "or save it again as UTF-8"
        ) from error


def read_text(path: str | os.PathLike[str]) -> str:
    with open_text(path) as stream:
        text = stream.read(_MAX_CHARACTERS + 1)
    if len(text) > _MAX_CHARACTERS:
        raise TagkinError(f"{os.fspath(path)}: it has more than {_MAX_CHARACTERS:,} characters")
    return text


def _non_ascii_words(data: bytes) -> list[bytes]:
    """The first words with bytes beyond ASCII, once each.

    A table's names and numbers would drown them, and so would one word that is in every row.
    """
    found = islice(_BEYOND_ASCII.finditer(b"" if data.isascii() else data), _WORDS_JUDGED)
    words = (
        _LETTERS_BEFORE.findall(data, max(word.start() - 20, 0), word.start())[0] + word[0]
        for word in found
    )
    return [*dict.fromkeys(words)]


@cache
def _say_guessed(name: str, encoding: str, words: str) -> None:
    message = '%s: not UTF-8, and read as %s, which is a guess. If "%s" is wrong, give --encoding.'
    logging.getLogger(__name__).warning(message, name, encoding, words)


def read_lines(path: str | Path, parse: Callable[[dict[str, Any]], T], advice: str) -> list[T]:
    """What `parse` makes of each line's fields in JSON Lines. One bad line refuses them all.

    The text "-" stands for standard input. `advice` is shown for what is not JSON Lines at all.
    """
    parsed = []
    # Standard input is read as bytes, since JSON is UTF-8 whatever the terminal's encoding is.
    with nullcontext(sys.stdin.buffer) if path == "-" else open_text(path) as lines:
        for number, line in enumerate(lines, 1):
            try:
                text = line if isinstance(line, str) else line.decode()
                if text := text.lstrip("\ufeff").strip():  # files joined end to end keep their BOMs
                    parsed.append(parse(fields_of(json.loads(text))))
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
    """Put an apostrophe before each sign at which a spreadsheet could start a formula."""
    return _FORMULA.sub(lambda found: f"{found[1]}'{found[2]}" if found[2] else found[0], cell)
