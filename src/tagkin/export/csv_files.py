"""Writing an export's CSV files, and never over anything else."""

import os
from collections.abc import Iterable
from contextlib import suppress
from itertools import count, takewhile
from pathlib import Path

from tagkin.errors import PhotoError, TagkinError
from tagkin.export.batch import Export, header
from tagkin.metadata.content import open_content
from tagkin.metadata.replace import replace_file


def check_csv_path(path: Path, inputs: Iterable[str | os.PathLike[str]] = ()) -> None:
    """Refuse a place for the CSV that is, or links to, a photo or one of the export's inputs."""
    real = Path(os.path.realpath(path))
    if {path.suffix.lower(), real.suffix.lower()} - {".csv", ".tsv", ".txt"} or os.path.isdir(real):
        raise TagkinError(f"{path} is not a CSV file: choose a name that ends in .csv.")
    if not os.path.isdir(real.parent):
        raise TagkinError(f"There is no folder {path.parent}.")
    if os.path.exists(real) and any(os.path.exists(i) and real.samefile(i) for i in inputs):
        raise TagkinError(f"{path} is also an input: choose another name for the CSV.")


def save_csv(export: Export, path: Path) -> list[Path]:
    """Write FILE.csv and, past the agency's limits, FILE-2.csv and so on. Each is written whole."""
    paths = [_part(path, number) for number in range(1, len(export.sheets) + 1)]
    for part in paths:
        check_csv_path(part)
        if part != path and os.path.exists(part) and not _is_sheet(part, export):
            raise TagkinError(f"This export needs {len(paths)} files, and {part} is in the way.")
    for part, text in zip(paths, export.sheets, strict=True):
        try:
            with replace_file(part) as draft:
                draft.write_bytes(text.encode())
        except PhotoError as error:
            raise TagkinError(f"Cannot write {part}: {error}.") from None
    return paths


def stale_parts(export: Export, path: Path) -> list[Path]:
    """Further parts that an earlier, larger export left beside `path`."""
    later = (_part(path, number) for number in count(len(export.sheets) + 1))
    return [*takewhile(lambda part: _is_sheet(part, export), later)]


def _part(path: Path, number: int) -> Path:
    return path if number == 1 else path.with_stem(f"{path.stem}-{number}")


def _is_sheet(path: Path, export: Export) -> bool:
    tops = (header(p).encode() for p in (export.profile, export.profile.without_optional_columns()))
    with suppress(PhotoError), open_content(path) as sheet:
        return any(sheet[: len(top)] == top for top in tops)
    return False
