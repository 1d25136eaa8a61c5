"""The common built-in keywords in German, French and Spanish, as translated by a language model."""

from functools import cache

from tagkin.vocabulary.keys import identity
from tagkin.vocabulary.wordlists import FOLDER

LANGUAGES = ("de", "fr", "es")


def translated(english: str, language: str, phrase: str = "") -> str | None:
    """An English keyword in one of `LANGUAGES`, or None if there is no translation.

    `phrase` is the taxonomy's phrase for the sense that is meant. Without it, a keyword whose
    senses have different translations, such as `crane`, has none.
    """
    senses = _from_english(language).get(identity(english), {})
    if phrase:
        return senses.get(phrase, senses.get(""))
    return next(iter(senses.values())) if len({*senses.values()}) == 1 else None


def in_english(text: str, language: str) -> str | None:
    """The commonest English keyword that translates to `text`, or None. Case does not count."""
    return _to_english(language).get(identity(text))


def _rows(language: str) -> list[tuple[str, str, str]]:
    """Each English keyword, its translation and its sense, the commonest first."""
    column = 1 + LANGUAGES.index(language)
    lines = (FOLDER / "translations.tsv").read_text(encoding="utf-8").splitlines()
    rows = [line.split("\t") for line in lines if not line.startswith("#")]
    return [(row[0], row[column], "".join(row[1 + len(LANGUAGES) :])) for row in rows]


@cache
def _from_english(language: str) -> dict[str, dict[str, str]]:
    senses: dict[str, dict[str, str]] = {}
    for english, text, phrase in _rows(language):
        senses.setdefault(identity(english), {})[phrase] = text
    return senses


@cache
def _to_english(language: str) -> dict[str, str]:
    return {identity(text): english for english, text, _ in reversed(_rows(language))}
