"""The commands that start a web server."""

import os
from pathlib import Path
from typing import Annotated

import typer

from tagkin.cli.common import LibraryOption, PortOption, argument, opened, option, repeatable
from tagkin.cli.console import say, warn
from tagkin.cli.interrupts import note_stopping
from tagkin.errors import TagkinError


def review(
    folder: Annotated[Path | None, argument("FOLDER", "The photos to keyword.")] = None,
    library: LibraryOption = None,
    port: PortOption = 0,
    browser: Annotated[
        bool, typer.Option(help="Open the page in your browser.", show_default=False)
    ] = True,
) -> None:
    """Keyword a folder in your browser. No photo changes until you save.

    With no folder, search the library, keyword what you find, and mend its keywords.

    Example: tagkin review
    Example: tagkin review ~/Pictures/lisbon
    Example: tagkin review shoot/ --no-browser --port 8000
    """
    import threading
    import webbrowser

    from tagkin.web import server
    from tagkin.web.listener import LOOPBACK, listen

    if folder and not os.path.isdir(folder):
        raise TagkinError(f"{folder}: no such folder")
    listener = listen(LOOPBACK, port)
    say(f"{listener.origin}/?token={listener.token}")
    warn("Keep this running while you review. Ctrl+C stops it, and your ticks are kept.")
    with listener.socket, opened(library) as photos:
        if browser:  # some browsers do not return until they are closed
            threading.Thread(target=webbrowser.open, args=(listener.entrance,), daemon=True).start()
        server.review(photos, listener, folder, note_stopping)


def serve(
    library: LibraryOption = None,
    host: Annotated[str, option("ADDRESS", "0.0.0.0 lets other machines in.")] = "127.0.0.1",
    port: PortOption = 8765,
    root: Annotated[
        list[Path] | None, repeatable("DIR", "A folder that clients may add photos from.")
    ] = None,
    allow_host: Annotated[
        list[str] | None, repeatable("NAME", "A name that clients call this server by.")
    ] = None,
) -> None:
    """Offer suggestions, search, add and remove over HTTP.

    Clients send the token from TAGKIN_TOKEN. If that is not set, one is made and printed.

    Example: tagkin serve --port 8765
    """
    from tagkin.web import server
    from tagkin.web.listener import listen

    for folder in root or ():
        if not os.path.isdir(folder):
            raise TagkinError(f"{folder}: no such folder")
    given = os.getenv("TAGKIN_TOKEN")
    listener = listen(host, port, given)
    # The user's own token stays out of logs.
    say(f"{listener.origin}/" if given else f"{listener.origin}/?token={listener.token}")
    warn(f"The API is described at {listener.origin}/docs. Ctrl+C stops the server.")
    with listener.socket, opened(library) as photos:
        server.serve(photos, listener, root or [], allow_host or [], note_stopping)
