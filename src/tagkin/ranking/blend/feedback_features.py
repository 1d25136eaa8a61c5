"""What the user's verdicts on some words say about all the others.

A verdict teaches as much as it surprises: ticking a word that scored 0.99 says nothing new.
"""

import numpy as np

from tagkin.ranking.blend.signals import Evidence, closeness
from tagkin.ranking.context import RankingContext
from tagkin.ranking.matrices import logistic, picked
from tagkin.ranking.recognition.ticks import Verdicts
from tagkin.ranking.recognition.words import new_to_library
from tagkin.records import Floats, Ints
from tagkin.store.nearest import best

_MOST_JUDGED = 100
_MOST_COMPARED = 3  # accepted words whose meanings are compared with all others
_WELL_KNOWN = 10  # carriers at which a word's use says as much as its text


def feedback_features(
    context: RankingContext, evidence: Evidence, log_odds: Floats, verdicts: Verdicts
) -> dict[str, Floats]:
    """Each feature's value for each word, by name. `log_odds` are the scores before feedback."""
    words, (judged, grades) = evidence.words, context.judged
    among = np.isin(judged, words)
    places = np.searchsorted(words, judged[among])
    expected = logistic(log_odds[places])
    surprise = grades[among] - expected
    kept = best(np.abs(surprise), _MOST_JUDGED)
    places, expected, surprise = places[kept], expected[kept], surprise[kept]
    doubt = expected * (1 - expected)
    # A word that the library has never used tells nothing about how generous this user is.
    used = evidence.counts[places] > 0

    generosity, in_library, among_neighbours, akin = np.zeros((4, len(words)), np.float32)
    generosity[:] = surprise[used].sum() / (doubt[used].sum() + 3)
    if used.any():
        in_library = evidence.library.conditioned(places, surprise / np.sqrt(doubt + 0.02))
        among_neighbours = _among_neighbours(evidence, places, surprise)
    vectors, strength = _accepted_vectors(context, evidence, places, surprise)
    if context.collection.encode_words:
        new, novelty = new_to_library(context, verdicts, _MOST_COMPARED)
        vectors, strength = np.vstack([vectors, new]), np.concatenate([strength, novelty])
    if len(vectors):
        collection = context.collection
        likeness = collection.space.likeness(vectors) - collection.calibration.unrelated
        closest = (strength[:, None] * np.maximum(likeness, 0)).max(axis=0)
        akin = picked(closest, evidence.library.text_rows) * np.logaddexp(0, -log_odds)
    return {
        "generosity": generosity,
        "in the library": in_library,
        "among neighbours": among_neighbours,
        "akin": akin,
    }


def _among_neighbours(evidence: Evidence, places: Ints, surprise: Floats) -> Floats:
    """Regress each word on the judged ones, over photos like this one."""
    weights = closeness(evidence.neighbours.similarity)
    known = evidence.carried[:, places].toarray()
    known -= weights @ known
    weighted = known.T * weights
    slopes = np.linalg.solve(weighted @ known + 0.1 * np.eye(len(places)), surprise)
    shift, share = np.stack([slopes @ weighted, weights]).astype(np.float32) @ evidence.carried
    feature: Floats = shift / np.sqrt(share + 0.02)
    return feature


def _accepted_vectors(
    context: RankingContext, evidence: Evidence, places: Ints, surprise: Floats
) -> tuple[Floats, Floats]:
    """Vectors for the accepted words that the library knows least of, and a weight for each."""
    space = context.collection.space
    rows = evidence.library.text_rows[places]
    strength = np.maximum(surprise, 0) * (rows >= 0) / (1 + evidence.counts[places] / _WELL_KNOWN)
    chosen = best(strength, min(_MOST_COMPARED, int(np.count_nonzero(strength > 0.05))))
    return space.vectors[rows[chosen]], strength[chosen]
