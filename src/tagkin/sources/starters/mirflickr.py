"""MIRFLICKR-25000 (Huiskes and Lew, 2008): Creative Commons photos with their owners' tags."""

import re
from collections.abc import Iterator
from functools import partial

from tagkin.errors import PhotoError, TagkinError
from tagkin.network import WebClient
from tagkin.records import Failure, Metadata, Record
from tagkin.sources.archives import MAX_PICTURE_BYTES, MAX_TEXT_BYTES, Archives
from tagkin.sources.base import OnBytes
from tagkin.sources.starters.downloads import RemoteFile, starters_folder
from tagkin.sources.values import listed_keywords

_PICTURE = re.compile(r"mirflickr/im(\d+)\.jpg")
_NOTE = re.compile(r"mirflickr/meta/(tags_raw|tags|license)/\D*(\d+)\.txt")


class Mirflickr:
    def __init__(
        self,
        *,
        url: str = "https://press.liacs.nl/mirflickr/mirflickr25k.v3b/mirflickr25k.zip",
        size: int = 3_069_184_257,
        md5: str = "a23d0a8564ee84cda5622a6c2f947785",
        photos: int = 25_000,
        client: WebClient | None = None,
    ) -> None:
        self._zip = RemoteFile(url, size, "md5", md5, starters_folder() / "mirflickr25k.zip")
        self._photos = photos
        self._client = client or WebClient("the MIRFLICKR server")
        self._archives = Archives()

    def download_size(self) -> int:
        return self._zip.missing_bytes()

    def count(self) -> int:
        return self._photos

    def records(self, progress: OnBytes = lambda done, total: None) -> Iterator[Record | Failure]:
        total = self.download_size()
        self._zip.download(self._client, lambda done: progress(done, total))
        archive = str(self._zip.path)
        try:
            names = self._archives.names(archive)
        except PhotoError as error:
            raise TagkinError(f"{archive}: {error}; delete it and add it again") from error
        notes = {(m[1], int(m[2])): m[0] for m in map(_NOTE.fullmatch, names) if m}
        pictures = sorted((int(m[1]), m[0]) for m in map(_PICTURE.fullmatch, names) if m)
        for number, name in pictures:
            try:
                tags = self._text(notes.get(("tags_raw", number)) or notes.get(("tags", number)))
                listed = _metadata(tags, self._text(notes.get(("license", number))))
            except PhotoError as error:
                yield Failure(name, str(error))
                continue
            fetch = partial(self._archives.read, archive, name, MAX_PICTURE_BYTES)
            yield Record(f"{self._zip.url}#{name}", name, listed=listed, fetch=fetch)

    def _text(self, name: str | None) -> str:
        data = self._archives.read(str(self._zip.path), name, MAX_TEXT_BYTES) if name else b""
        return data.decode("utf-8-sig", "replace")


def _metadata(tags: str, notice: str) -> Metadata:
    """The notice has lines of `Label: value`. Whatever its layout, all of it is the credit."""
    lines = [line.strip() for line in notice.splitlines() if line.strip()]
    pairs = (line.partition(":") for line in lines)
    fields = {label.lower(): value.strip() for label, _, value in pairs}

    def field(word: str) -> str:
        return next((value for label, value in fields.items() if word in label and value), "")

    return Metadata(
        keywords=listed_keywords(tag for tag in tags.splitlines() if "\ufffd" not in tag),
        title=field("title"),
        owner=field("owner"),
        credit="; ".join([*lines, "MIRFLICKR-25000"]),
        licence=field("licens") or "Creative Commons",
        borrowed=True,
    )
