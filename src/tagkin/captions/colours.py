"""The colour of a subject or of its clothes.

The right colour adds little to a match, so the colours compete in a fixed sentence.
"""

from collections.abc import Iterable
from dataclasses import replace

from tagkin.captions.english import filled, grammar, is_a, kind_of, pattern_of, with_article
from tagkin.captions.evidence import Evidence
from tagkin.captions.sentence import Match, Phrase, Sentence, clear_winner

_SEEN = 0.25  # the least chance of a thing's colour
_MOST_TRIED = 4
_COAT_MARGIN, _THING_MARGIN, _CLOTHES_MARGIN, _BARE_MARGIN = 0.3, 1.2, 1.3, 1.8  # log-odds


def colour_of_subject(sentence: Sentence, evidence: Evidence, match: Match) -> Phrase | None:
    row, noun = sentence.row, sentence.noun
    has_none = kind_of(row) in ("", "person", "scene", "landmark", "food", "breed")
    if has_none or is_a(row, "tree", "grass") or {*noun.split()} & {*grammar("colours")}:
        return None
    if given := [name for name in grammar("colours") if evidence.sense_of(name) in evidence.sure]:
        names, margin = [*given, *_seen(evidence)[:2]], 0.0
    elif is_a(row, "dog", "cat", "horse", "cattle"):  # several seldom have the same coat
        names, margin = [] if sentence.number else grammar("coats"), _COAT_MARGIN
    else:
        names, margin = [] if is_a(row, "mammal") else _seen(evidence)[:_MOST_TRIED], _THING_MARGIN
    texts = {name: with_article(f"{name} {noun}") for name in _allowed(names, evidence)}
    name = clear_winner({name: match(text) for name, text in texts.items()}, margin)
    if name and not is_a(row, "mammal") and match(texts[name]) < match(with_article(noun)):
        return None
    return Phrase("adjective", name, -3) if name else None


def in_colour(garment: Phrase | None, evidence: Evidence, match: Match) -> Phrase | None:
    """A person's `garment` with its colour if that is clear. Without a garment, as in `in red`."""
    if garment and pattern_of(garment.row, "clothes") != "in a _":
        return garment  # a hat would get the colour of the shirt
    word = evidence.spelling(garment.row) if garment else "shirt"
    names = _allowed((name for name in grammar("colours") if name != "brown"), evidence)
    texts = {name: filled("in a _", f"{name} {word}") for name in names}
    scores = {name: match(f"a person {text}") for name, text in texts.items()}
    if not (name := clear_winner(scores, _CLOTHES_MARGIN if garment else _BARE_MARGIN)):
        return garment
    return replace(garment, text=texts[name]) if garment else Phrase("clothes", f"in {name}", -4)


def _allowed(names: Iterable[str], evidence: Evidence) -> list[str]:
    is_grey = evidence.chance_of("monochrome") > 0.8
    return [] if is_grey else [name for name in names if not evidence.bars(name)]


def _seen(evidence: Evidence) -> list[str]:
    """The colours that a thing in the photo may have, the likeliest first."""
    chances = {name: evidence.chance_of(name, "colour") for name in grammar("colours")}
    if evidence.chance_of("grass") > 0.6:  # which would lend its colour to anything
        del chances["green"]
    return sorted((n for n in chances if chances[n] > _SEEN), key=lambda name: -chances[name])
