"""digiKam's `digikam4.db`."""

import glob
import os
import sqlite3
import string
from pathlib import Path
from urllib.parse import unquote

from tagkin.records import Keyword, Origin
from tagkin.sources.catalogues.program import Root, TagKeywords, tree_keywords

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
CREATE TABLE properties AS
    SELECT tagid, property FROM catalogue.TagProperties
    UNION SELECT tagid, property FROM catalogue.ImageTagProperties;
CREATE TABLE photos AS
    SELECT album.albumRoot AS root,
        ltrim(album.relativePath || '/' || image.name, '/') AS path,
        image.fileSize AS size,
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
# A tag is a person's if it is marked so, or names a face, be that confirmed or only suggested.
_PERSON = {"person", "faceEngineId", "tagRegion", "autodetectedFace"}
_MOUNT_POINTS = ("/Volumes/*", "/media/*", "/media/*/*", "/run/media/*/*", "/mnt/*", "/home")


class Digikam:
    name = "digiKam's digikam4.db"
    key = "digikam"
    own_table = "AlbumRoots"

    def extract(self, database: sqlite3.Connection) -> None:
        database.executescript(_EXTRACT)

    def keywords(self, database: sqlite3.Connection, folder: str) -> TagKeywords:
        properties = database.execute("SELECT * FROM properties").fetchall()
        people = {tag for tag, name in properties if name in _PERSON}
        hidden = {tag for tag, name in properties if name in _HOUSEKEEPING}

        def keyword(tag: int, path: tuple[str, ...]) -> Keyword | None:
            is_own = tag in hidden or path[0] == _INTERNAL_BRANCH
            return None if is_own else Keyword(path, Origin.LISTING, person=tag in people)

        return tree_keywords(database, keyword)

    def roots(self, database: sqlite3.Connection, folder: str) -> dict[int, Root]:
        return {
            root: _root(str(identifier), str(specific or "/"), folder)
            for root, identifier, specific in database.execute("SELECT * FROM roots")
        }


def _root(identifier: str, specific: str, folder: str) -> Root:
    """Where a collection may be. Its identifier gives a path, or only its volume's UUID."""
    fields = (field.partition("=") for field in identifier.partition("?")[2].split("&"))
    mounts = [unquote(value) for name, _, value in fields if name in ("path", "mountpath")]
    anywhere = ["", *map(str, (Path(folder), *Path(folder).parents)), *_volumes()]
    places = [mount.rstrip("/\\") + specific for mount in mounts or anywhere]
    # By default, digiKam keeps its database at the top of the first collection.
    return Root(places[0], places, [folder]) if mounts else Root(specific, [], [*places, folder])


def _volumes() -> list[str]:
    if os.name == "nt":
        return [f"{letter}:" for letter in string.ascii_uppercase]
    return [mount for pattern in _MOUNT_POINTS for mount in sorted(glob.glob(pattern))]
