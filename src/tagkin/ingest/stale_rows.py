"""Rows of a manifest or catalogue that still call a photo by the name it had before a renumbering.

Such a row names a file with another picture. It is known by saying just what was said under that
name before, of a photo that no row has listed under its new name.
"""

from __future__ import annotations

import json
import logging
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace

from tagkin.ingest.identify import Identifier, following, former_name
from tagkin.ingest.merge import LISTED_AS, is_listed, was_renamed, with_listing
from tagkin.records import Failure, Record
from tagkin.store import Reader, StoredPhoto
from tagkin.workspace.workspace import Workspace

STALE = "its row is left out: it is about the photo that had this name before; correct the list"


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
        if is_stale := self.is_stale(reader, row, own, reader.photo(row.file)):
            logging.getLogger("tagkin").warning("%s: %s", row.name, STALE)
        return replace(row, listed=None) if is_stale else row

    def is_stale(
        self, reader: Reader, row: Record, own: StoredPhoto | None, named: StoredPhoto | None
    ) -> bool:
        """`named` is the record that has the row's name."""
        if self._ids is None:
            claims = reader.overruled_claims(LISTED_AS)
            self._ids = {json.loads(claim)[1]: photo_id for photo_id, claim in claims}
        earlier = [named] if named else []
        if row.file in self._ids:
            claim = json.dumps(["file", row.file])
            found = reader.photos_by_id([self._ids[row.file]]).values()
            earlier += [photo for photo in found if claim in photo.overruled]
        others = (photo for photo in earlier if not (own and own.id == photo.id))
        meant = [photo for photo in others if is_listed(photo) and says_nothing_new(row, photo)]
        # If neither has been renamed, a new version of a photo may have replaced the old one.
        if meant and own and was_renamed(following(own, row.file)):
            return True
        return any(self._is_elsewhere(reader, photo, row) for photo in meant)

    def _is_elsewhere(self, reader: Reader, photo: StoredPhoto, row: Record) -> bool:
        file = self.identifier.file_of(photo, reader)
        return file != row.file and os.path.exists(file)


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
