"""How like a photo the library's are, and so how far to trust their words."""

import numpy as np

from tagkin.ranking.context import RankingContext
from tagkin.ranking.matrices import products
from tagkin.records import Floats
from tagkin.store.nearest import spread
from tagkin.store.vectors import unit

ESTABLISHED = 15  # photos at which a library's habits count for half


def likeness(context: RankingContext, vectors: Floats) -> Floats:
    """How like the photo these are, measured from the centre of photos at large.

    From its own centre, a library of nothing but beaches would find a cat no stranger than one
    more beach.
    """
    vector, centre = context.photo.vector, context.collection.usual_centre
    direction = unit(vector - centre)
    plain, along, inward = products(vectors, np.stack([vector, direction, centre]))
    alike: Floats = np.minimum(plain, (along - centre @ direction) / spread(inward, centre))
    return alike


def vote_weights(context: RankingContext, alike: Floats) -> Floats:
    """How much one photo's word weighs against knowing nothing, by its `likeness`."""
    scale = context.collection.calibration
    weights: Floats = np.exp(7 * (alike - scale.even_vote)) * (alike > scale.reach[1])
    return weights


def familiarity(context: RankingContext, alike: Floats) -> tuple[float, float]:
    """How far the library's words apply to this photo, and how far they leave no need of others."""
    if not len(alike):
        return 0.0, 0.0
    scale, voters = context.collection.calibration, context.collection.snapshot.voters
    nearest = np.sort(alike)[-3:]
    established = voters / (voters + ESTABLISHED)
    return _ramp(nearest[-1], *scale.reach), _ramp(nearest.mean(), *scale.home) * established


def _ramp(value: float, low: float, high: float) -> float:
    step = min(max((float(value) - low) / (high - low), 0.0), 1.0)
    return step * step * (3 - 2 * step)
