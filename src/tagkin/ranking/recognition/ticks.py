"""What verdicts on some senses say about the rest, where no library knows better."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from tagkin.ranking.matrices import products
from tagkin.ranking.recognition.matching import SCALE
from tagkin.ranking.recognition.signals import Signals
from tagkin.ranking.senses import Senses
from tagkin.records import Floats, Ints, Regions
from tagkin.store.nearest import best, commonest
from tagkin.store.vectors import unit

_MOST_COMPARED = 5  # accepted senses, and rejected ones, whose meanings are compared with all
_MOST_SETTLING = 50  # accepted senses whose rivals are looked for
_MOST_CONTESTED = 200  # among this many of the likeliest
_UNRELATED = 0.15  # the cosine between meanings that have nothing in common
_BLUR = 2.5  # differences of a match within which two regions suit a sense alike
_SETTLED = (0.2, 0.6), (1, 0.03)  # from the overlap of two rivals' regions to the loser's share
_UNWANTED = (0, 0.3), (0.5, 0.02)  # from prominence to the chance that a right word is rejected


class Verdicts(NamedTuple):
    senses: Ints
    grades: Floats
    typed: Floats  # the embeddings of accepted words that are no sense


class VerdictEffects(NamedTuple):
    """What verdicts say of each shortlisted sense."""

    signals: Signals  # for the fitted weights
    factor: Floats  # what its chance is multiplied by, for being a rival or under a rejected sense


def effects_of(
    senses: Senses,
    shortlist: Ints,
    regions: Regions,
    first: tuple[Floats, Floats],
    verdicts: Verdicts,
) -> VerdictEffects:
    """`first` holds every sense's chance and prominence before the verdicts."""
    (chance, prominence), (judged, grades, typed) = first, verdicts
    narrow, broad = senses.taxonomy.broader.T

    def passed_on(values: Floats, sources: Ints, targets: Ints) -> Floats:
        passed = np.zeros(len(senses), np.float32)
        np.maximum.at(passed, targets, values[sources])
        return passed

    def akin(strength: Floats, further: Floats) -> Floats:
        some = judged[senses.has_vector(judged) & (strength[judged] > 0.05)]
        some = some[best(strength[some], _MOST_COMPARED)]
        vectors = np.vstack([senses.vectors(some), further])
        weights = np.concatenate([strength[some], np.ones(len(further), np.float32)])
        close = np.maximum(_likeness(senses, shortlist, vectors) - _UNRELATED, 0)
        closest: Floats = (weights[:, None] * close).max(axis=0, initial=0) * 3
        return closest

    # A rejected word may be wrong, or right and unwanted. That is likelier of `mammal` than of the
    # subject, and of anything from someone who rejects most of what is likely.
    expected = chance[judged].clip(max=0.9)
    generosity = min((grades.sum() + 4) / (expected.sum() + 4), 1)
    unwanted = np.interp(prominence[judged], *_UNWANTED).clip(1 - generosity * 1.25)
    accepted, wrong = np.zeros((2, len(senses)), np.float32)
    accepted[judged] = grades
    accepted = np.maximum(accepted, passed_on(accepted, narrow, broad))
    wrong[judged] = (accepted[judged] == 0) * (1 - unwanted / (1 - expected * (1 - unwanted)))

    # A verdict teaches as much as it surprises.
    surprise = accepted * (1 - chance * generosity)
    liked = akin(surprise, typed)
    room = -np.log(np.maximum(chance[shortlist], 1e-3)) / 3
    signals: Signals = {
        "like an accepted word": liked,
        "like an accepted word, and unlikely": liked * room,
        "like a rejected word": akin(wrong, typed[:0]),
        "under an accepted word": passed_on(surprise, broad, narrow)[shortlist],
        "over a rejected word": passed_on(wrong * chance, narrow, broad)[shortlist],
        "evoked": passed_on(accepted, *senses.taxonomy.evokes.T)[shortlist] * room,
    }
    settling = judged[grades > 0][-_MOST_SETTLING:]
    contested = _contested(senses, regions, commonest(chance, _MOST_CONTESTED), settling)
    factor = (1 - passed_on(wrong, broad, narrow)) * np.interp(contested, *_SETTLED)
    return VerdictEffects(signals, factor[shortlist].astype(np.float32))


def _likeness(senses: Senses, shortlist: Ints, vectors: Floats) -> Floats:
    """Vectors x shortlist: the cosines between their meanings."""
    if not len(vectors):
        return np.empty((0, len(shortlist)), np.float32)
    centre = senses.centre
    asked = np.vstack([unit(vectors - centre), centre])
    rest = senses.vectors(shortlist[len(senses.everyday) :])
    found = np.hstack([products(some, asked) for some in (senses.everyday_vectors, rest)])
    lengths = np.sqrt(np.maximum(1 - 2 * found[-1] + centre @ centre, 1e-6))
    cosines: Floats = (found[:-1] - (asked[:-1] @ centre)[:, None]) / lengths
    return cosines


def _contested(senses: Senses, regions: Regions, likely: Ints, accepted: Ints) -> Floats:
    """How far each sense is a rival's name for the same regions as an accepted one.

    So `stork` settles `pelican`, but `dog` leaves alone the cat beside it.
    """
    both = np.union1d(accepted, likely)
    both = both[senses.has_vector(both)]
    parts = senses.vectors(both) @ regions.vectors.T * SCALE
    focus = unit(np.exp((parts - parts.max(axis=1, keepdims=True)) / _BLUR))
    ours = np.isin(both, accepted)
    overlap = focus[ours] @ focus.T * senses.rivals(both)[ours]
    contested = np.zeros(len(senses), np.float32)
    contested[both] = overlap.max(axis=0, initial=0)
    return contested
