"""Ctrl-C. The first lets the work tidy up. A second ends it as a crash would, which is safe."""

import os
import signal
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from types import FrameType
from typing import NoReturn

from tagkin.cli.console import show_status, warn

INTERRUPTED = 130  # the exit status of a process that Ctrl-C ended
_NOTICE_AFTER = 1.0  # seconds of tidying up before the user is told about it

# Where the first Ctrl-C ends it at once. Compiled modules take an exception during their import for
# a broken installation, and tidying up would wait minutes for the thread that gets the model.
_IMPORTING = ("importlib._bootstrap", "_frozen_importlib")
_GETTING_MODEL = ("huggingface_hub", "tagkin.encoders.siglip.towers")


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
    threads = sys._current_frames().values()
    if _is_within(frame, _IMPORTING) or any(_is_within(top, _GETTING_MODEL) for top in threads):
        _end()
    note_stopping()
    raise KeyboardInterrupt


@cache  # a server handles the signal first, and then passes it on
def note_stopping() -> None:
    """Tell the user what is going on, if the process is still there after a moment."""
    notice = threading.Timer(_NOTICE_AFTER, warn, ["Stopping. Ctrl+C again stops at once."])
    notice.daemon = True
    notice.start()


def _is_within(frame: FrameType | None, modules: tuple[str, ...]) -> bool:
    callers = (caller for caller, _ in traceback.walk_stack(frame))
    return any(str(caller.f_globals.get("__name__")).startswith(modules) for caller in callers)


def _unraisable(problem: "sys.UnraisableHookArgs") -> None:
    """Python would print an interrupt that comes during a finaliser, and then carry on."""
    if problem.exc_type is KeyboardInterrupt:
        _end()
    sys.__unraisablehook__(problem)


def _end() -> NoReturn:
    """End the process, by the signal where there is one: only that stops a shell's loop."""
    try:
        show_status("")
        if sys.platform != "win32":
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            signal.raise_signal(signal.SIGINT)
    finally:
        os._exit(INTERRUPTED)
