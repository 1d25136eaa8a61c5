"""Finding photos of the library by words or by likeness."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from tagkin.annotation.lexicon import Lexicon
from tagkin.annotation.matrices import narrowed
from tagkin.library.photo import Photo
from tagkin.records import Floats, Ints, Origin

if TYPE_CHECKING:
    from tagkin.library.library import Library

_LONGEST_PHRASE = 5
_MOST_CARRIERS = 20_000  # photos with the keywords that are also compared by their looks
_SPREAD_OF_LOOKS = 0.45  # no two photos differ by more in their cosines with a text


@dataclass(frozen=True)
class Match:
    file: str
    score: float
    keywords: tuple[str, ...]


def search_like(library: Library, photo: Photo, n: int) -> list[Match]:
    """Scores are cosines."""
    return _matches(library, *library.collection().snapshot.nearest_photos(photo.vector, n))


def search_words(library: Library, text: str, n: int) -> list[Match]:
    """Photos that carry the words come first; looks order them, and find the photos without any.

    The score is the share of the query's keywords that the photo carries, plus the text cosine.
    """
    collection = library.collection()
    snapshot, postings = collection.snapshot, collection.postings
    words = _words_in(collection.lexicon, text)
    ids, counts = postings.carrying(words, max(_MOST_CARRIERS, n))
    score = (counts / max(len(words), 1)).astype(np.float32)
    if collection.encode_words and snapshot.photos:
        vector = collection.encode_words([text])[0]
        within_reach = score > (score[n - 1] if len(ids) >= n else 0) - _SPREAD_OF_LOOKS
        ids, score = ids[within_reach], score[within_reach]
        alike = snapshot.nearest_photos(vector, n)[0]
        alike = alike[~np.isin(alike, ids)]
        shares = narrowed(postings.words_of(alike), words).sum(axis=1) / max(len(words), 1)
        ids = np.concatenate([ids, alike])
        score = np.concatenate([score, shares]) + snapshot.cosines(ids, vector)
    order = np.lexsort((ids, -score))[:n]
    return _matches(library, ids[order], score[order])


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


def _matches(library: Library, ids: Ints, scores: Floats) -> list[Match]:
    with library.store.reading() as reader:
        photos = reader.photos_by_id(ids.tolist())
    matches = []
    for photo_id, score in zip(ids.tolist(), scores.tolist(), strict=True):
        if photo := photos.get(photo_id):
            texts = (word.text for word in photo.metadata.keywords if word.origin != Origin.GUESS)
            matches.append(Match(photo.file, score, tuple(dict.fromkeys(texts))))
    return matches
