"""A fixed list of terms: the only ones that may be suggested, in the spelling to use."""

from __future__ import annotations

import csv
import os
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from tagkin.errors import TagkinError
from tagkin.records import Keyword
from tagkin.textfiles import read_text
from tagkin.vocabulary.keys import idea_key, identity
from tagkin.vocabulary.termlists import parse_terms

MAX_TERMS = 200_000
_SPREADSHEETS = (".csv", ".tsv")


class ControlledVocabulary:
    """Terms with their ancestors and synonyms, and the term to use for any given word."""

    def __init__(self, terms: Iterable[Keyword]) -> None:
        self.terms = tuple(dict.fromkeys(terms))
        # Later entries win, so a term outranks a synonym and the first of two rivals stands.
        backwards = self.terms[::-1]
        self._by_idea = {idea_key(word): term for term in backwards for word in term.synonyms}
        self._by_idea.update((idea_key(term.text), term) for term in backwards)
        self._by_identity = {identity(term.text): term for term in backwards}

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> ControlledVocabulary:
        """Read a plain list, a CSV file with a keyword column, or a Lightroom keyword list."""
        path = Path(path)
        try:
            found = parse_terms(read_text(path), spreadsheet=path.suffix.lower() in _SPREADSHEETS)
            terms = list(islice(found, MAX_TERMS + 1))
        except (ValueError, csv.Error) as error:
            raise TagkinError(f"{path} is not a list of keywords: {error}") from error
        if not terms:
            raise TagkinError(f"{path} holds no keywords; write one on each line")
        if len(terms) > MAX_TERMS:
            raise TagkinError(f"{path}: a vocabulary may hold at most {MAX_TERMS:,} terms")
        return cls(terms)

    def preferred(self, text: str) -> Keyword | None:
        """The term that `text` is a spelling or a synonym of, if there is one."""
        return self._by_identity.get(identity(text)) or self._by_idea.get(idea_key(text))
