"""Hsieh and Hsu's method: tag expansion, then ranking by visual and semantic consistency."""

from dataclasses import dataclass

import numpy as np

from tagkin.ranking.cache import cached
from tagkin.ranking.collection import Collection, Neighbours
from tagkin.ranking.context import RankingContext, Scores
from tagkin.ranking.options import CommonOptions, check_share, checked, choice, whole
from tagkin.ranking.papers.frequency import idf, scores, visual_similarity
from tagkin.ranking.papers.statistics import MAX_RELATED, relations
from tagkin.records import Floats, Ints
from tagkin.relations.relatives import Relations
from tagkin.store.nearest import best

_USUAL_DEPTH = 20
LEADERS = 80  # in a large vocabulary, only the strongest words are followed to their relatives


@dataclass(frozen=True, kw_only=True)
class ConsistencyOptions(CommonOptions):
    expansion: int = whole(3, 0, MAX_RELATED)  # N, the related words that a word brings along
    related: int = whole(10, 0, MAX_RELATED)  # r, the related words that rel_s adds up
    relations: str = choice("offline", "snippets", "text")
    semantic: str = choice("weighted", "sum")  # "sum" is their equation 3 as it stands
    floor: float = checked(0.0, check_share)  # words less alike than this are not related


def consistency(context: RankingContext, neighbours: Neighbours) -> Scores:
    options = context.options.part(ConsistencyOptions)
    depth = max(options.expansion, options.related)
    source = relations(
        context.collection,
        options.relations,
        _USUAL_DEPTH if depth <= _USUAL_DEPTH else MAX_RELATED,
    )
    if depth:
        _prepare(context.collection, source)

    def closest(words: Ints, count: int) -> tuple[Ints, Floats]:
        relatives, similarity = source.closest(words, count)
        return relatives, similarity * (similarity >= options.floor)

    # Equation 2. The neighbours that a text search for a word finds are those that carry it.
    own = neighbours.carried()
    visual = visual_similarity(neighbours) @ neighbours.words
    visual[own] *= idf(context, own)

    # Section 2.1: each of the neighbours' words brings its N closest along.
    most = len(own) if source.are_few else max(LEADERS, 2 * options.n + len(context.judged[0]))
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


@cached
def _prepare(collection: Collection, source: Relations) -> None:
    source.prepare()
