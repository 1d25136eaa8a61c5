"""The digests of the upload copies made in a folder. Only a listed file may be replaced."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from tagkin.errors import PhotoError
from tagkin.metadata.content import open_content, pieces

COPY_LIST = ".tagkin-copies"


def upload_copies(files: Iterable[str]) -> set[str]:
    """Those of these files that `make_copies` made, and that are unchanged since."""
    copy_lists: dict[Path, set[str]] = {}
    found = set()
    for file in files:
        path = Path(file)
        if path.parent not in copy_lists:
            copy_lists[path.parent] = listed_copies(path.parent)
        if copy_lists[path.parent] and file_digest(path) in copy_lists[path.parent]:
            found.add(file)
    return found


def listed_copies(folder: Path) -> set[str]:
    with suppress(PhotoError), open_content(folder / COPY_LIST) as listed:
        return set(listed[:].decode("ascii", "ignore").split())
    return set()


def file_digest(path: Path) -> str | None:
    digest = hashlib.sha256()
    with suppress(PhotoError), open_content(path) as content:
        for piece in pieces(content):
            digest.update(piece)
        return digest.hexdigest()
    return None
