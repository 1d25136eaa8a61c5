"""Holding back words that belong to another time or place.

Two beaches look alike, but only one of them is in Brighton, and only one was shot in 2019.
"""

import re
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Literal

import numpy as np

from tagkin.ranking.cache import cached
from tagkin.ranking.collection import Collection, Neighbours
from tagkin.ranking.context import Fact, RankingContext
from tagkin.ranking.recognition.words import seen_words
from tagkin.records import Flags, Floats, Ints
from tagkin.vocabulary import needs_context
from tagkin.vocabulary.context import is_landmark, is_made_of_common_words, is_under_places
from tagkin.vocabulary.gazetteer import kilometres, locate, towns_named
from tagkin.vocabulary.language import listed_form
from tagkin.vocabulary.place_names import place_named
from tagkin.vocabulary.taxonomy import KINDS, taxonomy
from tagkin.vocabulary.translations import LANGUAGES

DAY = 86_400
SAME_OCCASION = 3 * DAY
SAME_TRIP = 21 * DAY
SAME_TOWN = 30.0  # km

# The model reads other languages less well, so a word may trail the best built-in word by more if
# no more than this many are ahead of it.
_MOST_AHEAD = 100

_RECOGNISED = 0.2  # the model's own chance for a landmark that shows
_LOOKED_UP = 3  # of a word's photos, on the map
_YEAR = re.compile(r"(?<!\d)(?:18|19|20)\d\d(?!\d)")

Need = Literal["time", "place", "looks"] | None


@cached
def need_of(collection: Collection, word: int) -> Need:
    """What decides whether a word fits a photo. None if nothing in the word says."""
    lexicon = collection.lexicon
    text, path = lexicon.texts[word], lexicon.path(word)
    kinds = {KINDS[kind] for kind in taxonomy().kind[lexicon.senses(word)].tolist()}
    if kinds == {"place"}:
        return "place"
    need = needs_context(text, path)
    if need == "time" or (need == "place" and (is_under_places(path) or not kinds)):
        return need
    return "looks" if kinds or lexicon.commonness[word] else None


@cached
def is_own_landmark(collection: Collection, word: int) -> bool:
    """An owner may give `Annapurna` to a whole trek, and then any mountain looks like it."""
    kinds = taxonomy().kind[collection.lexicon.senses(word)].tolist()
    return bool(collection.lexicon.counts[word]) and {*kinds} == {KINDS.index("landmark")}


