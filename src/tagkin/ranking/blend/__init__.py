"""The default method: the chance that the user would give this photo each word."""

from typing import NamedTuple

import numpy as np

from tagkin.ranking.blend.familiarity import ESTABLISHED, familiarity, likeness, vote_weights
from tagkin.ranking.blend.feedback_features import feedback_features
from tagkin.ranking.blend.model import model_of, shipped_weights
from tagkin.ranking.blend.neighbour_groups import with_group_weights
from tagkin.ranking.blend.region_features import region_features
from tagkin.ranking.blend.shoot import with_shoot
from tagkin.ranking.blend.signals import Evidence, columns
from tagkin.ranking.cache import cached
from tagkin.ranking.collection import Neighbours
from tagkin.ranking.context import RankingContext, Scores
from tagkin.ranking.facts import with_facts
from tagkin.ranking.matrices import log_odds_of, logistic
from tagkin.ranking.recognition.words import Seen, seen_words, verdicts_of
from tagkin.records import Flags, Floats

_DAMPING = 0.8  # one fit for all words is too sure at the top where keywording is erratic
_CLOSEST = 30  # neighbours that vote directly in a tiny library
_TINY_LIBRARY = 40  # photos at which those votes count for half
_SUBJECT_LEFT_OUT = 0.3  # how often an owner has another word for a photo's subject, or none
_NEW_AT_HOME = 0.1  # on a familiar photo, how often a fitting word that was never used is wanted
_SMALL_LIBRARY = 400  # photos at which a subject that the library would not name keeps half
_SUBJECT = (0.4, 0.85)  # over this range of prominence, a word comes to count as the subject
_LEFT_OUT, _LEFT_OUT_IF_LARGE = 0.6, 0.9  # of the fitting words that a library does not propose


class _FromLibrary(NamedTuple):
    """The library's view of its own words, before feedback."""

    evidence: Evidence
    parts: dict[str, Floats]  # log-odds, as if the photo were like the library's
    reach: float  # how far they apply to it
    home: float  # how far they leave no need of other words


def blend(context: RankingContext, neighbours: Neighbours) -> Scores:
    """Score every word. The parts are log-odds, and add up to the log-odds of the score."""
    library, seen = _from_library(context, neighbours), _seen_at_first(context)
    verdicts = verdicts_of(context) if context.feedback.grades else None
    seen_now = seen if verdicts is None else seen_words(context, verdicts)
    evidence = library.evidence
    unused = np.isin(seen_now.words, evidence.words, invert=True, kind="table")
    words = np.sort(np.append(evidence.words, seen_now.words[unused]))  # `union1d` is slower
    places = np.searchsorted(words, evidence.words)
    used = np.zeros(len(words), bool)
    used[places] = evidence.counts > 0

    def spread(values: Floats) -> Floats:
        """From the library's words to all, with nothing for those that it has not used."""
        wide = np.zeros(len(words), np.float32)
        wide[places] = values
        return wide * used

    # On an unfamiliar photo the library's words fade, and what the model sees takes their place.
    parts = {name: spread(part) for name, part in library.parts.items()}
    familiar = np.sum([*parts.values()], axis=0)
    from_library = logistic(familiar) * used * max(library.reach, 0.02)

    def with_model(view: Seen) -> Floats:
        chance, prominence, _ = view.of(words)
        from_model = chance * _wanted(context, library, used, prominence)
        return log_odds_of(from_library + from_model * (1 - from_library))

    log_odds = with_model(seen)
    parts["novelty"] = (log_odds - familiar) * used
    parts["text"] += log_odds * ~used
    if verdicts is not None:
        features = feedback_features(context, evidence, log_odds[places], verdicts)
        taught = _weighed("ticks", features)
        first, log_odds = log_odds, with_model(seen_now) + spread(taught)
        parts["ticks"] = log_odds - first
    scores = Scores(words, logistic(log_odds), parts, precedence=seen_now.of(words)[2])
    scores = with_facts(context, scores)
    return with_shoot(context, scores) if context.shoot else scores


_seen_at_first = cached(seen_words)


def _weighed(stage: str, features: dict[str, Floats]) -> Floats:
    return shipped_weights(stage, tuple(features)) @ np.array([*features.values()], np.float32)


def _wanted(
    context: RankingContext, library: _FromLibrary, used: Flags, prominence: Floats
) -> Floats:
    """The chance that the owner wants a word that fits, although the library does not say so."""
    asked_for = context.options.vocabulary not in ("open", "library")
    habit = np.where(used, 1, 0 if asked_for else 1 - _NEW_AT_HOME).astype(np.float32)
    wanted: Floats = 1 - library.home * habit
    voters = context.collection.snapshot.voters
    small = 1 / (1 + (voters / _SMALL_LIBRARY) ** 2)
    # An owner who has begun to keyword such photos gives only some of the words that fit.
    begun = 0 if asked_for else library.reach * voters / (voters + ESTABLISHED)
    wanted *= 1 - begun * (_LEFT_OUT * small + _LEFT_OUT_IF_LARGE * (1 - small))
    # A small library has had few occasions to name this subject, so its silence means little.
    named = small * (1 - begun * _SUBJECT_LEFT_OUT)
    return wanted.clip(np.interp(prominence, _SUBJECT, (0, named)).astype(np.float32))


@cached
def _from_library(context: RankingContext, neighbours: Neighbours) -> _FromLibrary:
    collection = context.collection
    evidence = Evidence(collection, context.photo, neighbours)
    parts = evidence.parts(model_of(collection).weights(columns()))
    if features := region_features(context, evidence, np.sum([*parts.values()], axis=0)):
        parts["regions"] = _weighed("regions", features)
    damping = np.where(np.sum([*parts.values()], axis=0) > 0, _DAMPING, 1).astype(np.float32)
    parts = {name: part * damping for name, part in parts.items()}
    steps = {"learned": logistic(np.sum([*parts.values()], axis=0))}

    # A tiny library cannot fit weights, but a close photo in it still has its vote.
    voters = collection.snapshot.voters
    alike = likeness(context, collection.snapshot.vectors(neighbours.photos.ids[:_CLOSEST]))
    vote = vote_weights(context, alike).astype(np.float32)
    direct = vote @ evidence.carried[:_CLOSEST] / (1 + vote.sum())
    steps["neighbours"] = np.maximum(steps["learned"], direct / (1 + (voters / _TINY_LIBRARY) ** 2))
    steps["crowds"] = with_group_weights(context, neighbours, evidence.carried, steps["neighbours"])

    log_odds = log_odds_of(np.stack([*steps.values()]))
    for name, change in zip([*steps][1:], np.diff(log_odds, axis=0), strict=True):
        parts[name] = parts.get(name, 0) + change
    return _FromLibrary(evidence, parts, *familiarity(context, alike))
