from typing import Annotated

import typer

from tagkin.cli.changes import print_changes
from tagkin.cli.common import LibraryOption, opened
from tagkin.cli.console import warn
from tagkin.errors import TagkinError
from tagkin.records import Failure


def command(
    give_up: Annotated[
        bool, typer.Option("--give-up", help="Drop the photos that fail, to reach earlier writes.")
    ] = False,
    library: LibraryOption = None,
) -> None:
    """Take back the latest write. Run it again for the one before.

    Example: tagkin undo
    """

    with opened(library) as photos:
        results = photos.undo(give_up=give_up)
    if not results:
        raise TagkinError("There is nothing to undo.")
    if not give_up and any(isinstance(result, Failure) for result in results):
        warn("The next undo tries again those that fail, unless they are deleted or you --give-up.")
    print_changes(results, "Restored")
