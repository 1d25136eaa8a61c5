"""AnnoSearch (Wang et al., 2006) without its initial keyword: a reconstruction.

The neighbours are clustered by salient phrases, and the clusters' names are the keywords. Keywords
have no order, so a phrase here is a set of up to three that occur together.
"""

from dataclasses import dataclass

import numpy as np

from tagkin.ranking.collection import Neighbours
from tagkin.ranking.context import RankingContext, Scores
from tagkin.ranking.options import CommonOptions, choice
from tagkin.ranking.papers.frequency import idf, scores, visual_similarity
from tagkin.records import Floats, Ints
from tagkin.store.nearest import best

WEIGHTS = {"tf-idf": 4.0, "length": 1.0, "tightness": 1.0, "entropy": 1.0, "independence": 1.0}
CLUSTERS = 10

_LONGEST = 3
_PHRASES_A_LENGTH = 60
_SAME_CLUSTER = 0.75  # the overlap from which a phrase only adds to an earlier cluster's name

Phrase = tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class AnnoSearchOptions(CommonOptions):
    clusters: str = choice("size", "similarity")  # how a cluster is scored


def annosearch(context: RankingContext, neighbours: Neighbours) -> Scores:
    words = neighbours.carried()
    texts = neighbours.words[:, words].toarray()
    similarity = visual_similarity(neighbours)
    named = np.zeros(len(words), np.float32)
    phrases, members = find_phrases(texts)
    if phrases:
        found = features(phrases, members, texts, idf(context, words))
        salience = sum(WEIGHTS[name] * part / (part.max() or 1) for name, part in found.items())
        sizes = members.sum(axis=1)
        by_size = context.options.part(AnnoSearchOptions).clusters == "size"
        worth = sizes / len(texts) if by_size else members @ similarity / sizes
        for phrase, cluster in _clusters(members, np.argsort(-salience, kind="stable")):
            name = [*phrases[phrase]]
            named[name] = np.maximum(named[name], worth[cluster])
    # This orders the words of one name, and after them the words that name no cluster.
    support = similarity @ texts / max(len(texts), 1) ** 2
    return scores(words, named + support, {"cluster": named, "support": support})


def find_phrases(texts: Floats) -> tuple[list[Phrase], Floats]:
    """The commonest phrases of each length that two texts share, and phrases x texts."""
    phrases: list[Phrase] = []
    level: list[Phrase] = [()]
    members = [np.ones((1, len(texts)), np.float32)]
    for _ in range(_LONGEST):
        counts = members[-1] @ texts
        for row, phrase in enumerate(level):  # each set once, with its words in ascending order
            counts[row, : max(phrase, default=-1) + 1] = 0
        shared = np.flatnonzero(counts >= 2)
        chosen = shared[best(counts.ravel()[shared], _PHRASES_A_LENGTH)]
        rows, columns = np.unravel_index(chosen, counts.shape)
        level = [(*level[r], c) for r, c in zip(rows.tolist(), columns.tolist(), strict=True)]
        members.append(members[-1][rows] * texts.T[columns])
        phrases += level
    return phrases, np.concatenate(members[1:])


def features(
    phrases: list[Phrase], members: Floats, texts: Floats, rarity: Floats
) -> dict[str, Floats]:
    """The five measures of a phrase's salience of Zeng et al. (2004)."""
    sizes = members.sum(axis=1)
    overlap = members @ members.T / sizes[:, None]
    directions = texts / np.sqrt(np.maximum(texts.sum(axis=1, keepdims=True), 1))
    context = members @ texts
    for row, phrase in enumerate(phrases):
        context[row, [*phrase]] = 0
    context /= np.maximum(context.sum(axis=1, keepdims=True), 1)
    return {
        "tf-idf": sizes * np.array([rarity[[*phrase]].mean() for phrase in phrases]),
        "length": np.array([len(phrase) for phrase in phrases], np.float32),
        # The mean cosine between unit vectors and their centroid is the centroid's length.
        "tightness": np.linalg.norm(members @ directions, axis=1) / sizes,
        "entropy": _entropy(overlap),
        "independence": _entropy(context),
    }


def _clusters(members: Floats, order: Ints) -> list[tuple[int, int]]:
    """Phrases that name a cluster, each with the phrase whose texts that cluster holds."""
    sizes = members.sum(axis=1)
    overlap = members @ members.T / np.maximum.outer(sizes, sizes)
    clusters: list[int] = []
    names = []
    for phrase in order.tolist():
        same = [cluster for cluster in clusters if overlap[phrase, cluster] >= _SAME_CLUSTER]
        if not same:
            if len(clusters) == CLUSTERS:
                break
            clusters.append(phrase)
        names.append((phrase, same[0] if same else phrase))
    return names


def _entropy(shares: Floats) -> Floats:
    """Of each row. SciPy has this, in a module that would slow every command's start."""
    entropy: Floats = -(shares * np.log(np.where(shares > 0, shares, 1))).sum(axis=1)
    return entropy
