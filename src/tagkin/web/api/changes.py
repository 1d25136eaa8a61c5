"""The changes that a client may make to the library."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from starlette.exceptions import HTTPException

from tagkin.ingest.merge import with_ticks
from tagkin.library import AddReport, Library, Photo
from tagkin.records import Failure, Keyword, Origin, Record, levels
from tagkin.sources.base import FolderSource, PhotoSource
from tagkin.store import StoredPhoto
from tagkin.web.api.redaction import ids_of
from tagkin.web.api.schemas import Added, AddedPhoto, LeftOut, NewPhoto
from tagkin.web.names import is_inside, shown_name, uploaded_file


def add_upload(library: Library, photo: Photo, entry: NewPhoto) -> AddedPhoto:
    """One transaction, so that an entry is never lost to a replacement that fails."""
    file = uploaded_file(entry.name)
    ticks = [Keyword(levels(word), Origin.TICK) for word in entry.keywords]
    bare = StoredPhoto(file, photo.metadata, "", photo.size, photo.pixel_digest)
    stored = with_ticks(bare, ticks, entry.rejected, [])
    with library.workspace.writing() as transaction:
        for old in transaction.photos([file]).values():
            transaction.delete(old.id)
        number = transaction.put(stored, photo.vector)
    library.confirm()
    return AddedPhoto(id=number, name=entry.name)


def add_path(library: Library, path: str, roots: Sequence[str]) -> Added:
    """A relative path starts at the first root. Manifests are not read: they can name any file."""
    if not roots:
        raise HTTPException(403, "This server takes uploads only. It was started without --root.")
    path = os.path.join(roots[0], path)
    if not any(is_inside(path, root) for root in roots):
        raise HTTPException(403, "That path is under none of the server's roots.")
    if not os.path.exists(path):
        raise HTTPException(404, "There is no such file or folder.")
    source = FolderSource(path) if os.path.isdir(path) else PhotoSource(path)
    return _as_added(library.add(_Confined(source, roots)))


def remove(library: Library, file: str) -> None:
    if not ids_of(library, [file]):
        raise HTTPException(404, "The library has no photo of that name.")
    library.remove(file)


def _as_added(report: AddReport) -> Added:
    return Added.model_validate(vars(report) | {"failures": [*map(left_out, report.failures)]})


def left_out(failure: Failure) -> LeftOut:
    return LeftOut(name=shown_name(failure.file.rstrip(os.sep)), cause=failure.cause)


@dataclass(frozen=True)
class _Confined:
    """A source without what its links lead to outside the roots."""

    source: FolderSource | PhotoSource
    roots: Sequence[str]

    def records(self) -> Iterator[Record | Failure]:
        for record in self.source.records():
            if any(is_inside(record.file, root) for root in self.roots):
                yield record

    def count(self) -> None:
        return None
