"""Composing a title from likely words, a phrase at a time, with the encoder as the judge.

A phrase is kept only if its word is likely, and the sentence matches the photo better with it.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, product

from tagkin.captions.english import filled, kind_of, pattern_of, text_of
from tagkin.captions.evidence import Evidence
from tagkin.captions.phrases import colours, phrases_for
from tagkin.captions.sentence import Match, Phrase, Sentence
from tagkin.captions.subject import choose_subject


@dataclass(frozen=True)
class Rule:
    """When a slot is filled."""

    likely: float  # the least chance of a word
    margin: float  # the log-odds that the sentence must gain by a word whose chance is `_USUAL`
    tries: int
    worth: float


# In the order in which the slots are filled.
RULES = {
    "action": Rule(0.3, 0.0, 4, 5),
    "setting": Rule(0.5, 0.0, 4, 6),
    "with": Rule(0.68, 0.3, 4, 3),
    "clothes": Rule(0.55, 0.5, 2, 2),
    "adjective": Rule(0.4, 0.3, 4, 4),
    "time": Rule(0.72, 0.3, 1, 3),
    "and": Rule(0.74, 0.0, 3, 1),
    "sky": Rule(0.72, 0.0, 2, 2),
    "frame": Rule(0.74, 0.5, 2, 2),
    "style": Rule(0.78, 0.5, 1, 1),
}
_FILLERS = ("side", "light")  # true of most photos, so they only pad a sentence or tell two apart
_SURE = 0.8  # the least chance of a filler
_USUAL = 0.75
_CHANCE_WEIGHT = 6  # the log-odds that a difference of one in chance is worth
_ACCEPTED = 3  # log-odds, as are the next two
_SHORT_OF_WORDS = 0.8
_COLOUR_MARGIN = 1.0
_FEWEST_WORDS = 5  # Shutterstock's, for a description
_PLACE_WORTH = 7
_MOST_VARIANTS = 5000


def compose(evidence: Evidence, match: Match) -> Iterator[Sentence]:
    """The sentences that can be made for a photo, the most telling first."""
    if not (sentence := choose_subject(evidence, match)):
        return
    subject, passed = sentence, list[Phrase]()
    for slot, rule in RULES.items():
        found = _passing(slot, rule, sentence, evidence, match)
        if found:
            sentence = sentence.plus(replace(found[0], worth=rule.worth))
        if slot in ("setting", "with"):  # other things that are there too
            passed += (replace(phrase, worth=rule.worth / 2) for phrase in found[1:2])
    if evidence.places:
        sentence = sentence.plus(Phrase("place", f"in {evidence.places[0]}", -1, _PLACE_WORTH))
    for slot in _FILLERS:
        for phrase in islice(phrases_for(slot, sentence, evidence, _SURE), 1):
            if _is_short(sentence):
                sentence = sentence.plus(replace(phrase, worth=0.5))
            else:
                passed.append(replace(phrase, worth=-0.5))
    yield from _variants(subject, [*sentence.phrases, *passed])


def _passing(
    slot: str, rule: Rule, sentence: Sentence, evidence: Evidence, match: Match
) -> list[Phrase]:
    """The phrases that make the sentence better, the best first."""

    def gain(phrase: Phrase) -> float:
        chance = float(evidence.chance[phrase.row])
        if kind_of(phrase.row) == "colour":  # which is told better in a sentence than alone
            chance = max(chance, 0.6)
        prior = _CHANCE_WEIGHT * (chance - _USUAL) + _ACCEPTED * (phrase.row in evidence.sure)
        prior += _SHORT_OF_WORDS * (_is_short(sentence) and chance > _USUAL)
        return match(sentence.plus(phrase).text()) - match(sentence.text()) + prior

    options = phrases_for(slot, sentence, evidence, rule.likely)
    tried = [*islice((p for p in options if not evidence.bars(p.text)), rule.tries)]
    found = sorted((p for p in tried if gain(p) > rule.margin), key=gain, reverse=True)
    if slot == "clothes" and found:
        return [_in_colour(found[0], sentence, evidence, match)]
    return found


def _in_colour(garment: Phrase, sentence: Sentence, evidence: Evidence, match: Match) -> Phrase:
    def score(phrase: Phrase) -> float:
        return match(sentence.plus(phrase).text()) + _COLOUR_MARGIN * (phrase == garment)

    pattern, word = pattern_of(garment.row, "clothes") or "", evidence.spelling(garment.row)
    names = (text_of(row) for row in colours(evidence)[:3] if evidence.chance[row] > 0.2)
    coloured = (replace(garment, text=filled(pattern, f"{name} {word}")) for name in names)
    return max([garment, *coloured], key=score)


def _is_short(sentence: Sentence) -> bool:
    return len(sentence.text().split()) < _FEWEST_WORDS


def _variants(subject: Sentence, phrases: list[Phrase]) -> Iterator[Sentence]:
    choices: dict[str, list[Phrase | None]] = {}
    for phrase in phrases:
        choices.setdefault(phrase.slot, []).append(phrase)
    products = islice(product(*([*some, None] for some in choices.values())), _MOST_VARIANTS)
    mixes = [tuple(filter(None, mix)) for mix in products]
    for mix in sorted(mixes, key=lambda mix: -sum(phrase.worth for phrase in mix)):
        if len({phrase.row for phrase in mix}) == len(mix):
            yield replace(subject, phrases=mix)
