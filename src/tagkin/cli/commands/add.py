import sys
from contextlib import redirect_stdout
from functools import partial
from typing import Annotated

import typer

from tagkin.cli.common import LibraryOption, argument, flag, opened, option, repeatable
from tagkin.cli.console import counted, finish, name_failures, say, warn
from tagkin.errors import TagkinError


def add(
    sources: Annotated[
        list[str],
        argument("SOURCE", "Folders, photos, manifests, catalogues, flickr:WORDS or starter:NAME."),
    ],
    library: LibraryOption = None,
    encoder: Annotated[
        str | None,
        option(
            "NAME",
            "For a new library: siglip2 (default), classic, a hub id, a folder or vectors:N.",
        ),
    ] = None,
    reroot: Annotated[
        list[str] | None, repeatable("OLD=NEW", "A folder of the catalogue has moved.")
    ] = None,
    ray: Annotated[
        str | None,
        option(
            "ADDRESS", "Decode and encode on this Ray cluster: auto, HOST:PORT or ray://HOST:PORT."
        ),
    ] = None,
    yes: Annotated[bool, flag("--yes", "Do not ask before a large download.")] = False,
) -> None:
    """Take photos and their keywords into the library. Run it again to pick up changes.

    Example: tagkin add ~/Pictures/portfolio
    Example: tagkin add /mnt/archive --ray auto
    """
    if any("=" not in move for move in reroot or ()):
        raise TagkinError("--reroot takes OLD=NEW, such as D:/Photos=/mnt/photos.")
    moves = dict(move.split("=", 1) for move in reroot or ())
    # Ray prints its notices where only results belong.
    with opened(library, encoder) as photos, redirect_stdout(sys.stderr):
        approve = partial(_approve, ask=not yes)
        report = photos.add(sources, reroot=moves, approve=approve, ray=ray)
    name_failures(report.failures)
    tally = {
        "added": report.added,
        "updated": report.updated,
        "renamed": report.renamed,
        "unchanged": report.unchanged,
    }
    done = sum(tally.values()) + report.keyword_lists
    tally |= {"failed": len(report.failures)}
    if report.keyword_lists:
        say(f"{counted(report.keyword_lists, 'keyword list')} without photos")
    if any(tally.values()):
        counts = ", ".join(f"{number:,} {name}" for name, number in tally.items() if number)
        say(f"{counts} ({report.encoded:,} encoded)")
    elif not done:
        warn("Found nothing to add.")
    finish(done, len(report.failures) + (0 if done else report.skipped))


def _approve(source: str, size: int, ask: bool) -> bool:
    warn(f"{source} needs a download of {size / 1e6:,.0f} MB.")
    return not (ask and sys.stdin.isatty()) or typer.confirm("Go on?", default=True, err=True)
