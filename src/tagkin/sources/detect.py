"""Tell what kind of source a location is."""

import os
import stat
from collections.abc import Mapping
from pkgutil import resolve_name

from tagkin.errors import TagkinError
from tagkin.sources.base import FolderSource, PhotoSource, Source
from tagkin.sources.manifests.manifest import KeywordLists, open_manifest

# What opens each kind of source, as "module:name" in this package. It is imported when needed.
_BY_PREFIX = {"flickr:": "flickr.search:FlickrSearch", "starter:": "starters:open_starter"}
_BY_SUFFIX = {
    ".csv .tsv .tab .txt .jsonl .ndjson .json .parquet .pq": "detect:open_table",
    ".lrcat .db .sqlite": "catalogues:open_catalogue",
}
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
    for prefix, opener in _BY_PREFIX.items():
        if location.startswith(prefix):
            return _opened(opener, location.removeprefix(prefix))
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


def open_table(path: str, reroot: Mapping[str, str] | None) -> Source | KeywordLists:
    """A library's dump, or else a manifest."""
    from tagkin.sources.dumps import Dump, is_dump

    return Dump(path, reroot) if is_dump(path) else open_manifest(path, reroot)


def _opened(opener: str, *arguments: object) -> Source | KeywordLists:
    source: Source | KeywordLists = resolve_name(f"tagkin.sources.{opener}")(*arguments)
    return source


def _open_folder(location: str, names: list[str]) -> Source:
    from tagkin.sources.flickr.export import FlickrExport, is_export

    return FlickrExport(location) if is_export(names) else FolderSource(location)


def _open_file(location: str, reroot: Mapping[str, str] | None) -> Source | KeywordLists:
    name = location.lower()
    for suffixes, opener in _BY_SUFFIX.items():
        if name.endswith(tuple(suffixes.split())):
            return _opened(opener, location, reroot)
    if name.endswith(_SPREADSHEETS):
        raise TagkinError(f'{location}: save the sheet as "CSV UTF-8", and give that file')
    if name.endswith(".zip"):
        raise TagkinError(f"{location}: unpack it or, for a Flickr export, give the zips' folder")
    return PhotoSource(location)
