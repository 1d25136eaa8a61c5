"""Taking a long stream a list at a time."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")


def in_batches(items: Iterable[T], size: int = 5000) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := [*islice(remaining, size)]:
        yield batch
