"""darktable's `library.db`, with the names of its tags from the `data.db` beside it."""

import os
import sqlite3

from tagkin.errors import TagkinError
from tagkin.metadata.darktable import TAGS_FILE, Tags
from tagkin.sources.catalogues.program import Root, TagKeywords

# A duplicate is another row for the same file: the file gets the tags of them all, and the rest
# from the first. Flag 256 marks a removed photo. From darktable 4 on, a time is in microseconds
# from the year 1, and before that it is text. The keys of meta_data are those of dt_metadata_t.
_TEXT = "(SELECT value FROM catalogue.meta_data WHERE id = files.id AND key = {})"
_EXTRACT = f"""
CREATE TABLE roots AS SELECT id, folder FROM catalogue.film_rolls;
CREATE TABLE files AS
    SELECT image.id AS id, film_id, filename, datetime_taken, latitude, longitude, min(version),
        group_concat(CAST(link.tagid AS INTEGER)) AS tags
    FROM catalogue.images AS image
    LEFT JOIN catalogue.tagged_images AS link ON link.imgid = image.id
    WHERE NOT ifnull(flags, 0) & 256
    GROUP BY film_id, filename;
CREATE TABLE photos AS
    SELECT film_id AS root, filename AS path, NULL AS size, tags,
        {_TEXT.format(2)} AS title,
        {_TEXT.format(3)} AS description,
        {_TEXT.format(0)} AS owner,
        {_TEXT.format(4)} AS credit,
        CASE typeof(datetime_taken)
            WHEN 'integer'
            THEN datetime(nullif(datetime_taken, 0) / 1000000 - 62135596800, 'unixepoch')
            ELSE datetime_taken
        END AS taken,
        latitude, longitude
    FROM files;
"""


class Darktable:
    name = "darktable's library.db"
    key = "darktable"
    own_table = "film_rolls"

    def extract(self, database: sqlite3.Connection) -> None:
        database.executescript(_EXTRACT)

    def keywords(self, database: sqlite3.Connection, folder: str) -> TagKeywords:
        if not os.path.isfile(path := os.path.join(folder, TAGS_FILE)):
            raise TagkinError(f"{path} is missing: copy darktable's there, for its tags' names")
        return Tags(path).keywords()

    def roots(self, database: sqlite3.Connection, folder: str) -> dict[int, Root]:
        rows = database.execute("SELECT * FROM roots")
        return {root: Root(str(stated), [str(stated)]) for root, stated in rows}
