"""Suggesting keywords for one photo, from the query to the result."""

from __future__ import annotations

import sys
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from heapq import merge
from itertools import chain, islice, takewhile
from typing import Any

import numpy as np

from tagkin.blas import one_blas_thread
from tagkin.feedback import Feedback
from tagkin.ingest.photo import Photo, same_photos
from tagkin.privacy import MASK, Policy, marked_on
from tagkin.ranking.allowed_words import AllowedWords
from tagkin.ranking.collection import Neighbours
from tagkin.ranking.context import Fact, QueryPhoto, RankingContext, Scores, Shoot
from tagkin.ranking.lexicon import Lexicon
from tagkin.ranking.methods import METHODS, REFINERS, Options
from tagkin.ranking.time_place_filter import TimePlaceFilter
from tagkin.records import Keyword, Metadata, Origin
from tagkin.store import StoredPhoto
from tagkin.store.nearest import best
from tagkin.vocabulary import identity, needs_context
from tagkin.workspace.workspace import Workspace

_LONGEST_CAPTION = 2000  # characters; a longer text is an article, and says little of one photo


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
    place: bool = False  # it may give away a home, so only a person may choose it


@dataclass(frozen=True)
class Result:
    keywords: list[Suggestion]  # the accepted words, then the others from the best down
    neighbours: Neighbours
    context: RankingContext
    feedback: Feedback  # the context's, and the names that ranking is not told
    allowed: AllowedWords
    policy: Policy  # with the names that this photo and its shoot bring
    barred: list[tuple[str, str, float]]  # the text, reason and score of each word passed over
    time_and_place: TimePlaceFilter


@one_blas_thread()
def suggest(workspace: Workspace, query: Query, earlier: Result | None = None) -> Result:
    """Answer a query. Work that an `earlier` round did for the same photo is not repeated."""
    options = query.options
    collection, allowed = workspace.collections.for_options(options)

    # The photo may not vote for itself, but what it already carries counts as feedback.
    with workspace.store.reading() as reader:
        copies = same_photos(workspace, reader, collection.snapshot, query.photo)
        struck_out = reader.photos([*query.without]).values()
    ticked = metadata_with_accepted(query.photo, query.feedback)
    policy = allowed.policy.including(marked_on(ticked) | query.shoot.marked)
    photo = query_photo(query.photo, frozenset(other.id for other in (*copies, *struck_out)))
    photo = replace(photo, metadata=replace(photo.metadata, **_captions(ticked, policy)))
    carried, known = ([], Feedback()) if options.ignore_existing else _known(query.photo, copies)
    feedback = known.then(query.feedback, collection.lexicon.key)
    steering = _without_names(feedback, ticked, policy, collection.lexicon)
    context = RankingContext(collection, photo, options, steering, query.shoot)
    if earlier and _is_same_search(earlier.context, context):
        context = replace(context, cache=earlier.context.cache)

    # Choose the neighbours, and score the words.
    method = METHODS[options.method]
    find_neighbours = REFINERS[method.refine if options.refine == "auto" else options.refine]
    neighbours = find_neighbours(context, options.neighbours or method.neighbours)
    scores = method.rank(context, neighbours)

    # List the accepted words, then the best of those that may be offered.
    result = Result(
        [], neighbours, context, feedback, allowed, policy, [], TimePlaceFilter(context, neighbours)
    )
    offered: Iterator[Suggestion] = merge(
        _unranked(result, scores),
        _ranked(result, scores),
        key=lambda entry: -entry.score,
    )
    if (lowest := options.min_score) is not None:
        offered = takewhile(lambda entry: entry.score >= lowest, offered)
    keywords = chain(_accepted(result, carried), offered)
    return replace(result, keywords=[*islice(keywords, min(options.n, sys.maxsize))])


def metadata_with_accepted(photo: Photo, feedback: Feedback) -> Metadata:
    """The photo's metadata, with the accepted words after its keywords."""
    return replace(photo.metadata, keywords=(*photo.metadata.keywords, *feedback.ticks))


def query_photo(photo: Photo, exclude: frozenset[int] = frozenset()) -> QueryPhoto:
    """What ranking may know of a photo. Its keywords reach ranking only as feedback."""
    metadata = replace(photo.metadata, keywords=(), title="", description="")
    return QueryPhoto(
        photo.vector, metadata, exclude, photo.file or photo, photo.regions, photo.appearance
    )


def _captions(photo: Metadata, policy: Policy) -> dict[str, Any]:
    """The title and description as ranking may read them: without names, and never a draft."""
    texts = {"title": photo.title, "description": photo.description}
    captions = {}
    for field_name, text in texts.items():
        if 0 < len(text) <= _LONGEST_CAPTION and field_name not in photo.guessed:
            text = policy.masked(unicodedata.normalize("NFKC", text), photo)
            for name in policy.possible_names_in(text):
                text = text.replace(name, MASK)
            captions[field_name] = text
    return captions


def _known(photo: Photo, copies: Sequence[StoredPhoto]) -> tuple[list[Keyword], Feedback]:
    """The keywords of the photo and its copies, and those with its stored rejections."""
    holders = [photo.metadata, *(copy.metadata for copy in copies if copy.file != photo.file)]
    carried = [k for holder in holders for k in holder.keywords if k.origin != Origin.GUESS]
    rejected = {text: 0.0 for copy in copies for text in copy.rejected}
    return carried, Feedback({keyword.text: 1.0 for keyword in carried} | rejected)


