"""From scored candidates to the list that the user sees."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from heapq import merge
from itertools import chain, islice, takewhile

import numpy as np

from tagkin.feedback import Feedback
from tagkin.ranking.allowed_words import AllowedWords
from tagkin.ranking.collection import Neighbours
from tagkin.ranking.context import RankingContext, Scores
from tagkin.ranking.private_names import PrivateNames
from tagkin.ranking.time_place_filter import TimePlaceFilter
from tagkin.store.nearest import best


@dataclass(frozen=True)
class Suggestion:
    keyword: str
    score: float
    accepted: bool = False
    path: tuple[str, ...] = ()  # the keyword after its ancestors
    parts: Mapping[str, float] = field(default_factory=dict)


def choose(
    context: RankingContext,
    feedback: Feedback,
    neighbours: Neighbours,
    scores: Scores,
    allowed_words: AllowedWords,
) -> list[Suggestion]:
    """Accepted words first, then the best of the rest. Rejected words never come back."""
    lexicon, options, names = (
        context.collection.lexicon,
        context.options,
        PrivateNames.of(context.collection),
    )
    accepted: dict[str, Suggestion] = {}
    for text in feedback.accepted:
        path: tuple[str, ...] = (text,)
        if (word := lexicon.find(text)) is not None:
            path = names.discreet(
                (*allowed_words.path(word)[:-1], allowed_words.spelling(word, text))
            )
        path = (*feedback.paths.get(text, path)[:-1], path[-1])
        entry = Suggestion(path[-1], feedback.grades[text], True, path)
        accepted.setdefault(lexicon.key(entry.keyword), entry)
    typed, ranked = (
        _typed(context, feedback, scores, allowed_words),
        _ranked(context, neighbours, scores, allowed_words),
    )
    fresh: Iterator[Suggestion] = merge(typed, ranked, key=lambda entry: -entry.score)
    if (lowest := options.min_score) is not None:
        fresh = takewhile(lambda entry: entry.score >= lowest, fresh)
    return [*islice(chain(accepted.values(), fresh), min(options.n, sys.maxsize))]


def _typed(
    context: RankingContext, feedback: Feedback, scores: Scores, allowed_words: AllowedWords
) -> Iterator[Suggestion]:
    """Words that were typed elsewhere in the shoot, the best first."""
    key, names = context.collection.lexicon.key, PrivateNames.of(context.collection)
    judged = {*map(key, feedback.grades)} if scores.typed else set()
    for text, score in sorted(scores.typed.items(), key=lambda pair: -pair[1]):
        if key(text) not in judged and allowed_words.admits(text) and not names.are_in(text):
            yield Suggestion(text, score, False, (text,), {"shoot": score})


def _ranked(
    context: RankingContext, neighbours: Neighbours, scores: Scores, allowed_words: AllowedWords
) -> Iterator[Suggestion]:
    time_place_filter, names = (
        TimePlaceFilter(context, neighbours),
        PrivateNames.of(context.collection),
    )

    def is_held_back(word: int, term: str) -> bool:
        renamed = term != context.collection.lexicon.texts[word]
        return (
            names.hide(word) or (renamed and names.are_in(term)) or time_place_filter.rule_out(word)
        )

    shown = {allowed_words.path(word) for word in context.judged.words.tolist()}
    offered = allowed_words.offered[scores.words]
    offered[scores.ticked] = allowed_words.admitted[scores.words[scores.ticked]]
    (candidates,) = np.nonzero(offered)
    taken = 0
    while taken < len(candidates):  # sorts no more than is needed, in nearly every case once
        order = best(scores.score[candidates], 4 * (taken + context.options.n))[taken:]
        taken += len(order)
        for position in candidates[order].tolist():
            word = int(scores.words[position])
            path = allowed_words.path(word)
            exempt = context.options.raw or word in allowed_words.allowed
            if path not in shown and (exempt or not is_held_back(word, path[-1])):
                shown.add(path)
                path = names.discreet(path)
                parts = {name: float(part[position]) for name, part in scores.parts.items()}
                parts = {name: part for name, part in parts.items() if abs(part) > 1e-4}
                yield Suggestion(path[-1], float(scores.score[position]), False, path, parts)
