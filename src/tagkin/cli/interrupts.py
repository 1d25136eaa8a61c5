"""Ctrl-C. The first lets the work tidy up. A second ends it as a crash would, losing nothing."""

import os
import signal
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import NoReturn

from tagkin.cli import INTERRUPTED
from tagkin.cli.console import show_status, warn

_PATIENCE = 1.0  # seconds of tidying up before the user hears why nothing happens


@contextmanager
def interruptible() -> Iterator[None]:
    """Raise KeyboardInterrupt within the block, and end the process quietly if it gets out."""
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:  # a script's job in the background
        yield
        return
    sys.unraisablehook = _unraisable
    try:
        signal.signal(signal.SIGINT, _interrupt)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, signal.SIG_DFL)
    except KeyboardInterrupt:
        _end()


def _interrupt(number: int, frame: FrameType | None) -> NoReturn:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Compiled modules take an exception during their import for a broken installation.
    if any("importlib._bootstrap" in f.f_code.co_filename for f, _ in traceback.walk_stack(frame)):
        _end()
    notice = threading.Timer(_PATIENCE, warn, ["Stopping. Ctrl+C again stops at once."])
    notice.daemon = True
    notice.start()
    raise KeyboardInterrupt


def _unraisable(problem: "sys.UnraisableHookArgs") -> None:
    """Python would print an interrupt that comes during a finaliser, and then carry on."""
    if problem.exc_type is KeyboardInterrupt:
        _end()
    sys.__unraisablehook__(problem)


def _end() -> NoReturn:
    """By the signal where there is one, since only that stops a shell's loop."""
    try:
        show_status("")
        if sys.platform != "win32":
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            signal.raise_signal(signal.SIGINT)
    finally:
        os._exit(INTERRUPTED)
