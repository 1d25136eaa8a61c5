"""From a photo's matches to the chance of each sense."""

from __future__ import annotations

import numpy as np

from tagkin.ranking.matrices import logistic
from tagkin.ranking.recognition.hierarchy import consistent
from tagkin.ranking.recognition.matching import Matches
from tagkin.ranking.recognition.signals import Signals, leader_signals, own_signals
from tagkin.ranking.recognition.ticks import VerdictEffects, Verdicts, effects_of
from tagkin.ranking.recognition.weights import Weights, table
from tagkin.ranking.senses import Senses
from tagkin.records import Floats, Ints
from tagkin.store.nearest import best

_KEPT = ("area won", "best regions", "average region", "whole", "usual")  # for the blend
_LEADERS = 250
_BEHIND_LEADERS = 0.7  # log-odds that a sense loses for not being among them

# The subject comes first. Its log-odds get a lead, and other chances above the knee are pressed
# under a lower ceiling: `outdoors` is surer than any subject, but nobody searches for it first.
_SUBJECT_LEAD = 1.2
_KNEE, _CEILING, _SUBJECT_CEILING = 0.73, 0.83, 0.99
_FILLER = (0.4, 1), (0.72, 1)  # from prominence to the share of its chance that `wall` keeps


class Recognition:
    """One photo's senses. `chance` and `prominence` have a number from 0 to 1 for every sense."""

    def __init__(self, senses: Senses, matches: Matches, weights: Weights) -> None:
        # The matches are not kept: they take a megabyte, and callers keep many photos' results.
        self.senses, self.shortlist, self._regions = senses, matches.senses, matches.regions
        self._weights = weights
        own = own_signals(senses, matches)
        self.kept_signals = {name: own[name] for name in _KEPT}
        self.log_odds = weights.first_pass(own)  # of the shortlist
        leaders, signals = leading(senses, matches, own, self.log_odds, weights)
        right, subject = weights.second_pass(signals)
        self.log_odds -= _BEHIND_LEADERS
        self.log_odds[leaders] = right
        subject = logistic(right) * logistic(subject)
        self.prominence = np.zeros(len(senses), np.float32)
        self.prominence[matches.senses[leaders]] = subject / max(subject.max(), 0.05)
        self.own_chance = self._shown(self.log_odds)  # before narrower senses have had their say
        self.chance = self._consistent(self.own_chance)

    def effects(self, verdicts: Verdicts) -> VerdictEffects:
        first = self.chance, self.prominence
        return effects_of(self.senses, self.shortlist, self._regions, first, verdicts)

    def after(self, verdicts: Verdicts) -> Floats:
        """`chance`, given these verdicts."""
        weights, (signals, factor) = self._weights, self.effects(verdicts)
        chance = self._shown(self.log_odds + table(signals, weights.tick_names) @ weights.ticks)
        chance[self.shortlist] *= factor
        chance[verdicts.senses] = verdicts.grades
        chance = self._consistent(chance)
        chance[verdicts.senses[verdicts.grades == 0]] = 0  # which takes their synonyms along
        return chance

    def _shown(self, log_odds: Floats) -> Floats:
        """From the shortlist's log-odds to every sense's chance."""
        prominence = self.prominence[self.shortlist]
        raised = logistic(log_odds + _SUBJECT_LEAD * prominence)
        ceiling = _CEILING + (_SUBJECT_CEILING - _CEILING) * prominence
        pressed = _KNEE + (raised - _KNEE) * (ceiling - _KNEE) / (1 - _KNEE)
        chance = np.zeros(len(self.senses), np.float32)
        chance[self.shortlist] = np.minimum(raised, pressed)
        return chance

    def _consistent(self, own: Floats) -> Floats:
        chance, settings = consistent(self.senses, own), self.senses.settings
        chance[settings] = chance[settings].clip(max=np.maximum(own[settings].max(), _CEILING))
        filler = self.senses.filler
        chance[filler] *= np.interp(self.prominence[filler], *_FILLER)
        return chance.clip(max=_SUBJECT_CEILING)


def leading(
    senses: Senses, matches: Matches, own: Signals, log_odds: Floats, weights: Weights
) -> tuple[Ints, Signals]:
    """The leaders' places in the shortlist by the first pass's `log_odds`, and their signals."""
    places = best(log_odds, _LEADERS)
    signals = leader_signals(senses, matches, places, log_odds[places], weights.axes)
    signals |= weights.positions(senses.vectors(matches.senses[places]), matches.vector)
    return places, signals | {name: values[places] for name, values in own.items()}
