"""Rows of a manifest or catalogue that still call a photo by the name it had before a renumbering.

Such a row names a file with another picture. It is known by saying just what was said under that
name before, of a photo that is still there and that no row has listed under its new name.
"""

from __future__ import annotations

import json
import logging
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace

from tagkin.ingest.identify import Identifier, former_name
from tagkin.ingest.merge import LISTED_AS, is_listed, with_listing
from tagkin.records import Failure, Record
from tagkin.store import Reader, StoredPhoto
from tagkin.workspace.workspace import Workspace

STALE = "its row is left out, as it is about the photo that is now {}; correct the list"


class StaleRows:
    """Make one for each job."""

    def __init__(self, identifier: Identifier) -> None:
        self.identifier = identifier
        self._ids: dict[str, int] | None = None  # of renamed photos, by the names that were listed

    def note(self, photo: StoredPhoto) -> None:
        """This photo is about to lose its name."""
        if self._ids is not None and is_listed(photo):
            self._ids[former_name(photo.file)] = photo.id

    def checked(self, reader: Reader, row: Record, own: StoredPhoto | None) -> Record:
        """For a job that stores nothing: the row, less its words if it is stale.

        `own` is the record of the picture that is in the row's file now.
        """
        if not (row.listed and row.stamp) or (own and says_nothing_new(row, own)):
            return row
        named = reader.photo(row.file)
        if meant := self.file_meant(reader, row, named if named != own else None):
            logging.getLogger("tagkin").warning("%s: %s", row.name, STALE.format(meant))
        return replace(row, listed=None) if meant else row

    def file_meant(self, reader: Reader, row: Record, named: StoredPhoto | None) -> str | None:
        """Where the photo of a stale row is now. Give the `named` record if it is another's."""
        if self._ids is None:
            claims = reader.overruled_claims(LISTED_AS)
            self._ids = {json.loads(claim)[1]: photo_id for photo_id, claim in claims}
        earlier = [named] if named else []
        if row.file in self._ids:
            claim = json.dumps(["file", row.file])
            found = reader.photos_by_id([self._ids[row.file]]).values()
            earlier += [photo for photo in found if claim in photo.overruled]
        for photo in earlier:
            if is_listed(photo) and says_nothing_new(row, photo):
                file = self.identifier.file_of(photo, reader)
                if file != row.file and os.path.exists(file):
                    return file
        return None


def without_stale_rows(
    workspace: Workspace, records: Iterable[Record | Failure]
) -> Iterator[Record | Failure]:
    stale = StaleRows(Identifier(workspace))
    for record in records:
        if isinstance(record, Record) and record.listed:
            own = stale.identifier.stored(record.file)
            with workspace.store.reading() as reader:
                record = stale.checked(reader, record, own)
        yield record


def says_nothing_new(row: Record, photo: StoredPhoto) -> bool:
    return with_listing(photo, row, again=False).metadata == photo.metadata
