"""Which language some keywords are in, and what they are in English."""

import re
from collections.abc import Iterator, Mapping
from functools import cache

from tagkin.vocabulary.keys import identity, list_key, listed, word_key
from tagkin.vocabulary.place_names import place_named
from tagkin.vocabulary.taxonomy import taxonomy
from tagkin.vocabulary.translations import LANGUAGES, in_english

FEWEST_WORDS = 3  # that are not English, before a library counts as in another language
_PLURAL_ENDINGS = {"de": ("e", "n", "en", "s"), "fr": ("s", "x"), "es": ("s", "es")}
_UMLAUTS = str.maketrans("äöü", "aou")


def language_of(uses: Mapping[str, float], fewest: int = FEWEST_WORDS) -> str:
    """The language of keywords that are used so often: "en", or one of `LANGUAGES`.

    A word that two languages share, such as `Sport` or `portrait`, speaks for neither.
    """
    english = {text for text in uses if is_english(text)}
    if len(uses) - len(english) < fewest or sum(map(uses.__getitem__, english)) > 0.8 * sum(
        uses.values()
    ):
        return "en"  # which spares reading the translations
    leads = {"en": 0.0}
    for language in LANGUAGES:
        own = {text for text in uses if listed_form(text, language)}
        if len(own - english) >= fewest:
            leads[language] = sum(uses[text] * (1 if text in own else -1) for text in own ^ english)
    return max(leads, key=leads.__getitem__)


def is_english(text: str) -> bool:
    """Whether it is one of the built-in English words."""
    return word_key(text) in _english_keys()


def listed_form(text: str, language: str) -> str | None:
    """The `identity` under which the translations have a keyword: its own, or its singular's."""
    if in_english(text, language):
        return identity(text)
    found = next((form for form in _singulars(text, language) if in_english(form, language)), None)
    is_place = found and (place_named(text) or list_key(text) in listed("places", "places"))
    return None if is_place else found  # "Polen" is no plural


def to_english(text: str, language: str) -> str | None:
    """A keyword of this language in English, or None if no translation is known."""
    if form := listed_form(text, language):
        return in_english(form, language)
    return place.spelt("en") if (place := place_named(text)) else None


def _singulars(text: str, language: str) -> Iterator[str]:
    plural = identity(text)
    for ending in _PLURAL_ENDINGS[language]:
        yield re.sub(rf"(?<=\w{{3}}){ending}\b", "", plural)
    if language == "de" and (plain := plural.translate(_UMLAUTS)) != plural:
        yield from (plain.removesuffix(ending) for ending in ("", "e", "er"))


@cache
def _english_keys() -> frozenset[str]:
    return frozenset(taxonomy().keys)
