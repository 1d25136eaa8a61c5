"""Feedback as Budikova et al.'s positive and negative text queries."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tagkin.ranking.collection import Collection
from tagkin.ranking.context import RankingContext
from tagkin.ranking.papers.statistics import meanings, spellings, text_space
from tagkin.records import Flags, Floats, Ints
from tagkin.relations.relatives import leading
from tagkin.store.vectors import unit
from tagkin.vocabulary.keys import words_of

_STAND_INS = 3


class Queries(NamedTuple):
    """The accepted words, weighted by their grades, and the rejected ones. Either may be zero."""

    positive: Floats
    negative: Floats


def as_words(context: RankingContext, usable: Flags) -> Queries:
    """A number for every word of the lexicon. Only `usable` ones occur: others get stand-ins."""
    lexicon, (words, grades) = context.collection.lexicon, context.judged
    queries = Queries(*np.zeros((2, len(lexicon)), np.float32))
    known = usable[words]
    others = {**_graded(context, ~known), **context.unknown}
    free = usable.copy()
    free[words] = False
    for grade, found in zip(
        others.values(), stand_ins(context.collection, [*others], free.item), strict=True
    ):
        query = queries.positive if grade else queries.negative
        for word, similarity in found.items():
            query[word] = max(query[word], similarity * (grade or 1))
    queries.positive[words[known]] = grades[known]
    queries.negative[words[known]] = grades[known] == 0
    return queries


def as_text_vectors(context: RankingContext) -> Queries:
    """Directions in the photos' space, by the text tower."""
    graded = {**_graded(context, slice(None)), **context.unknown}
    grades = np.array([*graded.values()], np.float32)
    vectors = _text_vectors(context.collection, [*graded])
    return Queries(unit(grades @ vectors), unit((grades == 0) @ vectors))


def stand_ins(
    collection: Collection, texts: Sequence[str], usable: Callable[[int], bool]
) -> Iterator[dict[int, float]]:
    """For each text, the closest `usable` words and how close: by spelling, else by meaning."""
    for text in texts:
        found = leading(*_spelt_alike(collection, text), usable, _STAND_INS)
        if not found and collection.encode_words:
            words, vectors = meanings(collection)
            similarity = vectors @ _text_vectors(collection, [text])[0]
            found = leading(words, similarity, usable, _STAND_INS)
        yield found


def _spelt_alike(collection: Collection, text: str) -> tuple[Ints, Floats]:
    """A text's look-alikes and parts."""
    lexicon, found = collection.lexicon, {}
    word = lexicon.find(text)
    if word is None or not lexicon.commonness[word]:  # a built-in word is no misspelling
        alike, parts = spellings(collection).like([text]), lexicon.find_all(words_of(text))
        found = dict(zip(alike.indices.tolist(), alike.data.tolist(), strict=True))
        found |= dict.fromkeys(parts[parts >= 0].tolist(), max(len(parts), 1) ** -0.5)
    return np.array([*found], np.int64), np.array([*found.values()], np.float32)


def _graded(context: RankingContext, wanted: Flags | slice) -> dict[str, float]:
    words, grades = (array[wanted].tolist() for array in context.judged)
    texts = context.collection.lexicon.texts
    return {texts[word]: grade for word, grade in zip(words, grades, strict=True)}


def _text_vectors(collection: Collection, texts: Sequence[str]) -> Floats:
    space = text_space(collection)
    assert collection.encode_words
    rows = space.rows(collection.lexicon.find_all(texts))
    vectors = space.vectors[rows]
    if missing := [text for text, row in zip(texts, rows, strict=True) if row < 0]:
        vectors[rows < 0] = collection.encode_words(missing)
    return space.meanings(vectors)
