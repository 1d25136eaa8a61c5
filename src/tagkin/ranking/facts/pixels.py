"""Orientation, black and white, and colours, which the pixels show better than the model does."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from tagkin.ranking.cache import cached
from tagkin.ranking.collection import Collection
from tagkin.ranking.context import Effect, Fact, RankingContext
from tagkin.ranking.facts.common import words_meaning
from tagkin.vocabulary.taxonomy import KINDS, taxonomy

_SQUARE, _PANORAMA = 1.05, 2.2  # ratios of the sides
NO_COLOUR, _SOME_COLOUR = 0.04, 0.15  # the chroma of the most colourful pixels
# The share of the picture at which a colour has an even chance of being worth a keyword.
_STRIKING = {"red": 0.1, "orange": 0.15, "yellow": 0.12, "purple": 0.1, "pink": 0.12,
             "green": 0.3, "blue": 0.35, "brown": 0.5, "white": 0.5, "black": 0.55}  # fmt: skip
_HUES = ("red", "orange", "yellow", "brown"), ("green",), ("blue",), ("purple", "pink")
_ABSENT = 0.002
_SURE, _COLOUR, _ORIENTATION, _RULED_OUT = 0.95, 0.8, 0.7, 0
_STYLE = 0.84  # sure, but behind the subject
_COLOURLESS = 0.1  # the usual share of a library's photos that are black and white
_ESTABLISHED = 30  # photos at which a library's habits count for half


def from_pixels(context: RankingContext) -> Iterator[Fact]:
    if (seen := context.photo.appearance) is None:
        return
    collection = context.collection
    lexicon, voters = collection.lexicon, collection.snapshot.voters
    untaught = 1 / (1 + (voters / _ESTABLISHED) ** 2)

    def facts(english: str, chance: float, effect: Effect = "at least") -> Iterator[Fact]:
        for word in _words(collection, english, effect == "at most"):
            yield Fact((lexicon.texts[word],), word, chance, "pixels", effect)

    def uses(*english: str) -> float:
        return float(sum(lexicon.counts[_words(collection, text)].sum() for text in english))

    # The model gets every photo as a square, so only the habit can be learnt from neighbours.
    habit = min(uses("horizontal", "vertical") / max(voters, 1), _SURE)
    for english, ratio in ("horizontal", seen.aspect), ("vertical", 1 / seen.aspect):
        if ratio < _SQUARE:
            yield from facts(english, _RULED_OUT, "at most")
        else:
            yield from facts(english, max(_ORIENTATION * untaught, habit))
    if seen.aspect >= _PANORAMA:
        yield from facts("panorama", _COLOUR * (1 if uses("panorama") else untaught))

    if seen.chroma < NO_COLOUR:
        for english in ("black and white", "monochrome"):
            habit = min(uses(english) / max(voters * _COLOURLESS, 1), 1)
            yield from facts(english, _STYLE * max(untaught, habit))
        for english in ("colorful", "sepia"):
            yield from facts(english, _RULED_OUT, "at most")
    elif seen.chroma > _SOME_COLOUR:
        yield from facts("black and white", _RULED_OUT, "at most")
        # The model calls a black dog monochrome, whatever is around it.
        if sum(sum(map(seen.colours.__getitem__, hue)) > _ABSENT for hue in _HUES) > 1:
            for english in ("monochrome", "sepia"):
                yield from facts(english, _RULED_OUT, "at most")
    # A library learns for itself which colours its owner names.
    for english, striking in _STRIKING.items():
        share, neutral = seen.colours[english], english in ("black", "white")
        if seen.chroma < NO_COLOUR:
            yield from () if neutral else facts(english, _RULED_OUT, "at most")
        elif share > striking / 2:
            yield from facts(english, _COLOUR * untaught / (1 + (striking / share) ** 3))
        elif share < _ABSENT and untaught > 0.5 and not neutral:
            yield from facts(english, 0.15, "at most")


@cached
def _words(collection: Collection, english: str, in_no_other_sense: bool = False) -> list[int]:
    """A photo with nothing orange in it may still show an orange."""
    lexicon, sense = collection.lexicon, _sense(english)
    words = [*words_meaning(lexicon, sense, broader=False)]
    if in_no_other_sense:
        return [w for w in words if {*taxonomy().main[lexicon.senses(w)].tolist()} == {sense}]
    return words


@cache
def _sense(english: str) -> int:
    known = taxonomy()
    (rows,) = np.nonzero(np.isin(known.kind, [KINDS.index("colour"), KINDS.index("technique")]))
    return next(int(known.main[row]) for row in rows.tolist() if known.texts[row] == english)
