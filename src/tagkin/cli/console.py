"""Results, warnings and progress on the standard streams, where a keyword must stay text."""

import io
import logging
import os
import re
import shutil
import sys
from collections.abc import Iterable
from contextlib import suppress
from datetime import timedelta
from time import monotonic

import typer

from tagkin.progress import Progress
from tagkin.records import Failure

# Control characters, line breaks, and the marks that reverse the rest of a line.
_CONTROL = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_status_width = 0
QUIET_START = 1.0  # seconds; a job that is over by then needs no progress
_LOG_EVERY = 5.0
_DRAW_EVERY = 0.1
_BAR_WIDTH = 16


def printable(text: str) -> str:
    """Show control characters instead of letting the terminal obey them."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def say(*lines: str) -> None:
    """Print results. No argument can become two lines."""
    if sys.stdout.isatty():
        show_status("")
    print(*map(printable, lines), sep="\n", flush=True)


def warn(*lines: str) -> None:
    """Print to standard error."""
    show_status("")
    _to_stderr("".join(f"{printable(line)}\n" for line in lines))


def show_status(text: str) -> None:
    """Overwrite the terminal's last line, which an empty text or any other output clears."""
    global _status_width
    if text or _status_width:
        text = text[: shutil.get_terminal_size().columns - 1]
        line, _status_width = text.ljust(_status_width), len(text)
        _to_stderr(f"\r{line}\r")


def _to_stderr(text: str) -> None:
    with suppress(OSError):  # a log on a full disk is no reason to give up the work
        print(text, end="", file=sys.stderr, flush=True)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def name_failures(failures: Iterable[Failure]) -> None:
    for failure in failures:
        warn(f"{failure.file}: {failure.cause}")


def finish(done: int, failed: int) -> None:
    """Exit with 0 if all went well, 1 if some files failed, and 2 if nothing could be done."""
    if failed:
        raise typer.Exit(1 if done else 2)


class ProgressDisplay:
    """Shows progress as a bar on a terminal, and as a line now and then in a log."""

    def __init__(self) -> None:
        self._unit = ""
        self._started = self._due = 0.0
        self._first = 0

    def __call__(self, progress: Progress) -> None:
        now = monotonic()
        if progress.unit != self._unit:
            show_status("")
            self._unit, self._first = progress.unit, progress.done
            self._started, self._due = now, now + QUIET_START
        if now < self._due or progress.done <= self._first:
            return
        rate = (progress.done - self._first) / (now - self._started)
        if progress.total:
            left = timedelta(seconds=round(max(progress.total - progress.done, 0) / rate))
            line = f"{progress.done:,} of {progress.total:,} {progress.unit}"
            line += f", {rate:,.1f} a second, {left} left"
            bar = f"[{'#' * (_BAR_WIDTH * progress.done // progress.total):{_BAR_WIDTH}}] "
        else:
            bar, line = "", f"{progress.done:,} {progress.unit}, {rate:,.1f} a second"
        if sys.stderr.isatty():
            show_status(bar + line)
            self._due = now + _DRAW_EVERY
        else:
            warn(line)
            self._due = now + _LOG_EVERY


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        text = self.format(record)
        # A library with a handler of its own has printed it already.
        if not logging.getLogger(record.name.partition(".")[0]).handlers:
            warn(*text.split("\n") if record.exc_info else [text])


def set_up_streams() -> None:
    """Reopen closed standard streams, make piped output UTF-8, and print logged warnings."""
    # In this order a closed stream gets its own descriptor back, which a photo could get otherwise.
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Programs read the output as UTF-8, and a file name need not be valid in any encoding.
        encoding = None if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    logging.basicConfig(format="%(message)s", handlers=[_Warnings()])
