"""Keeping the blend fitted to the library, with no training step for the user to remember."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from tagkin.annotation.blend.fitting import Examples, examples_of, fit, rehearsals
from tagkin.annotation.blend.model import PROFILE, WEIGHTS, Model, shipped_weights
from tagkin.annotation.blend.profile import Profile
from tagkin.library.blas import one_blas_thread
from tagkin.library.progress import Progress, Report
from tagkin.store import Arrays

if TYPE_CHECKING:
    from tagkin.library.library import Library

REHEARSALS = 1000
CAUTION = 15.0
# The share of the photos that may change before each is worked out again.
_DRIFT = {PROFILE: 0.01, WEIGHTS: 0.2}


def refit(library: Library, progress: Report) -> None:
    with one_blas_thread():
        if _is_due(library, PROFILE):
            _save(library, PROFILE, Profile.of(library.collection()).as_arrays())
        if _is_due(library, WEIGHTS):
            _save(library, WEIGHTS, {"weights": _fitted_weights(library, progress)})


def _fitted_weights(library: Library, progress: Report) -> np.ndarray:
    collection, start = library.collection(), shipped_weights("evidence")
    ids = np.random.default_rng(0).permutation(Model.of(collection).profile.ids)[:REHEARSALS]
    examples = []
    for rehearsal in rehearsals(collection, ids):
        examples.append(examples_of(collection, rehearsal))
        progress(Progress("photos studied", len(examples), len(ids)))
    return fit(Examples.joined(examples), start, CAUTION) if examples else start


def _is_due(library: Library, name: str) -> bool:
    with library.store.reading() as reader:
        changes, voters = reader.fact("changes", 0), reader.fact("voters", 0)
        then = reader.fact(name)
    if then is None:
        return bool(voters)
    return bool(changes - then["changes"] > _DRIFT[name] * min(voters, then["voters"]))


def _save(library: Library, name: str, arrays: Arrays) -> None:
    with library.writing() as transaction:
        transaction.put_derived(name, arrays)
        transaction.put_fact(name, {key: transaction.fact(key, 0) for key in ("changes", "voters")})
