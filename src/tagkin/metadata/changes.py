"""A change to one file, described well enough to make it, check it and take it back."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from pathlib import Path

from tagkin.errors import PhotoError
from tagkin.metadata.containers import Container, XmpFile, open_container
from tagkin.metadata.content import Content, Splice, Spliced, file_stat, open_content
from tagkin.metadata.exif import CHECKED_TAGS
from tagkin.metadata.fields import FieldValue, FileMetadata

FileStatus = tuple[int, int, int, int]


@dataclass(frozen=True)
class Reversal:
    """What it takes to put a file back: byte for byte or, after other changes, field by field."""

    path: Path
    splices: tuple[Splice, ...]
    before: str  # the checksum of the old file; empty if there was none
    after: str  # that of the new file, with the bytes that `splices` replace
    fields: Sequence[tuple[str, FieldValue, FieldValue]] = ()  # each name, old and new value


@dataclass(frozen=True)
class FileChange:
    path: Path
    status: FileStatus | None  # of the file that the splices were made for; None for a new file
    splices: tuple[Splice, ...] | None  # None deletes the file
    reversal: Reversal


def file_status(path: Path) -> FileStatus | None:
    """What changes whenever any program touches a file. None if there is no file."""
    try:
        found = file_stat(path)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise PhotoError(error.strerror or str(error)) from None
    return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns


@dataclass(frozen=True)
class OpenFile:
    """An open photo or sidecar."""

    path: Path
    status: FileStatus | None
    content: Content

    @cached_property
    def container(self) -> Container:
        if self.path.suffix.lower() == ".xmp":
            return XmpFile(self.content)
        return open_container(self.content)

    def checksum(self, splices: Iterable[Splice] = ()) -> str:
        """Covers the size, the metadata and the given spans: all that a splice depends on.
        Hashing the pixels too would take longer than the write."""
        if self.status is None:
            return ""
        blocks = self.container.blocks
        parts = [
            *blocks.xmp,
            blocks.iptc,
            blocks.digest,
            *(self.content[a:b] for a, b, _ in splices),
        ]
        exif = sorted(item for item in blocks.exif.items() if item[0] in CHECKED_TAGS)
        head = ascii((len(self.content), exif, [*map(len, parts)]))
        return blake2b(b"".join([head.encode(), *parts]), digest_size=16).hexdigest()

    def change(self, splices: Iterable[Splice]) -> tuple[FileChange, FileMetadata]:
        """The change that these splices make, and the metadata that the file would then hold."""
        spliced = Spliced(self.content, splices)
        result, back = OpenFile(self.path, (0, 0, 0, 0), spliced), tuple(spliced.reversal())
        reversal = Reversal(self.path, back, self.checksum(), result.checksum(back))
        change = FileChange(self.path, self.status, tuple(spliced.splices), reversal)
        return change, FileMetadata(result.container.blocks)


@contextmanager
def open_file(path: Path, *, missing_ok: bool = False) -> Iterator[OpenFile]:
    """Open a photo or sidecar. With `missing_ok`, one that is not there reads as empty."""
    found = file_status(path)  # ahead of reading, so that no later change goes unseen
    if found is None and missing_ok:
        yield OpenFile(path, None, b"")
    else:
        with open_content(path) as content:
            yield OpenFile(path, found, content)


def is_as_before(reversal: Reversal) -> bool:
    """Whether the change was never made, or has been taken back."""
    with open_file(reversal.path, missing_ok=True) as file:
        return file.checksum() == reversal.before


def is_as_written(reversal: Reversal) -> bool:
    """Whether the file is still as the change left it."""
    with open_file(reversal.path, missing_ok=True) as file:
        return file.checksum(reversal.splices) == reversal.after


def exact_undo(reversal: Reversal) -> FileChange | None:
    """The change that restores a file, or None if another program has changed it since."""
    with open_file(reversal.path, missing_ok=True) as file:
        if file.checksum(reversal.splices) != reversal.after:
            return None
        return FileChange(
            file.path, file.status, reversal.splices if reversal.before else None, reversal
        )
