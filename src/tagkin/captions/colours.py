"""The colour of a subject or of its clothes.

The right colour adds little to a match, so the colours compete in a fixed sentence.
"""

from dataclasses import replace

from tagkin.captions.english import filled, grammar, is_a, kind_of, pattern_of, with_article
from tagkin.captions.evidence import Evidence
from tagkin.captions.sentence import Match, Phrase, Sentence, clear_winner

_SEEN = 0.25  # the least chance of a thing's colour
_MOST_TRIED = 4
_COAT_MARGIN, _THING_MARGIN, _CLOTHES_MARGIN, _BARE_MARGIN = 0.3, 1.2, 1.8, 2.3  # log-odds


def colour_of_subject(sentence: Sentence, evidence: Evidence, match: Match) -> Phrase | None:
    row, noun = sentence.row, sentence.noun
    has_none = kind_of(row) in ("", "person", "scene", "landmark", "food", "breed")
    if has_none or is_a(row, "tree", "grass") or {*noun.split()} & {*grammar("colours")}:
        return None
    given = [name for name in grammar("colours") if evidence.sense_of(name) in evidence.sure]
    if is_a(row, "dog", "cat", "horse", "cattle"):  # several seldom have the same coat
        names, margin = [] if sentence.number else grammar("coats"), _COAT_MARGIN
    else:
        names = [] if is_a(row, "mammal") else [*given, *_seen(evidence)[:_MOST_TRIED]]
        margin = _COAT_MARGIN if given else _THING_MARGIN
    texts = {name: with_article(f"{name} {noun}") for name in names}
    name = _winner({name: match(text) for name, text in texts.items()}, margin, evidence)
    if not name:
        return None
    is_told = name in given or is_a(row, "mammal") or match(texts[name]) > match(with_article(noun))
    return Phrase("adjective", name, -3) if is_told else None


def in_colour(garment: Phrase | None, evidence: Evidence, match: Match) -> Phrase | None:
    """A person's `garment` with its colour if that is clear. Without a garment, as in `in red`."""
    if garment and pattern_of(garment.row, "clothes") != "in a _":
        return garment  # a hat would get the colour of the shirt
    if not (garment or evidence.shows_someone_large):
        return None  # the colour would be that of something else
    word = evidence.spelling(garment.row) if garment else "shirt"
    names = (name for name in grammar("colours") if name != "brown")
    texts = {name: filled("in a _", f"{name} {word}") for name in names}
    scores = {name: match(f"a person {text}") for name, text in texts.items()}
    if not (name := _winner(scores, _CLOTHES_MARGIN if garment else _BARE_MARGIN, evidence)):
        return garment
    return replace(garment, text=texts[name]) if garment else Phrase("clothes", f"in {name}", -4)


def _winner(scores: dict[str, float], margin: float, evidence: Evidence) -> str | None:
    """A rejected colour still competes, or the next would win in its place."""
    name = clear_winner(scores, margin)
    is_grey = evidence.chance_of("monochrome") > 0.8
    return name if name and not (is_grey or evidence.bars(name)) else None


def _seen(evidence: Evidence) -> list[str]:
    """The colours that a thing in the photo may have, the likeliest first."""
    chances = {name: evidence.chance_of(name, "colour") for name in grammar("colours")}
    if evidence.chance_of("grass") > 0.6:  # which would lend its colour to anything
        del chances["green"]
    return sorted((n for n in chances if chances[n] > _SEEN), key=lambda name: -chances[name])
