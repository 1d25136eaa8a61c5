"""The names of photos on standard input, as `tagkin search` prints them."""

import json
import os
import re
import sys

from tagkin.errors import TagkinError

_TABLE_ROW = re.compile(r" ?-?\d\.\d\d  ")


def piped_files() -> list[str]:
    """Each line is a file's name, or JSON with a "file". One bad line refuses them all."""
    if sys.stdin.isatty():
        raise TagkinError("- stands for photos that another command names, and none is piped in.")
    files = []
    for number, raw in enumerate(sys.stdin.buffer, 1):
        line = os.fsdecode(raw).removeprefix("\ufeff").rstrip("\r\n")
        if line.startswith("{") and not os.path.lexists(line):
            try:
                fields = json.loads(line)
                line = os.fspath(fields.get("location") or fields["file"])
            except (ValueError, KeyError, TypeError):
                raise TagkinError(f'Line {number} of standard input has no "file".') from None
        elif _TABLE_ROW.match(line) and not os.path.lexists(line):
            raise TagkinError("That is a table for reading. Give `search` --format paths.")
        if line.strip():
            files.append(line)
    if not files:
        raise TagkinError("Standard input names no photos, so nothing was done.")
    return [*dict.fromkeys(files)]
