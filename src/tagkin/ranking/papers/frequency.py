"""Sums over the neighbours, and the two baselines of Wang et al. (2006) that are no more."""

import numpy as np

from tagkin.ranking.collection import Neighbours
from tagkin.ranking.context import RankingContext, Scores
from tagkin.records import Floats, Ints


def visual_similarity(neighbours: Neighbours) -> Floats:
    """The papers' similarities are never negative, and a cosine can be."""
    return np.maximum(neighbours.similarity, np.float32(0))


def scores(words: Ints, total: Floats, parts: dict[str, Floats]) -> Scores:
    """The formulas have no bound, so a score is a share of the best. Parts keep their units."""
    return Scores(words, total / (total.max(initial=0) or 1), parts)


def prominence(context: RankingContext, neighbours: Neighbours) -> Scores:
    """Each neighbour shares its similarity out among its keywords."""
    words = neighbours.carried()
    shares = visual_similarity(neighbours) / np.maximum(np.diff(neighbours.words.indptr), 1)
    total = (shares @ neighbours.words)[words]
    return scores(words, total, {"prominence": total})


def if_ikf(context: RankingContext, neighbours: Neighbours) -> Scores:
    """Image frequency times inverse keyword frequency."""
    words = neighbours.carried()
    frequency = (visual_similarity(neighbours) @ neighbours.words)[words]
    inverse: Floats = np.reciprocal(np.log1p(_carriers(context, words)))
    return scores(words, frequency * inverse, {"if": frequency, "ikf": inverse})


def idf(context: RankingContext, words: Ints) -> Floats:
    """log(N / n_w), where N counts the keyworded photos."""
    ratio = context.collection.snapshot.voters / _carriers(context, words)
    return np.log(np.maximum(ratio, 1), dtype=np.float32)


def _carriers(context: RankingContext, words: Ints) -> Floats:
    """n_w. The lexicon's counts will not do: a photo with two spellings is in them twice."""
    return np.maximum(context.collection.postings.counts[words], 1).astype(np.float32)
