"""Finding photos of the library by words or by likeness."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from tagkin.ingest.identify import Identifier
from tagkin.ingest.photo import Photo
from tagkin.privacy import PRIVATE_REASONS
from tagkin.ranking.collection import Collection
from tagkin.ranking.lexicon import Lexicon
from tagkin.ranking.matrices import narrowed
from tagkin.records import Floats, Ints, Origin
from tagkin.workspace.workspace import Workspace

_LONGEST_PHRASE = 5
MOST_CARRIERS = 20_000  # photos with the keywords that are also compared with the text's vector
MOST_ALIKE = 500  # photos found by that vector, where there are more carriers than that
_COSINE_RANGE = 0.45  # no two photos differ by more in their cosines with a text


@dataclass(frozen=True)
class Match:
    file: str
    score: float
    keywords: tuple[str, ...]  # less the private ones
    id: int = field(default=-1, compare=False, repr=False)  # in the library


def search_like(workspace: Workspace, photo: Photo, n: int) -> list[Match]:
    """Scores are cosines."""
    return _matches(workspace, *workspace.collection().snapshot.nearest_photos(photo.vector, n))


def search_words(workspace: Workspace, text: str, n: int) -> list[Match]:
    """The `n` best photos for a text. Those that carry its words come first.

    The score is the share of the query's keywords that the photo carries, plus the text cosine.
    """
    collection = workspace.collection()
    words = _words_in(collection.lexicon, text)
    ids, counts = collection.postings.carrying(words, max(MOST_CARRIERS, n))
    step, cosines = 1 / max(len(words), 1), np.zeros(len(ids), np.float32)
    if collection.encode_words and collection.snapshot.photos:
        vector = collection.encode_words([text])[0]
        # A cosine cannot lift a photo over `n` others that carry far more of the words.
        reach = counts > (counts[n - 1] if len(ids) >= n else 0) - _COSINE_RANGE / step
        ids, counts = _with_alike(collection, words, vector, n, ids[reach], counts[reach])
        cosines = collection.snapshot.cosines(ids, vector)
    score = counts * step + cosines
    order = np.lexsort((ids, -score))[:n]
    return _matches(workspace, ids[order], score[order])


def _with_alike(
    collection: Collection, words: Ints, vector: Floats, n: int, ids: Ints, counts: Ints
) -> tuple[Ints, Ints]:
    """These carriers and the photos most like the text, with how many of the words each has."""
    too_many = len(ids) >= MOST_CARRIERS
    alike, _ = collection.snapshot.nearest_photos(vector, max(n, MOST_ALIKE * too_many))
    carried = np.diff(narrowed(collection.postings.words_of(alike), words).indptr)
    if too_many and np.count_nonzero(carried == counts[0]) >= n:
        return alike, carried  # no other carrier is as like the text, so none needs reading
    others = ~np.isin(ids, alike)
    return np.concatenate([ids[others], alike]), np.concatenate([counts[others], carried])


def _words_in(lexicon: Lexicon, text: str) -> Ints:
    words = []
    for part in text.split(","):
        rest = part.split()
        while rest:  # "new york night" is "new york" and "night"
            for length in range(min(len(rest), _LONGEST_PHRASE), 0, -1):
                word = lexicon.find(" ".join(rest[:length]))
                if word is not None and lexicon.counts[word]:
                    words.append(word)
                    break
            rest = rest[length:]
    return np.unique(np.array(words, np.int64))


def _matches(workspace: Workspace, ids: Ints, scores: Floats) -> list[Match]:
    photos = workspace.store.photos_by_id(ids.tolist())
    matches, policy, identifier = [], workspace.policy(), Identifier(workspace)
    for photo_id, score in zip(ids.tolist(), scores.tolist(), strict=True):
        if photo := photos.get(photo_id):
            keywords, reasons = photo.metadata.keywords, policy.screen(photo.metadata)
            sure = (keyword for keyword in keywords if keyword.origin != Origin.GUESS)
            texts = (k.text for k in sure if reasons.get(k) not in PRIVATE_REASONS)
            file = identifier.file_of(photo)
            matches.append(Match(file, score, tuple(dict.fromkeys(texts)), photo.id))
    return matches
