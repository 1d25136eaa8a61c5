"""Which words a photo's looks can speak against."""

import numpy as np

from tagkin.ranking.blend.model import model_of
from tagkin.ranking.cache import cached
from tagkin.ranking.collection import Collection
from tagkin.ranking.time_place_filter import SAME_TOWN, SAME_TRIP, is_general, is_translation
from tagkin.vocabulary import needs_context
from tagkin.vocabulary.gazetteer import kilometres
from tagkin.vocabulary.keys import words_of
from tagkin.vocabulary.taxonomy import KINDS, taxonomy

_FEWEST_PHOTOS, _LOOKED_UP = 5, 200
_AGREEMENT = 0.3  # standard deviations by which its photos match its text better than others do
_CONTEXT = {KINDS.index(kind) for kind in ("event", "landmark", "place")}
_CONCEPT = KINDS.index("concept")
# These often show in a photo, but are just as true of one in which they do not.
_CIRCUMSTANCES = {
    "spring",
    "summer",
    "autumn",
    "winter",
    "morning",
    "noon",
    "evening",
    "family",
    "friends",
}


@cached
def is_judged_by_looks(collection: Collection, word: int) -> bool:
    """False for a place, a date, a season, an event or an idea, and for what may be one."""
    lexicon, known = collection.lexicon, taxonomy()
    text, senses = lexicon.texts[word], lexicon.senses(word)
    if needs_context(text, lexicon.path(word)):
        return False
    rows = senses.tolist() or [row for part in words_of(text) for row in known.find(part)]
    kinds = {*known.kind[rows].tolist()}
    if kinds & _CONTEXT or any(known.texts[known.main[row]] in _CIRCUMSTANCES for row in rows):
        return False
    if len(senses):
        return kinds != {_CONCEPT}
    return is_translation(text) or _is_seen_in_its_photos(collection, word)


def _is_seen_in_its_photos(collection: Collection, word: int) -> bool:
    """For a word of unknown kind, which may be a village or a client.

    The model has to see it in its photos, and these must not all be of one trip or one town.
    """
    model = model_of(collection)
    profile, column, row = model.profile, model.columns[word], int(model.text_rows[word])
    if min(column, row) < 0 or (count := profile.counts[column]) < _FEWEST_PHOTOS:
        return False
    if profile.agreement[column] < _AGREEMENT * count:
        return False
    carriers = profile.carriers[profile.starts[column] : profile.starts[column + 1]]
    photos = collection.snapshot.rows(profile.ids[carriers[:: len(carriers) // _LOOKED_UP + 1]])
    times, places = photos.taken, photos.places
    times, places = times[~np.isnan(times)], places[~np.isnan(places[:, 0])]
    one_trip = len(times) > 1 and np.ptp(times) <= SAME_TRIP
    one_town = len(places) > 1 and kilometres(places, places[0]).max() <= SAME_TOWN
    return not (one_trip or one_town) and is_general(collection, row)
