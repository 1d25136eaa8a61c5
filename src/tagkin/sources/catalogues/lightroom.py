"""Lightroom Classic's `.lrcat`."""

import html
import os
import re
import sqlite3
import zlib
from collections import defaultdict

from tagkin.records import Keyword, Origin
from tagkin.sources.catalogues.program import Root, TagKeywords, tables_of, tree_keywords

# A virtual copy is another image on the same file: the file gets the keywords of them all, and
# everything else from its master.
_EXTRACT = """
CREATE TABLE roots AS
    SELECT id_local, absolutePath, relativePathFromCatalog FROM catalogue.AgLibraryRootFolder;
CREATE TABLE tags AS SELECT id_local AS id, * FROM catalogue.AgLibraryKeyword;
CREATE TABLE synonyms AS
    SELECT keyword, name FROM catalogue.AgLibraryKeywordSynonym ORDER BY id_local;
CREATE TABLE file_tags (file INTEGER PRIMARY KEY, tags);
INSERT INTO file_tags
    SELECT image.rootFile, group_concat(CAST(link.tag AS INTEGER))
    FROM (
        SELECT image, tag FROM catalogue.AgLibraryKeywordImage
        UNION ALL SELECT image, tag FROM faces
    ) AS link
    JOIN catalogue.Adobe_images AS image ON image.id_local = link.image
    GROUP BY image.rootFile;
CREATE TABLE photos AS
    SELECT folder.rootFolder AS root,
        folder.pathFromRoot || file.baseName || '.' || file.extension AS path,
        NULL AS size,
        file_tags.tags AS tags,
        xmp_text(CAST(extra.xmp AS BLOB), 'title') AS title,
        iptc.caption AS description,
        xmp_text(CAST(extra.xmp AS BLOB), 'creator') AS owner,
        iptc.copyright AS credit,
        image.captureTime AS taken,
        exif.gpsLatitude AS latitude,
        exif.gpsLongitude AS longitude
    FROM catalogue.Adobe_images AS image
    JOIN catalogue.AgLibraryFile AS file ON file.id_local = image.rootFile
    JOIN catalogue.AgLibraryFolder AS folder ON folder.id_local = file.folder
    LEFT JOIN file_tags ON file_tags.file = file.id_local
    LEFT JOIN catalogue.Adobe_AdditionalMetadata AS extra ON extra.image = image.id_local
    LEFT JOIN catalogue.AgLibraryIPTC AS iptc ON iptc.image = image.id_local
    LEFT JOIN catalogue.AgHarvestedExifMetadata AS exif ON exif.image = image.id_local
    WHERE image.masterImage IS NULL;
"""
# The names that the user has confirmed for faces. Old catalogues have no such tables.
_FACES = """
INSERT INTO faces
    SELECT face.image, link.tag FROM catalogue.AgLibraryKeywordFace AS link
    JOIN catalogue.AgLibraryFace AS face ON face.id_local = link.face
    WHERE link.userPick AND NOT ifnull(link.userReject, 0);
"""
_MAX_PACKET_BYTES = 1 << 22
_FIRST_ITEM = re.compile(rb"\s*<rdf:\w+>\s*<rdf:li[^>]*>([^<]*)")


class Lightroom:
    name = "a Lightroom Classic catalogue"
    key = "lightroom"
    own_table = "Adobe_images"

    def extract(self, database: sqlite3.Connection) -> None:
        database.create_function("xmp_text", 2, _xmp_text)
        faces = _FACES if "AgLibraryKeywordFace" in tables_of(database) else ""
        database.executescript(f"CREATE TABLE faces (image, tag); {faces} {_EXTRACT}")

    def keywords(self, database: sqlite3.Connection, folder: str) -> TagKeywords:
        synonyms = defaultdict(list)
        for tag, name in database.execute("SELECT keyword, name FROM synonyms WHERE name != ''"):
            synonyms[tag].append(str(name))
        rows = database.execute("SELECT * FROM tags")
        columns = [column[0] for column in rows.description]  # old catalogues lack some
        tags = {row[0]: dict(zip(columns, row, strict=True)) for row in rows}
        faces = {tag for (tag,) in database.execute("SELECT tag FROM faces")}

        def keyword(tag: int, path: tuple[str, ...]) -> Keyword:
            return Keyword(
                path,
                Origin.LISTING,
                person=tags[tag].get("keywordType") == "person" or tag in faces,
                private=not tags[tag].get("includeOnExport", 1),
                synonyms=tuple(synonyms[tag] if tags[tag].get("includeSynonyms", 1) else ()),
            )

        return tree_keywords(database, keyword)

    def roots(self, database: sqlite3.Connection, folder: str) -> dict[int, Root]:
        """Lightroom also keeps the way from the catalogue, which holds when both have moved."""
        return {
            root: Root(str(stated), [str(stated), *[os.path.join(folder, str(way))] * bool(way)])
            for root, stated, way in database.execute("SELECT * FROM roots")
        }


def _xmp_text(packet: bytes | None, field: str) -> str:
    """A Dublin Core field that has no column. Newer catalogues keep the packet as four bytes of
    length and a zlib stream. Lightroom wrote it, so its shape is known without an XML parser."""
    if not packet:
        return ""
    if not packet.lstrip().startswith(b"<"):
        try:
            packet = zlib.decompressobj().decompress(packet[4:], _MAX_PACKET_BYTES)
        except zlib.error:
            return ""
    match = _FIRST_ITEM.match(packet.partition(f"<dc:{field}>".encode())[2])
    return html.unescape(match[1].decode(errors="replace")) if match else ""
