"""Composing a title from likely words, a phrase at a time, with the encoder as the judge.

A phrase is kept only if its word is likely, and the sentence matches the photo better with it.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, product

from tagkin.captions.colours import colour_of_subject, in_colour
from tagkin.captions.english import implied, is_a, is_being, kind_of, located, rows_of, text_of
from tagkin.captions.evidence import Evidence
from tagkin.captions.phrases import phrases_for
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
    "action": Rule(0.55, 0.6, 4, 5),
    "setting": Rule(0.55, 0.0, 4, 6),
    "with": Rule(0.76, 0.1, 4, 3),
    "clothes": Rule(0.65, 0.5, 2, 2),
    "feature": Rule(0.76, 0.5, 2, 1.5),
    "adjective": Rule(0.4, 0.3, 4, 4),
    "time": Rule(0.72, 0.3, 1, 3),
    "and": Rule(0.78, 0.0, 3, 1),
    "backdrop": Rule(0.76, 0.3, 2, 1.5),
    "sky": Rule(0.72, 0.0, 2, 2),
    "frame": Rule(0.74, 0.5, 2, 2),
    "style": Rule(0.78, 0.5, 1, 1),
}
_LAST_FRAME = Rule(0.45, -1.5, 2, 0.5)  # for a sentence that is too short without
_SURE = 0.74  # the least chance of `outdoors` and the like, which only pad or tell two apart
_USUAL, _MOST_CHANCE = 0.75, 0.9
_LEAST_ADJECTIVE = 0.6
_CHANCE_WEIGHT = 6  # the log-odds that a difference of one in chance is worth
_DOUBTFUL = 0.77  # most false phrases have a lower chance
_ACCEPTED = 3  # log-odds, as are the next two
_DOUBT = 0.6
_SHORT_OF_WORDS = 0.8
FEWEST_WORDS = 5  # Shutterstock's, for a description
_PLACE_WORTH = 7
_MOST_VARIANTS = 5000


def compose(evidence: Evidence, match: Match) -> Iterator[Sentence]:
    """The sentences that can be made for a photo, the most telling first."""
    if not (sentence := choose_subject(evidence, match)):
        return
    subject, passed = sentence, list[Phrase]()
    place = next((text for text in evidence.places if subject.row not in rows_of(text)), "")
    # No "by the river by the Thames", and no "in the city in Paris".
    known = {"city", "town"}.union(*map(implied, rows_of(place))) if place else set()
    for slot, rule in RULES.items():
        found = _passing(slot, rule, sentence, evidence, match)
        found = [phrase for phrase in found if phrase.row < 0 or text_of(phrase.row) not in known]
        if found and slot == "sky" and is_being(sentence.row) and not _is_short(sentence):
            passed.append(replace(found[0], worth=-0.2))
        elif found:
            sentence = sentence.plus(replace(found[0], worth=rule.worth))
        if slot in ("setting", "with"):  # other things that are there too
            passed += (replace(phrase, worth=rule.worth / 2) for phrase in found[1:3])
    if _is_short(sentence) and not sentence.get("frame"):
        for frame in _passing("frame", _LAST_FRAME, sentence, evidence, match)[:1]:
            sentence = sentence.plus(replace(frame, worth=_LAST_FRAME.worth))
    for view in phrases_for("view", sentence, evidence, _USUAL):
        sentence = sentence.plus(replace(view, worth=0.8))
    if place:
        sentence = sentence.plus(Phrase("place", located(place), -1, _PLACE_WORTH))
    is_outdoors = evidence.chance_of("outdoors") > max(_SURE, evidence.chance_of("indoors"))
    for slot in ("side", "light") if is_outdoors else ("side",):
        for phrase in islice(phrases_for(slot, sentence, evidence, _SURE), 1):
            if _is_short(sentence):
                sentence = sentence.plus(replace(phrase, worth=0.5))
            else:
                passed.append(replace(phrase, worth=-0.5))
    if not sentence.get("frame"):
        passed.append(Phrase("frame", f"a {evidence.shot} of _", -2, -1))
        if kind_of(sentence.row) == "scene" and not sentence.get("view") and _is_short(sentence):
            passed.append(Phrase("frame", "a view of _", -2, 0.5))
    yield from _variants(subject, [*sentence.phrases, *passed])


def _passing(
    slot: str, rule: Rule, sentence: Sentence, evidence: Evidence, match: Match
) -> list[Phrase]:
    """The phrases that make the sentence better, the best first."""

    def gain(phrase: Phrase) -> float:
        chance = min(float(evidence.chance[phrase.row]), _MOST_CHANCE)
        if slot == "adjective":  # which is told better in a sentence than alone
            chance = max(chance, _LEAST_ADJECTIVE)
        prior = _CHANCE_WEIGHT * (chance - _USUAL) + _ACCEPTED * evidence.emphasis(phrase.row)
        prior += _SHORT_OF_WORDS * (_is_short(sentence) and chance > _DOUBTFUL)
        if slot == "setting" and is_a(sentence.row, "vehicle"):  # few settings are possible
            prior += _SHORT_OF_WORDS
        elif slot in ("action", "setting", "with"):
            prior -= _DOUBT * (chance < _DOUBTFUL)
        return match(sentence.plus(phrase).text()) - match(sentence.text()) + prior

    if slot == "and" and not sentence.get("with"):
        return []
    options = phrases_for(slot, sentence, evidence, rule.likely)
    tried = [*islice((p for p in options if not evidence.bars(p.text)), rule.tries)]
    found = sorted((p for p in tried if gain(p) > rule.margin), key=gain, reverse=True)
    if slot == "clothes" and kind_of(sentence.row) == "person" and not sentence.is_several:
        return [*filter(None, [in_colour(next(iter(found), None), evidence, match)])]
    if slot == "adjective" and not found:
        return [*filter(None, [colour_of_subject(sentence, evidence, match)])]
    return found


def _is_short(sentence: Sentence) -> bool:
    return len(sentence.text().split()) < FEWEST_WORDS


def _variants(subject: Sentence, phrases: list[Phrase]) -> Iterator[Sentence]:
    choices: dict[str, list[Phrase | None]] = {}
    for phrase in phrases:
        choices.setdefault(phrase.slot, []).append(phrase)
    products = islice(product(*([*some, None] for some in choices.values())), _MOST_VARIANTS)
    mixes = [tuple(filter(None, mix)) for mix in products]
    for mix in sorted(mixes, key=lambda mix: -sum(phrase.worth for phrase in mix)):
        if len({phrase.row for phrase in mix}) == len(mix):
            yield replace(subject, phrases=mix)
