"""One photo's part in a batch, and how it is stored."""

import json
import zlib
from base64 import b64decode, b64encode
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple, Self

from tagkin.metadata.changes import Reversal
from tagkin.metadata.content import Splice
from tagkin.metadata.hierarchy import merge_keywords
from tagkin.records import Fingerprint, Keyword, Metadata, Origin
from tagkin.store.damage import decoding


class Overruled(NamedTuple):
    """What the library knew of a photo beyond its file, and a write has ended."""

    ticks: Sequence[Sequence[str]] = ()  # paths
    rejected: Sequence[str] = ()
    listed: Sequence[Sequence[str]] = ()  # paths from a catalogue or manifest
    texts: Sequence[str] = ()  # "title" and "description", where those came from one

    def restored_to(self, metadata: Metadata) -> Metadata:
        """What a file says, with the ticked and listed keywords that the write has ended."""
        paths = [(p, Origin.TICK) for p in self.ticks] + [(p, Origin.LISTING) for p in self.listed]
        ended = (Keyword(tuple(path), origin) for path, origin in paths)
        return replace(metadata, keywords=tuple(merge_keywords([*metadata.keywords, *ended])))


@dataclass(frozen=True)
class UndoEntry:
    photo: Path
    before: Metadata
    after: Metadata
    files: tuple[Reversal, ...]
    keep_mtime: bool
    fingerprint: Fingerprint  # empty in format 1, and for an XMP file that was written alone
    overruled: Overruled
    records: dict[str, Any] | None = None  # in place of all the above; see `record_changes`
    known_keywords: int = 0  # how many the library had; one with a higher id came with the write

    @property
    def paths(self) -> list[Path]:
        return [self.photo, *(file.path for file in self.files)]

    def moved_to(self, photo: str) -> Self:
        """The entry for the photo under another name, its sidecars renamed with it."""
        new = Path(photo)
        files = (replace(file, path=_beside(new, self.photo, file.path)) for file in self.files)
        return replace(self, photo=new, files=tuple(files))


def _beside(new: Path, old_photo: Path, file: Path) -> Path:
    """The photo itself or a sidecar, in the photo's new place. Old names may be of any system."""
    old, name = PureWindowsPath(old_photo), PureWindowsPath(file).name
    if name.startswith(old.name):
        return new.with_name(new.name + name.removeprefix(old.name))
    return new.with_name(new.stem + name.removeprefix(old.stem))


def pack(value: Any) -> bytes:
    """JSON, compressed. The compression's checksum shows any damage."""
    return zlib.compress(json.dumps(value).encode())


def unpack(packed: bytes) -> Any:
    with decoding("an entry of its undo log"):
        return json.loads(zlib.decompress(packed))


def pack_entry(entry: UndoEntry) -> bytes:
    states = [
        [[[k.path, k.origin] for k in state.keywords], state.title, state.description]
        for state in (entry.before, entry.after)
    ]
    files = [
        [
            str(file.path),
            [[a, b, b64encode(data).decode()] for a, b, data in file.splices],
            file.before,
            file.after,
            file.fields,
        ]
        for file in entry.files
    ]
    return pack(
        {
            "photo": str(entry.photo),
            "states": states,
            "guessed": [entry.before.guessed, entry.after.guessed],
            "files": files,
            "keep_mtime": entry.keep_mtime,
            "fingerprint": entry.fingerprint.hex(),
            "overruled": entry.overruled,
            "records": entry.records,
            "known_keywords": entry.known_keywords,
        }
    )


def unpack_entry(packed: bytes) -> UndoEntry:
    fields = unpack(packed)
    before, after = (
        Metadata(tuple(Keyword(tuple(path), Origin(origin)) for path, origin in keywords), *texts)
        for keywords, *texts in fields["states"]
    )
    old, new = fields.get("guessed", ((), ()))
    files = tuple(
        Reversal(Path(path), tuple(Splice(a, b, b64decode(data)) for a, b, data in splices), *rest)
        for path, splices, *rest in fields["files"]
    )
    return UndoEntry(
        Path(fields["photo"]),
        replace(before, guessed=tuple(old)),
        replace(after, guessed=tuple(new)),
        files,
        fields["keep_mtime"],
        Fingerprint.fromhex(fields.get("fingerprint", "")),
        Overruled(*fields.get("overruled", ())),
        fields.get("records"),
        fields.get("known_keywords", 0),
    )
