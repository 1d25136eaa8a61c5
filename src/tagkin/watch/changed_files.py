"""Which photos of a folder differ from the library's record, once they have stopped changing.

The system's events only say where to look. A file's stamp decides, so an event that is lost, that
comes twice or that tagkin's own write has caused does no harm, and a restart needs no saved state.
"""

import logging
import os
import signal
import sys
import threading
from collections.abc import Iterable
from contextlib import suppress
from pathlib import PurePath
from time import monotonic

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from tagkin.photos import walk
from tagkin.records import Record
from tagkin.sources.base import records_in
from tagkin.sources.files import Locator
from tagkin.store import Store

SETTLE = 1.0  # seconds that a file must stay unchanged
_MOST_OPEN = 60.0  # seconds of waiting for a program that keeps an unchanged file open
# Network shares send no events, so the whole folder is listed again now and then: after this many
# seconds, or this many times as long as the last listing took.
_RESCAN_SECONDS, _RESCAN_PAUSES = 10.0, 300
_EVENTS: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
]

log = logging.getLogger("tagkin")


class ChangedFiles(events.FileSystemEventHandler):
    """Call `settled` in a loop, from one thread, and `close` at the end."""

    def __init__(self, store: Store, folder: str, settle: float = SETTLE) -> None:
        self._store, self._folder, self._settle = store, folder, settle
        self._observer: BaseObserver | None = None
        self._identity: tuple[int, int] | None = (-1, -1)  # the folder's; None while it is away
        self._rescan_at = 0.0
        self.has_rescanned = False  # in the last call of `settled`
        self._waiting: dict[str, tuple[Record, float]] = {}  # each with the time that it is due
        self._offered: dict[str, str] = {}  # the stamps of files that the library has yet to hold
        self._unreadable: set[str] = set()
        self._reported: set[tuple[str, bool]] = set()  # folders, and whether with all below them
        self._lock = threading.Lock()  # for `_reported`

    @property
    def is_away(self) -> bool:
        return self._identity is None

    def settled(self) -> list[Record]:
        """The new and changed photos that are no longer being written. Each state comes once."""
        self._follow_folder()
        with self._lock:
            reported, self._reported = self._reported, set()
        started = monotonic()
        self.has_rescanned = not self.is_away and started >= self._rescan_at
        if self.is_away:
            return []
        if self.has_rescanned:
            self._scan(None)
            took = monotonic() - started
            self._rescan_at = monotonic() + max(_RESCAN_SECONDS, _RESCAN_PAUSES * took)
        elif reported:
            self._scan(reported)
        return self._take_settled()

    def retry(self, records: Iterable[Record], seconds: float) -> None:
        """Offer these again after a while, even if they have not changed."""
        for record in records:
            self._waiting[record.file] = record, monotonic() + seconds

    def close(self) -> None:
        if self._observer:
            self._observer.stop()
            self._observer.join()
            self._observer = None

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        """The observer calls this from its own thread."""
        path = os.fsdecode(event.dest_path or event.src_path)
        with self._lock:
            self._reported.add(
                (path, True) if event.is_directory else (os.path.dirname(path), False)
            )

    def _follow_folder(self) -> None:
        """Start afresh if another folder has the name now, as when a drive is plugged in."""
        identity = None
        with suppress(OSError):
            status = os.stat(self._folder)
            identity = status.st_dev, status.st_ino
        emitters = self._observer.emitters if self._observer else ()
        if identity == self._identity and all(emitter.is_alive() for emitter in emitters):
            return
        self.close()
        if identity is None:
            log.warning("%s is not there. Waiting for it to come back.", self._folder)
        elif self.is_away:
            log.warning("%s is back.", self._folder)
        self._identity, self._rescan_at = identity, 0
        self._offered.clear()  # some may have failed only because the drive went
        if identity:
            observer, root = Observer(), os.path.realpath(self._folder)
            try:
                observer.schedule(self, root, recursive=True, event_filter=_EVENTS)
                observer.start()
                self._observer = observer
            except OSError as error:
                log.warning("%s: new photos will be noticed late: %s", self._folder, error)

    def _scan(self, reported: set[tuple[str, bool]] | None) -> None:
        """List the reported folders, or all. Going down from the top skips what `add` skips."""
        named = {path for path, _ in reported or ()}
        trees = {path for path, whole in reported or () if whole}
        above = {str(parent) for path in named for parent in PurePath(path).parents}

        def is_due(path: str) -> bool:
            if reported is None or path in named:
                return True
            return not trees.isdisjoint(map(str, PurePath(path).parents))

        for folder in walk(self._folder, lambda path: path in above or is_due(path)):
            shown = os.path.join(self._folder, folder.relative, "")
            if folder.error and shown not in self._unreadable:
                log.warning("%s: the folder cannot be read: %s", shown, folder.error)
                self._unreadable.add(shown)
            if folder.photos and is_due(folder.path):
                for record in self._unknown(records_in(folder, shown)):
                    self._wait_for(record)

    def _unknown(self, records: Iterable[Record]) -> list[Record]:
        """Those that the library does not hold as they are now."""
        by_file = {record.file: record for record in records}
        with self._store.reading() as reader:
            for file, (stamp, _) in reader.stamps([*by_file]).items():
                if by_file[file].stamp == stamp:
                    del by_file[file]
                    self._offered.pop(file, None)
        return [*by_file.values()]

    def _wait_for(self, record: Record) -> None:
        waiting = self._waiting.get(record.file)
        known = waiting[0].stamp if waiting else self._offered.get(record.file)
        if record.stamp and record.stamp != known:
            self.retry([record], self._settle)

    def _take_settled(self) -> list[Record]:
        now, locator, settled = monotonic(), Locator(), []
        for record, due in [entry for entry in self._waiting.values() if entry[1] <= now]:
            if (stamp := locator.locate(record.file)[1]) != record.stamp:
                del self._waiting[record.file]
                self._wait_for(Record(record.file, record.name, stamp))
            elif now > due + _MOST_OPEN or not _is_open_for_writing(record.file):
                del self._waiting[record.file]
                self._offered[record.file] = stamp
                settled.append(record)
        return self._unknown(settled) if settled else []


def _is_open_for_writing(file: str) -> bool:
    """Whether a copy has only stalled. Linux refuses a read lease on such a file.

    Windows refuses to replace it anyway, and macOS does not say.
    """
    if sys.platform == "linux":
        import fcntl

        try:
            with open(file, "rb", opener=lambda at, _: os.open(at, os.O_NONBLOCK)) as opened:
                # A writer that comes during the lease sends a signal, by default a fatal one.
                fcntl.fcntl(opened, fcntl.F_SETSIG, signal.SIGURG)
                fcntl.fcntl(opened, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        except OSError as error:
            return isinstance(error, BlockingIOError)
    return False
