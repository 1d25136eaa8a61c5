"""The town, region and country at a photo's GPS position, as far as its owner names such places."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tagkin.ranking.cache import cached
from tagkin.ranking.collection import Collection
from tagkin.ranking.context import Fact, RankingContext
from tagkin.ranking.facts.common import recent
from tagkin.ranking.time_place_filter import need_of
from tagkin.vocabulary.gazetteer import kilometres, locate
from tagkin.vocabulary.place_names import PlaceName

# How often each is wanted, until the library shows this owner's habit. They stay below the
# photo's subject, and are offered even to an owner who has never named one.
_USUAL = {"country": 0.78, "town": 0.75, "region": 0.7, "union": 0.5, "district": 0.5}
_LEAST = 0.2
_USUAL_WEIGHT = 2  # photos
_RECENT, _SAMPLE = 200, 20  # photos that show the habit, and how many of them are looked up
_CLOSEST = 10  # further photos, nearest in position however old


def from_gps(context: RankingContext) -> Iterator[Fact]:
    place, collection = context.photo.metadata.place, context.collection
    if place is None or (location := locate(*place)) is None:
        return
    lexicon, timeline = collection.lexicon, collection.snapshot.timeline
    located = recent(context, ~np.isnan(timeline.places[:, 0]), None)
    latest = located[:_RECENT]
    closest = np.argsort(kilometres(timeline.places[located], place), kind="stable")[:_CLOSEST]
    sample = np.union1d(latest[:: len(latest) // _SAMPLE + 1], located[closest])
    habits = [_habit(collection, position) for position in sample.tolist()]
    for level, name in location.names.items():
        # People name the country when abroad and the district at home. So the habit anywhere
        # gives way to that in this country, and that to the habit in this very place.
        chance, alike = _USUAL[level], [habit for habit in habits if level in habit.named]
        for shared in dict.fromkeys(("", "country", level)):
            alike = [h for h in alike if h.names.get(shared) == location.names.get(shared)]
            named = sum(habit.named[level] for habit in alike)
            chance = (named + chance * _USUAL_WEIGHT) / (len(alike) + _USUAL_WEIGHT)
        chance = max(chance * (0.6 if location.near_border else 1), _LEAST)
        if used := _used_for(collection, name):
            most = lexicon.counts[used].max()
            for word in used:  # `USA` and `United States` each as often as the owner writes it
                share = float(lexicon.counts[word] / most)
                yield Fact((lexicon.texts[word],), word, chance * share, "GPS", place=True)
        else:
            text = name.spelt(lexicon.language)
            known = lexicon.find(text)  # but Bath is not `bath`
            same = known is not None and lexicon.texts[known] == text and len(lexicon.senses(known))
            yield Fact((text,), known if same else None, chance, "GPS", place=True)


def _used_for(collection: Collection, name: PlaceName) -> list[int]:
    """The library's words for a place."""
    lexicon = collection.lexicon
    own = lexicon.find(name.spelt(lexicon.language))
    return [
        word
        for word in np.unique(lexicon.find_all(name.spellings)).tolist()
        if word >= 0 and lexicon.counts[word]
        if word == own or need_of(collection, word) != "looks"  # Iceland is "Island" in German
    ]


class _Habit(NamedTuple):
    names: dict[str, PlaceName]
    named: dict[str, bool]  # whether the photo carries its own town, its region and so on


@cached
def _habit(collection: Collection, position: int) -> _Habit:
    """Of a photo of the timeline."""
    snapshot = collection.snapshot
    location = locate(*snapshot.timeline.places[position].tolist())
    photo = snapshot.rows(snapshot.timeline.ids[[position]])
    carried = {*collection.lexicon.word_of_keyword[photo.keywords.indices].tolist()}
    names = location.names if location else {}
    named = {level: not carried.isdisjoint(_used_for(collection, n)) for level, n in names.items()}
    return _Habit(names, named)
