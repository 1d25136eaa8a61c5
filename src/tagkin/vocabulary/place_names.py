"""What countries, and some regions and towns, are called in several languages."""

from functools import cache
from typing import NamedTuple

from tagkin.vocabulary.keys import identity, unaccented
from tagkin.vocabulary.translations import LANGUAGES
from tagkin.vocabulary.wordlists import FOLDER


class PlaceName(NamedTuple):
    code: str  # a country's two letters; empty for other places
    spellings: tuple[str, ...]  # in English, then in each of `LANGUAGES`, then any others

    def spelt(self, language: str) -> str:
        position = ("en", *LANGUAGES).index(language)
        return self.spellings[min(position, len(self.spellings) - 1)]


def place_named(text: str) -> PlaceName | None:
    """The place that has this name in any language. Case and accents do not count."""
    return _by_name().get(unaccented(identity(text)))


@cache
def countries() -> dict[str, PlaceName]:
    """By their codes."""
    return {place.code: place for place in _places() if place.code}


@cache
def _places() -> list[PlaceName]:
    lines = (FOLDER / "place_names.tsv").read_text(encoding="utf-8").splitlines()
    rows = (line.split("\t") for line in lines if not line.startswith("#"))
    return [PlaceName(code, tuple(spellings)) for code, *spellings in rows]


@cache
def _by_name() -> dict[str, PlaceName]:
    return {
        unaccented(identity(text)): place for place in _places()[::-1] for text in place.spellings
    }
