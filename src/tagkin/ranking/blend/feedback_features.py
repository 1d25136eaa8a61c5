"""What the user's verdicts on some words say about all the others.

A verdict teaches as much as it surprises: ticking a word that scored 0.99 says nothing new.
"""

import numpy as np

from tagkin.ranking.blend.model import logistic
from tagkin.ranking.blend.signals import Evidence, closeness
from tagkin.ranking.collection import Collection, Neighbours
from tagkin.ranking.context import Judged
from tagkin.ranking.matrices import picked
from tagkin.records import Floats, Ints, Keyword
from tagkin.store.nearest import best
from tagkin.vocabulary import why_withheld

FEEDBACK_FEATURES = ("generosity", "in the library", "among neighbours", "akin")
_MOST_JUDGED = 100
_MOST_READ = 3  # accepted words that are looked up in the text tower
_UNRELATED = 0.15  # the cosine between the meanings of two words that have nothing in common
_WELL_KNOWN = 10  # carriers at which a word's use says as much as its text


def feedback_features(
    collection: Collection,
    judged: Judged,
    neighbours: Neighbours,
    evidence: Evidence,
    log_odds: Floats,
) -> Floats:
    """`LESSONS` x words. All are zero without feedback."""
    words = evidence.words
    among = np.isin(judged.words, words)
    places = np.searchsorted(words, judged.words[among])
    expected = logistic(log_odds[places])
    surprise = judged.grades[among] - expected
    kept = best(np.abs(surprise), _MOST_JUDGED)
    places, expected, surprise = places[kept], expected[kept], surprise[kept]
    doubt = expected * (1 - expected)
    # A word that the library has never used tells nothing about how generous this user is.
    used = evidence.counts[places] > 0

    found = np.zeros((len(FEEDBACK_FEATURES), len(words)), np.float32)
    found[0] = surprise[used].sum() / (doubt[used].sum() + 3)
    if used.any():
        found[1] = evidence.library_signals.conditioned(places, surprise / np.sqrt(doubt + 0.02))
        found[2] = _among_neighbours(neighbours, evidence, places, surprise)
    vectors, strength = _read(collection, judged, evidence, places, surprise)
    if len(vectors):
        akin = strength[:, None] * np.maximum(collection.space.likeness(vectors) - _UNRELATED, 0)
        room = np.logaddexp(0, -log_odds)
        found[3] = picked(akin.max(axis=0), evidence.library_signals.text_rows) * room
    return found


def _among_neighbours(
    neighbours: Neighbours, evidence: Evidence, places: Ints, surprise: Floats
) -> Floats:
    """Regress each word on the judged ones, over photos like this one."""
    weights = closeness(neighbours.similarity)
    known = evidence.carried[:, places].toarray()
    known -= weights @ known
    weighted = known.T * weights
    slopes = np.linalg.solve(weighted @ known + 0.1 * np.eye(len(places)), surprise)
    shift, share = np.stack([slopes @ weighted, weights]).astype(np.float32) @ evidence.carried
    lesson: Floats = shift / np.sqrt(share + 0.02)
    return lesson


def _read(
    collection: Collection, judged: Judged, evidence: Evidence, places: Ints, surprise: Floats
) -> tuple[Floats, Floats]:
    """Vectors for the accepted words that the library knows least of, and a weight for each."""
    space = collection.space
    rows = evidence.library_signals.text_rows[places]
    strength = np.maximum(surprise, 0) * (rows >= 0) / (1 + evidence.counts[places] / _WELL_KNOWN)
    chosen = best(strength, min(_MOST_READ, int(np.count_nonzero(strength > 0.05))))
    vectors, strength = space.vectors[rows[chosen]], strength[chosen]
    typed = [
        (text, grade)
        for text, grade in judged.unknown.items()
        if grade and not why_withheld(Keyword((text,)))
    ][-_MOST_READ:]
    if typed and collection.encode_words:
        texts, grades = zip(*typed, strict=True)
        vectors = np.vstack([vectors, collection.encode_words(texts)])
        strength = np.concatenate([strength, np.array(grades, np.float32)])
    return vectors, strength
