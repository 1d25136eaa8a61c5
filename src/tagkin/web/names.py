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


def shown_path(file: str, folder: str) -> str:
    """A file's path from a folder that the client knows. Of any other, only its name."""
    path = file.removeprefix(os.path.join(folder, "")).rstrip(os.sep)
    return shown_name(file.rstrip(os.sep)) if os.path.isabs(path) or not path else path


def readable(text: str) -> str:
    """File names need not be valid Unicode, and JSON must be."""
    return text.encode(errors="replace").decode()
