"""Composing a title from likely words, a phrase at a time, with the encoder as the judge.

A phrase is kept only if its word is likely, and the sentence matches the photo better with it.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, product

from tagkin.captions.english import filled, is_a, kind_of, pattern_of, text_of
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
    "action": Rule(0.4, 0.6, 4, 5),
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
_LEAST_ADJECTIVE = 0.6
_SEEN_COLOUR = 0.25
_CHANCE_WEIGHT = 6  # the log-odds that a difference of one in chance is worth
_ACCEPTED = 3  # log-odds, as are the next two
_SHORT_OF_WORDS = 0.8
_COLOUR_MARGIN = 1.2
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
    if kind_of(sentence.row) == "scene" and not sentence.get("frame"):
        view = Phrase("frame", "a view of _", -2, 0.5 if _is_short(sentence) else -1)
        passed.append(view)
    yield from _variants(subject, [*sentence.phrases, *passed])


def _passing(
    slot: str, rule: Rule, sentence: Sentence, evidence: Evidence, match: Match
) -> list[Phrase]:
    """The phrases that make the sentence better, the best first."""

    def gain(phrase: Phrase) -> float:
        chance = float(evidence.chance[phrase.row])
        if slot == "adjective":  # which is told better in a sentence than alone
            chance = max(chance, _LEAST_ADJECTIVE)
        prior = _CHANCE_WEIGHT * (chance - _USUAL) + _ACCEPTED * (phrase.row in evidence.sure)
        prior += _SHORT_OF_WORDS * (_is_short(sentence) and chance > _USUAL)
        return match(sentence.plus(phrase).text()) - match(sentence.text()) + prior

    options = phrases_for(slot, sentence, evidence, rule.likely)
    tried = [*islice((p for p in options if not evidence.bars(p.text)), rule.tries)]
    found = sorted((p for p in tried if gain(p) > rule.margin), key=gain, reverse=True)
    if slot == "clothes" and found:
        return [_in_colour(found[0], sentence, evidence, match)]
    if slot == "adjective":
        painted = {p: sentence.plus(p) for p in tried if kind_of(p.row) == "colour"}
        clear = _clear_colour(painted, sentence, match)
        if not is_a(sentence.row, "mammal"):  # whose coat is one of few colours
            clear = [p for p in clear if evidence.chance[p.row] > _SEEN_COLOUR]
        return [p for p in found if p not in painted or p.row in evidence.sure] or clear
    return found


def _in_colour(garment: Phrase, sentence: Sentence, evidence: Evidence, match: Match) -> Phrase:
    pattern, word = pattern_of(garment.row, "clothes") or "", evidence.spelling(garment.row)
    rows = {filled(pattern, f"{text_of(row)} {word}"): row for row in colours(evidence)[:3]}
    painted = {(p := replace(garment, text=text)): sentence.plus(p) for text in rows}
    clear = _clear_colour(painted, sentence.plus(garment), match)
    return next((p for p in clear if evidence.chance[rows[p.text]] > _SEEN_COLOUR), garment)


def _clear_colour(painted: dict[Phrase, Sentence], plain: Sentence, match: Match) -> list[Phrase]:
    """The colour that is far ahead of the others, if any. The right one adds little to a match."""
    scores = {phrase: match(sentence.text()) for phrase, sentence in painted.items()}
    ranked = sorted(scores, key=lambda phrase: -scores[phrase])
    if len(ranked) < 2 or scores[ranked[0]] < match(plain.text()):
        return []
    return ranked[:1] if scores[ranked[0]] > scores[ranked[1]] + _COLOUR_MARGIN else []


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
