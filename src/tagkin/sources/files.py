"""One name and one stamp for a file on this machine, whichever source offers it."""

import os
import stat
import sys
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import lru_cache, partial
from itertools import islice

from tagkin.photos import sidecar_names
from tagkin.takeout import json_names

_FIRST_LISTING = 64  # photos stamped
_NAMES_A_PROBE = 16  # about as many as are listed while one photo's sidecars are looked for


def locate(path: str | os.PathLike[str]) -> tuple[str, str]:
    """A file's `Record.file` and `Record.stamp`."""
    return Locator().locate(os.fspath(path))


class Directory:
    """Stamps the files of one folder.

    Sidecars are looked for one by one until that has been asked often enough to be worth a
    listing, after which no absent one is looked for.
    """

    __slots__ = ("_probes", "_stems", "_takeout", "prefix")

    def __init__(self, path: str, sidecars: Iterable[str] | None = None) -> None:
        self.prefix = os.path.join(path, "")
        self._stems: set[str] | None = None  # of XMP files
        self._takeout: set[str] | None = None
        self._probes = 0
        if sidecars is not None:
            self._know([*sidecars])

    def stamp(self, name: str) -> str:
        """A text that changes when the photo or a sidecar does; empty if there is no photo."""
        path = self.prefix + name
        status = _status(os.lstat, path)
        if status and stat.S_ISLNK(status.st_mode):  # its target's sidecars count too
            folder, target = os.path.split(os.path.realpath(path))
            stamp = _state(_status(os.stat, path))
            stamp += stamp and Directory(folder)._of_sidecars(target)
        else:
            stamp = _state(status)
        return stamp and stamp + self._of_sidecars(name)

    def _of_sidecars(self, name: str) -> str:
        stamp = ""
        if self._stems is None:
            self._probes += 1
            if self._probes >= _FIRST_LISTING and self._probes.bit_count() == 1:
                self._list(_NAMES_A_PROBE * self._probes)
        elif not (self._stems or self._takeout):
            return stamp
        for stem in sidecar_names(name):
            if self._stems is None or stem.lower() in self._stems:
                path = self.prefix + stem
                if found := _status(os.stat, path + ".xmp") or _status(os.stat, path + ".XMP"):
                    stamp += " " + _state(found)
        for json in json_names(name) if self._takeout is None or self._takeout else ():
            is_listed = self._takeout is None or json in self._takeout
            if is_listed and (found := _status(os.stat, self.prefix + json)):
                stamp += " " + _state(found)
        return stamp

    def _list(self, most: int) -> None:
        """A larger folder is left for later, or each few of its photos would pay for all of it."""
        # Its files may be open only to those who know their names.
        with suppress(OSError), os.scandir(self.prefix) as entries:
            if len(names := [entry.name for entry in islice(entries, most)]) < most:
                self._know(names)

    def _know(self, names: list[str]) -> None:
        self._stems = {name[:-4].lower() for name in names if name[-4:].lower() == ".xmp"}
        self._takeout = {name for name in names if name.endswith(".json")}


class Locator:
    """Finds files by their paths from `base`. Make one for each pass: it remembers folders."""

    def __init__(self, base: str = "") -> None:
        self._directory = lru_cache(maxsize=1 << 15)(partial(_resolve, base))

    def locate(self, path: str) -> tuple[str, str]:
        """The file's absolute path with links to folders resolved, and its stamp."""
        start = max(path.rfind("/"), path.rfind(os.sep)) + 1  # faster than os.path.split
        name = path[start:]
        prefix, directory = self._directory(path[:start])
        stamp = directory.stamp(name) if directory else ""
        if stamp and sys.platform in ("darwin", "win32"):
            name = _as_on_disk(prefix, name)
        return prefix + name, stamp


class Rerooting:
    """Where folders have moved to, in either system's spelling. The longest old name wins."""

    def __init__(self, moves: Mapping[str, str] | None) -> None:
        spelt = [
            (_as_folder(old), os.path.abspath(os.path.expanduser(new)))
            for old, new in (moves or {}).items()
        ]
        self._moves = sorted(spelt, key=lambda move: -len(move[0]))

    def apply(self, path: str) -> str | None:
        """The path's new place, or None if it is under no folder that moved."""
        for old, new in self._moves:
            start = path[: len(old)].replace("\\", "/")
            on_windows = old[1:2] == ":" or old.startswith("//")
            if start == old or (on_windows and start.lower() == old.lower()):
                return os.path.join(new, path[len(old) :].replace("\\", "/"))
        return None


def _as_folder(path: str) -> str:
    return path.replace("\\", "/").rstrip("/") + "/"


def _resolve(base: str, folder: str) -> tuple[str, Directory | None]:
    directory = Directory(os.path.realpath(os.path.join(base, folder)))
    return directory.prefix, directory if os.path.isdir(directory.prefix) else None


def _as_on_disk(prefix: str, name: str) -> str:
    """A Mac or Windows drive finds a file by any letter case, which must not give it two names."""
    path = prefix + name
    with suppress(OSError):
        if sys.platform == "darwin":
            import fcntl

            with open(path, "rb", opener=lambda at, _: os.open(at, os.O_NONBLOCK)) as file:
                path = os.fsdecode(fcntl.fcntl(file, fcntl.F_GETPATH, bytes(1024)).rstrip(b"\0"))
        else:
            path = os.path.realpath(path)
    spelt = os.path.basename(path)
    # A link gives its target's name.
    same = len({unicodedata.normalize("NFC", one).lower() for one in (name, spelt)}) == 1
    return spelt if same else name


def _status(ask: Callable[[str], os.stat_result], path: str) -> os.stat_result | None:
    try:
        return ask(path)
    except (OSError, ValueError):
        return None


def _state(status: os.stat_result | None) -> str:
    return f"{status.st_size:x}-{status.st_mtime_ns:x}-{status.st_ctime_ns:x}" if status else ""
