"""Large files fetched into the cache folder: resumed where they stopped, and verified."""

import hashlib
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from tagkin.atomic_write import put_in_place, sync_file
from tagkin.errors import TagkinError
from tagkin.folders import cache_folder
from tagkin.network import NetworkError, TemporaryError, WebClient

PARTIAL_CONTENT = 206


def starters_folder() -> Path:
    return cache_folder() / "starters"


@dataclass(frozen=True, slots=True)
class RemoteFile:
    """A file on a server, and its place in the cache, where it appears only once it is whole."""

    url: str
    size: int
    algorithm: str
    digest: str
    path: Path

    def missing_bytes(self) -> int:
        return 0 if self.is_here() else self.size - self._received()

    def is_here(self) -> bool:
        return _length(self.path) == self.size

    def download(self, client: WebClient, report: Callable[[int], None]) -> None:
        """Fetch what is missing. `report` hears how many bytes this call has gained so far."""
        if self.is_here():
            return
        folder = self.path.parent
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{self.path}.lock"):
                if self.is_here():  # another process has just done it
                    return
                start = self._received()
                if shutil.disk_usage(folder).free < self.size - start:
                    raise TagkinError(
                        f"{folder} lacks room for {(self.size - start) / 1e6:,.0f} MB; "
                        "free some, or set TAGKIN_CACHE to another folder"
                    )
                while self._received() < self.size:
                    client.retry(lambda: self._advance(client, lambda n: report(max(n - start, 0))))
                self._verify()
        except OSError as error:
            raise TagkinError(f"cannot download into {folder}: {error.strerror}") from error

    @property
    def _part(self) -> Path:
        return Path(f"{self.path}.part")

    def _received(self) -> int:
        return min(_length(self._part), self.size)

    def _advance(self, client: WebClient, report: Callable[[int], None]) -> None:
        """Make one request. Only one that gains nothing counts as a failed attempt."""
        before = self._received()
        headers = {"Range": f"bytes={before}-", "Accept-Encoding": "identity"}
        try:
            with client.open(self.url, headers=headers) as response, self._part.open("ab") as part:
                # A server that ignores the range sends everything again.
                skip = 0 if response.status_code == PARTIAL_CONTENT else before
                for chunk in response.iter_bytes():
                    part.write(chunk[skip:])
                    skip = max(skip - len(chunk), 0)
                    if part.tell() > self.size:
                        break
                    report(part.tell())
        except TemporaryError:
            if self._received() == before:
                raise
        if self._received() == before:
            self._part.unlink(missing_ok=True)
            raise NetworkError(f"{client.service} has a shorter file than the one expected")

    def _verify(self) -> None:
        with self._part.open("rb") as part:
            digest = hashlib.file_digest(
                part, lambda: hashlib.new(self.algorithm, usedforsecurity=False)
            )
        if digest.hexdigest() != self.digest:
            self._part.unlink()
            raise NetworkError(
                f"{self.url} did not match its checksum and was discarded; add it again"
            )
        sync_file(self._part)
        put_in_place(self._part, self.path)


def _length(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError:
        return 0
