"""Carrying verdicts over from the other photos of a shoot."""

import numpy as np

from tagkin.ranking.blend.model import log_odds_of
from tagkin.ranking.blend.zero_shot import likeness, say_of
from tagkin.ranking.context import RankingContext, Scores
from tagkin.records import Floats

_SHOOT_MATE = 2  # a verdict given just now, on the same shoot, outweighs an old keyword
_SAME_HOUR = 3600


def with_verdicts(context: RankingContext, alone: Scores) -> Scores:
    """The scores once the verdicts have voted."""
    verdicts, say = context.companions.verdicts(context.collection.lexicon), _says(context)
    votes, total = say @ verdicts.grades, say @ verdicts.judged
    scored = np.isin(verdicts.words, alone.words)
    places = np.searchsorted(alone.words, verdicts.words[scored])
    chance = alone.score.copy()
    chance[places] = (chance[places] + votes[scored]) / (1 + total[scored])
    parts = {**alone.parts, "shoot": log_odds_of(chance) - log_odds_of(alone.score)}
    typed = {
        verdicts.texts[other]: float(votes[other] / (1 + total[other]))
        for other in np.flatnonzero(~scored & (votes > 0)).tolist()
    }
    return Scores(alone.words, chance, parts, places[votes[scored] > 0], typed)


def _says(context: RankingContext) -> Floats:
    companions, query = context.companions, context.query
    say = _SHOOT_MATE * say_of(likeness(context, companions.vectors))
    say[companions.positions_of(query.origin)] = 0
    if query.metadata.taken is not None:
        apart = np.abs(companions.taken - query.metadata.taken)
        say[apart < _SAME_HOUR] *= 3
        say[apart >= _SAME_HOUR] *= 0.5
    return say
