"""Tell what kind of source a location is."""

import os
import stat
from collections.abc import Mapping

from tagkin.errors import TagkinError
from tagkin.sources.base import Source
from tagkin.sources.folder import FolderSource, PhotoSource
from tagkin.sources.manifests import KeywordLists, open_manifest

_MANIFESTS = (".csv", ".tsv", ".tab", ".txt", ".jsonl", ".ndjson", ".json", ".parquet", ".pq")
_CATALOGUES = (".lrcat", ".db", ".sqlite")
_SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")


def open_source(
    location: str | os.PathLike[str], *, reroot: Mapping[str, str] | None = None
) -> Source | KeywordLists:
    """The photos at a location: a folder, photo, manifest, catalogue or Flickr export, or
    `flickr:WORDS`, `starter:mirflickr` or `starter:commoncatalog:N`.

    `reroot` maps folders that a manifest or catalogue names to where they are now. A manifest
    with keywords but no files gives KeywordLists. Opening uses no network, and a location that
    is missing or of no use raises TagkinError.
    """
    location = os.fspath(location)
    if location.startswith("flickr:"):
        from tagkin.sources.flickr.search import FlickrSearch

        return FlickrSearch(location.removeprefix("flickr:"))
    if location.startswith("starter:"):
        from tagkin.sources.starters import open_starter

        return open_starter(location.removeprefix("starter:"))
    try:
        mode = os.stat(location).st_mode
        names = os.listdir(location) if stat.S_ISDIR(mode) else None
    except (FileNotFoundError, ValueError) as error:
        raise TagkinError(f"{location}: no such file or folder") from error
    except OSError as error:
        raise TagkinError(f"{location}: {error.strerror}") from error
    if names is not None:
        return _open_folder(location, names)
    if not stat.S_ISREG(mode):
        raise TagkinError(f"{location}: not a regular file or a folder")
    return _open_file(location, reroot)


def _open_folder(location: str, names: list[str]) -> Source:
    from tagkin.sources.flickr.export import FlickrExport, is_export

    return FlickrExport(location) if is_export(names) else FolderSource(location)


def _open_file(location: str, reroot: Mapping[str, str] | None) -> Source | KeywordLists:
    name = location.lower()
    if name.endswith(_MANIFESTS):
        return open_manifest(location, reroot)
    if name.endswith(_CATALOGUES):
        from tagkin.sources.catalogues import open_catalogue

        return open_catalogue(location, reroot)
    if name.endswith(_SPREADSHEETS):
        raise TagkinError(f'{location}: save the sheet as "CSV UTF-8", and give that file')
    if name.endswith(".zip"):
        raise TagkinError(f"{location}: unpack it or, for a Flickr export, give the zips' folder")
    return PhotoSource(location)
