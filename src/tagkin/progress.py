"""How long jobs tell their caller where they are."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    unit: str  # what is being counted, such as "photos" or "words"
    done: int
    total: int | None


OnProgress = Callable[[Progress], None]


def silent(progress: Progress) -> None:
    """For callers that do not watch."""
