"""Catalogues with the tables and columns that tagkin reads, under their real names."""

import sqlite3
from contextlib import closing

XMP = """<x:xmpmeta><rdf:Description>
<dc:title>\n <rdf:Alt>\n  <rdf:li xml:lang="x-default">Sun &amp; sea</rdf:li></rdf:Alt></dc:title>
<dc:creator><rdf:Seq><rdf:li>Bo</rdf:li></rdf:Seq></dc:creator></rdf:Description></x:xmpmeta>"""


def build(path, tables):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("PRAGMA synchronous = OFF")
        for table, rows in tables.items():
            database.execute(f"CREATE TABLE {table}")
            for row in rows:
                marks = ",".join("?" * len(row))
                database.execute(f"INSERT INTO {table.split('(')[0]} VALUES ({marks})", row)
    return path


def lightroom(path, root, relative=None, xmp=XMP):
    return build(path, {
        "AgLibraryRootFolder(id_local, absolutePath, relativePathFromCatalog)": [
            (1, f"{root}/", relative)],
        "AgLibraryFolder(id_local, rootFolder, pathFromRoot)": [(2, 1, "trip/"), (3, 1, "")],
        "AgLibraryFile(id_local, folder, baseName, extension)": [
            (4, 2, "a", "NEF"), (5, 3, "007", "jpg"), (6, 3, "notes", "pdf")],
        "Adobe_images(id_local, rootFile, masterImage, captureTime)": [
            (7, 4, None, "2024-03-25T12:00:00.00"), (8, 4, 7, None), (9, 5, None, "unknown"),
            (10, 6, None, None)],
        "AgLibraryKeyword(id_local, parent, name, keywordType, includeOnExport, includeSynonyms)": [
            (20, None, None, None, 1, 1), (21, 20, "WHERE", None, 0, 1),
            (22, 21, "Köln", None, 1, 1), (23, 20, "Ann", "person", 1, 1),
            (24, 20, "to do", None, 0, 0), (25, 20, 2024, None, 1, 1)],
        "AgLibraryKeywordSynonym(id_local, keyword, name)": [(1, 22, "Cologne"), (2, 24, "later")],
        "AgLibraryKeywordImage(image, tag)": [(7, 22), (7, 23), (8, 22), (8, 24), (9, 25)],
        "AgLibraryIPTC(image, caption, copyright)": [(7, "By the river", "© Bo")],
        "AgHarvestedExifMetadata(image, gpsLatitude, gpsLongitude)": [
            (7, 50.5, 7.0), (9, None, None)],
        "Adobe_AdditionalMetadata(image, xmp)": [(7, xmp), (9, b"damaged")],
    })  # fmt: skip


def digikam(path, identifier, specific, size=0):
    return build(path, {
        "AlbumRoots(id, identifier, specificPath)": [(1, identifier, specific)],
        "Albums(id, albumRoot, relativePath)": [(1, 1, "/"), (2, 1, "/trip")],
        "Images(id, album, name, status, fileSize)": [
            (1, 2, "a.NEF", 1, size), (2, 1, "007.jpg", 1, size),
            (3, None, "binned.jpg", 3, size), (4, 1, "b.jpg", 4, size)],
        "ImageTagProperties(imageid, tagid, property)": [],
        "Tags(id, pid, name)": [
            (1, 0, "_Digikam_Internal_Tags_"), (2, 1, "Pick Label None"), (3, 0, "Leute"),
            (4, 3, "Ann"), (5, 3, "Unbekannt"), (6, 0, "AC/DC"), (7, 0, "auto"), (8, 7, "dog"),
            (9, 10, "in a loop"), (10, 9, "round")],
        "TagProperties(tagid, property)": [(4, "person"), (5, "person"), (5, "unknownPerson")],
        "ImageTags(imageid, tagid)": [(1, 2), (1, 4), (1, 5), (1, 6), (1, 8)],
        "ImageComments(id, imageid, type, language, comment)": [
            (1, 1, 1, "de-DE", "Am Fluss"), (2, 1, 1, "x-default", "By the river"),
            (3, 1, 3, "x-default", "Sun")],
        "ImageCopyright(imageid, property, value)": [(1, "creator", "Bo")],
        "ImageInformation(imageid, creationDate)": [(1, "2024-03-25T12:00:00.000")],
        "ImagePositions(imageid, latitudeNumber, longitudeNumber)": [(1, 50.5, 7.0)],
    })  # fmt: skip
