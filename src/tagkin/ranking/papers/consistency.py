"""Hsieh and Hsu's method: tag expansion, then ranking by visual and semantic consistency."""

import numpy as np

from tagkin.ranking.collection import Neighbours
from tagkin.ranking.context import RankingContext, Scores
from tagkin.ranking.options import MAX_RELATED
from tagkin.ranking.papers.frequency import carried, idf, scores, visual_similarity
from tagkin.ranking.papers.statistics import relations
from tagkin.records import Floats, Ints
from tagkin.store.nearest import best

_USUAL_DEPTH = 20
_LEADERS = 80  # in a large vocabulary, only the strongest words are followed to their relatives


def consistency(context: RankingContext, neighbours: Neighbours) -> Scores:
    options = context.options
    depth = max(options.expansion, options.related)
    source = relations(
        context.collection,
        options.relations,
        _USUAL_DEPTH if depth <= _USUAL_DEPTH else MAX_RELATED,
    )
    if depth:
        context.collection.kept(("prepared", source), source.prepare)

    def closest(words: Ints, count: int) -> tuple[Ints, Floats]:
        relatives, similarity = source.closest(words, count)
        return relatives, similarity * (similarity >= options.floor)

    # Equation 2. The neighbours that a text search for a word finds are those that carry it.
    own = carried(neighbours)
    visual = visual_similarity(neighbours) @ neighbours.words
    visual[own] *= idf(context, own)

    # Section 2.1: each of the neighbours' words brings its N closest along.
    most = len(own) if source.are_few else max(_LEADERS, 2 * options.n + len(context.judged.words))
    leaders = own[best(visual[own], most)]
    relatives, similarity = closest(leaders, options.expansion)
    related = np.union1d(leaders, relatives[similarity > 0])
    words = np.union1d(own, related)

    # Equation 3
    relatives, similarity = closest(related, options.related)
    weights = similarity > 0 if options.semantic == "sum" else similarity / max(options.related, 1)
    semantic = np.zeros(len(words), np.float32)
    semantic[np.searchsorted(words, related)] = (weights * visual[relatives]).sum(axis=1)
    return scores(words, visual[words] + semantic, {"rel_v": visual[words], "rel_s": semantic})
