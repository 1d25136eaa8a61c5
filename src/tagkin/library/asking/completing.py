"""Finishing a keyword that is being typed."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, filterfalse, islice
from typing import TYPE_CHECKING

import numpy as np

from tagkin.annotation.collection import Collection
from tagkin.annotation.names import Names
from tagkin.annotation.options import Options
from tagkin.annotation.shelf import Shelf
from tagkin.records import Ints
from tagkin.vocabulary.keys import identity, unaccented

if TYPE_CHECKING:
    from tagkin.library.library import Library

_PAGE = 5000  # words


@dataclass(frozen=True)
class Completion:
    keyword: str
    path: tuple[str, ...]
    photos: int  # of the library's, how many carry it


def complete(library: Library, typed: str, n: int = 8) -> list[Completion]:
    """Keywords with a word that starts as typed, whatever the case and accents.

    An exact match comes first, then the library's words from the commonest down, then the
    built-in ones. What is never suggested, such as a person's name, is never completed.
    """
    collection, shelf = library.views.for_options(Options())
    lexicon, names = collection.lexicon, Names.of(collection)

    start = _plain(typed)
    if not start.strip():
        return []
    exact = lexicon.find(typed)
    found = chain(
        [exact] if exact is not None and shelf.offered[exact] else [],
        (w for text, w in _by_use(collection, shelf) if start in text and w != exact),
    )
    return [
        Completion(lexicon.texts[w], names.discreet(shelf.path(w)), int(lexicon.counts[w]))
        for w in islice(filterfalse(names.hide, found), n)
    ]


def _by_use(collection: Collection, shelf: Shelf) -> Iterator[tuple[str, int]]:
    """The words on offer with their `_plain` forms. Most beginnings need only the first page."""
    lexicon = collection.lexicon

    def in_order() -> Ints:
        order = np.lexsort((-lexicon.commonness, -lexicon.counts))
        return order[shelf.offered[order]]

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
