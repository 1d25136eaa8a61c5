"""The default method: the chance that the user would give this photo each word."""

import numpy as np

from tagkin.ranking.blend.feedback_features import feedback_features
from tagkin.ranking.blend.model import log_odds_of, logistic, model_of, shipped_weights
from tagkin.ranking.blend.neighbour_groups import with_group_weights
from tagkin.ranking.blend.signals import Evidence, columns
from tagkin.ranking.blend.zero_shot import familiarity, likeness, vote_weights, zero_shot_chances
from tagkin.ranking.cache import cached
from tagkin.ranking.collection import Neighbours
from tagkin.ranking.context import RankingContext, Scores
from tagkin.records import Floats

_DAMPING = 0.8  # one fit for all words is too sure at the top where keywording is erratic
_CLOSEST = 30  # neighbours that vote directly in a tiny library
_TINY_LIBRARY = 40  # photos at which those votes count for half
_NEW_AT_HOME = 0.1  # on a familiar photo, how often a fitting word that was never used is wanted
_SHOOT_WEIGHT = 2  # a verdict given just now, on the same shoot, outweighs an old keyword
_HOUR = 3600


def blend(context: RankingContext, neighbours: Neighbours) -> Scores:
    """Score every word. The parts are log-odds, and add up to the log-odds of the score."""
    evidence, parts = _before_feedback(context, neighbours)
    log_odds = np.sum([*parts.values()], axis=0)
    if context.feedback.grades:
        features = feedback_features(context, evidence, log_odds)
        weights = shipped_weights("ticks", tuple(features))
        parts = parts | {"ticks": weights @ np.array([*features.values()], np.float32)}
        log_odds = log_odds + parts["ticks"]
    scores = Scores(evidence.words, logistic(log_odds), parts)
    return _with_shoot(context, scores) if context.shoot else scores


@cached
def _before_feedback(
    context: RankingContext, neighbours: Neighbours
) -> tuple[Evidence, dict[str, Floats]]:
    collection = context.collection
    evidence = Evidence(collection, context.photo, neighbours)
    parts = evidence.parts(model_of(collection).weights(columns()))
    damping = np.where(np.sum([*parts.values()], axis=0) > 0, _DAMPING, 1).astype(np.float32)
    parts = {name: part * damping for name, part in parts.items()}
    used = evidence.counts > 0
    steps = {"learned": logistic(np.sum([*parts.values()], axis=0))}

    # A tiny library cannot fit weights, but a close photo in it still has its vote.
    voters = collection.snapshot.voters
    alike = likeness(context, collection.snapshot.vectors(neighbours.photos.ids[:_CLOSEST]))
    vote = vote_weights(context, alike).astype(np.float32)
    direct = vote @ evidence.carried[:_CLOSEST] / (1 + vote.sum())
    steps["neighbours"] = np.maximum(steps["learned"], direct / (1 + (voters / _TINY_LIBRARY) ** 2))
    steps["crowds"] = with_group_weights(context, neighbours, evidence.carried, steps["neighbours"])

    # On an unfamiliar photo the library's words fade, and what the model sees takes their place.
    reach, home = familiarity(context, alike)
    asked_for = context.options.vocabulary not in ("open", "library")
    wanted = 1 - home * np.where(used, 1, 0 if asked_for else 1 - _NEW_AT_HOME).astype(np.float32)
    from_library = steps["crowds"] * used * max(reach, 0.02)
    from_model = zero_shot_chances(context, evidence) * wanted
    steps["novelty"] = from_library + from_model * (1 - from_library)

    log_odds = log_odds_of(np.stack([*steps.values()]))
    for name, change in zip([*steps][1:], np.diff(log_odds, axis=0), strict=True):
        parts[name] = parts.get(name, 0) + change
    parts = {name: part * used for name, part in parts.items()}
    parts["text"] += log_odds[-1] * ~used
    return evidence, parts


def _with_shoot(context: RankingContext, alone: Scores) -> Scores:
    """The scores once the verdicts on the shoot's other photos have voted."""
    shoot, photo = context.shoot, context.photo
    weights = _SHOOT_WEIGHT * vote_weights(context, likeness(context, shoot.vectors))
    weights[shoot.positions.get(photo.identity, [])] = 0
    if photo.metadata.taken is not None:
        apart = np.abs(shoot.taken - photo.metadata.taken)
        weights[apart < _HOUR] *= 3
        weights[apart >= _HOUR] *= 0.5

    texts, words, judged, grades = shoot.table(context.collection.lexicon)
    votes, total = weights @ grades, weights @ judged
    scored = np.isin(words, alone.words)
    places = np.searchsorted(alone.words, words[scored])
    chance = alone.score.copy()
    chance[places] = (chance[places] + votes[scored]) / (1 + total[scored])
    parts = {**alone.parts, "shoot": log_odds_of(chance) - log_odds_of(alone.score)}
    typed = {
        texts[other]: float(votes[other] / (1 + total[other]))
        for other in np.flatnonzero(~scored & (votes > 0)).tolist()
    }
    return Scores(alone.words, chance, parts, places[votes[scored] > 0], typed)
