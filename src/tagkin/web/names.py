"""What the web calls a photo. The folders of this machine are nobody else's business."""

import os
from urllib.parse import quote, unquote

_UPLOAD = "upload:"


def uploaded_file(name: str) -> str:
    """The library's name for an upload. Quoted, it can never be read as a path."""
    return _UPLOAD + quote(name, safe="")


def shown_name(file: str) -> str:
    if file.startswith(_UPLOAD):
        return unquote(file.removeprefix(_UPLOAD))
    return os.path.basename(file)


def readable(text: str) -> str:
    """File names need not be valid Unicode, and JSON must be."""
    return text.encode(errors="replace").decode()
