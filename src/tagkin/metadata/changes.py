"""A change to one file, described well enough to make it, check it and take it back."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import blake2b
from pathlib import Path

from tagkin.errors import PhotoError
from tagkin.metadata.containers import Blocks, Container, Standalone, open_container
from tagkin.metadata.content import Content, Splice, Spliced, open_content, status

Identity = tuple[int, int, int, int]


@dataclass(frozen=True)
class Reversal:
    """What it takes to put a file back byte for byte."""

    path: Path
    splices: tuple[Splice, ...]
    before: str  # the fingerprint of the old file; empty if there was none
    after: str  # that of the new file, with the bytes that `splices` replace


@dataclass(frozen=True)
class FileChange:
    path: Path
    identity: Identity | None  # of the file that the splices were made for; None for a new file
    splices: tuple[Splice, ...] | None  # None deletes the file
    reversal: Reversal


def identity(path: Path) -> Identity | None:
    """What changes whenever any program touches a file. None if there is no file."""
    try:
        found = status(path)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise PhotoError(error.strerror or str(error)) from None
    return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns


@dataclass(frozen=True)
class Snapshot:
    """An open photo or sidecar."""

    path: Path
    identity: Identity | None
    content: Content

    @cached_property
    def container(self) -> Container:
        if self.path.suffix.lower() == ".xmp":
            return Standalone(self.content)
        return open_container(self.content)

    def fingerprint(self, splices: Iterable[Splice] = ()) -> str:
        """Covers the size, the metadata and the given spans: all that a splice depends on.
        Hashing the pixels too would take longer than the write."""
        if self.identity is None:
            return ""
        blocks = self.container.blocks
        parts = [
            *blocks.xmp,
            blocks.iptc,
            blocks.digest,
            *(self.content[a:b] for a, b, _ in splices),
        ]
        head = ascii((len(self.content), sorted(blocks.exif.items()), [*map(len, parts)]))
        return blake2b(b"".join([head.encode(), *parts]), digest_size=16).hexdigest()

    def change(self, splices: Iterable[Splice]) -> tuple[FileChange, Blocks]:
        """The change that these splices make, and the metadata that the file would then hold."""
        spliced = Spliced(self.content, splices)
        result, back = Snapshot(self.path, (0, 0, 0, 0), spliced), tuple(spliced.reversal())
        reversal = Reversal(self.path, back, self.fingerprint(), result.fingerprint(back))
        change = FileChange(self.path, self.identity, tuple(spliced.splices), reversal)
        return change, result.container.blocks


@contextmanager
def open_snapshot(path: Path, *, missing_ok: bool = False) -> Iterator[Snapshot]:
    found = identity(path)  # ahead of reading, so that no later change goes unseen
    if found is None and missing_ok:
        yield Snapshot(path, None, b"")
    else:
        with open_content(path) as content:
            yield Snapshot(path, found, content)


def is_as_before(reversal: Reversal) -> bool:
    """Whether the change was never made, or has been taken back."""
    with open_snapshot(reversal.path, missing_ok=True) as file:
        return file.fingerprint() == reversal.before


def exact_undo(reversal: Reversal) -> FileChange | None:
    """The change that restores a file, or None if another program has changed it since."""
    with open_snapshot(reversal.path, missing_ok=True) as file:
        if file.fingerprint(reversal.splices) != reversal.after:
            return None
        change, _ = file.change(reversal.splices)
        return change if reversal.before else replace(change, splices=None)
