"""The standard streams, whatever the shell has left of them."""

import io
import logging
import os
import sys

from tagkin.cli.console import warn


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        text = self.format(record)
        # A library with a handler of its own has printed it already.
        if not logging.getLogger(record.name.partition(".")[0]).handlers:
            warn(*text.split("\n") if record.exc_info else [text])


def set_up_streams() -> None:
    # In this order a closed stream gets its own descriptor back, which a photo could get otherwise.
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Programs read the output as UTF-8, and a file name need not be valid in any encoding.
        encoding = None if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    logging.basicConfig(format="%(message)s", handlers=[_Warnings()])
