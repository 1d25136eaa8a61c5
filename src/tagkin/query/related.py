"""The keywords that go with a word."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from tagkin.errors import TagkinError
from tagkin.feedback import Feedback
from tagkin.query.public import public_words
from tagkin.ranking.methods import Options
from tagkin.ranking.papers.queries import stand_ins
from tagkin.ranking.papers.statistics import MAX_RELATED, measures, uses
from tagkin.relations.relatives import leading, relatedness
from tagkin.workspace.workspace import Workspace


@dataclass(frozen=True)
class Related:
    keyword: str
    score: float


def related(
    workspace: Workspace, word: str, n: int = 15, relations: str = "offline"
) -> list[Related]:
    """The library's keywords that are most like `word`, each spelling by itself, best first."""
    Options(n=n, relations=relations)
    Feedback.of(word)
    if n > MAX_RELATED:
        raise TagkinError(f"At most {MAX_RELATED} related words can be listed.")
    collection = workspace.collection(raw=True)
    if not uses(collection).any():
        return []
    admits, sources = public_words(workspace), measures(collection, relations)
    known = collection.lexicon.find(word)
    if known is not None and uses(collection)[known]:
        starts = {known: 1.0}
    else:
        (starts,) = stand_ins(collection, [word], admits)
    if not starts:
        return []
    words, closeness = np.array([*starts]), np.array([*starts.values()], np.float32)
    pairs = relatedness(sources, words)
    pairs.data *= np.repeat(closeness, np.diff(pairs.indptr))
    # A stand-in is a relative too.
    scores = np.concatenate([closeness * (words != known), pairs.data])
    found = leading(np.concatenate([words, pairs.indices]), scores, admits, n)
    return [Related(collection.lexicon.texts[other], score) for other, score in found.items()]
