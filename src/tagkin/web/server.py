"""Running a server until it is interrupted."""

from __future__ import annotations

import signal
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from types import FrameType
from typing import TYPE_CHECKING

from tagkin.errors import TagkinError
from tagkin.web.listener import Listener

if TYPE_CHECKING:
    from fastapi import FastAPI

    from tagkin.library import Library


def serve(
    library: Library,
    listener: Listener,
    roots: Sequence[Path],
    hosts: Sequence[str],
    on_stop: Callable[[], None],
) -> None:
    from tagkin.web.app import api_app

    library.encoder.load()
    _warm_up(library)
    _run(api_app(library, listener.token, roots, [listener.host, *hosts]), listener, on_stop)


def review(
    library: Library, listener: Listener, folder: Path | None, on_stop: Callable[[], None]
) -> None:
    with library.review(folder) as opened:
        opened.analyse_in_background()
        # Imported only now, so that the model loads meanwhile.
        from tagkin.web.app import review_app

        app = review_app(library, opened, listener.token)
        threading.Thread(target=_warm_up, args=(library,), daemon=True).start()
        _run(app, listener, on_stop)


def _warm_up(library: Library) -> None:
    """The first suggestion reads the library's words. A real one will report any fault."""
    with suppress(TagkinError):
        library.suggest([1.0] * library.encoder.dimensions)


def _run(app: FastAPI, listener: Listener, on_stop: Callable[[], None]) -> None:
    import uvicorn

    from tagkin.blas import one_blas_thread

    class Server(uvicorn.Server):
        def handle_exit(self, sig: int, frame: FrameType | None) -> None:
            # A second Ctrl-C ends the process as a crash would, which loses no answered edit.
            # Uvicorn would instead cancel its tasks, print their tracebacks and wait for threads.
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            on_stop()
            super().handle_exit(sig, frame)

    # A tick gives up the interpreter many times, and by default waits 5 ms to get it back.
    sys.setswitchinterval(0.0005)
    config = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,  # URLs can hold the token
        proxy_headers=False,
        server_header=False,
        ws="none",
        timeout_keep_alive=75,
        timeout_graceful_shutdown=10,
    )
    with one_blas_thread(), suppress(KeyboardInterrupt):
        Server(config).run([listener.socket])
