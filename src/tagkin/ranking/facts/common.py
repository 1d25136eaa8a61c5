"""What several sources of facts need."""

import re
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from tagkin.ranking.cache import cached
from tagkin.ranking.context import RankingContext
from tagkin.ranking.lexicon import Lexicon
from tagkin.records import Flags, Ints
from tagkin.vocabulary.keys import identity, unaccented
from tagkin.vocabulary.taxonomy import taxonomy


def words_meaning(lexicon: Lexicon, sense: int, *, broader: bool = True) -> Iterator[int]:
    """The word for a sense of the taxonomy, the user's synonyms for it, and its broader words."""
    known = taxonomy()
    senses = [sense, *known.broader[known.broader[:, 0] == sense, 1][: None if broader else 0]]
    for row in np.flatnonzero(np.isin(known.main, senses)).tolist():
        word = int(lexicon.taxonomy_words[row])
        if word >= 0 and (row in senses or lexicon.counts[word]):
            yield word


@cached
def same_photographer(context: RankingContext) -> Flags:
    """Which photos of the library's timeline may speak for this one."""
    timeline, photo = context.collection.snapshot.timeline, context.photo
    others: Flags = ~np.isin(timeline.ids, [*photo.exclude])
    if own := _name_parts(photo.metadata.owner):
        # A camera writes `ANNA MULLER` where an editor writes `© Müller, Anna`.
        names = {name: _name_parts(name) for name in {*timeline.owners}}
        same = {name for name, parts in names.items() if parts <= own or own <= parts}
        others &= np.array([name in same for name in timeline.owners], bool)
    return others


@lru_cache(maxsize=4096)
def _name_parts(name: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", unaccented(identity(name))))


def recent(context: RankingContext, among: Flags, most: int | None) -> Ints:
    """The positions in the timeline of the photos nearest in time, whose habits count.

    Where times are unknown, they are the last added.
    """
    (positions,) = np.nonzero(among & same_photographer(context))
    if (taken := context.photo.metadata.taken) is not None:
        apart = np.abs(context.collection.snapshot.timeline.taken[positions] - taken)
        positions = positions[np.argsort(apart, kind="stable")]
    return positions[:most]
