"""Taking a long stream a list at a time."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

T = TypeVar("T")
K = TypeVar("K")


def in_batches(items: Iterable[T], size: int = 5000) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := [*islice(remaining, size)]:
        yield batch


def in_pages(read: Callable[[K], list[T]], key: Callable[[T], K], after: K) -> Iterator[list[T]]:
    """What `read` gives after a key, then after the key of its last item, until nothing is left."""
    while page := read(after):
        yield page
        after = key(page[-1])


def consume_in_thread(consume: Callable[[T], object], items: Iterable[T]) -> None:
    """In order, each while the next is made. That pays if `consume` mostly releases the GIL."""
    with ThreadPoolExecutor(1) as thread:
        consumed: Future[object] = thread.submit(bool)
        for item in items:
            consumed.result()
            consumed = thread.submit(consume, item)
        consumed.result()
