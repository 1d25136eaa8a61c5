"""Making the chances agree with the taxonomy."""

import numpy as np

from tagkin.ranking.senses import Senses
from tagkin.records import Floats


def consistent(senses: Senses, chance: Floats) -> Floats:
    """No sense below one that implies it, and of two opposites only the likelier above zero.

    A chance of one is the user's word, which no opposite overrules.
    """
    pooled = _pooled(senses, chance)
    nodes, exclude = senses.opposed
    lost = np.zeros(len(nodes), bool)
    for node in np.argsort(-pooled[nodes], kind="stable").tolist():
        if not lost[node]:
            lost |= exclude[node]
    out = np.zeros(len(chance), bool)
    out[nodes[lost]] = pooled[nodes[lost]] < 1
    narrow, broad = senses.taxonomy.broader.T
    out[narrow[out[broad]]] = True
    return _pooled(senses, chance * ~out)


def _pooled(senses: Senses, chance: Floats) -> Floats:
    narrow, broad = senses.taxonomy.broader.T
    pooled = chance.copy()
    np.maximum.at(pooled, broad, chance[narrow])
    return pooled
