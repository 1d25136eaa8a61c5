"""Keeping a burst, or one prolific owner, from outvoting everyone else."""

from itertools import compress

import numpy as np
from scipy.sparse import csr_array

from tagkin.ranking.blend.model import model_of
from tagkin.ranking.blend.signals import closeness
from tagkin.ranking.cache import cached
from tagkin.ranking.collection import MOST_COMPARED, Collection, Neighbours
from tagkin.ranking.context import RankingContext
from tagkin.records import Floats, Ints

_SAME_MOMENT = 20  # seconds
_SEVERAL_OWNERS = 3
_PAGES = 30
_OWN_OVER_BORROWED = 3.0
_GROUP_POWER = 0.2  # a group of n counts as n to this power


@cached
def varied_neighbours(context: RankingContext, k: int) -> Neighbours:
    """The `k` nearest photos, unless one group would fill most places: then it gets a quarter."""
    nearest = context.nearest(k)
    if context.collection.snapshot.voters <= k or not len(nearest):
        return nearest
    if np.bincount(_groups(context, nearest)).max() <= 0.6 * k:
        return nearest
    further = context.nearest(min(6 * k, k + 1500))
    groups = _groups(context, further)
    order = np.argsort(groups, kind="stable")
    place = np.empty_like(order)
    place[order] = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return further.take(np.flatnonzero(place < max(k // 4, 1))[:k])


def with_group_weights(
    context: RankingContext, neighbours: Neighbours, carried: csr_array, chance: Floats
) -> Floats:
    """Move each chance as the word's share moves when groups count less and own photos more."""
    groups, borrowed = _groups(context, neighbours), neighbours.photos.borrowed
    plain = closeness(neighbours.similarity, sharpness=8)
    total, strongest = np.bincount(groups, plain), np.zeros(len(groups))
    np.maximum.at(strongest, groups, plain)
    fair = plain * (total[groups] / strongest[groups]) ** (_GROUP_POWER - 1)
    if borrowed.any() and not borrowed.all():
        for kind, boost in (borrowed, 1), (~borrowed, _OWN_OVER_BORROWED):
            fair[kind] *= boost * plain[kind].sum() / fair[kind].sum()
    shares = np.stack([plain, fair / max(fair.sum(), 1e-30)]).astype(np.float32) @ carried
    before, after = 0.01 + 0.98 * shares
    lowered = chance * after / before
    raised = chance + (1 - chance) * (after - before) / (1 - before)
    moved: Floats = np.where(after < before, lowered, raised)
    return moved


@cached
def _groups(context: RankingContext, neighbours: Neighbours) -> Ints:
    """For each neighbour, the position of the first one of its burst or by its owner."""
    photos = neighbours.photos
    together = _plain_cosines(context, neighbours) > context.collection.calibration.same_burst
    if not np.isnan(photos.taken).all():
        # Scanners and unset clocks give many photos one time, so they must look alike as well.
        at_once = np.abs(photos.taken[:, None] - photos.taken[:MOST_COMPARED]) < _SAME_MOMENT
        together |= at_once & (neighbours.between > 0.6)
    np.fill_diagonal(together, True)
    groups: Ints = np.arange(len(neighbours))
    if (joined := together.any(axis=1)).any():
        groups[joined] = together.argmax(axis=1)[joined]
    firsts: dict[str, int] = {}
    for position, owner in enumerate(photos.owners):
        stranger = owner and owner != context.photo.metadata.owner
        if stranger and (photos.borrowed[position] or _has_several_owners(context.collection)):
            groups[position] = firsts.setdefault(owner, position)
    return groups


def _plain_cosines(context: RankingContext, neighbours: Neighbours) -> Floats:
    """Undo the centring: a huge burst draws the centre to itself, and looks varied from there."""
    centre = context.collection.snapshot.centre
    along = neighbours.directions @ centre
    length = np.sqrt(np.maximum(np.square(along) + 1 - centre @ centre, 0)) - along
    shift = length * along + centre @ centre / 2
    cosines: Floats = np.outer(length, length[:MOST_COMPARED]) * neighbours.between
    cosines += shift[:MOST_COMPARED] + shift[:, None]
    return cosines


@cached
def _has_several_owners(collection: Collection) -> bool:
    """In one photographer's library, the owner's photos are no group."""
    ids = model_of(collection).profile.ids
    sample, owners = ids[:: len(ids) // 3000 + 1], set()
    for start in range(_PAGES):  # an archive's first page is enough
        rows = collection.snapshot.rows(sample[start::_PAGES])
        owners |= {*compress(rows.owners, ~rows.borrowed)} - {""}
        if len(owners) >= _SEVERAL_OWNERS:
            return True
    return False
