"""Reads the taxonomy from the outlines in `words`, one file a subject.

    [species]
    bird~wildlife| ostrich, emu; kiwi(bird)
      stork| white stork; saddle-billed stork
    bird: baby bird>young animal, {bird parts}

A line is a word, a separator, and its narrower words. Lines indented under it are narrower too.
After `|` the narrower words are rivals, and after `:` they can go together. Those after `;` are
rare. A line that is not indented may continue a word from anywhere else. `[kind]` holds for the
lines below it, and `[kind, kind]` gives one to the words that head lines and one to the rest.

    crane(bird)            a sense, which the text encoder reads as "crane bird"
    crane(construction _)  the same, with `_` for the word
    {bird parts}           a heading, which is never offered
    autumn=fall            a synonym
    Louvre>museum          a further broader word
    dove~peace             a concept that it evokes

Everyday words take their grade from `everyday`. In `opposites.txt`, each line has sides that are
separated by `/`, and a word is the opposite of those on the other sides.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from graphlib import TopologicalSorter
from itertools import permutations, product
from pathlib import Path

import numpy as np

from tagkin.records import Ints
from tagkin.vocabulary.builtin import builtin_by_key
from tagkin.vocabulary.keys import list_key, word_key
from tagkin.vocabulary.taxonomy import KINDS, Taxonomy
from tagkin.vocabulary.wordlists import FOLDER

_HEADING, _RARE, _ORDINARY = 0, 1, 2
_LINE = re.compile(r"( *)([^|:]+)([|:])([^|:;]*);?([^|:;]*)")
_MARK = re.compile(r"([=>~])([^=>~]+)")


@dataclass
class _Word:
    name: str  # as written, with its sense
    kind: int
    grade: int = _ORDINARY
    parent: str | None = None
    rival: bool = False
    synonym_of: str | None = None
    marks: list[tuple[str, str]] = field(default_factory=list)

    @property
    def text(self) -> str:
        return self.name.partition("(")[0].strip("{}")

    @property
    def phrase(self) -> str:
        sense = self.name.partition("(")[2].removesuffix(")")
        return sense.replace("_", self.text) if "_" in sense else f"{self.text} {sense}".strip()

    @property
    def final_grade(self) -> int:
        if self.name.startswith("{"):
            return _HEADING
        if self.grade == _RARE and "(" in self.name:
            return _RARE  # `spring` is an everyday word, but not as a coil
        everyday = builtin_by_key().get(list_key(self.text))
        return _ORDINARY + everyday.commonness if everyday else self.grade


def read_outlines(folder: Path = FOLDER / "words") -> Taxonomy:
    """The taxonomy that a folder of outlines describes.

    Raises ValueError for a malformed line, a word that is listed twice or never, or a cycle.
    """
    opposites = folder / "opposites.txt"
    words = _merged([w for p in sorted({*folder.glob("*.txt")} - {opposites}) for w in _words(p)])
    rows = {word.name: row for row, word in enumerate(words)}

    def main_of(name: str) -> int:
        if name not in rows:
            raise ValueError(f"'{name}' is referred to, but is in no outline")
        return rows[words[rows[name]].synonym_of or name]

    def marked(sign: str) -> list[tuple[int, int]]:
        return [(rows[w.name], main_of(to)) for w in words for by, to in w.marks if by == sign]

    main = [main_of(word.name) for word in words]
    parent = [main_of(word.parent) if word.parent else -1 for word in words]
    grade = [word.final_grade for word in words]
    return Taxonomy(
        texts=[word.text for word in words],
        keys=[word_key(word.text) for word in words],
        phrases=[words[row].phrase if grade[row] else "" for row in main],
        grade=np.array(grade, np.int64),
        kind=np.array([words[row].kind for row in main], np.int64),
        main=np.array(main, np.int64),
        parent=np.array(parent, np.int64),
        rival=np.array([word.rival for word in words]),
        broader=_pairs(
            _implied([pair for pair in enumerate(parent) if pair[1] >= 0] + marked(">"))
        ),
        evokes=_pairs(marked("~")),
        opposites=_pairs([(main_of(one), main_of(other)) for one, other in _opposed(opposites)]),
    )


def _lines(path: Path) -> list[str]:
    lines = path.read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line.strip() and not line.startswith("#")]


def _entries(text: str) -> list[str]:
    return [entry for entry in map(str.strip, text.split(",")) if entry]


def _words(path: Path) -> Iterator[_Word]:
    kinds = [0]
    above: list[tuple[int, str, bool]] = []  # the indent, word and rivalry of each open line
    for line in _lines(path):
        if line.startswith("["):
            kinds = [*map(KINDS.index, _entries(line.strip("[]")))]
            continue
        if not (match := _LINE.fullmatch(line)):
            raise ValueError(f"{path.name} has a malformed line: {line}")
        indent, head, separator, ordinary, rare = match.groups()
        above = [outer for outer in above if outer[0] < len(indent)]
        _, parent, rival = above[-1] if above else (0, None, False)
        heads = _entry(head, kinds[0], _ORDINARY, parent, rival)
        yield from heads
        above.append((len(indent), heads[0].name, separator == "|"))
        for grade, entries in (_ORDINARY, ordinary), (_RARE, rare):
            for entry in _entries(entries):
                yield from _entry(entry, kinds[-1], grade, *above[-1][1:])


def _entry(entry: str, kind: int, grade: int, parent: str | None, rival: bool) -> list[_Word]:
    """The word of one entry, and then its synonyms."""
    name, marks = _MARK.sub("", entry), _MARK.findall(entry)
    synonyms = [_Word(text, kind, grade, synonym_of=name) for sign, text in marks if sign == "="]
    return [_Word(name, kind, grade, parent, rival, marks=marks), *synonyms]


def _merged(mentions: list[_Word]) -> list[_Word]:
    """Each word once: where it is listed, with the marks of the lines that continue it."""
    words: dict[str, _Word] = {}
    for word in sorted(mentions, key=lambda word: not (word.parent or word.synonym_of)):
        if (first := words.setdefault(word.name, word)) is not word:
            if word.parent or word.synonym_of:
                raise ValueError(f"'{word.name}' is listed twice")
            first.marks += word.marks
    return [*words.values()]


def _implied(direct: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The transitive closure of (narrower, broader) pairs."""
    above: dict[int, set[int]] = {}
    for word, broader in direct:
        above.setdefault(word, set()).add(broader)
    for word in [*TopologicalSorter(above).static_order()]:
        near = above.setdefault(word, set())
        near.update(*[above[broader] for broader in near])
    return [(word, broader) for word, all_broader in above.items() for broader in all_broader]


def _opposed(path: Path) -> Iterator[tuple[str, str]]:
    for line in _lines(path):
        for sides in permutations(map(_entries, line.split("/")), 2):
            yield from product(*sides)


def _pairs(pairs: list[tuple[int, int]]) -> Ints:
    return np.array(sorted({*pairs}), np.int64).reshape(-1, 2)
