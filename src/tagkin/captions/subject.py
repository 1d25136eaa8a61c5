"""Choosing what a title is about, and how many of it there are."""

from dataclasses import replace

from tagkin.captions.english import (
    filled,
    grammar,
    implied,
    is_a,
    is_among,
    is_being,
    is_countable,
    is_noun,
    kind_of,
    pattern_of,
    text_of,
    with_article,
)
from tagkin.captions.evidence import Evidence
from tagkin.captions.people import people
from tagkin.captions.sentence import SOME, Match, Sentence

_LIKELY = 0.6  # the least chance of a subject
_LIKELY_BEING = 0.7  # of a person or an animal that takes the lead from a thing
_LIKELY_KIND = 0.3  # of a dog or a bird, where an animal is likely
_NEARLY_SURE, _SURE = 0.8, 0.85
_PROMINENT = 0.5
_SOMEONE = ("man", "woman", "child")
_TRIES = 4
_CLAIM_WEIGHT = 5  # log-odds of the encoder's that a claim of one is worth
_BEING_ALLOWANCE = 4.0  # log-odds, as are the next two
_VAGUE_ALLOWANCE = 1.6
_NUMBER_MARGIN = 1.5


def choose_subject(evidence: Evidence, match: Match) -> Sentence | None:
    """A sentence of only the subject. None if no noun is likely or accepted."""
    nouns = [row for row in evidence.likely if _can_lead(evidence, row)]
    ranked = sorted(nouns, key=lambda row: -_claim(evidence, row))
    ranked = [row for row in ranked if evidence.chance[row] > _LIKELY]
    own = _own_subject(evidence, match, ranked[:1])
    if own or not ranked:
        return own

    row = _leader(evidence, match, ranked)
    exact = _most_exact(evidence, match, row, nouns)
    if name := _own_name(evidence, exact):
        return Sentence(name)
    if kind_of(exact) == "person":
        given = (r for r in sorted(evidence.sure) if text_of(r) in grammar("several people"))
        exact = next(given, exact)
        is_role = text_of(exact) not in grammar("plain") and evidence.prominence[exact] > _PROMINENT
        is_given = exact in evidence.sure and text_of(exact) != "person"
        return people(evidence, match, exact, is_role or is_given or not evidence.has_looked)
    return _counted(evidence, match, Sentence(evidence.spelling(exact), exact))


def _leader(evidence: Evidence, match: Match, ranked: list[int]) -> int:
    """Someone in the picture leads, then a thing before its ground, and a room before a thing."""
    actions = [row for row in evidence.likely if kind_of(row) == "activity"]
    action = next((row for row in actions if pattern_of(row, "action")), -1)
    # Where an action is the subject, so is whoever does it.
    lead = float(evidence.prominence[action] * evidence.chance[action]) if action >= 0 else 0

    def score(row: int, text: str = "") -> float:
        claim = _claim(evidence, row, lead)
        return match(f"{with_article(text_of(row))} {text}".strip()) + _CLAIM_WEIGHT * claim

    row = max(ranked[:_TRIES], key=score)
    prominent = [other for other in ranked if evidence.prominence[other] > _PROMINENT]
    prominent = prominent if evidence.has_looked else ranked
    if row in evidence.sure:  # then only what is as sure, or stands out, can take the lead
        ranked = [other for other in ranked if other in prominent or other in evidence.sure]
    beings = [r for r in ranked if is_being(r) and evidence.chance[r] > _LIKELY_BEING]
    persons = [r for r in beings if kind_of(r) == "person" and evidence.chance[r] > _NEARLY_SURE]
    statues = [r for r in prominent if is_a(r, "sculpture") and evidence.chance[r] > _SURE]
    if statues and evidence.sure.isdisjoint(beings):  # or it would be taken for what it shows
        return statues[0] if is_being(row) else row
    if is_being(row):
        is_company = kind_of(row) != "person" and max(map(evidence.chance_of, _SOMEONE)) > 0.75
        return persons[0] if persons and is_company else row
    if beings:
        pattern = pattern_of(row, "action") or pattern_of(row, "setting") or "with a _"
        doing = filled(pattern_of(action, "action") or "", text_of(action)) if lead > 0.2 else ""
        both = f"{doing} {filled(pattern, text_of(row))}".strip()
        is_minor = kind_of(row) != "scene" or text_of(row) in grammar("grounds")
        if is_a(row, "car", "aircraft", "train") and beings[0] not in prominent:
            return row
        allowance = _BEING_ALLOWANCE * (2 if beings[0] in persons and is_minor else 1)
        if score(beings[0], both) + allowance > score(row):
            return beings[0]
    if text_of(row) in grammar("grounds"):
        things = (r for r in prominent if kind_of(r) != "scene" or is_a(r, "building"))
        things = (r for r in things if evidence.chance[r] > _SURE and text_of(r) != "building")
        return next((r for r in things if text_of(r) not in grammar("grounds")), row)
    if is_a(row, "furniture", "building parts") and text_of(row) != "bed":
        return next((other for other in prominent if is_a(other, "interior")), row)
    return row


