"""Everyday English keywords, which are never taken for a private name, a typo or a place.

The far larger `taxonomy` is what tagkin can recognise. It has `Victoria` and `Jack Russell`, so
being in it says nothing about whether a keyword is safe.
"""

from dataclasses import dataclass
from functools import cache

from tagkin.vocabulary.keys import list_key
from tagkin.vocabulary.wordlists import FOLDER, sections


@dataclass(frozen=True, slots=True)
class BuiltinWord:
    text: str
    group: str  # the name of its file in `everyday`, such as "animals"
    commonness: int  # 3 for the words that stock photos carry most, then 2, then 1


@cache
def builtin_words() -> tuple[BuiltinWord, ...]:
    """Every built-in keyword, in a fixed order: by group, then as its file lists them."""
    return tuple(
        BuiltinWord(text, group, int(commonness))
        for group in sorted(path.stem for path in (FOLDER / "everyday").glob("*.txt"))
        for commonness, texts in sections(f"everyday/{group}").items()
        for text in texts
    )


@cache
def builtin_by_key() -> dict[str, BuiltinWord]:
    """The built-in words by their `list_key`."""
    return {list_key(word.text): word for word in builtin_words()}
