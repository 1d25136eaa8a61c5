"""The names of photos on standard input, as `tagkin search` prints them."""

import json
import os
import re
import sys

from tagkin.errors import TagkinError
from tagkin.records import Failure, Fingerprint, Record
from tagkin.sources.saved_suggestions import fingerprint_of, followed

_TABLE_ROW = re.compile(r" ?-?\d\.\d\d  ")


def piped_files() -> list[str]:
    """Each line is a file's name, or JSON with a "file". One bad line refuses them all.

    A line with a "fingerprint" follows its picture, which may have been renamed since.
    """
    if sys.stdin.isatty():
        raise TagkinError("- stands for photos that another command names, and none is piped in.")
    rows = []
    for number, raw in enumerate(sys.stdin.buffer, 1):
        line, picture = os.fsdecode(raw).removeprefix("\ufeff").rstrip("\r\n"), Fingerprint()
        if line.startswith("{") and not os.path.lexists(line):
            try:
                fields = json.loads(line)
                line = os.fspath(fields.get("location") or fields["file"])
                picture = fingerprint_of(fields)
            except (ValueError, KeyError, TypeError):
                problem = 'has no "file", or is damaged'
                raise TagkinError(f"Line {number} of standard input {problem}.") from None
        elif _TABLE_ROW.match(line) and not os.path.lexists(line):
            raise TagkinError("That is a table for reading. Give `search` --format paths.")
        if line.strip():
            rows.append((Record(line, line), picture))
    if not rows:
        raise TagkinError("Standard input names no photos, so nothing was done.")
    photos = followed(rows)
    for photo in photos:
        if isinstance(photo, Failure):
            raise TagkinError(f"{photo.file}: {photo.cause}. Nothing was done: search again.")
    return [*dict.fromkeys(photo.file for photo in photos)]
