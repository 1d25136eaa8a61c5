"""Where tagkin keeps things when the user does not say, and what lies in a folder."""

import os
from pathlib import Path

from platformdirs import user_cache_path, user_config_path, user_data_path


def library_folder() -> Path:
    chosen = os.getenv("TAGKIN_LIBRARY")
    return Path(chosen) if chosen else user_data_path("tagkin", appauthor=False) / "library"


def cache_folder() -> Path:
    """For what can be fetched or worked out again: built models, word vectors, downloads."""
    return Path(os.getenv("TAGKIN_CACHE") or user_cache_path("tagkin", appauthor=False))


def config_folder() -> Path:
    """For the user's own agency profiles and brand names."""
    return Path(os.getenv("TAGKIN_CONFIG") or user_config_path("tagkin", appauthor=False))


def is_inside(path: str | os.PathLike[str], folder: str) -> bool:
    """Whether a path, with its links followed, is in a folder given by its real path."""
    drive, own = (os.path.splitdrive(os.path.normcase(place))[0] for place in (path, folder))
    if drive.startswith("\\") and drive != own:  # Windows would log in to a share to resolve it
        return False
    return os.path.join(os.path.realpath(path), "").startswith(os.path.join(folder, ""))
