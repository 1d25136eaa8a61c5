"""The pipeline's parts by name, and the pipeline itself."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeVar

from tagkin.errors import TagkinError
from tagkin.ranking.baselines import votes, zero_shot
from tagkin.ranking.blend import blend
from tagkin.ranking.blend.fit import NEIGHBOURS
from tagkin.ranking.blend.neighbour_groups import varied_neighbours
from tagkin.ranking.collection import Neighbours
from tagkin.ranking.context import Ranker, RankingContext, Scores
from tagkin.ranking.options import Options
from tagkin.ranking.papers.annosearch import annosearch
from tagkin.ranking.papers.conceptrank import conceptrank
from tagkin.ranking.papers.consistency import consistency
from tagkin.ranking.papers.frequency import if_ikf, prominence
from tagkin.ranking.papers.refiners import text2vis, text_first, visual_first

T = TypeVar("T")
Refiner = Callable[[RankingContext, int], Neighbours]


@dataclass(frozen=True)
class Method:
    rank: Ranker
    neighbours: int
    refine: str  # what "auto" stands for


METHODS: dict[str, Method] = {
    "blend": Method(blend, NEIGHBOURS, "varied"),
    "votes": Method(votes, 100, "visual-first"),
    "zero-shot": Method(zero_shot, 10, "none"),
    "consistency": Method(consistency, 100, "visual-first"),
    "conceptrank": Method(conceptrank, 100, "visual-first"),
    "annosearch": Method(annosearch, 100, "visual-first"),
    "prominence": Method(prominence, 100, "visual-first"),
    "if-ikf": Method(if_ikf, 100, "visual-first"),
}

# How neighbours are chosen. Until there is feedback, each gives the nearest.
REFINERS: dict[str, Refiner] = {
    "none": RankingContext.nearest,
    "varied": varied_neighbours,
    "visual-first": visual_first,
    "text-first": text_first,
    "text2vis": text2vis,
}


def parts_for(options: Options) -> tuple[Method, Refiner]:
    method = _named("method", METHODS, options.method)
    refiners = {"auto": REFINERS[method.refine], **REFINERS}
    return method, _named("way to refine", refiners, options.refine)


def annotate(context: RankingContext) -> tuple[Neighbours, Scores]:
    """Choose the neighbours, then score their words."""
    method, refiner = parts_for(context.options)
    neighbours = refiner(context, context.options.neighbours or method.neighbours)
    return neighbours, method.rank(context, neighbours)


def _named(kind: str, parts: Mapping[str, T], name: str) -> T:
    if name not in parts:
        raise TagkinError(f"Unknown {kind} {name!r}. Choose from: {', '.join(parts)}.")
    return parts[name]
