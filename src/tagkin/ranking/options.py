"""The options that all methods share. Each method adds its own, and `Options` joins them all."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from typing import TypeVar, get_args

from tagkin.errors import TagkinError
from tagkin.feedback import is_share

MAX_NEIGHBOURS = 5_000

Part = TypeVar("Part", bound="CommonOptions")


@dataclass(frozen=True, kw_only=True)
class CommonOptions:
    n: int = 30
    method: str = "blend"
    refine: str = "auto"
    vocabulary: str | Path = "open"  # "open", "library", or the path of a keyword list
    min_score: float | None = None
    ignore_existing: bool = False
    raw: bool = False  # no pooling of spellings and no filters, as in the papers
    neighbours: int | None = None  # the papers' k_qn; each method has its own default
    block: tuple[str, ...] = ()
    allow: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name in ("block", "allow"):
            object.__setattr__(self, name, word_list(name, getattr(self, name)))
        check_whole("n", self.n, 1)
        if self.min_score is not None:
            check_share("The lowest score", self.min_score)
        if self.neighbours is not None:
            check_whole("neighbours", self.neighbours, 1, MAX_NEIGHBOURS)

    def part(self, kind: type[Part]) -> Part:
        """These options as one method's own kind, which `Options` inherits from."""
        assert isinstance(self, kind)
        return self


def word_list(name: str, given: object) -> tuple[str, ...]:
    """One word must not be taken for a list of its letters."""
    words = [given] if isinstance(given, str) or not isinstance(given, Iterable) else [*given]
    if not all(isinstance(word, str) for word in words):
        raise TagkinError(f"{name} must be a word or a list of words, not {given!r}.")
    return tuple(map(str, words))


def check_whole(name: str, value: object, least: int, most: int | None = None) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise TagkinError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    if most is not None and int(value) > most:
        raise TagkinError(f"{name} can be at most {most:,}, not {value:,}.")


def check_share(name: str, value: object) -> None:
    if not is_share(value):
        raise TagkinError(f"{name} must be from 0 to 1, not {value!r}.")


def check_choice(name: str, value: object, literal: object) -> None:
    if value not in (choices := get_args(literal)):
        raise TagkinError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")
