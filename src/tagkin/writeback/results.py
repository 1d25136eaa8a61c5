"""What `write` and `undo` share: their results, and working on many photos at once."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from tagkin.errors import PhotoError
from tagkin.metadata import Conflict
from tagkin.records import Failure, Keyword, Metadata

T = TypeVar("T")
R = TypeVar("R")

_GROUP = 64  # photos that share one sync of the undo log and of their folders
_WRITERS = 8  # threads, which mostly wait for the disk


@dataclass(frozen=True)
class Written:
    """What a write or an undo did to one photo, or what a dry run would do."""

    file: str  # as the caller spelt it
    before: Metadata
    after: Metadata
    changed: tuple[Path, ...]  # the photo, its sidecars, or none if it was already as asked
    note: str = ""  # something that the user should know
    conflicts: tuple[Conflict, ...] = ()  # texts that had changed unseen, and were left alone
    in_library: bool = False  # only the library had what changed, so no file did

    @property
    def added(self) -> list[Keyword]:
        """The new keywords, and those that became or stopped being guesses."""
        old = {(keyword.path, keyword.origin) for keyword in self.before.keywords}
        return [k for k in self.after.keywords if (k.path, k.origin) not in old]

    @property
    def removed(self) -> list[Keyword]:
        paths = {keyword.path for keyword in self.after.keywords}
        return [keyword for keyword in self.before.keywords if keyword.path not in paths]


class Batch(list[Written | Failure]):
    """The result of a write or an undo for each photo. `undo` takes it, or its `id`."""

    id: int | None = None  # never used again in its library; None if nothing was logged
    notes: Sequence[str] = ()  # on what changed apart from photos

    @property
    def failures(self) -> list[Failure]:
        return [result for result in self if isinstance(result, Failure)]

    @property
    def written(self) -> list[Written]:
        """The other results, changed or not."""
        return [result for result in self if isinstance(result, Written)]


def groups(items: Iterable[T], files_of: Callable[[T], Iterable[str | Path]]) -> Iterator[list[T]]:
    """Runs of items that can be written at once: no two share a file or could share a sidecar."""
    group: list[T] = []
    taken: set[str] = set()
    for item in items:
        stems = _stems_of(files_of(item))
        if len(group) == _GROUP or stems & taken:
            yield group
            group, taken = [], set()
        group.append(item)
        taken |= stems
    if group:
        yield group


def _stems_of(files: Iterable[str | Path]) -> set[str]:
    """Files that have none of these in common cannot share a sidecar."""
    names = [*files]
    names += [os.path.realpath(name) for name in names if os.path.islink(name)]
    return {os.path.splitext(name)[0].lower() for name in names}


def in_parallel(work: Callable[[T], R], items: Sequence[T]) -> list[R | PhotoError]:
    def attempt(item: T) -> R | PhotoError:
        try:
            return work(item)
        except PhotoError as error:
            return error

    with ThreadPoolExecutor(_WRITERS, "tagkin-write") as pool:
        return list(pool.map(attempt, items))
