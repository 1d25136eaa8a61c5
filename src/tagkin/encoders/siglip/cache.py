"""Keeping built towers in the cache folder."""

from __future__ import annotations

import hashlib
import shutil
from collections.abc import Callable
from functools import cache
from pathlib import Path

from filelock import FileLock

from tagkin.atomic_write import put_in_place, sync_file
from tagkin.encoders.siglip.sessions import Tower, import_runtime
from tagkin.errors import TagkinError
from tagkin.folders import cache_folder

_MODEL = "tower.onnx"


class CachedTower:
    """One tower of one model. `write` builds it at a path."""

    def __init__(self, name: str, identity: str, write: Callable[[Path], None]) -> None:
        self._stem, self._write = f"{name}-{_digest(identity.encode())}", write
        self.folder = cache_folder() / "towers" / f"{self._stem}-{_recipe()}"

    def load(self, open_tower: Callable[[Path], Tower]) -> Tower:
        """Open the tower, having built it if it is absent or damaged."""
        if tower := self._open_if_sound(open_tower):
            return tower
        try:
            self.folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(self.folder.with_name(f"{self._stem}.lock")):
                if tower := self._open_if_sound(open_tower):  # another process has just built it
                    return tower
                self.clear()
                self._build()
                return open_tower(self.folder / _MODEL)
        except OSError as error:
            raise TagkinError(
                f"Cannot keep the built model in {cache_folder()}: {error}. "
                "Set TAGKIN_CACHE to a folder that has room and that you can write to."
            ) from error

    def clear(self) -> None:
        """Delete the tower, and those of other releases."""
        for folder in self.folder.parent.glob(f"{self._stem}-*"):
            shutil.rmtree(folder, ignore_errors=True)

    def _open_if_sound(self, open_tower: Callable[[Path], Tower]) -> Tower | None:
        if not self.folder.exists():
            return None
        try:
            return open_tower(self.folder / _MODEL)
        except Exception:  # the runtime's errors have no closer base class
            return None

    def _build(self) -> None:
        draft = self.folder.with_suffix(".draft")
        draft.mkdir()
        self._write(draft / _MODEL)
        for path in draft.iterdir():
            sync_file(path)
        put_in_place(draft, self.folder)


@cache
def _recipe() -> str:
    """A digest of the code and numbers that towers are built from, and of the runtime's version."""
    files = sorted(file for file in Path(__file__).parent.iterdir() if file.is_file())
    return _digest(import_runtime().__version__.encode(), *(file.read_bytes() for file in files))


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:12]
