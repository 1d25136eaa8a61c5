"""The ways to choose neighbours and to score their words, by name, and the plainest of them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tagkin.errors import TagkinError
from tagkin.ranking.blend import blend
from tagkin.ranking.blend.neighbour_groups import varied_neighbours
from tagkin.ranking.blend.signals import NEIGHBOURS
from tagkin.ranking.collection import Neighbours
from tagkin.ranking.context import RankingContext, Scores
from tagkin.ranking.papers.annosearch import AnnoSearchOptions, annosearch
from tagkin.ranking.papers.conceptrank import ConceptRankOptions, conceptrank
from tagkin.ranking.papers.consistency import ConsistencyOptions, consistency
from tagkin.ranking.papers.frequency import if_ikf, prominence
from tagkin.ranking.papers.refiners import RefinerOptions, text2vis, text_first, visual_first


def votes(context: RankingContext, neighbours: Neighbours) -> Scores:
    """The share of the neighbours that carry the word, with closer ones counting for more."""
    weights = np.exp(10 * (neighbours.similarity - 1))
    words = neighbours.carried()
    share = (weights @ neighbours.words)[words] / max(weights.sum(), 1e-30)
    return Scores(words, share, {"votes": share})


def zero_shot(context: RankingContext, neighbours: Neighbours) -> Scores:
    """The cosine between the photo and "a photo of WORD."."""
    if context.collection.encode_words is None:
        raise TagkinError("zero-shot needs an encoder that reads words, such as the default one.")
    space = context.collection.space
    cosine = space.vectors @ context.photo.vector
    return Scores(space.words, cosine, {"text": cosine})


def commonest(context: RankingContext, neighbours: Neighbours) -> Scores:
    """The share of the library's photos that carry the word, whatever this photo shows."""
    counts = context.collection.lexicon.counts
    words = np.flatnonzero(counts)
    share = np.minimum(counts[words] / max(context.collection.snapshot.voters, 1), 1)
    return Scores(words, share, {"share": share})


class Method(NamedTuple):
    rank: Callable[[RankingContext, Neighbours], Scores]
    neighbours: int = 100
    refine: str = "visual-first"  # what "auto" stands for


METHODS = {
    "blend": Method(blend, NEIGHBOURS, "varied"),
    "votes": Method(votes),
    "zero-shot": Method(zero_shot, 10, "none"),
    "consistency": Method(consistency),
    "conceptrank": Method(conceptrank),
    "annosearch": Method(annosearch),
    "prominence": Method(prominence),
    "if-ikf": Method(if_ikf),
    "commonest": Method(commonest, 1, "none"),
}

# How neighbours are chosen. Until there is feedback, each gives the nearest.
REFINERS: dict[str, Callable[[RankingContext, int], Neighbours]] = {
    "none": RankingContext.nearest,
    "varied": varied_neighbours,
    "visual-first": visual_first,
    "text-first": text_first,
    "text2vis": text2vis,
}


@dataclass(frozen=True, kw_only=True)
class Options(ConceptRankOptions, RefinerOptions, AnnoSearchOptions, ConsistencyOptions):
    """Every choice that shapes a suggestion. A wrong value raises a `TagkinError`."""

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_name("method", self.method, METHODS)
        _check_name("way to refine", self.refine, ["auto", *REFINERS])


def _check_name(kind: str, name: str, known: Iterable[str]) -> None:
    if name not in known:
        raise TagkinError(f"Unknown {kind} {name!r}. Choose from: {', '.join(known)}.")
