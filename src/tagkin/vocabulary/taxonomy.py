"""The keywords that tagkin can recognise without a library, and how they fit together."""

from dataclasses import dataclass, fields
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from tagkin.records import Flags, Ints
from tagkin.vocabulary.keys import word_key
from tagkin.vocabulary.wordlists import FOLDER

COMPILED = FOLDER / "taxonomy.npz"
KINDS = (
    *("object", "species", "breed", "food", "person", "activity", "scene", "event"),
    *("concept", "colour", "attribute", "technique", "landmark", "place"),
)


@dataclass(frozen=True, eq=False)
class Taxonomy:
    """One row for each sense of a keyword: `crane` has one as a bird and one as a machine.

    A synonym has no relations but its main word. The last three fields are pairs of rows.
    """

    texts: list[str]
    keys: list[str]  # the `word_key` of each text
    phrases: list[str]  # what the text encoder is given; empty for a heading
    grade: Ints  # how often photos carry it, from 1 to 5; 0 for a heading, which is never offered
    kind: Ints  # a position in `KINDS`
    main: Ints  # the word that it is a synonym of, or itself
    parent: Ints  # its first broader word, or -1
    rival: Flags  # one thing in a picture is at most one of a parent's rival children
    broader: Ints  # a word and each word that it implies, however far up
    evokes: Ints  # a word and a concept that it suggests
    opposites: Ints  # two words that no photo has both of, in both orders

    def __len__(self) -> int:
        return len(self.texts)

    def find(self, text: str) -> tuple[int, ...]:
        """The rows of a keyword's senses, in any spelling that pools with it."""
        return self._senses.get(word_key(text), ())

    @cached_property
    def _senses(self) -> dict[str, tuple[int, ...]]:
        senses: dict[str, tuple[int, ...]] = {}
        for row in np.flatnonzero(self.grade).tolist():
            senses[self.keys[row]] = (*senses.get(self.keys[row], ()), row)
        return senses

    def save(self, path: Path) -> None:
        """Write the file that `taxonomy` reads."""
        arrays: dict[str, Any] = {}
        for field in fields(self):
            value = getattr(self, field.name)
            arrays[field.name] = as_bytes(value) if isinstance(value, list) else value
        np.savez_compressed(path, **arrays)


@cache
def taxonomy() -> Taxonomy:
    """The taxonomy as compiled from the files in `words`, which take much longer to read."""
    with np.load(COMPILED) as file:
        columns: dict[str, Any] = {
            name: as_lines(array) if array.dtype == np.uint8 else array
            for name, array in file.items()
        }
    return Taxonomy(**columns)


def as_bytes(lines: list[str]) -> np.ndarray:
    """Texts as one array of UTF-8, which is far smaller than an array of strings."""
    return np.frombuffer("\n".join(lines).encode(), np.uint8)


def as_lines(array: np.ndarray) -> list[str]:
    """The texts that `as_bytes` was given."""
    return array.tobytes().decode().split("\n")
