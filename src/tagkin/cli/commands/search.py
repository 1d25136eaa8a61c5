import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

from tagkin.cli.common import LibraryOption, opened
from tagkin.cli.console import say, warn


def command(
    words: Annotated[
        list[str] | None, typer.Argument(metavar="WORD", help="Keywords, or what the photo shows.")
    ] = None,
    like: Annotated[
        Path | None, typer.Option(metavar="PHOTO", help="Search by this photo instead.")
    ] = None,
    n: Annotated[int, typer.Option("-n", help="How many photos.")] = 20,
    format: Annotated[
        Literal["table", "jsonl"], typer.Option(help="jsonl is for programs.")
    ] = "table",
    library: LibraryOption = None,
) -> None:
    """Find photos of the library by words or by likeness.

    Example: tagkin search red boat at dusk
    Example: tagkin search --like boat.jpg -n 5
    """
    with opened(library) as photos:
        matches = photos.search(" ".join(words or ()), like=like, n=n)
    for match in matches:
        if format == "jsonl":
            say(json.dumps(asdict(match) | {"score": round(match.score, 4)}))
        else:
            say(f"{match.score:5.2f}  {match.file}  {', '.join(match.keywords)}".rstrip())
    if not matches:
        warn(f"Found no photos in the library in {photos.path}.")
