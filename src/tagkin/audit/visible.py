"""Which words a photo's looks can speak against."""

import numpy as np

from tagkin.ranking.cache import cached
from tagkin.ranking.collection import Collection
from tagkin.ranking.time_place_filter import is_general, is_translation
from tagkin.vocabulary import needs_context
from tagkin.vocabulary.keys import words_of
from tagkin.vocabulary.taxonomy import KINDS, taxonomy

_CONTEXT = {KINDS.index(kind) for kind in ("event", "landmark", "place")}
_CONCEPT = KINDS.index("concept")
# These often show in a photo, but are just as true of one in which they do not.
_CIRCUMSTANCES = {"spring", "summer", "autumn", "winter", "morning", "evening", "family", "friends"}


@cached
def is_judged_by_looks(collection: Collection, word: int) -> bool:
    """False for a place, a date, a season, an event or an idea, and for what may be one."""
    lexicon, known = collection.lexicon, taxonomy()
    text, senses = lexicon.texts[word], lexicon.senses(word)
    if needs_context(text, lexicon.paths[word]):
        return False
    rows = senses.tolist() or [row for part in words_of(text) for row in known.find(part)]
    kinds = {*known.kind[rows].tolist()}
    if kinds & _CONTEXT or any(known.texts[known.main[row]] in _CIRCUMSTANCES for row in rows):
        return False
    if len(senses):
        return kinds != {_CONCEPT}
    (row,) = collection.space.rows(np.array([word])).tolist()
    return is_translation(text) or (row >= 0 and is_general(collection, row))
