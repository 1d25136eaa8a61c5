"""A manifest's cells as keywords, text and vectors. A bad one raises ValueError."""

import ast
import csv
import math
import re
from contextlib import suppress
from typing import Any

from tagkin.records import LIST_COMMA, Floats, Keyword, Origin, split_joined
from tagkin.sources.manifests.table import MAX_LINE_LENGTH, TOO_LONG
from tagkin.sources.values import KeywordCache, is_blank, listed_keyword, listed_keywords

_STRONG_SEPARATOR = re.compile(r"[;；\t\n]")
_ANY_SEPARATOR = re.compile("[,，、;；]")
_BREAK = re.compile(r"[\t\r\n]+")


def read_keywords(cell: Any, spellings: KeywordCache) -> tuple[Keyword, ...]:
    if not isinstance(cell, list):
        text = read_text(cell)
        cell = split_words(text)
        if len(cell) > 1 or not text.endswith(('"', "]")):  # else it may be a list in quotes
            return listed_keywords(cell, spellings.__getitem__)
    try:
        if _ANY_SEPARATOR.search("".join(cell)):
            cell = split_joined(cell)
        return listed_keywords(cell, spellings.__getitem__)
    except (TypeError, AttributeError):  # not all of them are plain text
        return tuple(dict.fromkeys(filter(None, map(_keyword, cell))))


def split_words(text: str) -> list[str]:
    """Split at semicolons or line breaks if there are any, else at commas."""
    text = text.strip()
    if text.startswith(("['", '["', "[]")):  # a list as pandas or a JSON library prints it
        with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            return [read_text(word) for word in ast.literal_eval(re.sub(r"'\s+'", "', '", text))]
    if not _STRONG_SEPARATOR.search(text):
        return _split_at_commas(text)
    if _is_wrapped(lines := _BREAK.split(text)):
        return [word for line in lines for word in _split_at_commas(line.strip())]
    return _STRONG_SEPARATOR.split(text)


def _is_wrapped(lines: list[str]) -> bool:
    """Whether these are one list with commas, and not a keyword to a line."""
    if any(map(_STRONG_SEPARATOR.search, lines)):
        return False
    ends = (end for line in lines for end in (line.strip()[:1], line.strip()[-1:]))
    commas = sum(len(LIST_COMMA.findall(line)) for line in lines)
    return any(map(LIST_COMMA.match, ends)) or commas >= len(lines)


def _split_at_commas(text: str) -> list[str]:
    if '"' in text:  # one keyword in quotes, to protect its comma
        with suppress(csv.Error):
            return next(csv.reader([text], skipinitialspace=True, strict=True))
    return LIST_COMMA.split(text)


def read_text(cell: Any) -> str:
    if isinstance(cell, str | bytes):
        if len(cell) > MAX_LINE_LENGTH:
            raise ValueError(f"a cell is {TOO_LONG}")
        # A list in quotes can spell half a character, which no library could store.
        return (cell.encode() if isinstance(cell, str) else cell).decode().strip()
    if isinstance(cell, list | dict | bool):
        raise ValueError(f"{str(cell)[:60]} is not text")
    return "" if is_blank(cell) else str(cell)


def read_flag(cell: Any) -> bool:
    return str(cell).strip().lower() in ("true", "yes", "1")


def read_vector(cell: Any) -> "Floats | None":
    import numpy as np

    if isinstance(cell, np.ndarray):  # from Parquet, where whole batches are checked at once
        return cell
    if is_blank(cell) or cell == []:
        return None
    if isinstance(cell, str):
        cell = re.split(r"[\s,;]+", cell.strip("[]() \n"))
    try:
        with np.errstate(over="ignore"):
            vector = np.array(cell, dtype=np.float32)
    except (TypeError, ValueError, OverflowError):
        raise ValueError("the vector is not a list of numbers") from None
    if vector.ndim != 1:
        raise ValueError("the vector is not a flat list of numbers")
    if not 0 < float(np.vdot(vector, vector)) < math.inf:
        raise ValueError("the vector is all zeros, or has a number that is missing or infinite")
    return vector


def _keyword(item: Any) -> Keyword | None:
    if not isinstance(item, dict):
        return listed_keyword(read_text(item))
    if isinstance(item.get("path"), list):
        path = tuple(filter(None, map(read_text, item["path"])))
    else:
        spelt = listed_keyword(read_text(item.get("keyword")))
        path = spelt.path if spelt else ()
    if not path:
        raise ValueError('a keyword that is an object needs a "keyword" or a "path"')
    # In the output of `suggest`, what nobody accepted is only a guess.
    usual = "guess" if item.get("accepted") is False else "listing"
    origin = read_text(item.get("origin")) or usual
    if origin.upper() not in Origin.__members__:
        raise ValueError(f"a keyword's origin is file, listing, tick or guess, not {origin!r}")
    return Keyword(
        path,
        Origin[origin.upper()],
        person=read_flag(item.get("person")),
        private=read_flag(item.get("private")),
        synonyms=read_names(item.get("synonyms")),
    )


def read_names(cell: Any) -> tuple[str, ...]:
    names = cell if isinstance(cell, list) else split_words(read_text(cell))
    return tuple(filter(None, map(read_text, names)))
