"""Options that commands share, and the library that `--library` opens."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tagkin.cli.console import warn
from tagkin.cli.progress import ProgressDisplay
from tagkin.errors import TagkinError

if TYPE_CHECKING:
    from tagkin.library import Library

LibraryOption = Annotated[
    Path | None,
    typer.Option(
        "--library",
        metavar="DIR",
        help="The library's folder. Default: TAGKIN_LIBRARY, else your data folder.",
    ),
]
VocabularyOption = Annotated[
    str,
    typer.Option(
        metavar="open|library|FILE",
        help="The library's and the built-in words, the library's alone, or those of a list.",
    ),
]


def word_option(help: str) -> object:
    return typer.Option(metavar="WORD", help=f"{help} Repeatable.")


@contextmanager
def opened(
    path: Path | None, encoder: str | None = None, *, may_be_new: bool = True
) -> Iterator[Library]:
    """The library, with its progress shown on standard error.

    `may_be_new` is false for the jobs that themselves refuse a library that is not there.
    """
    from tagkin.library import Library

    display = ProgressDisplay()
    try:
        with Library(path, encoder=encoder, progress=display) as library:
            # A slip in the name would otherwise go unseen, and with it the library's settings.
            with suppress(TagkinError):  # damage is for the command to report, or to repair
                if path and may_be_new and not library.store.exists():
                    warn(f"The library in {library.path} is new, and holds nothing yet.")
            yield library
    finally:
        display.clear()
