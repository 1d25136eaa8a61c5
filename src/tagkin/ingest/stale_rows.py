"""Rows of a manifest or catalogue that still call a photo by the name it had before a renumbering.

Such a row names a file with another picture. It is known by saying just what was said under that
name before, of a photo that is still there and that no row has listed under its new name.
"""

from __future__ import annotations

import json
import os

from tagkin.ingest.identify import Identifier, former_name
from tagkin.ingest.merge import LISTED_AS, is_listed, with_listing
from tagkin.records import Record
from tagkin.store import Reader, StoredPhoto


class StaleRows:
    """Make one for each job."""

    def __init__(self, identifier: Identifier) -> None:
        self._identifier = identifier
        self._ids: dict[str, int] | None = None  # of renamed photos, by the names that were listed

    def note(self, photo: StoredPhoto) -> None:
        """This photo is about to lose its name."""
        if self._ids is not None and is_listed(photo):
            self._ids[former_name(photo.file)] = photo.id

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
                file = self._identifier.file_of(photo, reader)
                if file != row.file and os.path.exists(file):
                    return file
        return None


def says_nothing_new(row: Record, photo: StoredPhoto) -> bool:
    return with_listing(photo, row, again=False).metadata == photo.metadata
