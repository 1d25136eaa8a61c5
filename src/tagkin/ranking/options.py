"""The options that all methods share. Each method adds its own, and `Options` joins them all."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields
from numbers import Integral
from pathlib import Path
from typing import Any, TypeVar

from tagkin.errors import TagkinError
from tagkin.feedback import is_share

MAX_NEIGHBOURS = 5_000

Part = TypeVar("Part", bound="CommonOptions")


def checked(default: Any, check: Callable[[str, Any], None]) -> Any:
    """An option whose other values go through `check`, with the option's name."""
    return field(default=default, metadata={"check": check})


def whole(default: int | None, least: int, most: int | None = None) -> Any:
    def check(name: str, value: object) -> None:
        if not isinstance(value, Integral) or int(value) < least:
            raise TagkinError(f"{name} must be a whole number of at least {least}, not {value!r}.")
        if most is not None and int(value) > most:
            raise TagkinError(f"{name} can be at most {most:,}, not {value:,}.")

    return checked(default, check)


def choice(*choices: str) -> Any:
    """The first is the default."""

    def check(name: str, value: object) -> None:
        if value not in choices:
            raise TagkinError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")

    return checked(choices[0], check)


def check_share(name: str, value: object) -> None:
    if not is_share(value):
        raise TagkinError(f"{name} must be from 0 to 1, not {value!r}.")


@dataclass(frozen=True, kw_only=True)
class CommonOptions:
    n: int = whole(30, 1)
    method: str = "blend"
    refine: str = "auto"
    vocabulary: str | Path = "open"  # "open", "library", or the path of a keyword list
    min_score: float | None = checked(None, lambda _, value: check_share("The lowest score", value))
    ignore_existing: bool = False
    raw: bool = False  # no pooling of spellings and no filters, as in the papers
    neighbours: int | None = whole(None, 1, MAX_NEIGHBOURS)  # k_qn; each method has its default
    block: tuple[str, ...] = ()
    allow: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name in ("block", "allow"):
            object.__setattr__(self, name, word_list(name, getattr(self, name)))
        for option in fields(self):
            value = getattr(self, option.name)
            if option.metadata and value is not option.default:
                option.metadata["check"](option.name, value)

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
