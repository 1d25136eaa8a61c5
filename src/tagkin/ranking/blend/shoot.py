"""What the verdicts on the other photos of a shoot say about this one."""

from dataclasses import replace

import numpy as np

from tagkin.ranking.blend.familiarity import likeness, vote_weights
from tagkin.ranking.context import RankingContext, Scores
from tagkin.ranking.matrices import log_odds_of, picked

_SHOOT_WEIGHT = 2  # a verdict given just now, on the same shoot, outweighs an old keyword
_HOUR = 3600
_SAME_OUTING = 3 * _HOUR  # photos so far apart are as likely as not to share an occasion
_SAME_SCENE = (0.75, 0.95)  # over this range of likeness, photos come to do so whatever their times
# A word is half known once this many photos carry it, or in a small library the second number
# divided by its size.
_KNOWN, _SMALL_LIBRARY = 0.7, 400


def with_shoot(context: RankingContext, alone: Scores) -> Scores:
    """The scores once the verdicts on the shoot's other photos have voted."""
    shoot, photo, lexicon = context.shoot, context.photo, context.collection.lexicon
    alike = likeness(context, shoot.vectors)
    weights = _SHOOT_WEIGHT * vote_weights(context, alike)
    weights[shoot.positions.get(photo.identity, [])] = 0
    same_scene = np.square(np.clip((alike - _SAME_SCENE[0]) / np.ptp(_SAME_SCENE), 0, 1))
    if photo.metadata.taken is not None:
        apart = np.abs(shoot.taken - photo.metadata.taken)
        same_scene = np.fmax(same_scene, 1 / (1 + (apart / _SAME_OUTING) ** 4))
        weights[apart < _HOUR] *= 3
        weights[apart >= _HOUR] *= 0.5

    texts, words, judged, grades = shoot.table(lexicon)
    # A photo that merely looks alike is one more neighbour, of which a library has many. It only
    # has something to add about words that the library hardly knows.
    enough = max(_KNOWN, _SMALL_LIBRARY / max(context.collection.snapshot.voters, 1))
    news = 1 / (1 + np.square(picked(lexicon.counts, words) / enough))
    votes, total = (
        (weights * same_scene) @ table + (weights * (1 - same_scene)) @ table * news
        for table in (grades, judged)
    )
    typed = {lexicon.key(text): (text, chance) for text, chance in alone.typed.items()}
    scored = np.isin(words, alone.words) & ~np.isin(words, lexicon.find_all(alone.typed))
    for other in np.flatnonzero(~scored & (total > 0)).tolist():
        text, before = typed.get(key := lexicon.key(texts[other]), (texts[other], 0))
        if key not in alone.facts or not alone.facts[key].rules_out:
            typed[key] = text, float((before + votes[other]) / (1 + total[other]))
    places = np.searchsorted(alone.words, words[scored])
    chance = alone.score.copy()
    chance[places] = (chance[places] + votes[scored]) / (1 + total[scored])
    return replace(
        alone,
        score=chance,
        parts={**alone.parts, "shoot": log_odds_of(chance) - log_odds_of(alone.score)},
        ticked=places[votes[scored] > 0],
        typed={text: score for text, score in typed.values() if score},
    )
