import json
from typing import Annotated, Literal

import typer

from tagkin.cli.common import LibraryOption, opened
from tagkin.cli.console import say, warn


def command(
    word: Annotated[
        list[str], typer.Argument(metavar="WORD", help="A keyword, of one word or more.")
    ],
    n: Annotated[int, typer.Option("-n", help="How many words.")] = 15,
    relations: Annotated[
        Literal["offline", "snippets", "text"],
        typer.Option(help="The library's own statistics, fetched snippets, or the text tower."),
    ] = "offline",
    format: Annotated[
        Literal["table", "jsonl"], typer.Option(help="jsonl is for programs.")
    ] = "table",
    library: LibraryOption = None,
) -> None:
    """List the library's keywords that go with a word, misspellings included.

    Example: tagkin related sanfrancisco
    """

    with opened(library) as photos:
        found = photos.related(" ".join(word), n, relations)
    for entry in found:
        if format == "jsonl":
            say(json.dumps({"keyword": entry.keyword, "score": round(entry.score, 4)}))
        else:
            say(f"{entry.score:4.2f}  {entry.keyword}")
    if not found:
        warn(f"No keyword in {photos.path} is related to that word.")
