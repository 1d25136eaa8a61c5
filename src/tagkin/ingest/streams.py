"""Whatever the user names, as one stream of records."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property

from tagkin.errors import TagkinError
from tagkin.progress import OnProgress, Progress, silent
from tagkin.records import Failure, Record
from tagkin.sources import Download, KeywordLists, Source, open_source
from tagkin.sources.base import FolderSource
from tagkin.sources.dumps import Dump

Location = str | os.PathLike[str] | Source | Record
Locations = Location | Iterable[Location]
Approve = Callable[[str, int], bool]


class Stream:
    """A source that cannot be opened is one failure among the rest, or an error if it is alone."""

    def __init__(self, locations: Iterable[Locations], reroot: Mapping[str, str] | None = None):
        self.keyword_lists: dict[str, KeywordLists] = {}
        self._parts: list[tuple[str, Source] | Record | Failure] = []
        listed = [*_flattened(locations)]
        self._alone = len(listed) == 1
        for location in listed:
            if isinstance(location, Record):
                self._parts.append(location)
            elif isinstance(location, Source):
                self._parts.append((type(location).__name__, location))
            else:
                self._open(os.fspath(location), reroot)

    def records(self, progress: OnProgress = silent) -> Iterator[Record | Failure]:
        """Every source's records in turn. `progress` is told of any large download."""

        def fetched(done: int, total: int) -> None:
            progress(Progress("MB", done // 10**6, total // 10**6))

        for name in self.keyword_lists:
            raise TagkinError(f"{name} has keywords, but no column that names the photos' files.")
        for part in self._parts:
            if isinstance(part, tuple):
                name, source = part
                try:
                    if isinstance(source, Download):
                        yield from source.records(fetched)
                    else:
                        yield from source.records()
                except TagkinError as error:
                    yield self._failure(name, error)
            else:
                yield part

    def take_keyword_lists(self) -> dict[str, KeywordLists]:
        """The manifests that name no photos, by path, for a caller that has a use for them."""
        taken, self.keyword_lists = self.keyword_lists, {}
        return taken

    def take_dumps(self) -> list[Dump]:
        """Leave the dumps out of the stream, for a caller that restores them whole."""
        dumps = [p[1] for p in self._parts if isinstance(p, tuple) and isinstance(p[1], Dump)]
        self._parts = [p for p in self._parts if not (isinstance(p, tuple) and p[1] in dumps)]
        return dumps

    def announce_downloads(self, approve: Approve | None) -> None:
        """Give `approve` the name and size of each large download, and stop if it says no."""
        for name, source in (part for part in self._parts if isinstance(part, tuple)):
            size = source.download_size() if isinstance(source, Download) else 0
            if size and approve and not approve(name, size):
                raise TagkinError(f"{name} was not downloaded.")

    def skipped(self) -> int:
        """How many files its folders held that are no records, once these have been read."""
        sources = (part[1] for part in self._parts if isinstance(part, tuple))
        return sum(one.skipped.total() for one in sources if isinstance(one, FolderSource))

    def count(self) -> int | None:
        return self.total

    @cached_property
    def total(self) -> int | None:
        try:
            counts = [part[1].count() if isinstance(part, tuple) else 1 for part in self._parts]
        except TagkinError:  # reported when the stream gets there
            return None
        return None if None in counts else sum(filter(None, counts))

    def _open(self, name: str, reroot: Mapping[str, str] | None) -> None:
        try:
            source = open_source(name, reroot=reroot)
        except TagkinError as error:
            self._parts.append(self._failure(name, error))
        else:
            if isinstance(source, KeywordLists):
                self.keyword_lists[os.path.realpath(name)] = source
            else:
                self._parts.append((name, source))

    def _failure(self, name: str, error: TagkinError) -> Failure:
        if self._alone:
            raise error
        return Failure(name, str(error).removeprefix(f"{name}: "))


def _flattened(locations: Iterable[Locations]) -> Iterator[Location]:
    for location in locations:
        if isinstance(location, str | os.PathLike | Record | Source):
            yield location
        elif isinstance(location, Iterable) and not isinstance(location, bytes):
            yield from _flattened(location)
        else:
            raise TagkinError(f"Expected a path, but got {type(location).__name__}.")
