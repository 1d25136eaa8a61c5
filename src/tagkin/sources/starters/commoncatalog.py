"""CommonCatalog CC-BY (Gokaslan et al., 2023): Flickr photos in Parquet files on Hugging Face."""

import hashlib
import io
import logging
import threading
from collections.abc import Iterator
from functools import cached_property, lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote_plus

import pyarrow as pa
import pyarrow.parquet as pq
from huggingface_hub import constants

from tagkin.errors import PhotoError, TagkinError
from tagkin.network import NetworkError, WebClient
from tagkin.records import Failure, Metadata, Record
from tagkin.sources.base import OnBytes
from tagkin.sources.starters.downloads import PARTIAL_CONTENT, RemoteFile, starters_folder
from tagkin.sources.values import listed_keywords

_log = logging.getLogger(__name__)
_DATASET = "datasets/common-canvas/commoncatalog-cc-by"
# By the shorter edge. The encoder needs no more than the smallest, which cost least to fetch.
_SIZES = ("256-512", "512-768", "768-1024", "1024-2048", "2048-4096")
_NOT_FOUND = 404
_MOST_PAGES = 200  # of one folder's list
_COLUMNS = ("photoid", "usertags", "title", "uid", "unickname", "licenseurl", "pageurl")
_DAMAGE = (pa.ArrowException, OSError, KeyError)


class CommonCatalog:
    """The first `photos` tagged photos, in an order in which asking for more only adds files."""

    def __init__(
        self, photos: int, *, hub: str = constants.ENDPOINT, client: WebClient | None = None
    ) -> None:
        self._wanted = photos
        self._hub = hub
        self._client = client or WebClient("Hugging Face", interval=0.1)
        self._pictures = Pictures()

    def download_size(self) -> int:
        return sum(shard.missing_bytes() for shard, _ in self._plan)

    def count(self) -> int:
        return sum(photos for _, photos in self._plan)

    def records(self, progress: OnBytes = lambda done, total: None) -> Iterator[Record | Failure]:
        total, done = self.download_size(), 0

        def report(gained: int) -> None:
            progress(done + gained, total)

        for shard, photos in self._plan:
            missing = shard.missing_bytes()
            shard.download(self._client, report)
            done += missing
            for group, index, row in islice(tagged_rows(shard.path), photos):
                page = f"https://www.flickr.com/photo.gne?id={row['photoid']}"
                page = (row.get("pageurl") or page).replace("http://", "https://", 1)
                fetch = partial(self._pictures.read, shard.path, group, index)
                yield Record(page, page, listed=_metadata(row, page), fetch=fetch)

    @cached_property
    def _plan(self) -> list[tuple[RemoteFile, int]]:
        """The files that are needed, and how many photos to take from each."""
        plan, left = [], self._wanted
        try:
            for shard in self._shards():
                if photos := min(count_tagged(shard, self._client), left):
                    plan.append((shard, photos))
                    left -= photos
                if not left:
                    return plan
        except (LookupError, TypeError, ValueError) as error:
            raise NetworkError("CommonCatalog's list of files is not as expected") from error
        if not plan:
            raise NetworkError("no tagged photos were found in CommonCatalog")
        _log.warning("CommonCatalog has only %d tagged photos", self._wanted - left)
        return plan

    def _shards(self) -> Iterator[RemoteFile]:
        parts = sorted(entry["path"] for entry in self._list("") if entry["type"] == "directory")
        for size in _SIZES:
            for part in parts:
                entries = self._list(f"/{part}/least_dim_range={size}", recursive=True)
                shards = [self._shard(e) for e in entries if e["path"].endswith(".parquet")]
                # Each file holds one shape of photo. The order of checksums mixes the shapes.
                yield from sorted(shards, key=lambda shard: shard.digest)

    def _list(self, folder: str, *, recursive: bool = False) -> list[dict[str, Any]]:
        """Only the query of a link is followed, since a mirror's links may name the Hub itself."""
        url = f"{self._hub}/api/{_DATASET}/tree/main{quote(folder)}"
        query: str | None = f"recursive={str(recursive).lower()}"
        entries: list[dict[str, Any]] = []
        for _ in range(_MOST_PAGES):
            try:
                reply = self._client.get(f"{url}?{query}")
            except NetworkError as error:
                if folder and error.status == _NOT_FOUND:
                    return []
                raise
            entries += reply.json()
            if not (query := reply.next_query):
                return entries
        raise ValueError("the list has no end")

    def _shard(self, entry: dict[str, Any]) -> RemoteFile:
        digest = entry["lfs"]["oid"]
        if len(bytes.fromhex(digest)) != hashlib.sha256().digest_size:  # it becomes a file name
            raise ValueError(digest)
        url = f"{self._hub}/{_DATASET}/resolve/main/{quote(entry['path'])}"
        path = starters_folder() / "commoncatalog" / f"{digest}.parquet"
        return RemoteFile(url, int(entry["lfs"]["size"]), "sha256", digest, path)


