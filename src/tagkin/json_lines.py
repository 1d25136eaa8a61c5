"""JSON Lines files that users edit by hand, where one bad line refuses the whole file."""

import json
import os
import re
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from tagkin.errors import TagkinError

T = TypeVar("T")


def read_lines(
    path: str | os.PathLike[str],
    lines: Iterable[str | bytes],
    parse: Callable[[object], T],
    advice: str,
) -> list[T]:
    """What `parse` makes of each line. `advice` is for a file that is no JSON Lines at all."""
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
