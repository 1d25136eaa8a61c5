"""What a source of snippets is."""

import unicodedata
from typing import Protocol

from tagkin.errors import TagkinError

SNIPPETS_A_WORD = 50
_LONGEST_QUERY = 200  # characters; Wikipedia takes 300


class Unanswered(TagkinError):
    """This word got no trustworthy answer, though the next one may."""


class SnippetSource(Protocol):
    name: str  # tells its snippets from another source's

    def search(self, word: str) -> list[str]:
        """The best `SNIPPETS_A_WORD` snippets, as plain text."""


def plain_words(text: str) -> list[str]:
    """In lower case and without any sign that a search engine could take for an operator."""
    composed = unicodedata.normalize("NFC", text.lower())
    kept = (c if unicodedata.category(c)[0] in "LMN" else " " for c in composed)
    return "".join(kept).split()


def plain_query(word: str) -> str:
    return " ".join(plain_words(word))[:_LONGEST_QUERY]