class TimePlaceFilter:
    """Compares a photo's time and place with those of the neighbours that carry a word.

    Where either side has no time or place there is nothing to compare, and looks decide.
    """

    def __init__(self, context: RankingContext, neighbours: Neighbours) -> None:
        self._context = context
        self._neighbours = neighbours
        self._taken, self._place = context.photo.metadata.taken, context.photo.metadata.place

    def rule_out(self, word: int, fact: Fact | None = None) -> bool:
        """`fact` is what speaks for the word apart from looks, if anything does."""
        lexicon = self._context.collection.lexicon
        if self._taken is None and self._place is None:
            return False
        text = lexicon.texts[word]
        need = self._need(word)
        if fact and (need != "time" or fact.source != "trip"):
            return False
        if self._is_abroad(word, need == "place"):
            return True
        if need == "looks" and not is_own_landmark(self._context.collection, word):
            return False
        if need == "time" and self._taken is not None and (years := _YEAR.findall(text)):
            year = (datetime.fromtimestamp(0, UTC) + timedelta(seconds=self._taken)).year
            if text in years:
                return int(text) != year
        if fact:
            return False

        photos, carriers = self._neighbours.photos, self._carriers(word)
        if not len(carriers):
            # Its photos are all far away in looks. That counts only if times or places are known.
            known = not (np.isnan(photos.taken).all() and np.isnan(photos.places).all())
            return need in ("time", "place") and known and bool(lexicon.counts[word])
        times, places = photos.taken[carriers], photos.places[carriers]
        times, places = times[~np.isnan(times)], places[~np.isnan(places[:, 0])]
        waited = None if self._taken is None or not len(times) else abs(times - self._taken).min()
        away = (
            None
            if self._place is None or not len(places)
            else kilometres(places, self._place).min()
        )
        extent = 0.0 if away is None else float(np.median(kilometres(places, places[0])))
        elsewhere = away is not None and away > max(SAME_TOWN, extent)

        if need == "time":
            return bool(elsewhere if waited is None else waited > SAME_OCCASION)
        if need == "place":
            return bool(
                elsewhere if away is not None else waited is not None and waited > SAME_TRIP
            )
        if need == "looks":  # a landmark that was given for days on end stands for that trip
            other_trip = waited is not None and waited > SAME_TRIP and np.ptp(times) > DAY
            return bool(other_trip) and not self._is_recognised(word)
        # Nothing in the word says what it is. It is suspect if it only ever came up on one trip
        # or in one town, and the model cannot see it for itself.
        one_trip = waited is not None and np.ptp(times) <= SAME_TRIP and waited > SAME_OCCASION
        one_town = elsewhere and extent <= SAME_TOWN
        return bool(one_trip or one_town) and not self._is_ordinary(word)

    def is_place(self, word: int) -> bool:
        """Whether a word may name a place. In doubt it does: that only leaves it to a person."""
        if need := self._need(word):
            return need == "place"
        lexicon, places = self._context.collection.lexicon, self._places_of(word)
        text = lexicon.texts[word]
        if len(places) and kilometres(places, places[0]).max() > SAME_TOWN:
            return False
        if lexicon.withheld[word] or not lexicon.counts[word]:
            return False
        if not is_made_of_common_words(text):
            return bool(len(places) or len(towns_named(text))) and not is_translation(text)
        times = self._neighbours.photos.taken[self._carriers(word)]
        times = times[~np.isnan(times)]
        came_back = len(places) and len(times) and np.ptp(times) > SAME_TRIP
        return bool(came_back) and not self._is_ordinary(word)

    def _need(self, word: int) -> Need:
        """A word of unknown kind is a place if the map has that name at its photos."""
        collection = self._context.collection
        if need := need_of(collection, word):
            return need
        for place in self._places_of(word)[:_LOOKED_UP].tolist():
            towns = towns_named(collection.lexicon.texts[word])
            if (kilometres(towns, place) <= SAME_TOWN).any():
                return "place"
            names = location.names.values() if (location := locate(*place)) else ()
            if word in collection.lexicon.find_all(name.spelt("en") for name in names):
                return "place"
        return None

    def _places_of(self, word: int) -> np.ndarray:
        places = self._neighbours.photos.places[self._carriers(word)]
        known: np.ndarray = places[~np.isnan(places[:, 0])]
        return known

    def _carriers(self, word: int) -> Ints:
        """The positions of the neighbours that carry a word."""
        words = self._neighbours.words
        return np.searchsorted(words.indptr, np.nonzero(words.indices == word)[0], "right") - 1

    def _is_ordinary(self, word: int) -> bool:
        text = self._context.collection.lexicon.texts[word]
        return is_translation(text) or self._is_visible(word)

    def _is_recognised(self, word: int) -> bool:
        return bool(seen_words(self._context).of(np.array([word]))[0, 0] >= _RECOGNISED)

    def _is_abroad(self, word: int, is_place: bool) -> bool:
        """Whether the word is a country far from the photo's position, or something in one."""
        lexicon, known = self._context.collection.lexicon, taxonomy()
        senses = known.main[lexicon.senses(word)]
        if not self._place or (known.kind[senses] < KINDS.index("landmark")).any():
            return False
        implied = known.broader[np.isin(known.broader[:, 0], senses), 1].tolist()
        texts = [known.texts[row] for row in implied] + [lexicon.texts[word]] * is_place
        codes = {place.code for place in map(place_named, texts) if place and place.code}
        location = locate(*self._place) if codes else None
        return location is not None and codes.isdisjoint(location.in_sight)

    def _is_visible(self, word: int) -> bool:
        """Whether the model sees the word in the photo, as it sees "Strand" on a beach."""
        collection = self._context.collection
        limits = collection.calibration
        (row,) = collection.space.rows(np.array([word]))
        if row < 0:
            return False
        text = collection.lexicon.texts[word]
        is_name = " " in text and text != text.lower()
        cosine = collection.space.vectors[row] @ self._context.photo.vector
        margin = limits.name_margin if is_name else limits.word_margin
        if cosine >= max(self._built_in.max() + margin, limits.visible):
            return True
        if is_name or cosine < limits.faint or (self._built_in > cosine).sum() >= _MOST_AHEAD:
            return False
        return is_general(collection, int(row))

    @cached_property
    def _built_in(self) -> Floats:
        """The photo's cosine to each built-in word."""
        space, lexicon = self._context.collection.space, self._context.collection.lexicon
        cosines: Floats = space.vectors @ self._context.photo.vector
        return cosines[lexicon.commonness[space.words] > 0]


def is_translation(text: str) -> bool:
    """Whether it is a built-in word in one of the other languages."""
    return any(listed_form(text, language) for language in LANGUAGES)


@cached
def is_general(collection: Collection, row: int) -> bool:
    """Whether a word is clearly closer in meaning to an everyday word than to a landmark.

    Beaches also look like "Whitby", but a town's meaning is close to some landmark's.
    """
    space, lexicon = collection.space, collection.lexicon
    landmarks = _landmarks(collection)
    ordinary = (lexicon.commonness[space.words] > 0) & ~landmarks
    (likeness,) = space.likeness(space.vectors[[row]])
    lead = likeness[ordinary].max() - likeness[landmarks].max()
    return bool(lead > collection.calibration.clear_of_landmarks)


@cached
def _landmarks(collection: Collection) -> Flags:
    lexicon = collection.lexicon
    words = [word for word in lexicon.builtin.tolist() if is_landmark(lexicon.texts[word])]
    return np.isin(collection.space.words, words)
