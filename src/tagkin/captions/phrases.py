"""The phrases that could fill each slot of a sentence, the likeliest first."""

from collections.abc import Iterator

from tagkin.captions.english import (
    filled,
    grammar,
    headed,
    is_a,
    is_among,
    is_being,
    is_noun,
    kind_of,
    pattern_of,
    plural,
    rows_of,
    text_of,
    with_article,
)
from tagkin.captions.evidence import Evidence
from tagkin.captions.sentence import Phrase, Sentence

_LANDSCAPES = ("landforms", "landscape", "water", "sky", "settlements", "interior", "harbor")
_FEATURES = ("building", "structures", "mountain", "hill", "rock", "waters", "path", "road", "wave")


def phrases_for(
    slot: str, sentence: Sentence, evidence: Evidence, likely: float
) -> Iterator[Phrase]:
    """Each has a word whose chance is above `likely`, and that the sentence lacks."""
    if slot == "adjective":
        yield from _adjectives(sentence, evidence, likely)
        return
    used = [row for row in (sentence.row, *(phrase.row for phrase in sentence.phrases)) if row >= 0]
    said = sentence.text().split()
    for row in evidence.likely:
        if evidence.chance[row] > likely and (word := evidence.spelling(row)) not in said:
            text = _phrase(slot, row, word, sentence)
            others = [] if slot in ("side", "light") else used
            if text and not any(evidence.are_alike(row, other) for other in others):
                yield Phrase(slot, text, row)


def colours(evidence: Evidence) -> list[int]:
    """The senses of the plain colours that the photo may have, the likeliest first."""
    if evidence.chance[rows_of("monochrome")[0]] > 0.8:
        return []
    rows = (row for name in grammar("colours") for row in rows_of(name))
    found = [row for row in rows if kind_of(row) == "colour" and not evidence.bars(text_of(row))]
    if evidence.chance[[*rows_of("grass")]].max() > 0.6:  # which would lend its colour to anything
        found = [row for row in found if text_of(row) != "green"]
    return sorted(found, key=lambda row: -evidence.chance[row])


def _phrase(slot: str, row: int, word: str, sentence: Sentence) -> str | None:
    """A word's phrase in a slot, if it has one that suits the sentence."""
    if slot in ("with", "and"):
        return _companion(row, word, sentence) if slot == "with" or sentence.get("with") else None
    if not (pattern := pattern_of(row, slot)):
        return None
    subject = sentence.row
    is_person = kind_of(subject) == "person"
    match slot:
        case "frame":
            has_outline = is_being(subject) or is_a(subject, "tree", "building", "vehicle")
            suits = {"portrait": is_being(subject), "silhouette": has_outline}
            return pattern if suits.get(word, True) else None
        case "action" if word in grammar("actions of several") and not sentence.number:
            return None
        case "side" if sentence.get("setting") or kind_of(subject) in ("scene", "landmark"):
            return None
        case "side" if is_a(subject, "vehicle", "plant", "furniture"):
            return None
        case "light" if sentence.get("time") or sentence.get("sky"):
            return None
        case "action" if not is_person:
            return word if is_being(subject) and word in grammar("actions of animals") else None
        case "action" if pattern == "doing _" and word.endswith("ing"):
            return word
        case "clothes" if not is_person or sentence.number:
            return None
        case "action" if sentence.number:
            pattern = pattern.replace("a _", "_s")
        case "setting":
            pattern = _setting(pattern, row, sentence)
    return pattern and filled(pattern, word)


def _setting(pattern: str, row: int, sentence: Sentence) -> str | None:
    subject = sentence.row
    if kind_of(subject) in ("scene", "landmark"):
        # A bridge may be in a valley, but a valley is not on a bridge, nor is a road.
        is_ground = is_a(row, "landforms", "water", "settlements", "street")
        is_ground &= not (is_a(subject, "grounds", "sports venue") and is_a(row, "field"))
        if not is_ground or is_a(row, "path", "rock") or is_a(subject, *_LANDSCAPES):
            return None
    if not (is_a(row, "water") and pattern.startswith("by ")):
        return pattern
    if is_a(subject, "bridge"):
        return pattern.replace("by", "over")
    if is_among(subject, "afloat") or is_among(sentence.row_in("action"), "afloat"):
        return pattern.replace("by", "on")
    is_wet = sentence.get("action") in grammar("actions in water")
    return pattern.replace("by", "in") if is_wet else pattern


def _companion(row: int, word: str, sentence: Sentence) -> str | None:
    """A further thing in the picture."""
    subject, kind = sentence.row, kind_of(row)
    if not is_noun(row) or kind == "person" or is_among(row, "parts"):
        return None
    if (
        is_a(row, "clothing", "footwear", "headwear", "accessory", "sky", "meal")
        or word == "animal"
    ):
        return None
    if kind_of(subject) in ("scene", "landmark"):
        is_inside = is_a(subject, "interior") or is_a(row, "interior")
        is_feature = is_a(row, *_FEATURES) and not is_inside
        is_feature &= not is_a(row, "waters") or is_a(subject, *_LANDSCAPES)
        is_twin = is_a(subject, "structures", "building") and is_a(row, "structures", "building")
        if kind == "scene" and (is_twin or not is_feature):
            return None
        if is_a(row, "building parts") and not is_a(subject, "building", "interior"):
            return None
        if word in grammar("in numbers") or is_a(row, "tree", "flower", "fruit", "rock"):
            return plural(word)
    else:
        is_around = kind == "scene" or is_a(row, "building parts", "plant")
        is_company = not is_being(subject) or (
            is_among(row, "company") and not sentence.get("with")
        )
        if sentence.get("action") == "playing":
            is_company &= is_a(row, "toy", "ball", "sports equipment", "stick", "dog toy", "dog")
        if is_around or pattern_of(row, "setting") or not is_company:
            return None
    return with_article(word) if word.islower() else word


def _adjectives(sentence: Sentence, evidence: Evidence, likely: float) -> Iterator[Phrase]:
    row, chance, said = sentence.row, evidence.chance, sentence.text()
    if row < 0 or kind_of(row) in ("person", "landmark"):
        return
    found: list[tuple[int, str]] = []
    for heading, words in headed("adjectives of").items():
        if is_a(row, *heading.split(" / ")):
            pairs = ((entry.split()[0], entry.split()[-1]) for entry in words)
            found += ((sense, text) for word, text in pairs for sense in rows_of(word))
    found = [pair for pair in found if chance[pair[0]] > likely or is_among(pair[0], "evident")]
    has_colour = not {*sentence.noun.split()}.isdisjoint(grammar("colours"))
    if kind_of(row) != "scene" and not (has_colour or is_a(row, "tree", "grass", "dessert")):
        coats = ("black", "white", "brown") if is_a(row, "mammal") else grammar("colours")
        painted = [sense for sense in colours(evidence) if text_of(sense) in coats]
        found += [(sense, text_of(sense)) for sense in painted]
    for sense, adjective in sorted(found, key=lambda pair: -chance[pair[0]]):
        is_said = adjective in said or text_of(sense) in said
        if not (is_said or evidence.bars(text_of(sense))):
            yield Phrase("adjective", adjective, sense)
