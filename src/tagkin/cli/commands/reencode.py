from typing import Annotated

import typer

from tagkin.cli.common import LibraryOption, opened
from tagkin.cli.console import counted, finish, say
from tagkin.cli.outcomes import name_failed
from tagkin.errors import TagkinError


def command(
    encoder: Annotated[
        str, typer.Option(metavar="NAME", help="siglip2, classic, a hub id or a folder.")
    ],
    anyway: Annotated[
        bool,
        typer.Option(
            "--anyway", help="Switch even if some files cannot be read. They keep their keywords."
        ),
    ] = False,
    library: LibraryOption = None,
) -> None:
    """Change the library's encoder. It stays usable meanwhile, and a second run carries on.

    Example: tagkin reencode --encoder siglip2
    """
    with opened(library, may_be_new=False) as photos:
        report = photos.reencode(encoder, anyway=anyway)
        name = photos.encoder.name
    name_failed(report)
    if not report.switched:
        raise TagkinError(
            f"{counted(report.failed, 'photo')} could not be encoded, so the library still uses "
            f"{name}. Plug in, relocate or remove them and run this again, or add --anyway."
        )
    say(f"Encoded {counted(report.encoded, 'photo')}. The library uses {name}.")
    if report.failed:
        say(f"Without a vector until `tagkin check` finds their files: {report.failed:,}.")
    finish(1, report.failed)
