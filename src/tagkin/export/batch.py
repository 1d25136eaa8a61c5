"""The photos of one upload taken together, and their CSV files."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

from tagkin.export.agency_limits import ExportRow, Problem
from tagkin.export.drawings import is_drawing
from tagkin.export.profile import Profile
from tagkin.records import Failure
from tagkin.vocabulary import identity

_COPIES = "tagkin export --copies DIR makes copies"


@dataclass(frozen=True)
class Export:
    profile: Profile
    entries: tuple[ExportRow, ...]  # the photos that go out
    problems: tuple[Problem, ...]

    @cached_property
    def sheets(self) -> list[str]:
        """The text of each CSV file, to be saved as UTF-8. Empty if no photo has a row."""
        return sheets(self.entries, self.profile) if self.profile.columns else []

    @property
    def photos(self) -> int:
        """How many rows are not those of vector files."""
        return sum(not is_drawing(entry.name) for entry in self.entries)

    def cautions(self, *, copied: bool = False, remedy: str = _COPIES) -> list[str]:
        """What to know before uploading. `copied` says that copies go in the originals' place."""
        profile, lines = self.profile, []
        if not copied and (exposed := sum(entry.exposes for entry in self.entries)):
            lines.append(
                f"{exposed:,} of the photos may carry names, private words or a GPS position in "
                f"the file: {remedy} without them."
            )
        if not profile.confirmed:
            lines.append(
                f"The profile for {profile.title} is unconfirmed: compare it with their template."
            )
        return [*lines, f"{profile.title}: {profile.advice}"] if profile.advice else lines


def assemble(
    fitted: Iterable[ExportRow], profile: Profile, failures: Iterable[Failure] = ()
) -> Export:
    """Leave out photos that share a name, since either could get the other's keywords."""
    entries = [*fitted]
    namesakes: dict[str, list[ExportRow]] = defaultdict(list)
    for entry in sorted(entries, key=lambda entry: entry.needs_converting):
        namesakes[identity(entry.name)].append(entry)
    for at, entry in enumerate(entries):
        other = next((e for e in namesakes[identity(entry.name)] if e is not entry), None)
        # A file that is ready to go keeps its name from one that would only get it by converting.
        if other and other.needs_converting <= entry.needs_converting:
            cause = f"{other.file} has the same name, and {profile.title} cannot tell them apart"
            entries[at] = entry.with_findings(("omitted", cause))
        elif not entry.omitted and _too_large(entry, profile):
            cause = f"its row alone is more than a CSV for {profile.title} may hold"
            entries[at] = entry.with_findings(("omitted", cause))
    problems = [Problem(failure.file, "omitted", failure.cause) for failure in failures]
    problems += (
        Problem(entry.file, severity, cause)
        for entry in entries
        for severity, cause in entry.findings
        if severity == "omitted" or not entry.omitted
    )
    return Export(profile, tuple(entry for entry in entries if not entry.omitted), tuple(problems))


def _too_large(entry: ExportRow, profile: Profile) -> bool:
    return 0 < profile.max_bytes < len((header(profile) + row(entry, profile)).encode())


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
        "{editorial}": "Yes" if entry.editorial else "No",
        "{illustration}": "Yes" if is_drawing(entry.name) else "No",
        "{releases}": ",".join(entry.releases),
    }
    return _line((fields.get(content, content) for _, content in profile.columns), profile)


def sheets(entries: Sequence[ExportRow], profile: Profile) -> list[str]:
    """As many CSV files as the agency's limits on rows and bytes call for."""
    if not any(entry.editorial or entry.releases or is_drawing(entry.name) for entry in entries):
        profile = profile.without_optional_columns()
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
