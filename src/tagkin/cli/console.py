"""Text for a terminal, where a keyword or a file name must stay text."""

import re
import shutil
import sys
from collections.abc import Iterable
from contextlib import suppress

import typer

from tagkin.records import Failure

# Control characters, line breaks, and the marks that reverse the rest of a line.
_CONTROL = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_status_width = 0


def printable(text: str) -> str:
    """Show control characters instead of letting the terminal obey them."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def say(*lines: str) -> None:
    """Print results. No argument can become two lines."""
    if sys.stdout.isatty():
        show_status("")
    print(*map(printable, lines), sep="\n", flush=True)


def warn(*lines: str) -> None:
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
