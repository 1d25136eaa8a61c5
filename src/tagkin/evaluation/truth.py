"""Whether a suggested word is right."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from statistics import fmean

from tagkin.errors import TagkinError
from tagkin.evaluation.queries import Query
from tagkin.library import Library
from tagkin.vocabulary import identity

RELEVANT = 0.5  # the lowest grade that counts as right
Key = Callable[[str], str]
Graded = list[tuple[str, float]]


def key_for(library: Library, matching: str) -> Key:
    """What two spellings must share to match."""
    if matching not in ("exact", "pooled"):
        raise TagkinError(f"Matching must be exact or pooled, not {matching!r}.")
    return cache(identity if matching == "exact" else library.workspace.collection().lexicon.key)


class Truth:
    """One photo's grades: 1 for its own keywords, unless judgements say otherwise."""

    def __init__(self, query: Query, judgements: Graded, key: Key) -> None:
        self.key = key
        grades = defaultdict(list)
        for text, grade in judgements:
            grades[key(text)].append(grade)
        self.grades = dict.fromkeys(map(key, query.keywords), 1.0)
        self.grades |= {word: fmean(given) for word, given in grades.items()}
        self.right = {word for word, grade in self.grades.items() if grade >= RELEVANT}

    def keys(self, texts: Iterable[str]) -> set[str]:
        return set(map(self.key, texts))

    def right_among(self, words: set[str], upper: bool) -> set[str]:
        """The upper bound takes every unjudged word to be right, and the lower one none."""
        return (words & self.right) | (words - self.grades.keys() if upper else set())

    def hits(self, texts: Iterable[str], upper: bool = False) -> list[bool]:
        """Place by place. Saying the same thing twice is right only once."""
        words = [*map(self.key, texts)]
        waiting = self.right_among(set(words), upper)
        hits = []
        for word in words:
            hits.append(word in waiting)
            waiting.discard(word)
        return hits
