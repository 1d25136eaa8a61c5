"""digiKam's `digikam4.db`."""

import glob
import os
import sqlite3
import string
from pathlib import Path
from urllib.parse import unquote

from tagkin.records import Keyword, Origin
from tagkin.sources.catalogues.program import Paths

# Images.status 1 is "visible": neither binned nor removed. ImageComments.type 1 is a caption and
# 3 a title.
_COMMENT = """(
    SELECT comment FROM catalogue.ImageComments WHERE imageid = image.id AND type = {}
    ORDER BY language != 'x-default', id
)"""
_RIGHTS = (
    "(SELECT value FROM catalogue.ImageCopyright WHERE imageid = image.id AND property = '{}')"
)
_EXTRACT = f"""
CREATE TABLE roots AS SELECT id, identifier, specificPath FROM catalogue.AlbumRoots;
CREATE TABLE tags AS SELECT id, pid AS parent, name FROM catalogue.Tags WHERE id > 0;
CREATE TABLE properties AS SELECT tagid, property FROM catalogue.TagProperties;
CREATE TABLE photos AS
    SELECT album.albumRoot AS root,
        ltrim(album.relativePath || '/' || image.name, '/') AS path,
        (SELECT group_concat(CAST(tagid AS INTEGER)) FROM catalogue.ImageTags
            WHERE imageid = image.id) AS tags,
        {_COMMENT.format(3)} AS title,
        {_COMMENT.format(1)} AS description,
        {_RIGHTS.format("creator")} AS owner,
        {_RIGHTS.format("copyrightNotice")} AS credit,
        information.creationDate AS taken,
        position.latitudeNumber AS latitude,
        position.longitudeNumber AS longitude
    FROM catalogue.Images AS image
    JOIN catalogue.Albums AS album ON album.id = image.album
    LEFT JOIN catalogue.ImageInformation AS information ON information.imageid = image.id
    LEFT JOIN catalogue.ImagePositions AS position ON position.imageid = image.id
    WHERE image.status = 1;
"""
_HOUSEKEEPING = {"internalTag", "unknownPerson", "unconfirmedPerson", "ignoredPerson"}
_INTERNAL_BRANCH = "_Digikam_Internal_Tags_"
_AUTOMATIC_BRANCH = "auto"  # where digiKam's own auto-tagging puts its guesses
_MOUNT_POINTS = ("/Volumes/*", "/media/*", "/media/*/*", "/run/media/*/*", "/mnt/*", "/home")


class Digikam:
    mark = "AlbumRoots"

    def extract(self, database: sqlite3.Connection) -> None:
        database.executescript(_EXTRACT)

    def keywords(self, database: sqlite3.Connection, paths: Paths) -> dict[int, Keyword]:
        properties = database.execute("SELECT * FROM properties").fetchall()
        people = {tag for tag, name in properties if name == "person"}
        hidden = {tag for tag, name in properties if name in _HOUSEKEEPING}
        return {
            tag: Keyword(
                path,
                Origin.GUESS if path[0] == _AUTOMATIC_BRANCH and path[1:] else Origin.LISTING,
                person=tag in people,
            )
            for tag, path in paths.items()
            if tag not in hidden and path[0] != _INTERNAL_BRANCH
        }

    def roots(self, database: sqlite3.Connection, folder: str) -> dict[int, list[str]]:
        return {
            root: _places(str(identifier), str(specific or "/"), folder)
            for root, identifier, specific in database.execute("SELECT * FROM roots")
        }


def _places(identifier: str, specific: str, folder: str) -> list[str]:
    """Where a collection may be. Its identifier gives a path, or only its volume's UUID."""
    fields = (field.partition("=") for field in identifier.partition("?")[2].split("&"))
    mounts = [unquote(value) for name, _, value in fields if name in ("path", "mountpath")]
    if not mounts:
        mounts = ["", *map(str, (Path(folder), *Path(folder).parents)), *_volumes()]
    # By default, digiKam keeps its database at the top of the first collection.
    return [*(mount.rstrip("/\\") + specific for mount in mounts), folder]


def _volumes() -> list[str]:
    if os.name == "nt":
        return [f"{letter}:" for letter in string.ascii_uppercase]
    return [mount for pattern in _MOUNT_POINTS for mount in sorted(glob.glob(pattern))]
