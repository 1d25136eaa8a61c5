import os
from pathlib import Path
from typing import Annotated

import typer

from tagkin.cli.common import LibraryOption, opened
from tagkin.cli.console import say, warn
from tagkin.errors import TagkinError


def command(
    library: LibraryOption = None,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="0.0.0.0 lets other machines in.")
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="0 takes any free port.")
    ] = 8765,
    root: Annotated[
        list[Path] | None,
        typer.Option(metavar="DIR", help="A folder that clients may add photos from. Repeatable."),
    ] = None,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A name that clients call this server by. Repeatable."),
    ] = None,
) -> None:
    """Offer suggestions, search, add and remove over HTTP.

    Clients send the token from TAGKIN_TOKEN. If that is not set, one is made and printed.

    Example: tagkin serve --port 8765
    """
    from tagkin.web.listener import listen
    from tagkin.web.server import serve

    for folder in root or ():
        if not os.path.isdir(folder):
            raise TagkinError(f"{folder}: no such folder")
    given = os.getenv("TAGKIN_TOKEN")
    listener = listen(host, port, given)
    # The user's own token stays out of logs.
    say(f"{listener.origin}/" if given else f"{listener.origin}/?token={listener.token}")
    warn(f"The API is described at {listener.origin}/docs. Ctrl+C stops the server.")
    with listener.socket, opened(library) as photos:
        serve(photos, listener, root or [], allow_host or [])
