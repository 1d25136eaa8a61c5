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
_NOUNS = ("with", "and", "setting", "clothes")
_SHOWN_BY = {"_ interior": "indoors", "_ exterior": "outdoors"}
_PROMINENT, _SURE = 0.5, 0.85
_STEM = 4  # letters, which `slide` and `sliding` share


def phrases_for(
    slot: str, sentence: Sentence, evidence: Evidence, likely: float
) -> Iterator[Phrase]:
    """Each has a word whose chance is above `likely`, and that the sentence lacks."""
    if slot == "adjective":
        yield from _adjectives(sentence, evidence, likely)
        return
    if slot == "view":
        yield from _view(sentence, evidence, likely)
        return
    used = [row for row in (sentence.row, *(phrase.row for phrase in sentence.phrases)) if row >= 0]
    said = {word[:_STEM] for word in sentence.text().split()}
    for row in evidence.likely:
        if evidence.chance[row] <= likely:
            continue
        # A synonym of an action or the weather may be another part of speech, as `misty` is.
        word = evidence.spelling(row) if slot in _NOUNS else text_of(row)
        # What stands out but is not sure is mostly another name for the subject.
        stands_out = bool(evidence.prominence[row] > _PROMINENT and evidence.chance[row] > _SURE)
        if slot in ("with", "and"):
            text = _companion(row, word, sentence, stands_out or evidence.emphasis(row) > 0.7)
        else:
            text = _phrase(slot, row, word, sentence, stands_out)
        if text and word.split()[-1][:_STEM] not in said:
            is_site = slot == "setting" and is_a(sentence.row, "building")
            others = [] if is_site or slot in ("side", "light") else used
            if not any(evidence.are_alike(row, other) for other in others):
                yield Phrase(slot, text, row)


def _view(sentence: Sentence, evidence: Evidence, likely: float) -> Iterator[Phrase]:
    """`landscape`, `interior` or `exterior` after the subject."""
    if pattern := pattern_of(sentence.row, "view"):
        word = _SHOWN_BY.get(pattern, pattern.removeprefix("_ "))
        is_bare = word != "outdoors" or not sentence.after()
        if is_bare and evidence.chance_of(word) > likely and not sentence.get("frame"):
            yield Phrase("view", pattern, -5)


def _phrase(slot: str, row: int, word: str, sentence: Sentence, stands_out: bool) -> str | None:
    """A word's phrase in a slot, if it has one that suits the sentence."""
    pattern = _setting(row, sentence) if slot == "setting" else pattern_of(row, slot)
    if not pattern or (kind_of(sentence.row) == "attribute" and slot not in ("frame", "style")):
        return None
    subject = sentence.row
    is_person, is_scene = kind_of(subject) == "person", kind_of(subject) in ("scene", "landmark")
    match slot:
        case "frame":
            has_outline = is_being(subject) or is_a(subject, "tree", "building", "vehicle")
            has_outline &= not (sentence.get("adjective") or sentence.get("clothes"))
            suits = {"a portrait of _": is_being(subject), "a silhouette of _": has_outline}
            return pattern if suits.get(pattern, True) else None
        case "action" if word in grammar("actions of several") and not sentence.is_several:
            return None
        case "time" if is_a(subject, "times of day"):
            return None
        case "side" if sentence.get("setting") or sentence.get("view") or is_scene:
            return None
        case "side" if is_a(subject, "vehicle", "plant", "furniture", "building parts"):
            return None
        case "light" if sentence.get("time") or sentence.get("sky"):
            return None
        case "backdrop" if sentence.get("with") or (is_scene and not is_a(subject, "building")):
            return None
        case "backdrop" if word in ("tree", "building") and sentence.after():
            return None
        case "backdrop" if word == "building" and not is_a(subject, "vehicle", "plant"):
            return None
        case "backdrop" if word == "hill" and is_a(sentence.row_in("setting"), "mountain"):
            return None
        case "action" if word == "flying" and (is_person or is_a(subject, "mammal")):
            return None
        case "action" if not is_person:
            return word if is_being(subject) and word in grammar("actions of animals") else None
        case "action" if pattern == "doing _" and word.endswith("ing"):
            return word
        case "clothes" if is_being(subject) and not is_person:
            return filled(pattern, word) if stands_out and pattern.startswith("wear") else None
        case "clothes" | "feature" if not is_person or sentence.is_several:
            return None
        case "clothes" if sentence.get("action"):
            pattern = pattern.replace("wearing", "in")
        case "feature" if sentence.get("clothes") or sentence.get("with"):
            return None
        case "action" if sentence.number and pattern.startswith(("riding", "playing")):
            pattern = pattern.replace("a _", "_s")
    return filled(pattern, word)


