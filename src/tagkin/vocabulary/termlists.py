"""The layouts in which people keep a list of keywords."""

import csv
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from tagkin.records import MAX_KEYWORD_LENGTH, Keyword
from tagkin.vocabulary.keys import list_key, listed

MAX_DEPTH = 50
_MAX_LINES = 1_000_000  # synonyms have lines of their own
_MAX_COLUMNS = 1000
_HEADER_WITHIN = 10  # rows; any above the header are a title
_PADDING = " \t,;"  # what a spreadsheet leaves of its empty cells

# Colour codes, control characters and code fences come along with pasted text.
_NOT_TEXT = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b]|^```\w*$", re.MULTILINE)
_LINE = re.compile("[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")
_QUOTED_CELL = re.compile(r'(?<![^,;\t\n])"[^"]*+(?:""[^"]*+)*+"(?![^,;\t\n])')


def parse_terms(text: str, *, spreadsheet: bool) -> Iterator[Keyword]:
    """The terms in a file's text. Raises ValueError, saying why, if it is no list of terms."""
    text = _NOT_TEXT.sub("", text)
    if spreadsheet:
        text = _QUOTED_CELL.sub(lambda cell: " ".join(cell[0].split()), text)
    filled = (line[0].rstrip() for line in _LINE.finditer(text) if line[0].strip().strip(_PADDING))
    lines = list(islice(filled, _MAX_LINES + 1))
    if len(lines) > _MAX_LINES:
        raise ValueError(f"it has more than {_MAX_LINES:,} lines")
    cells = _column(lines, spreadsheet)
    if cells is None and _is_outline(lines):
        yield from _outline(lines)
        return
    if cells is None and spreadsheet and _is_table(lines):
        raise ValueError(f"no column is headed Keyword; its first row is {lines[0][:80]!r}")
    for cell in _cells(lines) if cells is None else cells:
        if path := tuple(filter(None, map(_tidy, cell.split("|")))):
            yield Keyword(_shallow(path))


def _shallow(path: tuple[str, ...]) -> tuple[str, ...]:
    if len(path) > MAX_DEPTH:
        raise ValueError(f"{path[-1]!r} is nested more than {MAX_DEPTH} levels deep")
    return path


def _tidy(term: str) -> str:
    if len(term) > MAX_KEYWORD_LENGTH:
        raise ValueError(f"{term[:30]!r}... is longer than {MAX_KEYWORD_LENGTH} characters")
    return unicodedata.normalize("NFC", " ".join(term.split()).strip(_PADDING))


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
    """Commas part terms only where there is one a line or more: `Washington, D.C.` is a term."""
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
class _Entry:
    indent: int
    path: tuple[str, ...]
    is_term: bool
    synonyms: list[str] = field(default_factory=list)


def _outline(lines: list[str]) -> Iterator[Keyword]:
    """A Lightroom keyword list: indentation nests, `{}` holds a synonym, `[]` a mere heading."""
    entries: list[_Entry] = []
    ancestors: list[_Entry] = []
    for line in lines:
        indent, name = _indent(line), _tidy(line)
        marks = name[:1] + name[-1:]
        if marks in ("{}", "[]"):
            name = name[1:-1].strip()
        if not name:
            continue
        if marks == "{}":
            if not ancestors:
                raise ValueError(f"the synonym {{{name}}} has no term above it")
            above_it = (entry for entry in reversed(ancestors) if entry.indent < indent)
            next(above_it, ancestors[-1]).synonyms.append(name)
            continue
        while ancestors and ancestors[-1].indent >= indent:
            ancestors.pop()
        above = ancestors[-1].path if ancestors else ()
        ancestors.append(_Entry(indent, _shallow((*above, name)), is_term=marks != "[]"))
        entries.append(ancestors[-1])
    for entry in entries:
        if entry.is_term:
            yield Keyword(entry.path, synonyms=tuple(entry.synonyms))
