"""The default method: the chance that the user would give this photo each word.

docs/reference/blend.md explains the steps.
"""

import numpy as np

from tagkin.ranking.blend.feedback_features import feedback_features
from tagkin.ranking.blend.model import Model, log_odds_of, logistic, shipped_weights
from tagkin.ranking.blend.neighbour_groups import with_group_weights
from tagkin.ranking.blend.shoot import with_verdicts
from tagkin.ranking.blend.signals import Evidence, gather_evidence
from tagkin.ranking.blend.zero_shot import familiarity, likeness, say_of, zero_shot_chances
from tagkin.ranking.collection import Neighbours
from tagkin.ranking.context import RankingContext, Scores
from tagkin.records import Floats

_MODESTY = 0.8  # one fit for all words is too sure at the top where keywording is erratic
_CLOSE_KIN = 30
_HANDFUL = 40
_NEW_AT_HOME = 0.1  # on home ground, how often a fitting word that was never used is wanted


def blend(context: RankingContext, neighbours: Neighbours) -> Scores:
    """The parts are log-odds, and add up to the log-odds of the score."""
    key = ("blend", neighbours.photos.ids.tobytes())
    evidence, parts = context.remembered(key, lambda: first_round(context, neighbours))
    log_odds = np.sum([*parts.values()], axis=0)
    if context.judged:
        taught = feedback_features(
            context.collection, context.judged, neighbours, evidence, log_odds
        )
        parts = parts | {"ticks": shipped_weights("ticks") @ taught}
        log_odds = log_odds + parts["ticks"]
    scores = Scores(evidence.words, logistic(log_odds), parts)
    return with_verdicts(context, scores) if context.companions else scores


def first_round(
    context: RankingContext, neighbours: Neighbours
) -> tuple[Evidence, dict[str, Floats]]:
    collection, query = context.collection, context.query
    evidence = gather_evidence(collection, query.vector, neighbours, query.exclude)
    parts = evidence.parts(Model.of(collection).weights)
    modesty = np.where(np.sum([*parts.values()], axis=0) > 0, _MODESTY, 1).astype(np.float32)
    parts = {name: part * modesty for name, part in parts.items()}
    used = evidence.counts > 0
    steps = {"learned": logistic(np.sum([*parts.values()], axis=0))}

    # A handful of photos teaches no weights, but a close one among them still has its say.
    voters = collection.snapshot.voters
    alike = likeness(context, collection.snapshot.vectors(neighbours.photos.ids[:_CLOSE_KIN]))
    say = say_of(alike).astype(np.float32)
    plain = say @ evidence.carried[:_CLOSE_KIN] / (1 + say.sum()) / (1 + (voters / _HANDFUL) ** 2)
    steps["neighbours"] = np.maximum(steps["learned"], plain)
    steps["crowds"] = with_group_weights(context, neighbours, evidence.carried, steps["neighbours"])

    # Away from home the library's words fade, and what the model sees takes their place.
    reach, home = familiarity(alike, voters)
    asked_for = context.options.vocabulary not in ("open", "library")
    wanted = 1 - home * np.where(used, 1, 0 if asked_for else 1 - _NEW_AT_HOME).astype(np.float32)
    from_library = steps["crowds"] * used * max(reach, 0.02)
    steps["novelty"] = from_library + zero_shot_chances(context, evidence) * wanted * (
        1 - from_library
    )

    log_odds = log_odds_of(np.stack([*steps.values()]))
    for name, change in zip([*steps][1:], np.diff(log_odds, axis=0), strict=True):
        parts[name] = parts.get(name, 0) + change
    parts = {name: part * used for name, part in parts.items()}
    parts["text"] += log_odds[-1] * ~used
    return evidence, parts