def _can_lead(evidence: Evidence, row: int) -> bool:
    if row in evidence.sure and text_of(row) in grammar("several people"):
        return True
    if kind_of(row) == "person" and row not in evidence.sure and not _is_anyone_seen(evidence):
        return False
    if text_of(row) in ("pattern", "texture"):
        return bool(evidence.prominence[row] > 0.9)
    if not is_noun(row) or is_a(row, "how many people", "crowd") or pattern_of(row, "clothes"):
        return is_noun(row) and evidence.prominence[row] > 0.9 and kind_of(row) != "person"
    if kind_of(row) == "person" and text_of(row) not in grammar("plain"):  # a waiter, a referee
        return bool(evidence.chance[row] > _SURE)
    is_minor = is_among(row, "parts") or is_a(row, "weather", "times of day", "seasons")
    return not is_minor or evidence.prominence[row] > 0.9


def _is_anyone_seen(evidence: Evidence) -> bool:
    """A faucet brings up `plumber`, and so `person`, with nobody in the picture."""
    signs = (*_SOMEONE, "one person", "two people", "group")
    sports = (row for row in evidence.likely if is_a(row, "sport"))
    is_played = any(evidence.prominence[row] > _PROMINENT for row in sports)
    return is_played or max(map(evidence.chance_of, signs)) > 0.5


def _claim(evidence: Evidence, row: int, action: float = 0) -> float:
    """How much a noun speaks for being the subject: about 2 for the clearest."""
    is_thing = kind_of(row) != "scene"
    liked = 0.15 * is_thing + 0.25 * is_being(row) - 0.5 * is_among(row, "parts")
    liked += (row in evidence.sure) * (0.4 + 0.4 * is_thing)
    prominence = max(float(evidence.prominence[row]), action * is_being(row))
    return prominence + float(evidence.chance[row]) + liked


def _own_subject(evidence: Evidence, match: Match, rivals: list[int]) -> Sentence | None:
    """An accepted word that the taxonomy lacks, if it fits the photo better than the `rivals`.

    Without rivals a shape will do too, such as `heart`.
    """
    senses = {k.text: evidence.sense_of(k.text) for k in evidence.accepted}
    words = [w for w, row in senses.items() if row is None or (not rivals and is_a(row, "shape"))]
    # Beside a scene, such a word is mostly a place or a remark, as in `night shot`.
    if not evidence.is_english or any(kind_of(row) in ("scene", "landmark") for row in rivals):
        return None
    words = [word for word in words if word not in evidence.places and len(word) <= 40]
    words = [word for word in words if not (rivals and any(evidence.brands.within(word)))]
    if not (best := max(words[:_TRIES], key=match, default=None)):
        return None
    is_best = all(match(best) > match(with_article(text_of(row))) + 1 for row in rivals)
    return Sentence(best) if is_best else None


def _own_name(evidence: Evidence, row: int) -> str | None:
    """An accepted name for a building that the taxonomy lacks, such as Duart Castle."""
    names = (k.text for k in evidence.accepted if evidence.sense_of(k.text) is None)
    ending = f" {text_of(row).title()}"
    return next((name for name in names if name.endswith(ending) and is_a(row, "building")), None)


def _most_exact(evidence: Evidence, match: Match, row: int, nouns: list[int]) -> int:
    """The narrowest word for the subject that is accepted, or that the encoder is clear about."""
    narrower = [other for other in nouns if other != row and text_of(row) in implied(other)]
    if given := [other for other in narrower if other in evidence.sure]:
        return max(given, key=lambda other: len(implied(other)))
    if row in evidence.sure:
        return row
    broader = (other for other in nouns if text_of(other) in implied(row))
    rivals = {*evidence.sure.intersection(nouns)}.difference(broader)
    if given := [other for other in sorted(rivals) if evidence.are_alike(row, other)]:
        return given[0]

    def score(sense: int) -> float:
        return match(with_article(text_of(sense))) + _CLAIM_WEIGHT * float(evidence.chance[sense])

    if kind_of(row) == "person" and text_of(row) in grammar("plain"):
        return row
    is_vague = text_of(row) in grammar("vague")
    plain = grammar("plain") if is_vague and is_being(row) else []
    least = {r: _LIKELY_KIND if text_of(r) in plain else _LIKELY_BEING for r in narrower}
    kinds = [other for other in narrower if evidence.chance[other] > least[other]]
    kinds = sorted(kinds, key=lambda other: -_claim(evidence, other))[: _TRIES if is_vague else 2]
    allowance = _VAGUE_ALLOWANCE if is_vague else -0.5
    allowance *= 5 if text_of(row) == "animal" else 1  # which is hardly a title
    if kinds and score(best := max(kinds, key=score)) + allowance > score(row):
        return best
    is_exact = kind_of(row) == "species" or is_a(row, "building")
    if is_exact and evidence.chance[row] < _SURE and text_of(row) not in grammar("plain"):
        above = [other for other in nouns if other != row and text_of(other) in implied(row)]
        if evidence.chance[row] > _NEARLY_SURE:
            above = [other for other in above if text_of(other) not in grammar("vague")]
        return max(above, key=lambda other: len(implied(other)), default=row)
    return row


def _counted(evidence: Evidence, match: Match, one: Sentence) -> Sentence:
    kind = kind_of(one.row)
    if not is_countable(one.noun) or kind == "landmark":
        return one
    if kind == "scene" and not is_among(one.row, "in numbers"):
        return one
    options = [replace(one, number=number) for number in (SOME, *["two"] * is_being(one.row))]
    options = [option for option in options if not evidence.bars(option.text())]
    best = max(options, key=lambda option: match(option.text()), default=one)
    return best if match(best.text()) > match(one.text()) + _NUMBER_MARGIN else one
