"""Between a lexicon's words and the senses that are recognised."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from tagkin.privacy import why_withheld
from tagkin.ranking.cache import cached
from tagkin.ranking.collection import Collection
from tagkin.ranking.context import RankingContext
from tagkin.ranking.matrices import picked
from tagkin.ranking.recognition.matching import match
from tagkin.ranking.recognition.scoring import Recognition
from tagkin.ranking.recognition.ticks import Verdicts
from tagkin.ranking.recognition.weights import shipped, variant
from tagkin.ranking.senses import EVERYDAY
from tagkin.records import Floats, Ints, Keyword
from tagkin.store.nearest import best, commonest
from tagkin.store.vectors import unpack_regions

_MOST_WANTED = 1000  # of a library's words, the commonest are looked for in every photo's regions
_MOST_TYPED = 3  # accepted words that are looked up in the text tower
# A synonym adds less than a new word, so it gets a share of its sense's chance.
_SYNONYM, _RARE_SYNONYM, _MORE_FOR_SUBJECT = 0.7, 0.55, 0.15
_RULED_OUT = 0.01  # the share that is left to a listed word whose opposite is likelier


class Seen(NamedTuple):
    """The words that the model has a view on, ascending."""

    words: Ints
    chance: Floats
    prominence: Floats  # 1 for the photo's subject
    precedence: Floats  # which of equal chances comes first

    def of(self, words: Ints) -> Floats:
        """The three rows above for these ascending words, with zeros for those that are unseen."""
        shared = np.isin(self.words, words, assume_unique=True, kind="table")
        rows = np.zeros((3, len(words)), np.float32)
        rows[:, np.searchsorted(words, self.words[shared])] = np.stack(self[1:])[:, shared]
        return rows


class Names:
    """Each pair of a word and a sense that it can mean. Get it from `names_in`."""

    def __init__(self, collection: Collection) -> None:
        lexicon, space, builtin = collection.lexicon, collection.space, collection.builtin_senses()
        taxonomy = builtin.taxonomy
        is_own = lexicon.counts > 0
        is_own[collection.listed] = True

        # The user's words that the taxonomy lacks become senses of their own.
        (rows,) = np.nonzero(lexicon.taxonomy_words >= 0)
        known = lexicon.taxonomy_words[rows[builtin.has_vector(taxonomy.main[rows])]]
        further = space.words[is_own[space.words] & ~np.isin(space.words, known, kind="table")]
        self.all = builtin.including(space.packed.take(space.rows(further)))
        self.words = np.concatenate([lexicon.taxonomy_words[rows], further])
        self.senses = np.concatenate([taxonomy.main[rows], np.arange(len(builtin), len(self.all))])

        share = np.where(taxonomy.grade[rows] >= EVERYDAY, _SYNONYM, _RARE_SYNONYM)
        share[(taxonomy.main[rows] == rows) | is_own[self.words[: len(rows)]]] = 1
        self.shares = np.concatenate([share, np.ones(len(further))], dtype=np.float32)
        self.is_listed = np.isin(self.words, collection.listed)
        is_common = np.isin(self.words, commonest(lexicon.counts, _MOST_WANTED))
        self.used = self.senses[lexicon.counts[self.words] > 0]
        self.wanted = self.senses[self.is_listed | is_common]


names_in = cached(Names)


@cached
def recognition_of(context: RankingContext) -> Recognition:
    collection, photo = context.collection, context.photo
    names, centre = names_in(collection), collection.usual_centre
    regions = unpack_regions(photo.regions, len(centre)) if photo.regions else None
    matches = match(names.all, photo.vector, regions, centre, names.wanted)
    weights = shipped(variant(regions is not None, bool(centre.any())))
    return Recognition(names.all, matches, weights)


def seen_words(context: RankingContext, verdicts: Verdicts | None = None) -> Seen:
    """What the model sees in the photo, before any verdict or after these."""
    if context.collection.encode_words is None:
        return Seen(np.empty(0, np.int64), *np.empty((3, 0), np.float32))
    names, found = names_in(context.collection), recognition_of(context)
    of_senses = found.chance if verdicts is None else found.after(verdicts)
    own, prominence = found.own_chance[names.senses], found.prominence[names.senses]
    shares = np.minimum(names.shares + _MORE_FOR_SUBJECT * prominence, 1)
    chance = np.maximum(of_senses[names.senses] * shares, own * names.is_listed * _RULED_OUT)
    (some,) = np.nonzero(chance)
    words, places = np.unique(names.words[some], return_inverse=True)
    columns = np.zeros((3, len(words)), np.float32)
    for column, values in zip(columns, (chance, prominence, own), strict=True):
        np.maximum.at(column, places, values[some])
    return Seen(words, *columns)


def own_signals_of(context: RankingContext, words: Ints) -> dict[str, Floats]:
    """Some signals of each word's likeliest sense. All are 0 for one that was not "matched"."""
    names, found = names_in(context.collection), recognition_of(context)
    places = np.full(len(names.all), -1)
    places[found.shortlist] = np.arange(len(found.shortlist))
    (pairs,) = np.nonzero((places[names.senses] >= 0) & np.isin(names.words, words, kind="table"))
    pairs = pairs[np.argsort(-found.log_odds[places[names.senses[pairs]]])]
    matched, firsts = np.unique(names.words[pairs], return_index=True)
    chosen = np.full(len(words), -1)
    chosen[np.searchsorted(words, matched)] = places[names.senses[pairs[firsts]]]
    signals = {name: picked(values, chosen) for name, values in found.kept_signals.items()}
    return signals | {"matched": (chosen >= 0).astype(np.float32)}


def verdicts_of(context: RankingContext) -> Verdicts:
    """The photo's feedback by sense. A word is accepted in its likeliest, and rejected in all."""
    collection, (words, grades) = context.collection, context.judged
    if collection.encode_words is None:
        return Verdicts(words[:0], grades[:0], np.empty((0, len(context.photo.vector)), np.float32))
    names, fit = names_in(collection), recognition_of(context).own_chance
    (pairs,) = np.nonzero(np.isin(names.words, words))
    unused = dict(zip(words.tolist(), grades.tolist(), strict=True))
    by_sense: dict[int, float] = {}
    for pair in pairs[np.argsort(-fit[names.senses[pairs]], kind="stable")].tolist():
        word, sense = int(names.words[pair]), int(names.senses[pair])
        if unused.get(word):
            by_sense[sense] = max(by_sense.get(sense, 0), unused.pop(word))
        elif word in unused and names.shares[pair] == 1:  # a synonym may just be one too many
            by_sense.setdefault(sense, 0)

    typed = (text for text, grade in context.unknown.items() if grade)
    texts = [text for text in typed if not why_withheld(Keyword((text,)))]
    senses, judged = np.array([*by_sense], np.int64), np.array([*by_sense.values()], np.float32)
    return Verdicts(senses, judged, collection.encode_words(texts[-_MOST_TYPED:]))


def new_to_library(context: RankingContext, verdicts: Verdicts, most: int) -> tuple[Floats, Floats]:
    """Embeddings of accepted words that no library photo has, and how much each surprises."""
    names = names_in(context.collection)
    senses, grades, typed = verdicts
    new = names.all.has_vector(senses) & ~np.isin(senses, names.used)
    surprise = (grades - recognition_of(context).chance[senses] / 2) * new
    chosen = best(surprise, min(most, int(np.count_nonzero(surprise > 0))))
    vectors = np.vstack([names.all.vectors(senses[chosen]), typed])
    return vectors, np.concatenate([surprise[chosen], np.ones(len(typed), np.float32)])
