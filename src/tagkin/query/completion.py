"""Finishing a keyword that is being typed."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, filterfalse, islice

import numpy as np

from tagkin.ranking.allowed_words import AllowedWords
from tagkin.ranking.collection import Collection
from tagkin.ranking.options import Options
from tagkin.ranking.private_names import PrivateNames
from tagkin.records import Ints
from tagkin.vocabulary.keys import identity, unaccented
from tagkin.workspace.workspace import Workspace

_PAGE = 5000  # words


@dataclass(frozen=True)
class Completion:
    keyword: str
    path: tuple[str, ...]
    photos: int  # of the library's, how many carry it


def complete(workspace: Workspace, typed: str, n: int = 8) -> list[Completion]:
    """Keywords with a word that starts as typed, whatever the case and accents.

    An exact match comes first, then the library's words from the commonest down, then the
    built-in ones. What is never suggested, such as a person's name, is never completed.
    """
    collection, allowed_words = workspace.collections.for_options(Options())
    lexicon, names = collection.lexicon, PrivateNames.of(collection)

    start = _plain(typed)
    if not start.strip():
        return []
    exact = lexicon.find(typed)
    found = chain(
        [exact] if exact is not None and allowed_words.offered[exact] else [],
        (w for text, w in _by_use(collection, allowed_words) if start in text and w != exact),
    )
    return [
        Completion(lexicon.texts[w], names.discreet(allowed_words.path(w)), int(lexicon.counts[w]))
        for w in islice(filterfalse(names.hide, found), n)
    ]


def _by_use(collection: Collection, allowed_words: AllowedWords) -> Iterator[tuple[str, int]]:
    """The words on offer with their `_plain` forms. Most beginnings need only the first page."""
    lexicon = collection.lexicon

    def in_order() -> Ints:
        order = np.lexsort((-lexicon.commonness, -lexicon.counts))
        return order[allowed_words.offered[order]]

    def page(start: int) -> list[tuple[str, int]]:
        return [(_plain(lexicon.texts[w]), w) for w in words[start : start + _PAGE].tolist()]

    words = collection.kept("words by use", in_order)
    starts = range(0, len(words), _PAGE)
    return chain.from_iterable(
        collection.kept(("completions", start), partial(page, start)) for start in starts
    )


def _plain(text: str) -> str:
    """With a space before each word, so that a search for it finds only the starts of words."""
    return " " + unaccented(identity(text)).replace("-", " ")
