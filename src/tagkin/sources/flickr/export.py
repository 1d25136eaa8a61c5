"""A Flickr account export: a folder of its zips, or of what they unpack to."""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from tagkin.errors import PhotoError
from tagkin.photos import is_photo, is_video
from tagkin.records import Failure, Metadata, Record
from tagkin.sources.archives import MAX_PICTURE_BYTES, MAX_TEXT_BYTES, Archives
from tagkin.sources.base import FolderSource
from tagkin.sources.values import listed_keywords, recorded_place, recorded_time

# A browser numbers a second download of the same name: "data-download-1 (2).zip".
_ENDING = r"(?:[ -]?\(?\d\)?)?(\.zip)?"
_PICTURES = re.compile(r"(?:data-download-\d+|data_\d+_[0-9a-f]+_\d+)" + _ENDING)
_ACCOUNT_DATA = re.compile(r"\w+_part\d+" + _ENDING)
_DETAILS = re.compile(r"photo_(\d+)\.json")


def is_export(names: Iterable[str]) -> bool:
    """Whether a folder with these entries is an export."""
    likely = (name for name in names if name.startswith(("data", "account_profile")))
    return any(_PICTURES.fullmatch(name) or name == "account_profile.json" for name in likely)


class FlickrExport:
    """The account's photos, private ones too, as the user's own. No network is used.

    Any other photo in the folder is offered as a plain file.
    """

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._files = FolderSource(folder, quiet=True)  # its zips are not skipped
        self._archives = Archives()

    def records(self) -> Iterator[Record | Failure]:
        details: dict[str, Callable[[], bytes]] = {}
        pictures: list[tuple[str, str]] = []
        for archive in self._parts(".zip"):
            try:
                names = sorted(self._archives.names(archive))
            except PhotoError as error:
                yield Failure(archive, str(error))
                continue
            pictures += [(archive, name) for name in names if is_photo(name) and not is_video(name)]
            for photo, name in _details_among(names):
                details[photo] = partial(self._archives.read, archive, name, MAX_TEXT_BYTES)
        for folder in filter(os.path.isdir, [self._folder, *self._parts("")]):
            for photo, name in _details_among(os.listdir(folder)):
                details[photo] = partial(_read, os.path.join(folder, name))
        if not details:
            yield Failure(self._folder, "no tags found: put Flickr's account data zip here too")

        seen = set()
        for item in self._files.records():
            if isinstance(item, Record) and (found := _photo_id(item.file, details)):
                seen.add(found)
                item = _described(item, details[found])
            yield item
        for archive, name in pictures:
            shown = os.path.join(archive, name)
            found = _photo_id(name, details)
            if found is None:
                yield Failure(shown, "the account data has nothing on this photo")
            elif found not in seen:
                seen.add(found)
                fetch = partial(self._archives.read, archive, name, MAX_PICTURE_BYTES)
                record = Record(f"https://www.flickr.com/photo.gne?id={found}", shown, fetch=fetch)
                yield _described(record, details[found])

    def count(self) -> int:
        return sum(1 for _ in self.records())

    def _parts(self, suffix: str) -> list[str]:
        matches = (
            _PICTURES.fullmatch(name) or _ACCOUNT_DATA.fullmatch(name)
            for name in sorted(os.listdir(self._folder))
        )
        return [os.path.join(self._folder, m[0]) for m in matches if m and (m[1] or "") == suffix]


def _details_among(names: Iterable[str]) -> Iterator[tuple[str, str]]:
    for name in names:
        if match := _DETAILS.fullmatch(name.rpartition("/")[2]):
            yield match[1], name


def _photo_id(path: str, known: dict[str, Any]) -> str | None:
    """The id in `TITLE_ID_o.jpg` or `ID_SECRET_o.jpg`. A title can hold numbers too."""
    parts = os.path.splitext(os.path.basename(path))[0].removesuffix("_o").split("_")
    return next((part for part in (parts[-1], parts[0]) if part in known), None)


def _read(path: str) -> bytes:
    with open(path, "rb") as stream:
        return stream.read(MAX_TEXT_BYTES)


def _described(record: Record, read_details: Callable[[], bytes]) -> Record | Failure:
    try:
        listed = _metadata(json.loads(read_details()))
    except (PhotoError, OSError, ValueError, TypeError, LookupError, AttributeError) as error:
        return Failure(record.name, f"its photo_*.json cannot be read: {error}")
    except RecursionError:
        return Failure(record.name, "its photo_*.json is nested too deeply")
    return Record(record.file, record.name, record.stamp, listed, fetch=record.fetch)


def _metadata(details: dict[str, Any]) -> Metadata:
    geo = details.get("geo") or {}
    geo = geo[0] if isinstance(geo, list) else geo  # exports have had it both ways
    people = (person.get("username") for person in details.get("people") or ())
    return Metadata(
        keywords=listed_keywords(_text(tag["tag"]) for tag in details.get("tags") or ()),
        title=_text(details.get("name")),
        description=_text(details.get("description")),
        taken=recorded_time(details.get("date_taken")),
        place=recorded_place(_degrees(geo.get("latitude")), _degrees(geo.get("longitude"))),
        people=tuple(filter(None, map(_text, people))),
        licence=_text(details.get("license")),
    )


def _text(value: object) -> str:
    """JSON can spell half a character, as where an emoji was cut in two."""
    return "" if value is None else str(value).encode(errors="ignore").decode()


def _degrees(value: object) -> object:
    """Exports give millionths of a degree, as whole numbers."""
    return int(str(value)) / 1e6 if re.fullmatch(r"-?\d{1,9}", str(value)) else value
