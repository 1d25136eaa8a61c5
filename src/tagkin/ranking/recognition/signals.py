"""What speaks for and against each sense, by name, each on a scale of about one.

No signal knows a word as such: only its embedding, its grade, its kind and its relations.
After any change here, run scripts/fit_recognition.py.
"""

from __future__ import annotations

import numpy as np

from tagkin.ranking.matrices import logistic
from tagkin.ranking.recognition.matching import Matches
from tagkin.ranking.senses import Senses
from tagkin.records import Flags, Floats, Ints
from tagkin.store.vectors import unit
from tagkin.vocabulary.taxonomy import KINDS

Signals = dict[str, np.ndarray]

# These are on the default model's own scale. The others are differences, which suit any model.
ABSOLUTE = ("whole", "usual", "best of photo", "best regions", "average region", "best region",
            "plainness", "spread")  # fmt: skip

_NAMED = [KINDS.index(kind) for kind in ("species", "breed", "landmark", "place")]


def own_signals(senses: Senses, matches: Matches) -> Signals:
    """For every shortlisted sense, from its own matches."""
    whole, parts, areas = matches.whole, matches.parts, matches.regions.areas
    # Only everyday senses compete for a region, so that a library's words change no other score.
    everyday = slice(len(senses.everyday))
    start = np.exp(matches.head_start[everyday])
    peaks = parts[:, everyday].max(axis=1)
    odds = np.exp(np.clip(parts - peaks[:, None], -40, 40))
    softer = np.sqrt(odds)
    ahead = whole - whole[everyday].max()
    in_regions = np.log(np.exp(peaks - peaks.max()) @ odds / len(parts))
    grade, kind = senses.grade[matches.senses], senses.kind[matches.senses]
    return {
        "whole": whole / 5,
        "usual": matches.usual / 5,
        "whole, competing": (ahead - np.log(np.exp(ahead[everyday]) @ start)) / 5,
        "best regions": (in_regions + peaks.max()) / 5 - 3,
        "best regions, competing": in_regions / 5 + 2,
        "area won": np.log(areas / (odds[:, everyday] @ start) @ odds) / 5,
        "area won, softly": np.log(areas / (softer[:, everyday] @ start) @ softer) / 2,
        "average region": areas @ parts / 5,
        **{f"grade {level}": grade == level for level in range(1, 6)},
        **{name: kind == number for number, name in enumerate(KINDS) if number},
    }


def leader_signals(
    senses: Senses, matches: Matches, places: Ints, log_odds: Floats, axes: Floats
) -> Signals:
    """For the senses at these places of the shortlist, from how they stand to each other.

    `log_odds` are theirs by `own_signals`. `axes` are those along which photos vary the most.
    """
    leaders, taxonomy, areas = matches.senses[places], senses.taxonomy, matches.regions.areas
    chance, vectors = logistic(log_odds), senses.vectors(leaders)
    plain, plain_parts = matches.whole[places], matches.parts[:, places]
    whole, parts = plain + matches.head_start[places], plain_parts + matches.head_start[places]
    behind = parts - parts.max(axis=1, keepdims=True)

    # Each sense is compared with the others on the whole photo, and on the regions that suit it.
    focus = np.exp(np.maximum(behind + parts - parts.max(axis=0), -80) / 2) * areas[:, None]
    focus /= focus.sum(axis=0) + 1e-30
    there = focus.T @ parts
    odds_there = np.exp(np.clip(there - there.diagonal()[:, None], -30, 30))
    odds_whole = np.exp(np.clip(whole - whole[:, None], -30, 30))

    implies = senses.among(taxonomy.broader, leaders)
    evokes = senses.among(taxonomy.evokes, leaders)
    opposed = senses.among(taxonomy.opposites, leaders)
    unrelated = ~(implies | implies.T | np.eye(len(leaders), dtype=bool))
    meanings = unit(vectors - senses.centre)
    likeness = meanings @ meanings.T
    np.fill_diagonal(likeness, 0)
    alike = np.square(np.maximum(likeness, 0))
    kind = senses.kind[leaders]
    keys = [taxonomy.keys[sense] if sense < len(taxonomy) else "" for sense in leaders.tolist()]
    spelling = np.unique(keys, return_inverse=True)[1]
    competitors: dict[str, Flags | Floats] = {
        "rivals": senses.rivals(leaders),
        "others of its kind": (kind == kind[:, None]) & unrelated,
        "look-alikes": np.square(alike) * unrelated * 10,
        "opposites": opposed,
        "other senses": (spelling == spelling[:, None]) & unrelated & (leaders < len(taxonomy)),
    }
    signals: Signals = {}
    for name, others in competitors.items():
        for where, odds in (("", odds_whole), (", in its regions", odds_there)):
            against = np.log1p(np.einsum("ij,ij->i", odds, others.astype(np.float32)))
            signals[name + where] = np.minimum(against, 8) / 3

    def strongest(related: Flags | Floats, chances: Floats) -> Floats:
        highest: Floats = (related * chances).max(axis=1)
        return highest

    narrower = strongest(implies.T, chance)
    pooled = np.maximum(chance, narrower)
    opposite = strongest(opposed, pooled)
    return signals | {
        "first pass": log_odds,
        "lead": np.maximum(whole - whole.max() + 3, 0) / 2,
        "plain lead": np.maximum(plain - plain.max() + 4, 0) / 2,
        "best of photo": np.full(len(leaders), plain.max() / 5 - 2.5),
        "best region": plain_parts.max(axis=0) / 5 - 3,
        "nearest win": behind.max(axis=0) / 3,
        "contrast": plain_parts.std(axis=0) / 2,
        "size": np.log(areas @ focus * len(areas) + 1e-3),
        "narrower": narrower,
        "all narrower": np.log1p(chance @ implies),
        "broader": strongest(implies, chance),
        "weakest broader": strongest(implies, 1 - chance),
        "opposite": opposite,
        "opposite of broader": strongest(implies, opposite),
        "evoked": strongest(evokes.T, pooled),
        "all evoking": np.log1p(pooled @ evokes),
        "evoking": strongest(evokes, pooled),
        "similar words": strongest(alike, chance) * 3,
        "theme": likeness @ np.square(chance) / (np.square(chance).sum() + 1e-9) * 5,
        "has rivals": competitors["rivals"].any(axis=1),
        "has opposites": np.isin(leaders, senses.opposed[0]),
        "is a name": np.isin(kind, _NAMED),
        "is a phrase": np.array([" " in key for key in keys]),
        "breadth": np.log1p(senses.narrower[leaders]) / 3,
        "depth": senses.depth[leaders] / 3,
        "plainness": vectors @ senses.centre * 20 - 16,
        "spread": np.linalg.norm(vectors @ axes, axis=1) * 50 if axes.size else chance * 0,
    }