def _without_names(
    feedback: Feedback, photo: Metadata, policy: Policy, lexicon: Lexicon
) -> Feedback:
    """A person called Rose is no flower. A name that only the library knows still says much."""
    if lexicon.raw:
        return feedback
    names = {identity(k.text) for k, reason in policy.screen(photo).items() if reason == "person"}

    def misleads(text: str) -> bool:
        word = lexicon.find(text)
        return identity(text) in names and (word is None or len(lexicon.senses(word)) > 0)

    return replace(feedback, grades={t: g for t, g in feedback.grades.items() if not misleads(t)})


def _is_same_search(one: RankingContext, other: RankingContext) -> bool:
    return (
        one.collection is other.collection
        and one.photo.exclude == other.photo.exclude
        and one.photo.metadata == other.photo.metadata
        and np.array_equal(one.photo.vector, other.photo.vector)
        and (one.photo.regions is None) == (other.photo.regions is None)
    )


def _accepted(result: Result, carried: Sequence[Keyword]) -> list[Suggestion]:
    """A word keeps the place that it has on the photo, else the one given, else the library's."""
    lexicon, feedback = result.context.collection.lexicon, result.feedback
    allowed = result.allowed
    own_paths = {identity(keyword.text): keyword.path for keyword in reversed(carried)}
    entries: dict[str, Suggestion] = {}
    for text in feedback.accepted:
        path: tuple[str, ...] = (text,)
        if (word := lexicon.find(text)) is not None:
            path = (*allowed.path(word)[:-1], allowed.spelling(word, text))
            path = path if lexicon.raw else result.policy.public_path(path)
        shown = path[-1]
        path = (*own_paths.get(identity(shown), feedback.paths.get(text, path))[:-1], shown)
        entry = Suggestion(shown, feedback.grades[text], True, path, place=_is_place(result, path))
        entries.setdefault(lexicon.key(shown), entry)
    return [*entries.values()]


def _is_place(result: Result, path: tuple[str, ...], fact: Fact | None = None) -> bool:
    if fact and fact.place:
        return True
    if (word := result.context.collection.lexicon.find(path[-1])) is None:
        return needs_context(path[-1], path) == "place"
    return result.time_and_place.is_place(word)


def _unless_vouched(reason: str | None, fact: Fact | None) -> str | None:
    """The photo's EXIF vouches for a camera tag, and its position for a town that is a name too."""
    source = fact.source if fact else None
    return None if (source, reason) in (("camera", "camera"), ("GPS", "possible name")) else reason


def _unranked(result: Result, scores: Scores) -> Iterator[Suggestion]:
    """The texts that only a fact or another photo of the shoot speaks for, the best first."""
    lexicon, allowed = result.context.collection.lexicon, result.allowed
    judged = {*map(lexicon.key, result.feedback.grades)} if scores.typed else set()
    for text, score in sorted(scores.typed.items(), key=lambda pair: -pair[1]):
        word, fact = lexicon.find(text), scores.facts.get(key := lexicon.key(text))
        if key in judged or not allowed.could_offer(word):
            continue
        path = fact.path if fact else (text,)
        reason = allowed.why_not(text if word is None else word, result.policy)
        if reason := _unless_vouched(reason, fact):
            result.barred.append((text, reason, score))
        else:
            parts = {fact.source if fact else "shoot": score}
            place = _is_place(result, path, fact)
            yield Suggestion(text, score, False, result.policy.public_path(path), parts, place)


def _ranked(result: Result, scores: Scores) -> Iterator[Suggestion]:
    """The scored words that may be offered and are not yet judged, the best first."""
    context, allowed, raw = result.context, result.allowed, result.context.options.raw
    facts = {fact.word: fact for fact in scores.facts.values() if fact.effect != "at most"}

    def why_not(word: int) -> str | None:
        reason = _unless_vouched(allowed.why_not(word, result.policy), facts.get(word))
        if reason or raw or word in allowed.allowed:
            return reason
        return "time or place" if result.time_and_place.rule_out(word, facts.get(word)) else None

    elsewhere = context.collection.lexicon.find_all([*result.feedback.grades, *scores.typed])
    shown = {*map(allowed.path, elsewhere[elsewhere >= 0].tolist())}
    offered = allowed.offered[scores.words]
    offered[scores.ticked] = [*map(allowed.could_offer, scores.words[scores.ticked].tolist())]
    (candidates,) = np.nonzero(offered)
    keys, taken = scores.sort_keys()[candidates], 0
    while taken < len(candidates):  # sorts no more than is needed, in nearly every case once
        order = best(keys, 4 * (taken + context.options.n))[taken:]
        taken += len(order)
        for position in candidates[order].tolist():
            word, score = int(scores.words[position]), float(scores.score[position])
            if (path := allowed.path(word)) in shown:
                continue
            if reason := why_not(word):
                result.barred.append((path[-1], reason, score))
                continue
            shown.add(path)
            parts = {name: float(part[position]) for name, part in scores.parts.items()}
            parts = {name: part for name, part in parts.items() if abs(part) > 1e-4}
            public = path if raw else result.policy.public_path(path)
            place = _is_place(result, context.collection.lexicon.path(word), facts.get(word))
            yield Suggestion(path[-1], score, False, public, parts, place)
