"""Options that commands share, and the library that `--library` opens."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from tagkin.cli.console import ProgressDisplay, show_status, warn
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
FormatOption = Annotated[Literal["table", "jsonl"], typer.Option(help="jsonl is for programs.")]
PortOption = Annotated[
    int, typer.Option(metavar="N", min=0, max=65535, help="0 takes any free port.")
]
VocabularyOption = Annotated[
    str,
    typer.Option(
        metavar="open|library|FILE",
        help="The library's and the built-in words, the library's alone, or those of a list.",
    ),
]


def argument(metavar: str, help: str) -> object:
    return typer.Argument(metavar=metavar, help=help)


def option(metavar: str, help: str, panel: str | None = None) -> object:
    return typer.Option(metavar=metavar, help=help, rich_help_panel=panel)


def repeatable(metavar: str, help: str, panel: str | None = None) -> object:
    return option(metavar, f"{help} Repeatable.", panel)


def word_option(help: str) -> object:
    return repeatable("WORD", help)


def flag(name: str, help: str, panel: str | None = None) -> object:
    return typer.Option(name, help=help, rich_help_panel=panel)


DryRunOption = Annotated[bool, flag("--dry-run", "Only show the change.")]
KeepMtimeOption = Annotated[bool, flag("--keep-mtime", "Keep each file's modification time.")]


def with_piped(photos: list[str] | None) -> list[str]:
    """The photos, with `-` replaced by those that standard input names."""
    if not photos or "-" not in photos:
        return photos or []
    from tagkin.sources.piped import piped_files

    at = photos.index("-")
    return [*photos[:at], *piped_files(), *(name for name in photos[at:] if name != "-")]


@contextmanager
def opened(
    path: Path | None, encoder: str | None = None, *, may_be_new: bool = True
) -> Iterator[Library]:
    """The library, with its progress shown on standard error.

    `may_be_new` is false for the jobs that themselves refuse a library that is not there.
    """
    from tagkin.library import Library

    try:
        with Library(path, encoder=encoder, progress=ProgressDisplay()) as library:
            # A mistyped name would otherwise open an empty library, with default settings.
            with suppress(TagkinError):  # damage is for the command to report, or to repair
                if path and may_be_new and not library.exists():
                    warn(f"The library in {library.path} is new, and holds nothing yet.")
            yield library
    finally:
        show_status("")
