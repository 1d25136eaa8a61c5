"""The commands that show what a library holds and remembers."""

import json
from dataclasses import asdict
from typing import Annotated, Literal

import typer

from tagkin.cli.common import LibraryOption, opened, word_option
from tagkin.cli.console import say
from tagkin.errors import TagkinError


def info(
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


def settings(
    originals: Annotated[
        Literal["modify", "never"] | None,
        typer.Option(help="With never, all keywords are written to sidecars."),
    ] = None,
    sidecars: Annotated[
        Literal["auto", "lightroom", "darktable"] | None,
        typer.Option(
            help="New sidecars: as your photo manager names them, IMG.xmp or IMG.ext.xmp."
        ),
    ] = None,
    language: Annotated[
        Literal["auto", "en", "de", "fr", "es"] | None,
        typer.Option(help="Of the built-in words. auto follows your keywords."),
    ] = None,
    block: Annotated[list[str] | None, word_option("Never suggest this word.")] = None,
    allow: Annotated[
        list[str] | None, word_option("Suggest and export this word even if held back.")
    ] = None,
    reset: Annotated[list[str] | None, word_option("Neither block nor allow this word.")] = None,
    library: LibraryOption = None,
) -> None:
    """Show or change what the library remembers.

    Example: tagkin settings
    Example: tagkin settings --block "client work" --originals never
    """
    from tagkin.vocabulary import identity

    if both := {*map(identity, block or ())} & {*map(identity, allow or ())}:
        raise TagkinError(f"{min(both)!r} cannot be both blocked and allowed.")
    with opened(library) as photos:
        changes: dict[str, object] = {"originals": originals, "sidecars": sidecars}
        changes["language"] = language
        if named := {identity(word) for word in (*(block or ()), *(allow or ()), *(reset or ()))}:
            for name, new in ("blocked", block), ("allowed", allow):
                kept = (w for w in getattr(photos.settings, name) if identity(w) not in named)
                changes[name] = (*kept, *(new or ()))
        if changes := {name: value for name, value in changes.items() if value is not None}:
            photos.configure(**changes)
        for name, value in asdict(photos.settings).items():
            say(f"{name:<12}{value if isinstance(value, str) else ', '.join(value)}".rstrip())
