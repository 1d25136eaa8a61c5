"""The two plain methods that the others have to beat."""

import numpy as np

from tagkin.errors import TagkinError
from tagkin.ranking.collection import Neighbours
from tagkin.ranking.context import RankingContext, Scores


def votes(context: RankingContext, neighbours: Neighbours) -> Scores:
    """The share of the neighbours that carry the word, with closer ones counting for more."""
    weights = np.exp(10 * (neighbours.similarity - 1))
    words = np.unique(neighbours.words.indices).astype(np.int64)
    share = (weights @ neighbours.words)[words] / max(weights.sum(), 1e-30)
    return Scores(words, share, {"votes": share})


def zero_shot(context: RankingContext, neighbours: Neighbours) -> Scores:
    """The cosine between the photo and "a photo of WORD."."""
    if context.collection.encode_words is None:
        raise TagkinError("zero-shot needs an encoder that reads words, such as the default one.")
    space = context.collection.space
    cosine = space.vectors @ context.query.vector
    return Scores(space.words, cosine, {"text": cosine})
