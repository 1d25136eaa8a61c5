"""A query's right answers, and whether a suggested word is one of them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from statistics import fmean

from tagkin.errors import TagkinError
from tagkin.library import KeywordedPhotos, Library, Photo
from tagkin.privacy import PRIVATE_OR_NAME
from tagkin.records import Metadata
from tagkin.vocabulary import identity

RELEVANT = 0.5  # the lowest grade that counts as right
Key = Callable[[str], str]
Graded = list[tuple[str, float]]


@dataclass(frozen=True, eq=False)
class Query:
    """A photo to be keyworded, with its own keywords kept where the ranker cannot see them."""

    blind: Photo  # all that a ranker gets: the picture, and what the camera recorded
    name: str
    file: str
    keywords: tuple[str, ...]

    @classmethod
    def of(cls, photo: Photo, library: KeywordedPhotos) -> Query:
        """Names and private words are left out: they are never suggested, nor put in a report."""
        known = photo.metadata
        # Camera and award tags do count, since a raw method may offer them.
        texts = (keyword.text for keyword in library.policy.public(known, PRIVATE_OR_NAME))
        facts = Metadata(
            taken=known.taken,
            place=known.place,
            camera=known.camera,
            lens=known.lens,
            owner=known.owner,
        )
        blind = Photo(photo.vector, facts, regions=photo.regions, appearance=photo.appearance)
        return cls(blind, photo.name, photo.file, tuple(dict.fromkeys(texts)))


def key_for(library: Library, matching: str) -> Key:
    """What two spellings must share to match."""
    if matching not in ("exact", "pooled"):
        raise TagkinError(f"Matching must be exact or pooled, not {matching!r}.")
    return cache(identity if matching == "exact" else library.keyworded().word_key)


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
        """Whether each text is right. A repeated word is right only the first time."""
        words = [*map(self.key, texts)]
        waiting = self.right_among(set(words), upper)
        hits = []
        for word in words:
            hits.append(word in waiting)
            waiting.discard(word)
        return hits
