"""How well the senses match a photo and each of its regions."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from tagkin.ranking.senses import Senses
from tagkin.records import Floats, Ints, Regions
from tagkin.store.nearest import best
from tagkin.store.vectors import products, unpack

SCALE = 100  # the model was trained to give log-odds of about this times a cosine
_SHORTLIST = 400  # senses beyond the everyday ones that are also looked for in the regions
_HEAD_START = np.array([0, -1.5, -1, 0, 1.35, 3], np.float32)  # in a competition, by grade


@dataclass(frozen=True)
class Matches:
    """A shortlist of senses, the everyday ones first. A match is `SCALE` times a cosine."""

    senses: Ints
    vector: Floats  # the photo's
    regions: Regions
    whole: Floats  # each sense's match to the whole photo
    parts: Floats  # regions x senses
    usual: Floats  # to the mean of photos at large
    head_start: Floats


def match(
    senses: Senses, vector: Floats, regions: Regions | None, usual_centre: Floats, wanted: Ints
) -> Matches:
    """Match the everyday senses, the `wanted` ones, and the others that fit the photo best.

    A photo without regions is its own only one.
    """
    fitting = best(products(senses.other_vectors, vector[None])[0], _SHORTLIST)
    chosen = np.union1d(fitting, np.flatnonzero(np.isin(senses.others, wanted, kind="table")))
    listed = np.concatenate([senses.everyday, senses.others[chosen]])
    vectors = senses.everyday_vectors, unpack(senses.other_vectors[chosen])
    regions = regions or Regions(vector[None], np.ones(1, np.float32))
    asked = np.vstack([vector, usual_centre, regions.vectors], dtype=np.float32) * SCALE
    found = np.hstack([asked @ some.T for some in vectors])
    head_start = _HEAD_START[senses.grade[listed]]
    return Matches(listed, vector, regions, found[0], found[2:], found[1], head_start)
