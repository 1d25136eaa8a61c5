from typing import Annotated

import typer

from tagkin.cli.common import LibraryOption, opened
from tagkin.cli.console import counted, finish, say
from tagkin.cli.outcomes import name_failed


def command(
    library: LibraryOption = None,
    encoder: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The library's encoder, if damage has taken its name."),
    ] = None,
) -> None:
    """Look for damage in the library, and repair it. A sound library stays as it is.

    Example: tagkin check
    """
    with opened(library, encoder, may_be_new=False) as photos:
        report = photos.check()
    for damage in report.found:
        say(f"Found: {damage}")
    name_failed(report)
    if report.encoded:
        say(f"Encoded {counted(report.encoded, 'photo')} again.")
    if report.tidied:
        say(f"Deleted {counted(report.tidied, 'leftover file')}.")
    verdict = "all repaired" if report.found else "no damage"
    if report.failed:
        verdict = f"{counted(report.failed, 'fault')} could not be repaired"
    say(f"Checked {counted(report.photos, 'photo')}: {verdict}.")
    finish(1, report.failed)
