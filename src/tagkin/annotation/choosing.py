"""From scored candidates to the list that the user sees."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from heapq import merge
from itertools import chain, islice, takewhile

import numpy as np

from tagkin.annotation.case import Case, Scores
from tagkin.annotation.circumstances import Circumstances
from tagkin.annotation.collection import Neighbours
from tagkin.annotation.feedback import Feedback
from tagkin.annotation.names import Names
from tagkin.annotation.shelf import Shelf
from tagkin.store.nearest import best


@dataclass(frozen=True)
class Suggestion:
    keyword: str
    score: float
    accepted: bool = False
    path: tuple[str, ...] = ()  # the keyword after its ancestors
    parts: Mapping[str, float] = field(default_factory=dict)


def choose(
    case: Case, feedback: Feedback, neighbours: Neighbours, scores: Scores, shelf: Shelf
) -> list[Suggestion]:
    """Accepted words first, then the best of the rest. Rejected words never come back."""
    lexicon, options, names = case.collection.lexicon, case.options, Names.of(case.collection)
    accepted: dict[str, Suggestion] = {}
    for text in feedback.accepted:
        path: tuple[str, ...] = (text,)
        if (word := lexicon.find(text)) is not None:
            path = names.discreet((*shelf.path(word)[:-1], shelf.spelling(word, text)))
        path = (*feedback.paths.get(text, path)[:-1], path[-1])
        entry = Suggestion(path[-1], feedback.grades[text], True, path)
        accepted.setdefault(lexicon.key(entry.keyword), entry)
    typed, ranked = _typed(case, feedback, scores, shelf), _ranked(case, neighbours, scores, shelf)
    fresh: Iterator[Suggestion] = merge(typed, ranked, key=lambda entry: -entry.score)
    if (lowest := options.min_score) is not None:
        fresh = takewhile(lambda entry: entry.score >= lowest, fresh)
    return [*islice(chain(accepted.values(), fresh), min(options.n, sys.maxsize))]


def _typed(case: Case, feedback: Feedback, scores: Scores, shelf: Shelf) -> Iterator[Suggestion]:
    """Words that were typed elsewhere in the shoot, the best first."""
    key, names = case.collection.lexicon.key, Names.of(case.collection)
    judged = {*map(key, feedback.grades)} if scores.typed else set()
    for text, score in sorted(scores.typed.items(), key=lambda pair: -pair[1]):
        if key(text) not in judged and shelf.admits(text) and not names.are_in(text):
            yield Suggestion(text, score, False, (text,), {"shoot": score})


def _ranked(
    case: Case, neighbours: Neighbours, scores: Scores, shelf: Shelf
) -> Iterator[Suggestion]:
    circumstances, names = Circumstances(case, neighbours), Names.of(case.collection)

    def is_held_back(word: int, term: str) -> bool:
        renamed = term != case.collection.lexicon.texts[word]
        return names.hide(word) or (renamed and names.are_in(term)) or circumstances.rule_out(word)

    shown = {shelf.path(word) for word in case.judged.words.tolist()}
    offered = shelf.offered[scores.words]
    offered[scores.ticked] = shelf.admitted[scores.words[scores.ticked]]
    (candidates,) = np.nonzero(offered)
    taken = 0
    while taken < len(candidates):  # sorts no more than is needed, in nearly every case once
        order = best(scores.score[candidates], 4 * (taken + case.options.n))[taken:]
        taken += len(order)
        for position in candidates[order].tolist():
            word = int(scores.words[position])
            path = shelf.path(word)
            exempt = case.options.raw or word in shelf.allowed
            if path not in shown and (exempt or not is_held_back(word, path[-1])):
                shown.add(path)
                path = names.discreet(path)
                parts = {name: float(part[position]) for name, part in scores.parts.items()}
                parts = {name: part for name, part in parts.items() if abs(part) > 1e-4}
                yield Suggestion(path[-1], float(scores.score[position]), False, path, parts)
