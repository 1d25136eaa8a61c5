"""An agency's columns and limits. A new agency is one TOML file in `profiles`."""

import logging
import os
import tomllib
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from tagkin.errors import TagkinError
from tagkin.export.cells import holds_formula
from tagkin.folders import config_folder
from tagkin.textfiles import read_text

FIELDS = (
    *("{file}", "{title}", "{description}", "{keywords}", "{categories}", "{date}"),
    *("{editorial}", "{illustration}", "{releases}"),
)
_KINDS = {
    str: "text in quotes",
    int: "a whole number, 0 or more",
    float: "a number, 0 or more",
    bool: "true or false",
}
log = logging.getLogger("tagkin")
_SHIPPED = Path(__file__).with_name("profiles")


@dataclass(frozen=True)
class Category:
    name: str
    code: str  # what the CSV holds
    words: tuple[str, ...]  # what its photos show


@dataclass(frozen=True)
class Profile:
    """A limit of 0 is no limit. An agency without columns takes no CSV."""

    name: str = ""
    title: str = ""
    aliases: tuple[str, ...] = ()
    confirmed: bool = False  # by the agency's own documentation
    advice: str = ""
    english: bool = False  # it takes keywords in no other language
    min_keywords: int = 1
    max_keywords: int = 50
    top_keywords: int = 0  # how many of the first weigh most
    max_title: int = 0
    title_commas: bool = True
    max_description: int = 0
    min_description_words: int = 0
    max_categories: int = 1
    max_file_name: int = 0
    formats: tuple[str, ...] = ("jpg", "jpeg", "tif", "tiff", "png")
    video_formats: tuple[str, ...] = ("mov", "mp4")
    vector_formats: tuple[str, ...] = ()
    min_megapixels: float = 0.0
    max_megapixels: float = 0.0
    max_megabytes: float = 0.0  # of a photo's file
    max_tiff_megabytes: float = 0.0  # if a TIFF may be larger
    colour_spaces: tuple[str, ...] = ("srgb", "rgb", "grey", "cmyk")  # "rgb" is any other RGB
    dateline: bool = False  # an editorial caption starts with the place and the date
    max_rows: int = 0
    max_bytes: int = 0
    complete_rows: bool = False  # one incomplete row makes it refuse the whole file
    date_format: str = "%Y-%m-%d"
    delimiter: str = ","
    quote_all: bool = False
    columns: tuple[tuple[str, str], ...] = ()  # a header, and one of FIELDS or a fixed text
    optional_columns: tuple[str, ...] = ()  # headers, left out if no photo needs any of them
    categories: tuple[Category, ...] = ()

    def has(self, field: str) -> bool:
        return any(content == field for _, content in self.columns)

    def without_optional_columns(self) -> "Profile":
        kept = (column for column in self.columns if column[0].lower() not in self.optional_columns)
        return replace(self, columns=tuple(kept))


def parse_profile(name: str, text: str) -> Profile:
    try:
        table = {key.lower(): value for key, value in tomllib.loads(text).items()}
    except (ValueError, RecursionError) as error:
        raise TagkinError(f"not valid TOML: {error}") from None
    columns, categories = (_table(table.pop(key, {}), key) for key in ("columns", "categories"))
    settings = {key: _setting(key, value) for key, value in ({"title": name} | table).items()}
    profile = Profile(
        name=name,
        **settings,
        columns=tuple(_column(*column) for column in columns.items()),
        categories=tuple(_category(*category) for category in categories.items()),
    )
    if profile.columns and not (profile.has("{file}") and profile.has("{keywords}")):
        raise TagkinError("[columns] needs one column for {file} and one for {keywords}")
    if profile.has("{categories}") != bool(categories):
        raise TagkinError("a column for {categories} and a [categories] table need each other")
    if 0 < profile.max_keywords < profile.min_keywords:
        raise TagkinError("min_keywords is above max_keywords")
    _cell(profile.date_format)
    if profile.delimiter not in (",", ";", "\t"):
        raise TagkinError("delimiter must be a comma, a semicolon or a tab")
    return profile


def _setting(key: str, value: object) -> Any:
    defaults = {field.name: field.default for field in fields(Profile)[1:]}
    if key not in defaults:
        raise TagkinError(f"there is no setting {key!r}; the settings are {', '.join(defaults)}")
    kind = type(defaults[key])
    if kind is tuple:
        return tuple(text.lower().lstrip(".") for text in _texts(value, key))
    fits = type(value) is kind or (kind, type(value)) == (float, int)
    if not fits or (isinstance(value, int | float) and not value >= 0):
        raise TagkinError(f"{key} must be {_KINDS[kind]}")
    return value


def _column(header: str, content: object) -> tuple[str, str]:
    if isinstance(content, str) and content.strip().lower() in FIELDS:
        content = content.strip().lower()
    elif not isinstance(content, str) or "{" in content or f"{{{content.lower()}}}" in FIELDS:
        raise TagkinError(f"column {header!r} must be {', '.join(FIELDS)} or a fixed text")
    return _cell(header), _cell(content)


def _category(name: str, value: object) -> Category:
    table = _table(value, f"category {name!r}")
    words = _texts(table.get("words"), f"the words of category {name!r}")
    return Category(name, _cell(str(table.get("code", name))), words)


def _cell(text: str) -> str:
    if holds_formula(text):
        raise TagkinError(f"a spreadsheet would run {text!r} as a formula")
    return text


def _table(value: object, what: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise TagkinError(f"{what} must be a table")
    return value


def _texts(value: object, what: str) -> tuple[str, ...]:
    listed: Any = value.split(",") if isinstance(value, str) else value
    is_list = isinstance(listed, list) and all(isinstance(text, str) for text in listed)
    if is_list and (texts := tuple(filter(None, map(str.strip, listed)))):
        return texts
    raise TagkinError(f"{what} must be a list of words")


def profiles() -> list[Profile]:
    """Every usable profile. One of the user's takes the place of a built-in one of its name."""
    found = []
    for path in _files().values():
        try:
            found.append(_read_profile(path))
        except TagkinError as error:
            log.warning("%s", error)
    return found


def find_profile(name: str | Profile) -> Profile:
    """The profile with this name, title or alias, the one in this TOML file, or the one given."""
    if not isinstance(name, str):
        return name
    if name.lower().endswith(".toml"):
        return _read_profile(Path(os.path.expanduser(name)))
    if path := _files().get(_key(name)):
        return _read_profile(path)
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


def _read_profile(path: Path) -> Profile:
    text = path.read_text("utf-8") if path.parent == _SHIPPED else read_text(path)
    try:
        return parse_profile(path.stem, text)
    except TagkinError as error:
        raise TagkinError(f"{path}: {error}") from None


def _key(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))
