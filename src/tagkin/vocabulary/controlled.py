"""A controlled vocabulary: the only words that may be suggested, read from the user's list."""

from __future__ import annotations

import csv
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from tagkin.errors import TagkinError
from tagkin.records import MAX_KEYWORD_LENGTH, Keyword, levels
from tagkin.textfiles import read_text
from tagkin.vocabulary.keys import identity, list_key, listed, word_key

MAX_WORDS = 200_000
_SPREADSHEETS = (".csv", ".tsv")
MAX_DEPTH = 50
_MAX_LINES = 1_000_000  # synonyms have lines of their own
_MAX_COLUMNS = 1000
_HEADER_WITHIN = 10  # rows; any above the header are a title
_PADDING = " \t,;"  # what a spreadsheet leaves of its empty cells

# Colour codes, control characters and code fences come along with pasted text.
_NOT_TEXT = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b]|^```\w*$", re.MULTILINE)
_LINE = re.compile("[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")
# Its flags: Include On Export, Export Containing Keywords, Export Synonyms, Person Type Keyword.
_LIGHTROOM_ROW = re.compile(
    r'^ *"?[YN]"? *(?P<separator>[,;\t|])(?: *"?[YN]"? *(?P=separator)){3}', re.MULTILINE | re.I
)
_QUOTED_CELL = re.compile(r'(?<![^,;\t\n])"[^"]*+(?:""[^"]*+)*+"(?![^,;\t\n])')


class ControlledVocabulary:
    """Words with their ancestors and synonyms, and the word to use for any given text."""

    def __init__(self, words: Iterable[Keyword]) -> None:
        self.words = tuple(dict.fromkeys(words))
        # Later entries win, so a word outranks a synonym and the first of two rivals stands.
        backwards = self.words[::-1]
        self._by_key = {word_key(text): word for word in backwards for text in word.synonyms}
        self._by_key.update((word_key(word.text), word) for word in backwards)
        self._by_identity = {identity(word.text): word for word in backwards}

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> ControlledVocabulary:
        """Read a plain list, a CSV file with a keyword column, or a keyword list of Lightroom's."""
        path = Path(path)
        try:
            found = parse_words(read_text(path), spreadsheet=path.suffix.lower() in _SPREADSHEETS)
            words = list(islice(found, MAX_WORDS + 1))
        except (ValueError, csv.Error) as error:
            raise TagkinError(f"{path} is not a list of keywords: {error}") from error
        if not words:
            raise TagkinError(f"{path} holds no keywords; write one on each line")
        if len(words) > MAX_WORDS:
            raise TagkinError(f"{path}: a vocabulary may hold at most {MAX_WORDS:,} words")
        return cls(words)

    def preferred(self, text: str) -> Keyword | None:
        """The word that `text` is a spelling or a synonym of, if there is one."""
        return self._by_identity.get(identity(text)) or self._by_key.get(word_key(text))


def parse_words(text: str, *, spreadsheet: bool) -> Iterator[Keyword]:
    """The words in a file's text. Raises ValueError, saying why, if it is no list of words."""
    text = _NOT_TEXT.sub("", text)
    if first := lightroom_csv_start(text):
        text = "\n".join(_lightroom_csv(text[first.start() :], first["separator"]))
        yield from _outline(_lines(text))
        return
    if "include on export" in text[:1000].lower():
        raise ValueError("no row has Lightroom's four columns of Y or N, and then a keyword")
    if spreadsheet:
        text = _QUOTED_CELL.sub(lambda cell: " ".join(cell[0].split()), text)
    lines = _lines(text)
    cells = _column(lines, spreadsheet)
    if cells is None and _is_outline(lines):
        yield from _outline(lines)
        return
    if cells is None and spreadsheet and _is_table(lines):
        raise ValueError(f"no column is headed Keyword; its first row is {lines[0][:80]!r}")
    for cell in _cells(lines) if cells is None else cells:
        if path := tuple(filter(None, map(_tidy, levels(cell)))):
            yield Keyword(_shallow(path))


def lightroom_csv_start(text: str) -> re.Match[str] | None:
    """The first row of Lightroom's CSV keyword list. The header is in the user's language."""
    return _LIGHTROOM_ROW.search(text, 0, 2000)


def _lightroom_csv(text: str, separator: str) -> Iterator[str]:
    """The same list as an outline. A person, or a keyword not for export, is a mere heading."""
    for line in _lines(text):
        cells = next(csv.reader([line], delimiter=separator))
        # Between tabs, the indentation has become empty cells.
        if name := "\t".join(cells[4 : None if separator == "\t" else 5]).rstrip(_PADDING):
            exported, _, _, person = (cell.strip().upper() for cell in cells[:4])
            indent, bare = name[: len(name) - len(name.lstrip())], name.strip()
            is_heading = (exported == "N" or person == "Y") and bare[0] not in "[{"
            yield f"{indent}[{bare}]" if is_heading else name


def _lines(text: str) -> list[str]:
    filled = (line[0].rstrip() for line in _LINE.finditer(text) if line[0].strip().strip(_PADDING))
    lines = list(islice(filled, _MAX_LINES + 1))
    if len(lines) > _MAX_LINES:
        raise ValueError(f"it has more than {_MAX_LINES:,} lines")
    return lines


def _shallow(path: tuple[str, ...]) -> tuple[str, ...]:
    if len(path) > MAX_DEPTH:
        raise ValueError(f"{path[-1]!r} is nested more than {MAX_DEPTH} levels deep")
    return path


def _tidy(word: str) -> str:
    if len(word) > MAX_KEYWORD_LENGTH:
        raise ValueError(f"{word[:30]!r}... is longer than {MAX_KEYWORD_LENGTH} characters")
    return unicodedata.normalize("NFC", " ".join(word.split()).strip(_PADDING))


def _rows(lines: list[str], separator: str) -> Iterator[list[str]]:
    """Each line is parsed alone, so that a stray quotation mark cannot swallow the next ones."""
    for line in lines:
        if '"' in line:
            yield next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        else:
            yield line.split(separator)


def _column(lines: list[str], spreadsheet: bool) -> Iterator[str] | None:
    """The cells under a heading such as `Keyword`, or None if there is no such heading."""
    for number, line in enumerate(lines[:_HEADER_WITHIN]):
        separator = max("\t;,", key=line.count)
        row = next(_rows([line.rstrip(_PADDING)], separator))[:_MAX_COLUMNS]
        names = [list_key(cell[:MAX_KEYWORD_LENGTH].rstrip(":")) for cell in row]
        headings = listed("headings", "anywhere")
        if spreadsheet and number == 0 and headings.isdisjoint(names):
            headings = listed("headings", "first row of a spreadsheet")
        at = next((at for at, name in enumerate(names) if name in headings), None)
        if at is None or (len(names) == 1 and _is_outline(lines[number:]) and not spreadsheet):
            continue
        below = lines[number + 1 :]
        if len(names) == 1:
            return _cells(below)
        if below or spreadsheet:
            return (row[at] for row in _rows(below, separator) if len(row) > at)
    return None


def _cells(lines: list[str]) -> Iterator[str]:
    """Commas part words only where there is one a line or more: `Washington, D.C.` is a word."""
    unquoted = re.sub('"[^"\n]*"', "", "\n".join(lines))
    separator = next(
        (mark for mark in "\t;," if unquoted.count(mark) >= len(lines)),
        ";" if ";" in unquoted else "\t",
    )
    return (cell for row in _rows(lines, separator) for cell in row)


def _is_table(lines: list[str]) -> bool:
    """Whether there are several rows, each with the same several cells."""
    widths = {sum(bool(cell.strip()) for cell in _cells([line])) for line in lines[:_HEADER_WITHIN]}
    return len(lines) > 1 and len(widths) == 1 and widths != {1}


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs(4))


def _is_outline(lines: list[str]) -> bool:
    """Whether the lines nest. Ragged single spaces are a typist's, not levels."""
    indents = set(map(_indent, lines)) or {0}
    return max(indents) - min(indents) > 1 or any(
        line.strip()[0] + line[-1] in ("{}", "[]") for line in lines
    )


@dataclass
class _OutlineEntry:
    indent: int
    path: tuple[str, ...]
    is_word: bool
    synonyms: list[str] = field(default_factory=list)


def _outline(lines: list[str]) -> Iterator[Keyword]:
    """A Lightroom keyword list: indentation nests, `{}` holds a synonym, `[]` a mere heading."""
    entries: list[_OutlineEntry] = []
    ancestors: list[_OutlineEntry] = []
    for line in lines:
        indent, name = _indent(line), _tidy(line)
        marks = name[:1] + name[-1:]
        if marks in ("{}", "[]"):
            name = name[1:-1].strip()
        if not name:
            continue
        if marks == "{}":
            if not ancestors:
                raise ValueError(f"the synonym {{{name}}} has no word above it")
            above_it = (entry for entry in reversed(ancestors) if entry.indent < indent)
            next(above_it, ancestors[-1]).synonyms.append(name)
            continue
        while ancestors and ancestors[-1].indent >= indent:
            ancestors.pop()
        above = ancestors[-1].path if ancestors else ()
        ancestors.append(_OutlineEntry(indent, _shallow((*above, name)), is_word=marks != "[]"))
        entries.append(ancestors[-1])
    for entry in entries:
        if entry.is_word:
            yield Keyword(entry.path, synonyms=tuple(entry.synonyms))
