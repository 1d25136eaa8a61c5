"""The failures of a job that went through a whole library."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tagkin.cli.console import name_failures, warn

if TYPE_CHECKING:
    from tagkin.maintenance.report import Outcome


def name_failed(outcome: Outcome) -> None:
    name_failures(outcome.failures)
    if unnamed := outcome.failed - len(outcome.failures):
        warn(f"... and {unnamed:,} more.")
