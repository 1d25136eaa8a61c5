"""What the model sees for itself, and how far to trust the library instead."""

import numpy as np

from tagkin.ranking.blend.model import logistic
from tagkin.ranking.blend.signals import Evidence
from tagkin.ranking.cache import cached
from tagkin.ranking.collection import Collection
from tagkin.ranking.context import RankingContext
from tagkin.ranking.matrices import picked, products
from tagkin.records import Floats
from tagkin.store.nearest import spread
from tagkin.store.vectors import unit

_COMMONNESS = np.array([0, 0, 0.9, 2], np.float32)  # the user's words, then the built-in grades
_ESTABLISHED = 15  # photos at which a library's habits count for half


def zero_shot_chances(context: RankingContext, evidence: Evidence) -> Floats:
    """The chance that each word fits, by its text alone."""
    collection, cosine, rows = context.collection, evidence.view.cosine, evidence.library.text_rows
    if not len(collection.space.words):
        return np.zeros(len(cosine), np.float32)
    scale, commonness = collection.calibration, collection.lexicon.commonness[evidence.words]
    above_usual = cosine - picked(_usual_cosines(collection), rows)
    above_usual /= np.linalg.norm(context.photo.vector - collection.usual_centre)
    leaders = np.partition(cosine[commonness > 0], -5)[-5:].mean()
    log_odds = scale.behind_best * (cosine - leaders) + scale.above_usual * above_usual
    log_odds += scale.base + _COMMONNESS[commonness] + 60 * min(leaders - scale.faint, 0)
    chance: Floats = 0.95 * logistic(log_odds) * (rows >= 0)
    return chance


@cached
def _usual_cosines(collection: Collection) -> Floats:
    return collection.space.vectors @ collection.usual_centre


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
    established = voters / (voters + _ESTABLISHED)
    return _ramp(nearest[-1], *scale.reach), _ramp(nearest.mean(), *scale.home) * established


def _ramp(value: float, low: float, high: float) -> float:
    step = min(max((float(value) - low) / (high - low), 0.0), 1.0)
    return step * step * (3 - 2 * step)