def _metadata(row: dict[str, Any], page: str) -> Metadata:
    """The texts come from YFCC100M, which encodes them as in a URL."""
    name = unquote_plus(row.get("unickname") or "")
    return Metadata(
        keywords=listed_keywords(map(unquote_plus, row["usertags"].split(","))),
        title=unquote_plus(row.get("title") or ""),
        owner=row.get("uid") or name,
        credit=f"{name}, {page}" if name else page,
        licence=row.get("licenseurl") or "CC BY",
        borrowed=True,
    )


def count_tagged(shard: RemoteFile, client: WebClient) -> int:
    """How many photos in a file have tags. Only its footer and its tags are fetched for this."""
    source = shard.path if shard.is_here() else _Ranges(shard, client)
    try:
        with pq.ParquetFile(source, pre_buffer=False) as file:
            tags = file.read(["usertags"], use_threads=False)["usertags"]
    except _DAMAGE as error:
        raise TagkinError(f"{shard.url} cannot be read: {error}") from error
    return sum(map(bool, tags.to_pylist()))


def tagged_rows(path: Path) -> Iterator[tuple[int, int, dict[str, Any]]]:
    """Each tagged photo's row group, its place in the group, and all but its picture."""
    try:
        with pq.ParquetFile(path) as file:
            columns = [name for name in _COLUMNS if name in file.schema_arrow.names]
            for group in range(file.num_row_groups):
                for index, row in enumerate(file.read_row_group(group, columns).to_pylist()):
                    if row["usertags"]:
                        yield group, index, row
    except _DAMAGE as error:
        raise TagkinError(f"{path} is damaged; delete it and add it again") from error


class Pictures:
    """Reads pictures for any number of threads, which work through one row group at a time."""

    def __init__(self) -> None:
        self._group = lru_cache(maxsize=2)(_read_pictures)
        self._lock = threading.Lock()

    def read(self, path: Path, group: int, index: int) -> bytes:
        try:
            with self._lock:
                picture = self._group(path, group)[index].as_py()
        except _DAMAGE as error:
            raise PhotoError(f"cannot be read from {path}: {error}") from error
        # Hugging Face's own image type is a struct around the bytes.
        return bytes((picture["bytes"] if isinstance(picture, dict) else picture) or b"")


def _read_pictures(path: Path, group: int) -> Any:
    with pq.ParquetFile(path) as file:
        return file.read_row_group(group, ["jpg"])["jpg"]


class _Ranges(io.RawIOBase):
    """A file on a server, read through range requests."""

    def __init__(self, file: RemoteFile, client: WebClient) -> None:
        self._file = file
        self._client = client
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = (0, self._position, self._file.size)[whence] + offset
        return self._position

    def read(self, size: int = -1) -> bytes:
        end = self._file.size if size < 0 else min(self._position + size, self._file.size)
        if end <= self._position:
            return b""
        headers = {"Range": f"bytes={self._position}-{end - 1}", "Accept-Encoding": "identity"}
        reply = self._client.get(self._file.url, headers=headers)
        if reply.status != PARTIAL_CONTENT:
            raise NetworkError(f"{self._client.service} does not serve parts of files")
        self._position += len(reply.content)
        return reply.content
