from pathlib import Path
from typing import Annotated

import typer

from tagkin.cli.common import LibraryOption, opened
from tagkin.cli.console import counted, finish, say
from tagkin.cli.outcomes import name_failed


def command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Ends in .jsonl or .parquet.")],
    library: LibraryOption = None,
) -> None:
    """Back the library up to one file, which `tagkin add` reads back whole.

    Example: tagkin dump backup.parquet
    Example: tagkin add backup.parquet --library restored
    """
    with opened(library, may_be_new=False) as photos:
        report = photos.dump(file)
    name_failed(report)
    lists = f" and {counted(report.keyword_lists, 'keyword list')}" if report.keyword_lists else ""
    say(f"Dumped {counted(report.photos, 'photo')}{lists} to {file}.")
    finish(1, report.failed)
