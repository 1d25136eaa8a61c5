"""What a photo's regions add to the library's view of its words.

A library stores no regions, so it cannot fit these weights for itself: the shipped ones serve all.
"""

import numpy as np

from tagkin.ranking.blend.signals import Evidence
from tagkin.ranking.context import RankingContext
from tagkin.ranking.recognition.words import own_signals_of
from tagkin.records import Floats

_AGREED = 0.3  # from this agreement of a word's text with its photos, the regions count in full


def region_features(context: RankingContext, evidence: Evidence) -> dict[str, Floats]:
    """Each feature's value for each word, by name. None without the default model's regions."""
    if not (context.photo.regions and context.collection.usual_centre.any()):
        return {}
    # A product code or a camera's name cannot be seen, so it loses nothing by matching no region.
    meaningful = np.clip(evidence.view.agreement / _AGREED, 0, 1)
    signals = own_signals_of(context, evidence.words)
    return {name: values * meaningful for name, values in signals.items()}
