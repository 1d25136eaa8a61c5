from typing import Annotated

import typer

from tagkin.cli.common import LibraryOption, opened
from tagkin.cli.console import counted, finish, say
from tagkin.cli.outcomes import name_failed


def command(
    old: Annotated[str, typer.Argument(metavar="OLD", help="Where the folder or photo was.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="Where it is now.")],
    library: LibraryOption = None,
) -> None:
    """Follow photos that you have moved. They keep everything, and are not encoded again.

    Example: tagkin relocate ~/Pictures/2019 /mnt/archive/2019
    Example: tagkin relocate D:/Photos /Volumes/Archive/Photos
    """
    with opened(library, may_be_new=False) as photos:
        report = photos.relocate(old, new)
    name_failed(report)
    done = report.moved + report.merged
    merged = f", {report.merged:,} of them joined with their copies there" if report.merged else ""
    say(f"Relocated {counted(done, 'photo')}{merged}.")
    if report.pending:
        say("Past writes and unsaved reviews have followed.")
    finish(done + report.pending, report.failed)
