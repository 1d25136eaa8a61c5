"""Budikova et al.'s three ways to choose the neighbours again, once there is feedback."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from tagkin.ranking.cache import cached
from tagkin.ranking.collection import Neighbours
from tagkin.ranking.context import RankingContext
from tagkin.ranking.options import CommonOptions, choice, whole
from tagkin.ranking.papers.queries import Queries, as_text_vectors, as_words
from tagkin.ranking.papers.text2vis import network_for
from tagkin.records import Floats, Ints
from tagkin.store.nearest import best
from tagkin.store.postings import lengths
from tagkin.store.vectors import unit

MAX_CANDIDATES = 100_000
COMBINE: dict[str, Callable[..., Floats]] = {
    "average": np.mean,
    "minimum": np.min,
    "maximum": np.max,
}


@dataclass(frozen=True, kw_only=True)
class RefinerOptions(CommonOptions):
    candidates: int | None = whole(None, 1, MAX_CANDIDATES)  # k_cand; each refiner has its default
    text2vis: str = choice("visual", "words", *COMBINE)
    mapping: str = choice("network", "text")


def visual_first(context: RankingContext, k: int) -> Neighbours:
    """Section IV-A: the photos that look most alike, ranked again with their keywords.

    The first round already fetches all the candidates, so later rounds need no search.
    """
    found = context.nearest(_candidates(context, k, 500))
    if not context.feedback.grades:
        return found.take(np.arange(min(k, len(found))))
    cosines = keyword_cosines(context, found.words, keyword_queries(context))
    return found.take(rerank(found.similarity, *cosines, k))


def text_first(context: RankingContext, k: int) -> Neighbours:
    """Section IV-B: the photos whose keywords fit best, ranked again with their looks."""
    if not context.feedback.grades:
        return context.nearest(k)
    queries, index = keyword_queries(context), context.collection.postings
    wanted = queries.positive - queries.negative
    ids = index.search(wanted, _candidates(context, k, 2000), context.photo.exclude)
    if not len(ids):
        return visual_first(context, k)
    photo = context.collection.snapshot.centred(context.photo.vector)
    cosines = keyword_cosines(context, index.words_of(ids), queries)
    ids = ids[rerank(_directions(context, ids) @ photo, *cosines, k)]
    if len(ids) < k:  # too few photos carry the words
        alike = context.nearest(k).photos.ids
        ids = np.concatenate([ids, alike[~np.isin(alike, ids)]])[:k]
    return context.collection.gather(ids, context.photo.vector)


def text2vis(context: RankingContext, k: int) -> Neighbours:
    """Section IV-C: the feedback becomes vectors in the photos' space."""
    if not context.feedback.grades or not context.collection.snapshot.voters:
        return context.nearest(k)
    mode = context.options.part(RefinerOptions).text2vis
    positive, negative = _vector_queries(context)
    photo = context.collection.snapshot.centred(context.photo.vector)
    if mode in COMBINE:
        compound = COMBINE[mode]([photo, positive], axis=0) if positive.any() else photo
        ids = _search(context, compound, k)
    else:
        count = _candidates(context, k, 1000)
        if mode == "words" and positive.any():
            ids = _search(context, positive, count)
        else:
            ids = _alike(context, count)
        visual, liked, disliked = (
            np.stack([photo, positive, negative]) @ _directions(context, ids).T
        )
        ids = ids[rerank(visual, liked, disliked, k)]
    return context.collection.gather(ids, context.photo.vector)


def rerank(visual: Floats, positive: Floats, negative: Floats, k: int) -> Ints:
    """The best `k` by the mean of three scores, each stretched to run from 0 to 1."""
    parts = np.stack([visual, positive, -negative])
    parts -= parts.min(axis=1, keepdims=True, initial=np.inf)
    parts /= parts.max(axis=1, keepdims=True, initial=1e-9)
    return best(parts.mean(axis=0), k)


def _candidates(context: RankingContext, k: int, usual: int) -> int:
    return max(context.options.part(RefinerOptions).candidates or usual, k)


def keyword_queries(context: RankingContext) -> Queries:
    """Unit vectors of tf-idf weights."""
    weights = context.collection.word_weights
    queries = as_words(context, context.collection.lexicon.counts > 0)
    return Queries(*(unit(query * weights) for query in queries))


def keyword_cosines(
    context: RankingContext, words: csr_array, queries: Queries
) -> tuple[Floats, Floats]:
    weights = context.collection.word_weights
    length = lengths(words, weights)
    positive, negative = (words @ (query * weights) / length for query in queries)
    return positive, negative


def _vector_queries(context: RankingContext) -> Queries:
    if context.options.part(RefinerOptions).mapping == "text":
        return as_text_vectors(context)
    network = network_for(context.collection)
    return Queries(*map(network.direction, as_words(context, network.knows)))


@cached
def _alike(context: RankingContext, count: int) -> Ints:
    return _search(context, context.collection.snapshot.centred(context.photo.vector), count)


def _search(context: RankingContext, direction: Floats, count: int) -> Ints:
    snapshot, exclude = context.collection.snapshot, context.photo.exclude
    ids, _ = snapshot.nearest_voters(snapshot.centre + direction, count + len(exclude))
    return ids[~np.isin(ids, [*exclude])][:count]


def _directions(context: RankingContext, ids: Ints) -> Floats:
    snapshot = context.collection.snapshot
    return snapshot.centred(snapshot.vectors(ids))
