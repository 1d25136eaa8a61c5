import os
from pathlib import Path
from typing import Annotated

import typer

from tagkin.cli.common import LibraryOption, opened
from tagkin.cli.console import say, warn
from tagkin.errors import TagkinError


def command(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="The photos to keyword.")],
    library: LibraryOption = None,
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="0 takes any free port.")
    ] = 0,
    browser: Annotated[
        bool, typer.Option(help="Open the page in your browser.", show_default=False)
    ] = True,
) -> None:
    """Keyword a folder in your browser. No photo changes until you save.

    Example: tagkin review ~/Pictures/lisbon
    Example: tagkin review shoot/ --no-browser --port 8000
    """
    import threading
    import webbrowser

    from tagkin.web.listener import LOOPBACK, listen
    from tagkin.web.server import review

    if not os.path.isdir(folder):
        raise TagkinError(f"{folder}: no such folder")
    listener = listen(LOOPBACK, port)
    say(f"{listener.origin}/?token={listener.token}")
    warn("Keep this running while you review. Ctrl+C stops it, and your ticks are kept.")
    with listener.socket, opened(library) as photos:
        if browser:  # some browsers do not return until they are closed
            threading.Thread(target=webbrowser.open, args=(listener.entrance,), daemon=True).start()
        review(photos, listener, folder)
