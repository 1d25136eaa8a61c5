"""Finding a profile among the user's own and those in the package."""

import logging
import os
from pathlib import Path

from tagkin.errors import TagkinError
from tagkin.export.profile import Profile, parse_profile
from tagkin.folders import config_folder
from tagkin.textfiles import read_text

log = logging.getLogger("tagkin")
_SHIPPED = Path(__file__).with_name("profiles")


def profiles() -> list[Profile]:
    """Every usable profile. One of the user's takes the place of a built-in one of its name."""
    found = []
    for path in _files().values():
        try:
            found.append(_load(path))
        except TagkinError as error:
            log.warning("%s", error)
    return found


def find_profile(name: str) -> Profile:
    """The profile with this name, title or alias, or the one in this TOML file."""
    if name.lower().endswith(".toml"):
        return _load(Path(os.path.expanduser(name)))
    if path := _files().get(_key(name)):
        return _load(path)
    known = profiles()
    for profile in known:
        if _key(name) in map(_key, (profile.title, *profile.aliases)):
            return profile
    raise TagkinError(
        f"There is no agency {name!r}. Choose from {', '.join(p.name for p in known)}, "
        f"or put a profile of your own in {config_folder() / 'agencies'}."
    )


def _files() -> dict[str, Path]:
    folders = filter(os.path.isdir, (_SHIPPED, config_folder() / "agencies"))
    paths = (path for folder in folders for path in folder.glob("[!.]*.[tT][oO][mM][lL]"))
    return dict(sorted({_key(path.stem): path for path in paths}.items()))


def _load(path: Path) -> Profile:
    text = path.read_text("utf-8") if path.parent == _SHIPPED else read_text(path)
    try:
        return parse_profile(path.stem, text)
    except TagkinError as error:
        raise TagkinError(f"{path}: {error}") from None


def _key(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))
