"""Words that go with a stretch of time or with an area, whatever a photo shows.

A word that was on every photo for five days, or for fifty kilometres, is about as likely as not to
last that long again. Nobody says how far a word reaches, so windows of several sizes are tried.
"""

from collections.abc import Iterator

import numpy as np

from tagkin.ranking.collection import Collection
from tagkin.ranking.context import Fact, RankingContext
from tagkin.ranking.facts.common import same_photographer
from tagkin.ranking.time_place_filter import DAY, SAME_TRIP, Need, is_own_landmark, need_of
from tagkin.records import Ints
from tagkin.store import PhotoRows
from tagkin.vocabulary.gazetteer import kilometres
from tagkin.vocabulary.place_names import place_named

_HOUR = 3600
_TIME_WINDOWS = (_HOUR, 6 * _HOUR, DAY, 4 * DAY, SAME_TRIP)  # beyond the nearest photo
_PLACE_WINDOWS = (1, 5, 30, 200)  # km, likewise
_PAUSE = 7 * DAY  # with no photo for so long, a trip is as likely as not to be over
_STAY = 7 * DAY  # a country lasts about so long, even if only a day of it is in the library
_SAMPLE = 20  # photos of each window
_LEAST = 0.25  # a lower chance is left to looks


def from_trip(context: RankingContext) -> Iterator[Fact]:
    taken, place = context.photo.metadata.taken, context.photo.metadata.place
    if taken is None:
        return
    timeline = context.collection.snapshot.timeline
    apart = np.where(same_photographer(context), np.abs(timeline.taken - taken), np.nan)
    if (gap := np.nanmin(apart, initial=np.inf)) > SAME_TRIP:
        return
    for window in _TIME_WINDOWS:
        photos = _sample(context, np.flatnonzero(apart <= gap + window), window / _SAMPLE / 2)
        for word, share, carriers in _shared_words(context, photos):
            times = photos.taken[carriers]
            waited = np.abs(times - taken).min()
            text = context.collection.lexicon.texts[word]
            span = np.ptp(times) + (_STAY if (named := place_named(text)) and named.code else _HOUR)
            chance = share * _lasts(span, waited) / (1 + (waited / _PAUSE) ** 2)
            need = _need(context.collection, word)
            if place and need != "time":
                chance *= _reaches(photos.places[carriers], place)
            if chance >= _LEAST:  # it adds, as time and looks are independent
                yield Fact((text,), word, chance, "trip", "adds", need == "place")


def from_nearby(context: RankingContext) -> Iterator[Fact]:
    if (place := context.photo.metadata.place) is None:
        return
    collection = context.collection
    away = kilometres(collection.snapshot.timeline.places, place)
    away[~same_photographer(context)] = np.nan
    if (gap := np.nanmin(away, initial=np.inf)) > _PLACE_WINDOWS[-1]:
        return
    for window in _PLACE_WINDOWS:
        photos = _sample(context, np.flatnonzero(away <= gap + window), _HOUR)
        for word, share, carriers in _shared_words(context, photos):
            # A word from a single visit may name its occasion rather than the place.
            need = _need(collection, word)
            is_place = need == "place" or (
                need is None and np.ptp(photos.taken[carriers]) > SAME_TRIP
            )
            if is_place and (chance := share * _reaches(photos.places[carriers], place)) >= _LEAST:
                yield Fact((collection.lexicon.texts[word],), word, chance, "nearby", place=True)


def _need(collection: Collection, word: int) -> Need:
    return "place" if is_own_landmark(collection, word) else need_of(collection, word)


def _sample(context: RankingContext, positions: Ints, step: float) -> PhotoRows:
    """Some of these photos of the timeline, at most one in each step of time: a burst is one."""
    snapshot = context.collection.snapshot
    steps = np.floor(snapshot.timeline.taken[positions] / step)
    positions = positions[np.unique(steps, return_index=True, equal_nan=False)[1]]
    spread = np.linspace(0, len(positions) - 1, min(_SAMPLE, len(positions))).astype(int)
    return snapshot.rows(snapshot.timeline.ids[positions[spread]])


def _shared_words(context: RankingContext, photos: PhotoRows) -> Iterator[tuple[int, float, Ints]]:
    """The words that looks cannot decide and most of these photos have: share, and carriers."""
    collection = context.collection
    lexicon, count = collection.lexicon, len(photos.ids)
    rows, keywords = photos.keywords.nonzero()
    words = lexicon.word_of_keyword[keywords]
    found, counts = np.unique(words[words >= 0], return_counts=True)
    for word in found[counts > max(count / 2, 1)].tolist():
        need, carriers = _need(collection, word), np.unique(rows[words == word])
        share = len(carriers) / (count + 0.5)
        # A word of unknown kind that the whole library is full of says nothing of these photos.
        tells = need or lexicon.counts[word] < share * collection.snapshot.voters * 0.7
        if need != "looks" and tells and not lexicon.withheld[word]:
            yield word, share, carriers


def _lasts(span: float, gap: float) -> float:
    return float(span / (span + gap))


def _reaches(places: np.ndarray, place: tuple[float, float]) -> float:
    """The chance that a word of these positions holds at another; 1 if none is known."""
    places = places[~np.isnan(places[:, 0])]
    if not len(places):
        return 1
    away = kilometres(places, place)
    return _lasts(kilometres(places, places[away.argmax()]).max() + _PLACE_WINDOWS[0], away.min())
