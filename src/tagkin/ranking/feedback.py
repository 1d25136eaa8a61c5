"""What the user has said about a photo's keywords."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from tagkin.errors import TagkinError
from tagkin.ranking.lexicon import Lexicon, key_for
from tagkin.ranking.options import is_share
from tagkin.records import MAX_KEYWORD_LENGTH, MAX_KEYWORDS, Floats, Ints, levels
from tagkin.vocabulary import idea_key

Accepted = str | Iterable[str] | Mapping[str, float]
Rejected = str | Iterable[str]


@dataclass(frozen=True)
class Feedback:
    """Grades from 0 (rejected) to 1 (certainly right), in the order that they were given."""

    grades: Mapping[str, float] = field(default_factory=dict)
    paths: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # where one was given

    @classmethod
    def of(cls, accept: Accepted = (), reject: Rejected = (), *, raw: bool = False) -> Feedback:
        """One round of feedback. `accept` may map words to grades, and a bar parts levels.

        `raw` is as in `Options`: "tree" and "trees" are then two words.
        """
        pairs = [*accept.items()] if isinstance(accept, Mapping) else _graded(accept, 1.0)
        pairs += _graded(reject, 0.0)
        if len(pairs) > MAX_KEYWORDS:
            raise TagkinError(f"Feedback can judge at most {MAX_KEYWORDS} words at once.")
        verdicts: dict[str, tuple[str, float]] = {}
        paths = {}
        for written, grade in pairs:
            _check(written, grade)
            path = levels(written)
            text = path[-1]
            if len(path) > 1:
                paths[text] = path
            _, earlier = verdicts.setdefault(key_for(raw)(text), (text, float(grade)))
            if (earlier > 0) != (grade > 0):
                raise TagkinError(f"{text!r} is both accepted and rejected.")
        return cls(dict(verdicts.values()), paths)

    def then(self, later: Feedback, lexicon: Lexicon | None = None) -> Feedback:
        """Both rounds together. Where they judge the same word, the later one stands.

        Only a library's lexicon knows that "cafe" and "café" are the same word.
        """
        key = idea_key if lexicon is None else lexicon.key
        rounds = (*self.grades.items(), *later.grades.items())
        grades = dict({key(text): (text, grade) for text, grade in rounds}.values())
        return Feedback(grades, {**self.paths, **later.paths})

    @property
    def accepted(self) -> list[str]:
        return [text for text, grade in self.grades.items() if grade > 0]

    @property
    def rejected(self) -> list[str]:
        return [text for text, grade in self.grades.items() if grade == 0]


@dataclass(frozen=True)
class Judged:
    """Feedback in a lexicon's numbering."""

    words: Ints
    grades: Floats
    unknown: Mapping[str, float]  # words that the lexicon does not have

    @classmethod
    def of(cls, feedback: Feedback, lexicon: Lexicon) -> Judged:
        known: dict[int, float] = {}
        unknown = {}
        for text, grade in feedback.grades.items():
            if (word := lexicon.find(text)) is None:
                unknown[text] = grade
            else:
                known[word] = grade
        return cls(np.array([*known], np.int64), np.array([*known.values()], np.float32), unknown)

    def __bool__(self) -> bool:
        return bool(len(self.words) or self.unknown)


def _graded(texts: str | Iterable[str] | None, grade: float) -> list[tuple[str, float]]:
    if not isinstance(texts, Iterable | None):
        raise TagkinError(f"Expected a word or a list of words, but got {texts!r}.")
    listed = [texts] if isinstance(texts, str) else () if texts is None else texts
    return [(text, grade) for text in listed]


def _check(text: object, grade: object) -> None:
    if not isinstance(text, str) or not text.replace("|", "").strip():
        raise TagkinError(f"A keyword must be text and not empty, but got {text!r}.")
    if len(text) > MAX_KEYWORD_LENGTH:
        raise TagkinError(f"A keyword can have at most {MAX_KEYWORD_LENGTH} characters.")
    if not is_share(grade):
        raise TagkinError(f"The grade of {text!r} must be a number from 0 to 1, not {grade!r}.")
