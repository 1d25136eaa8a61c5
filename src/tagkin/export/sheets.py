"""Fitted photos as CSV text."""

import csv
import io
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta

from tagkin.export.agency_limits import ExportRow
from tagkin.export.profile import Profile


def header(profile: Profile) -> str:
    return _line((name for name, _ in profile.columns), profile)


def row(entry: ExportRow, profile: Profile) -> str:
    fields = {
        "{file}": entry.name,
        "{title}": entry.title,
        "{description}": entry.description,
        "{keywords}": ",".join(entry.keywords),
        "{categories}": ",".join(category.code for category in entry.categories),
        "{date}": _date(entry.taken, profile),
    }
    return _line((fields.get(content, content) for _, content in profile.columns), profile)


def sheets(entries: Iterable[ExportRow], profile: Profile) -> list[str]:
    """As many CSV files as the agency's limits on rows and bytes call for."""
    top = header(profile)
    files: list[list[str]] = []
    size = 0
    for line in (row(entry, profile) for entry in entries):
        size += len(line.encode())
        # The header counts as a row, in case the agency counts it.
        if not files or 0 < profile.max_rows <= len(files[-1]) or 0 < profile.max_bytes < size:
            files.append([top])
            size = len((top + line).encode())
        files[-1].append(line)
    return ["".join(lines) for lines in files]


def _date(taken: float | None, profile: Profile) -> str:
    if taken is not None:
        with suppress(OverflowError, ValueError):  # a listing may hold any number
            return (datetime(1970, 1, 1) + timedelta(seconds=taken)).strftime(profile.date_format)
    return ""


def _line(cells: Iterable[str], profile: Profile) -> str:
    text = io.StringIO()
    quoting = csv.QUOTE_ALL if profile.quote_all else csv.QUOTE_MINIMAL
    csv.writer(text, delimiter=profile.delimiter, quoting=quoting).writerow(cells)  # type: ignore[arg-type]
    return text.getvalue()
