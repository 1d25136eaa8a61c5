"""The user's verdicts on one photo's words, in the one type that every package passes along."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

from tagkin.errors import TagkinError
from tagkin.records import MAX_KEYWORD_LENGTH, MAX_KEYWORDS, Keyword, Origin, levels
from tagkin.vocabulary import identity, word_key

Accepted = str | Iterable[str] | Mapping[str, float]
Rejected = str | Iterable[str]


@dataclass(frozen=True)
class Feedback:
    """Grades from 0 (rejected) to 1 (certainly right), in the order that they were given."""

    grades: Mapping[str, float] = field(default_factory=dict)
    paths: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # where one was given
    withdrawn: tuple[str, ...] = ()  # words whose earlier verdicts are taken back

    @classmethod
    def of(cls, accept: Accepted = (), reject: Rejected = (), *, raw: bool = False) -> Feedback:
        """Check a user's input and return it as one round of feedback.

        `accept` may map words to grades, and `Birds|gull` is a path. If `raw`, "tree" and "trees"
        are two words.
        """
        pairs = [*accept.items()] if isinstance(accept, Mapping) else _graded(accept, 1.0)
        pairs += _graded(reject, 0.0)
        if len(pairs) > MAX_KEYWORDS:
            raise TagkinError(f"Feedback can judge at most {MAX_KEYWORDS} words at once.")
        key = identity if raw else word_key
        verdicts: dict[str, tuple[str, float]] = {}
        paths = {}
        for written, grade in pairs:
            _check(written, grade)
            path = levels(written)
            text = path[-1]
            if len(path) > 1:
                paths[text] = path
            _, earlier = verdicts.setdefault(key(text), (text, float(grade)))
            if (earlier > 0) != (grade > 0):
                raise TagkinError(f"{text!r} is both accepted and rejected.")
        return cls(dict(verdicts.values()), paths)

    def then(self, later: Feedback, key: Callable[[str], str] = word_key) -> Feedback:
        """Both rounds together. Where they judge the same word, the later one stands.

        `key` says which spellings are one word: only a library's knows that of "cafe" and "café".
        """
        gone = {*map(key, later.withdrawn)}
        verdicts = {key(text): (text, grade) for text, grade in self.grades.items()}
        verdicts = {word: verdict for word, verdict in verdicts.items() if word not in gone}
        verdicts |= {key(text): (text, grade) for text, grade in later.grades.items()}
        paths, withdrawn = {**self.paths, **later.paths}, self.withdrawn + later.withdrawn
        return Feedback(dict(verdicts.values()), paths, withdrawn)

    @property
    def accepted(self) -> list[str]:
        return [text for text, grade in self.grades.items() if grade > 0]

    @property
    def rejected(self) -> list[str]:
        return [text for text, grade in self.grades.items() if grade == 0]

    @property
    def ticks(self) -> list[Keyword]:
        """The accepted words, as the keywords that a photo gets from them."""
        return [Keyword(self.path(text), Origin.TICK) for text in self.accepted]

    def path(self, text: str) -> tuple[str, ...]:
        """A judged word after its ancestors, if it was given any."""
        return self.paths.get(text, (text,))


def is_share(value: Any) -> bool:
    """Whether it is a number from 0 to 1."""
    return isinstance(value, Real) and bool(value <= 1) and not value < 0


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