def _setting(row: int, sentence: Sentence) -> str | None:
    subject, action = sentence.row, sentence.get("action")
    if kind_of(subject) in ("scene", "landmark"):
        # A bridge may be in a valley, but a valley is not on a bridge.
        pattern = pattern_of(row, "site")
        if is_a(subject, "bridge") and is_a(row, "water"):
            return "over the _"
        is_wide = is_a(subject, *_LANDSCAPES) and not is_a(subject, *grammar("spots"))
        return None if is_wide and text_of(row) != "sea" else pattern
    if kind_of(subject) == "food":
        is_plain = text_of(row).endswith("background")
        return pattern_of(row, "setting" if is_plain else "dish")
    if action in grammar("actions on the move") and (route := pattern_of(row, "route")):
        return route
    pattern = pattern_of(row, "setting")
    if text_of(row) == "stairs" and not is_being(subject):
        return None
    if text_of(row) == "tree" and not is_a(subject, "bird", "primate", "squirrel"):
        return None
    if pattern and pattern.startswith(("at a", "by a")) and not is_being(subject):
        return pattern if is_a(row, "water", "wall", "market", "airport") else None
    if not (pattern and is_a(row, "water") and pattern.startswith("by ")):
        return pattern
    if is_among(subject, "afloat") or is_among(sentence.row_in("action"), "afloat"):
        return pattern.replace("by", "on")
    return pattern.replace("by", "in") if action in grammar("actions in water") else pattern


def _companion(row: int, word: str, sentence: Sentence, stands_out: bool) -> str | None:
    """A further thing in the picture."""
    subject, kind = sentence.row, kind_of(row)
    if not is_noun(row) or kind in ("person", "landmark") or is_among(row, "parts"):
        return None
    if (
        is_a(row, "clothing", "footwear", "headwear", "accessory", "sky", "meal")
        or word == "animal"
    ):
        return None
    is_ground = word in grammar("grounds") and word != "rock"
    if is_ground or (is_a(row, "tree") and "forest" in sentence.text()):
        return None
    if kind_of(subject) in ("scene", "landmark"):
        is_inside = is_a(subject, "interior") or is_a(row, "interior")
        is_feature = is_a(row, *grammar("features of a scene")) and not is_inside
        is_feature &= not is_a(row, "waters") or is_a(subject, *_LANDSCAPES)
        is_twin = is_a(subject, "structures", "building") and is_a(row, "structures", "building")
        if kind == "scene" and (is_twin or not is_feature):
            return None
        if is_inside and is_a(row, "tree"):
            return None
        if is_a(row, "building parts") and not (stands_out or is_a(subject, "interior")):
            return None
        if stands_out and is_a(row, "tree"):
            return with_article(word)
        if word in grammar("in numbers") or is_a(row, "tree", "flower", "fruit", "rock", "boat"):
            return plural(word)
    else:
        is_around = kind == "scene" or is_a(row, "building parts", "plant")
        is_served = kind_of(subject) == "food" and (kind == "food" or is_a(row, "tableware"))
        is_company = stands_out or is_served or (is_being(subject) and is_among(row, "company"))
        is_company &= not (
            is_being(subject) and (sentence.get("with") or is_a(row, "furniture", "art"))
        )
        is_company &= not sentence.get("action").startswith(("playing ", "riding"))
        is_company &= kind == "food" or sentence.get("action") != "eating"
        if sentence.get("action") == "playing":
            is_company &= is_a(row, "toy", "ball", "sports equipment", "stick", "dog toy", "dog")
        if is_around or pattern_of(row, "setting") or not is_company:
            return None
    return plural(word) if is_a(row, "berry", "leaf") else with_article(word)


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
    for sense, adjective in sorted(found, key=lambda pair: -chance[pair[0]]):
        is_said = adjective in said or text_of(sense) in said
        if not (is_said or evidence.bars(text_of(sense))):
            yield Phrase("adjective", adjective, sense)
