import json
from typing import Annotated, Literal

import typer

from tagkin.cli.common import LibraryOption, opened
from tagkin.cli.console import say


def command(
    format: Annotated[
        Literal["table", "json"], typer.Option(help="json is for programs.")
    ] = "table",
    library: LibraryOption = None,
) -> None:
    """Say what the library holds.

    Example: tagkin info
    Example: tagkin info --format json --library archive/
    """
    with opened(library) as photos:
        facts = photos.info()
    if format == "json":
        say(json.dumps(facts))
    else:
        for name, value in facts.items():
            say(f"{name:<12}{value:,}" if isinstance(value, int) else f"{name:<12}{value}")
