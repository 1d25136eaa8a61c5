"""What the papers' methods need to know of the whole library, each worked out on first use."""

from __future__ import annotations

from collections.abc import Hashable

import numpy as np

from tagkin.errors import TagkinError
from tagkin.ranking.blend.model import model_of
from tagkin.ranking.blend.profile import MOST_PHOTOS
from tagkin.ranking.cache import cached
from tagkin.ranking.collection import Collection, WordSpace
from tagkin.records import Flags, Floats, Ints
from tagkin.relations.relatives import (
    SMOOTHING,
    Relations,
    Similarity,
    WeightedSimilarities,
    closeness,
    cooccurrence,
)
from tagkin.relations.snippets import SnippetCache
from tagkin.relations.spelling import SpellingIndex
from tagkin.store.nearest import commonest
from tagkin.store.postings import Postings, compacted
from tagkin.store.vectors import unit
from tagkin.vocabulary import word_key

MAX_RELATED = 100
WEIGHTS = {"spelling": 0.9, "cooccurrence": 0.3, "text": 0.4, "visual": 0.1}

_WORDS_WITH_SPELLINGS = 50_000
_WORDS_WITH_MEANS = 10_000
_PHOTOS_A_MEAN = 32


@cached
def uses(collection: Collection) -> Ints:
    """How many photos, and keyword lists without a photo, have each word."""
    return collection.postings.counts + _lists(collection).counts


@cached
def spellings(collection: Collection) -> SpellingIndex:
    words = commonest(uses(collection), _WORDS_WITH_SPELLINGS)
    return SpellingIndex(collection.lexicon.texts, np.sort(words))


def text_space(collection: Collection) -> WordSpace:
    if collection.encode_words is None:
        raise TagkinError("This needs an encoder that reads words, such as the default one.")
    return collection.space


@cached
def meanings(collection: Collection) -> tuple[Ints, Floats]:
    """The words in use that have a text vector, and their meanings."""
    space = text_space(collection)
    used = uses(collection)[space.words] > 0
    return space.words[used], space.meanings(space.vectors[used])


def relations(collection: Collection, source: str, depth: int) -> Relations:
    """Each word's `depth` closest words."""
    fetched = SnippetCache(collection.snapshot.folder).state() if source == "snippets" else None
    return _relations(collection, source, depth, fetched)


@cached
def _relations(collection: Collection, source: str, depth: int, fetched: Hashable) -> Relations:
    """`fetched` only keys the cache: snippets change without the library changing."""
    eligible: Flags = (uses(collection) > 0) & ~collection.lexicon.withheld
    return Relations(measures(collection, source), eligible, depth)


def measures(collection: Collection, source: str) -> WeightedSimilarities:
    if source == "snippets":
        return [(SnippetCache(collection.snapshot.folder).measure(collection.lexicon.texts), 1)]
    if source == "text":
        return [(_text(collection), 1)]
    photos, lists = collection.postings, _lists(collection)
    found: dict[str, Similarity] = {
        "spelling": spellings(collection),
        "cooccurrence": cooccurrence(
            lambda words: photos.together(words) + lists.together(words), uses(collection)
        ),
        "visual": _visual(collection),
    }
    if collection.encode_words:
        found["text"] = _text(collection)
    return [(measure, WEIGHTS[name]) for name, measure in found.items()]


@cached
def _lists(collection: Collection) -> Postings:
    lists = collection.lexicon.pool(collection.snapshot.list_keywords)
    return Postings(lists, collection.word_weights)


@cached
def _text(collection: Collection) -> Similarity:
    return closeness(*meanings(collection), len(collection.lexicon))


@cached
def _visual(collection: Collection) -> Similarity:
    """Words are alike if the photos that carry them are, on average."""
    words = commonest(collection.postings.counts, _WORDS_WITH_MEANS)
    large = collection.snapshot.voters > MOST_PHOTOS
    words, means, photos = (_profiled_means if large else _sampled_means)(collection, words)
    trust = np.sqrt(photos / (photos + SMOOTHING), dtype=np.float32)
    return closeness(words, unit(means) * trust[:, None], len(collection.lexicon))


def _sampled_means(collection: Collection, words: Ints) -> tuple[Ints, Floats, Ints]:
    """The words, the mean direction of each one's photos, and how many photos it has."""
    snapshot, index = collection.snapshot, collection.postings
    ids, shares = compacted(index.sample(words, _PHOTOS_A_MEAN))
    return words, shares @ snapshot.centred(snapshot.vectors(ids)), index.counts[words]


def _profiled_means(collection: Collection, words: Ints) -> tuple[Ints, Floats, Ints]:
    """From the blend's profile, since each photo of a large library may cost a read."""
    profile, texts = model_of(collection).profile, collection.lexicon.texts
    column_of = {word_key(text): column for column, text in enumerate(profile.texts.tolist())}
    columns = np.array([column_of.get(word_key(texts[word]), -1) for word in words.tolist()])
    words, columns = words[columns >= 0], columns[columns >= 0]
    return words, profile.sums[columns], np.diff(profile.starts)[columns]
