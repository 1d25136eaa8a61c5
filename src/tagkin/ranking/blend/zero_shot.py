"""What the model sees for itself, and how far to trust the library instead.

The cosines here are SigLIP 2's.
"""

import numpy as np

from tagkin.ranking.blend.model import logistic
from tagkin.ranking.blend.signals import Evidence
from tagkin.ranking.context import RankingContext
from tagkin.ranking.matrices import picked, products
from tagkin.records import Floats
from tagkin.store.nearest import spread
from tagkin.store.vectors import unit

_BEHIND_THE_BEST = 62.0
_ABOVE_USUAL = 14.0
_COMMONNESS = np.array([0, 0, 0.9, 2], np.float32)  # the user's words, then the built-in grades
_BASE = -2.4

# Between these likenesses to its nearest kin, a photo goes from strange to within the library's
# reach, and from new ground to home ground.
_REACH = (0.12, 0.42)
_HOME = (0.25, 0.5)
_EVEN_SAY = 0.68  # at this likeness, a word of one photo has an even chance on the other
_ESTABLISHED = 15  # photos at which a library's habits count for half


def zero_shot_chances(context: RankingContext, evidence: Evidence) -> Floats:
    """The chance that each word fits, by its text alone."""
    collection, cosine = context.collection, evidence.cosine
    space, commonness = collection.space, collection.lexicon.commonness[evidence.words]
    if not len(space.words):
        return np.zeros(len(cosine), np.float32)
    rows = evidence.library_signals.text_rows
    usual = picked(collection.kept("usual", lambda: space.vectors @ context.usual_centre), rows)
    above_usual = (cosine - usual) / np.linalg.norm(context.query.vector - context.usual_centre)
    leaders = np.partition(cosine[commonness > 0], -5)[-5:].mean()
    log_odds = _BEHIND_THE_BEST * (cosine - leaders) + _ABOVE_USUAL * above_usual
    # Where even the best words hardly match, as in noise, leading means nothing.
    log_odds += _BASE + _COMMONNESS[commonness] + 60 * min(leaders - 0.07, 0)
    chance: Floats = 0.95 * logistic(log_odds) * (rows >= 0)
    return chance


def likeness(context: RankingContext, vectors: Floats) -> Floats:
    """How like the photo these are, measured from the centre of photos at large.

    From its own centre, a library of nothing but beaches would find a cat no stranger than one
    more beach.
    """
    vector, centre = context.query.vector, context.usual_centre
    direction = unit(vector - centre)
    plain, along, inward = products(vectors, np.stack([vector, direction, centre]))
    alike: Floats = np.minimum(plain, (along - centre @ direction) / spread(inward, centre))
    return alike


def say_of(alike: Floats) -> Floats:
    """How much one photo's word weighs against knowing nothing, by its likeness."""
    say: Floats = np.exp(7 * (alike - _EVEN_SAY)) * (alike > _REACH[1])
    return say


def familiarity(alike: Floats, voters: int) -> tuple[float, float]:
    """How far the library's words reach this photo, and how far they leave no need of others."""
    if not len(alike):
        return 0.0, 0.0
    nearest = np.sort(alike)[-3:]
    established = voters / (voters + _ESTABLISHED)
    return _ramp(nearest[-1], *_REACH), _ramp(nearest.mean(), *_HOME) * established


def _ramp(value: float, low: float, high: float) -> float:
    step = min(max((float(value) - low) / (high - low), 0.0), 1.0)
    return step * step * (3 - 2 * step)
