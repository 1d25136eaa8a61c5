"""Progress on standard error: a bar on a terminal, a line now and then in a log."""

from __future__ import annotations

import sys
from datetime import timedelta
from time import monotonic
from typing import TYPE_CHECKING

from tagkin.cli.console import show_status, warn

if TYPE_CHECKING:
    from tagkin.library import Progress

_QUIET_START = 1.0  # seconds; a job that is over by then needs no progress
_LOG_EVERY = 5.0
_DRAW_EVERY = 0.1
_BAR_WIDTH = 16


class ProgressDisplay:
    def __init__(self) -> None:
        self._unit = ""
        self._started = self._due = 0.0
        self._first = 0

    def __call__(self, progress: Progress) -> None:
        now = monotonic()
        if progress.unit != self._unit:
            self.clear()
            self._unit, self._first = progress.unit, progress.done
            self._started, self._due = now, now + _QUIET_START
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

    def clear(self) -> None:
        show_status("")
