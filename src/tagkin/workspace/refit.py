"""Keeping the blend fitted to the library, with no training step for the user to remember."""

from __future__ import annotations

import numpy as np

from tagkin.blas import one_blas_thread
from tagkin.gc_pause import gc_paused
from tagkin.progress import OnProgress, Progress
from tagkin.ranking.blend.fit import Examples, examples_of, fit, leave_one_out
from tagkin.ranking.blend.model import PROFILE, WEIGHTS, model_of, shipped_weights, weights_by_name
from tagkin.ranking.blend.profile import Profile
from tagkin.ranking.blend.signals import columns
from tagkin.store import Arrays
from tagkin.workspace.workspace import Workspace

HELD_OUT_PHOTOS = 1000
REGULARISATION = 15.0
_AT_ONCE = 250  # photos that share a search and a read of their neighbours
# The share of the photos that may change before each is worked out again.
_DRIFT = {PROFILE: 0.01, WEIGHTS: 0.2}


def refit(workspace: Workspace, progress: OnProgress) -> None:
    with one_blas_thread():
        if _is_due(workspace, PROFILE):
            _save(workspace, PROFILE, Profile.of(workspace.collection()).as_arrays())
        if _is_due(workspace, WEIGHTS) or _is_for_other_signals(workspace):
            weights = _fitted_weights(workspace, progress)
            _save(workspace, WEIGHTS, {"names": np.array(columns()), "weights": weights})


@gc_paused()
def _fitted_weights(workspace: Workspace, progress: OnProgress) -> np.ndarray:
    collection, start = workspace.collection(), shipped_weights("evidence", columns())
    ids = np.random.default_rng(0).permutation(model_of(collection).profile.ids)[:HELD_OUT_PHOTOS]
    examples = []
    for at in range(0, len(ids), _AT_ONCE):
        for held_out in leave_one_out(collection, ids[at : at + _AT_ONCE]):
            examples.append(examples_of(collection, held_out))
            progress(Progress("photos studied", len(examples), len(ids)))
    return fit(Examples.joined(examples), start, REGULARISATION) if examples else start


def _is_for_other_signals(workspace: Workspace) -> bool:
    with workspace.store.reading() as reader:
        fitted = weights_by_name(reader.derived(WEIGHTS))
    return bool(fitted) and fitted.keys() != {*columns()}


def _is_due(workspace: Workspace, name: str) -> bool:
    with workspace.store.reading() as reader:
        changes, voters = reader.meta("changes", 0), reader.meta("voters", 0)
        then = reader.meta(name)
    if then is None:
        return bool(voters)
    return bool(changes - then["changes"] > _DRIFT[name] * min(voters, then["voters"]))


def _save(workspace: Workspace, name: str, arrays: Arrays) -> None:
    with workspace.writing() as transaction:
        transaction.put_derived(name, arrays)
        transaction.put_meta(name, {key: transaction.meta(key, 0) for key in ("changes", "voters")})
