from typing import Annotated

import typer

from tagkin.cli.common import LibraryOption, opened
from tagkin.cli.console import counted, say
from tagkin.errors import TagkinError


def command(
    locations: Annotated[
        list[str] | None, typer.Argument(metavar="PHOTO", help="Photos, folders or manifests.")
    ] = None,
    missing: Annotated[
        bool,
        typer.Option(
            "--missing", help="Only those whose files are gone. If any have moved, relocate first."
        ),
    ] = False,
    lists: Annotated[
        bool,
        typer.Option("--lists", help="Keyword lists instead: those of the files named, else all."),
    ] = False,
    library: LibraryOption = None,
) -> None:
    """Take photos out of the library. Their files stay as they are.

    Example: tagkin remove --missing
    Example: tagkin remove --lists agency-keywords.csv
    """
    if lists and missing:
        raise TagkinError("Keyword lists have no files to be missing. Give --lists or --missing.")
    with opened(library) as photos:
        if lists:
            removed = counted(photos.remove_lists(*locations or ()), "keyword list")
        else:
            removed = counted(photos.remove(*locations or (), missing=missing), "photo")
    say(f"Removed {removed} from the library.")
