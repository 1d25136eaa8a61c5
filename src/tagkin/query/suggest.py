"""Suggesting keywords for one photo, from the query to the result."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from heapq import merge
from itertools import chain, islice, takewhile

import numpy as np

from tagkin.blas import one_blas_thread
from tagkin.feedback import Feedback
from tagkin.ingest.photo import Photo, same_photos
from tagkin.ranking.allowed_words import AllowedWords
from tagkin.ranking.collection import Neighbours
from tagkin.ranking.context import QueryPhoto, RankingContext, Scores, Shoot
from tagkin.ranking.methods import METHODS, REFINERS, Options
from tagkin.ranking.private_names import names_of
from tagkin.ranking.time_place_filter import TimePlaceFilter
from tagkin.records import Keyword, Origin
from tagkin.store import StoredPhoto
from tagkin.store.nearest import best
from tagkin.vocabulary import identity
from tagkin.workspace.workspace import Workspace


@dataclass(frozen=True)
class Query:
    photo: Photo
    options: Options
    feedback: Feedback = field(default_factory=Feedback)  # all rounds so far
    shoot: Shoot = field(default_factory=Shoot)
    without: frozenset[str] = frozenset()  # the files of library photos that may not vote


@dataclass(frozen=True)
class Suggestion:
    keyword: str
    score: float
    accepted: bool = False
    path: tuple[str, ...] = ()  # the keyword after its ancestors
    parts: Mapping[str, float] = field(default_factory=dict)  # what the score is made of


@dataclass(frozen=True)
class Result:
    keywords: list[Suggestion]  # the accepted words, then the others from the best down
    neighbours: Neighbours
    context: RankingContext


@one_blas_thread()
def suggest(workspace: Workspace, query: Query, earlier: Result | None = None) -> Result:
    """Answer a query. Work that an `earlier` round did for the same photo is not repeated."""
    options = query.options
    collection, allowed = workspace.collections.for_options(options)

    # The photo may not vote for itself, but what it already carries counts as feedback.
    with workspace.store.reading() as reader:
        copies = same_photos(reader, collection.snapshot, query.photo)
        struck_out = reader.photos([*query.without]).values()
    photo = query_photo(query.photo, frozenset(other.id for other in (*copies, *struck_out)))
    carried, known = ([], Feedback()) if options.ignore_existing else _known(query.photo, copies)
    feedback = known.then(query.feedback, collection.lexicon.key)
    context = RankingContext(collection, photo, options, feedback, query.shoot)
    if earlier and _is_same_search(earlier.context, context):
        context = replace(context, cache=earlier.context.cache)

    # Choose the neighbours, and score the words.
    method = METHODS[options.method]
    find_neighbours = REFINERS[method.refine if options.refine == "auto" else options.refine]
    neighbours = find_neighbours(context, options.neighbours or method.neighbours)
    scores = method.rank(context, neighbours)

    # List the accepted words, then the best of those that may be offered.
    offered: Iterator[Suggestion] = merge(
        _typed_in_shoot(context, scores, allowed),
        _ranked(context, neighbours, scores, allowed),
        key=lambda entry: -entry.score,
    )
    if (lowest := options.min_score) is not None:
        offered = takewhile(lambda entry: entry.score >= lowest, offered)
    keywords = chain(_accepted(context, carried, allowed), offered)
    return Result([*islice(keywords, min(options.n, sys.maxsize))], neighbours, context)


def query_photo(photo: Photo, exclude: frozenset[int] = frozenset()) -> QueryPhoto:
    """What ranking may know of a photo. Its keywords reach ranking only as feedback."""
    metadata = replace(photo.metadata, keywords=())
    return QueryPhoto(photo.vector, metadata, exclude, photo.file or photo)


def _known(photo: Photo, copies: Sequence[StoredPhoto]) -> tuple[list[Keyword], Feedback]:
    """The keywords of the photo and its copies, and those with its stored rejections."""
    holders = [photo.metadata, *(copy.metadata for copy in copies if copy.file != photo.file)]
    carried = [k for holder in holders for k in holder.keywords if k.origin != Origin.GUESS]
    rejected = {text: 0.0 for copy in copies for text in copy.rejected}
    return carried, Feedback({keyword.text: 1.0 for keyword in carried} | rejected)


def _is_same_search(one: RankingContext, other: RankingContext) -> bool:
    return (
        one.collection is other.collection
        and one.photo.exclude == other.photo.exclude
        and one.photo.metadata.owner == other.photo.metadata.owner
        and np.array_equal(one.photo.vector, other.photo.vector)
    )


def _accepted(
    context: RankingContext, carried: Sequence[Keyword], allowed: AllowedWords
) -> list[Suggestion]:
    """A word keeps the place that it has on the photo, else the one given, else the library's."""
    lexicon, feedback = context.collection.lexicon, context.feedback
    own_paths = {identity(keyword.text): keyword.path for keyword in reversed(carried)}
    entries: dict[str, Suggestion] = {}
    for text in feedback.accepted:
        path: tuple[str, ...] = (text,)
        if (word := lexicon.find(text)) is not None:
            path = (*allowed.path(word)[:-1], allowed.spelling(word, text))
            path = names_of(context.collection).discreet(path)
        shown = path[-1]
        path = (*own_paths.get(identity(shown), feedback.paths.get(text, path))[:-1], shown)
        entries.setdefault(lexicon.key(shown), Suggestion(shown, feedback.grades[text], True, path))
    return [*entries.values()]


def _typed_in_shoot(
    context: RankingContext, scores: Scores, allowed: AllowedWords
) -> Iterator[Suggestion]:
    """Words that the library lacks but another photo of the shoot was given, the best first."""
    key, names = context.collection.lexicon.key, names_of(context.collection)
    judged = {*map(key, context.feedback.grades)} if scores.typed else set()
    for text, score in sorted(scores.typed.items(), key=lambda pair: -pair[1]):
        if key(text) not in judged and allowed.admits(text) and not names.are_in(text):
            yield Suggestion(text, score, False, (text,), {"shoot": score})


def _ranked(
    context: RankingContext, neighbours: Neighbours, scores: Scores, allowed: AllowedWords
) -> Iterator[Suggestion]:
    """The scored words that may be offered and are not yet judged, the best first."""
    time_and_place, names = TimePlaceFilter(context, neighbours), names_of(context.collection)

    def is_held_back(word: int, text: str) -> bool:
        renamed = text != context.collection.lexicon.texts[word]
        return names.hide(word) or (renamed and names.are_in(text)) or time_and_place.rule_out(word)

    shown = {*map(allowed.path, context.judged[0].tolist())}
    offered = allowed.offered[scores.words]
    offered[scores.ticked] = allowed.admitted[scores.words[scores.ticked]]
    (candidates,) = np.nonzero(offered)
    taken = 0
    while taken < len(candidates):  # sorts no more than is needed, in nearly every case once
        order = best(scores.score[candidates], 4 * (taken + context.options.n))[taken:]
        taken += len(order)
        for position in candidates[order].tolist():
            word = int(scores.words[position])
            path = allowed.path(word)
            exempt = context.options.raw or word in allowed.allowed
            if path not in shown and (exempt or not is_held_back(word, path[-1])):
                shown.add(path)
                parts = {name: float(part[position]) for name, part in scores.parts.items()}
                parts = {name: part for name, part in parts.items() if abs(part) > 1e-4}
                score = float(scores.score[position])
                yield Suggestion(path[-1], score, False, names.discreet(path), parts)
