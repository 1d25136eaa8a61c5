"""What a photo's regions add to the library's view of its words.

A library stores no regions, so it cannot fit these weights for itself: the shipped ones serve all.
"""

import numpy as np

from tagkin.ranking.blend.profile import folded
from tagkin.ranking.blend.signals import Evidence
from tagkin.ranking.context import RankingContext
from tagkin.ranking.recognition.words import own_signals_of
from tagkin.records import Floats
from tagkin.store.nearest import best
from tagkin.store.vectors import unpack_regions

_AGREED = 0.3  # from this agreement of a word's text with its photos, the regions count in full
_LEADERS = 100  # the likeliest words, whose photos are compared with the regions


def region_features(
    context: RankingContext, evidence: Evidence, log_odds: Floats
) -> dict[str, Floats]:
    """Each feature's value for each word, by name. None without the default model's regions."""
    if not (context.photo.regions and context.collection.usual_centre.any()):
        return {}
    # A product code or a camera's name cannot be seen, so it loses nothing by matching no region.
    meaningful = np.clip(evidence.view.agreement / _AGREED, 0, 1)
    signals = own_signals_of(context, evidence.words)
    features = {name: values * meaningful for name, values in signals.items()}

    # Whether some part of the photo stands out from the rest toward the word's own photos.
    vectors, areas = unpack_regions(context.photo.regions, len(context.photo.vector))
    leaders = best(log_odds, _LEADERS)
    toward = folded(vectors - areas @ vectors) @ evidence.library.prototypes(leaders).T
    leading, standing_out = np.zeros((2, len(log_odds)), np.float32)
    leading[leaders] = evidence.counts[leaders] / (evidence.counts[leaders] + 3)
    standing_out[leaders] = np.sort(toward, axis=0)[-3:].mean(axis=0) * 6
    return features | {"leading": leading, "like its photos": standing_out * leading}
