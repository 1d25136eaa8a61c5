"""Finishing a keyword that is being typed."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

from tagkin.ranking.allowed_words import AllowedWords
from tagkin.ranking.cache import cached
from tagkin.ranking.collection import Collection
from tagkin.ranking.methods import Options
from tagkin.records import Ints
from tagkin.vocabulary.keys import identity, unaccented
from tagkin.vocabulary.taxonomy import taxonomy
from tagkin.workspace.workspace import Workspace

PAGE_WORDS = 5000  # words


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
    lexicon, policy = collection.lexicon, allowed_words.policy

    start = _plain(typed)
    if not start.strip():
        return []
    exact = lexicon.find(typed)
    found = chain(
        [exact] if exact is not None and allowed_words.offered[exact] else [],
        (w for text, w in _by_use(collection, allowed_words) if start in text and w != exact),
    )
    return [
        Completion(
            lexicon.texts[w], policy.public_path(allowed_words.path(w)), int(lexicon.counts[w])
        )
        for w in islice((w for w in found if not allowed_words.why_not(w, policy)), n)
    ]


def _by_use(collection: Collection, allowed: AllowedWords) -> Iterator[tuple[str, int]]:
    """The words on offer with their `_plain` forms. Most beginnings need only the first page."""
    for start in range(0, len(_in_order(collection, allowed)), PAGE_WORDS):
        yield from _page(collection, allowed, start)


@cached
def _in_order(collection: Collection, allowed: AllowedWords) -> Ints:
    lexicon = collection.lexicon
    grades = np.zeros(len(lexicon) + 1, np.int64)  # the last is for rows without a word
    np.maximum.at(grades, lexicon.taxonomy_words, taxonomy().grade)
    order = np.lexsort((-grades[:-1], -lexicon.counts))
    # The policy would refuse the withheld ones too, but there may be a million machine tags.
    wanted = allowed.offered & ~lexicon.withheld
    if lexicon.language != "en":
        wanted &= (lexicon.counts > 0) | (grades[:-1] > 0)
    wanted[[*allowed.allowed]] = allowed.offered[[*allowed.allowed]]
    return order[wanted[order]]


@cached
def _page(collection: Collection, allowed: AllowedWords, start: int) -> list[tuple[str, int]]:
    words = _in_order(collection, allowed)[start : start + PAGE_WORDS].tolist()
    return [(_plain(collection.lexicon.texts[word]), word) for word in words]


def _plain(text: str) -> str:
    """With a space before each word, so that a search for it finds only the starts of words."""
    return " " + unaccented(identity(text)).replace("-", " ")
