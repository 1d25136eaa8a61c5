"""The query language. A mistake is reported with the part of the query that holds it.

query = all { "OR" all }
all   = one { ["AND"] one }
one   = ("NOT" | "-") one | "(" query ")" | field ":" value | '"' words '"' | word { word }
"""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable, Collection
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import islice, takewhile
from typing import NamedTuple

from tagkin.errors import TagkinError

MAX_LENGTH = 2000  # characters
MAX_DEPTH = 30  # of brackets and negations
_MOST_WORDS = 8  # of a name that lacks its quotation marks
_NAMING = ("keyword", "guess", "under", "place")

_TOKEN = re.compile(
    r"""
    (?P<mark> [(),] | (?:AND|OR|NOT)(?![^\s("]) )
    | (?P<minus> [-‐‑‒–—−]+ (?=[^\s),]) )  # phones and word processors put dashes for it
    | (?: (?P<field>[A-Za-z]+): )?
      (?: ["“„] (?P<quoted>(?:[^"“”]|"")*) (?P<closed>["“”])?
        | ['‘‚«»] (?P<single>[^'‘’«»"]+) ['‘’«»] (?![^\s),])
        | (?P<word> (?<=near:) [-+\d.]+ (?:,\ ?[-+\d.]+)+ \w*  # as maps give a position
                  | (?:[^\s(),]|(?<=\d),(?=-?\d))+ )
        | (?<=:) )
    """,
    re.VERBOSE,
)


class QueryError(TagkinError):
    """A mistake in a query."""

    def __init__(self, part: str, problem: str) -> None:
        super().__init__(f"In the query, {part!r} {problem}.")


@dataclass(frozen=True)
class Words:
    """Plain words in a row, which keywords, titles and looks can all answer."""

    text: str


@dataclass(frozen=True)
class Filter:
    field: str  # empty for words in quotation marks
    value: str

    def mistake(self, problem: str) -> QueryError:
        return QueryError(f"{self.field}:{self.value}", problem)


@dataclass(frozen=True)
class Not:
    part: Node


@dataclass(frozen=True)
class All:
    parts: tuple[Node, ...]


@dataclass(frozen=True)
class Either:
    parts: tuple[Node, ...]


Node = Words | Filter | Not | All | Either


class _Token(NamedTuple):
    written: str
    node: Node | None  # None for an operator, a bracket or a comma


def parse(query: str, fields: Collection[str], finds: Callable[[Filter], bool]) -> Node:
    """The tree of a query that may use these fields. An empty one matches every photo.

    `finds` says whether a filter has any photos, which shows where a name without quotes ends.
    """
    if len(query) > MAX_LENGTH:
        raise TagkinError(f"A query may have at most {MAX_LENGTH:,} characters.")
    read, tokens = deque(_token(found, fields) for found in _TOKEN.finditer(query)), deque[_Token]()
    while read:
        tokens.append(_with_whole_name(read.popleft(), read, finds))
    tree = _either(tokens, "", 0) if tokens else All(())
    if tokens:
        raise QueryError(")", "closes no bracket")
    return tree


def _token(found: re.Match[str], fields: Collection[str]) -> _Token:
    written, field = found[0], (found["field"] or "").lower()
    if found["mark"]:
        return _Token(written, None)
    if found["minus"]:
        if len(written) > 1:
            raise QueryError(written, "should be one minus sign")
        return _Token("-", None)
    if re.match(r"![^\W\d]", written):
        raise QueryError(written, f"needs quotes, or -{written[1:]} to leave the word out")
    if found["quoted"] is not None and not found["closed"]:
        raise QueryError(written, "lacks its closing quotation mark")
    if field and field not in fields:
        close = get_close_matches(field, fields, 1)
        hint = f"did you mean {close[0]}:" if close else f"there are {', '.join(sorted(fields))}"
        raise QueryError(f"{field}:", f"is no filter ({hint}). To look for it, put it in quotes")
    value = (found["word"] or found["single"] or (found["quoted"] or "").replace('""', '"')).strip()
    if not value or written == "-":
        raise QueryError(written, "needs something right after it, with no space between")
    if field or not found["word"]:
        return _Token(written, Filter(field, value))
    return _Token(written, Filter("under", value) if "|" in value else Words(value))


def _with_whole_name(token: _Token, rest: deque[_Token], finds: Callable[[Filter], bool]) -> _Token:
    """`People|Anna Kowalski` is one name, unless `People|Anna` is one too."""
    node = token.node
    if isinstance(node, Filter) and node.field in _NAMING and token.written.endswith(node.value):
        after = takewhile(lambda more: isinstance(more.node, Words), islice(rest, _MOST_WORDS))
        if (words := [more.written for more in after]) and not finds(node):
            for count in range(len(words), 0, -1):
                if finds(whole := Filter(node.field, " ".join([node.value, *words[:count]]))):
                    taken = (rest.popleft().written for _ in range(count))
                    return _Token(" ".join([token.written, *taken]), whole)
    return token


def _either(tokens: deque[_Token], after: str, depth: int) -> Node:
    parts = [_all(tokens, after, depth)]
    while _take(tokens, "OR"):
        parts.append(_all(tokens, "OR", depth))
    return Either(tuple(parts)) if len(parts) > 1 else parts[0]


def _all(tokens: deque[_Token], after: str, depth: int) -> Node:
    parts: list[Node] = []
    while True:
        while _take(tokens, ","):
            pass
        if parts and (not tokens or tokens[0].written in ("OR", ")")):
            return All(tuple(parts)) if len(parts) > 1 else parts[0]
        part = _one(tokens, "AND" if parts and _take(tokens, "AND") else after, depth)
        while isinstance(part, Words) and tokens and isinstance(more := tokens[0].node, Words):
            part = Words(f"{part.text} {more.text}")
            tokens.popleft()
        parts.append(part)


def _one(tokens: deque[_Token], after: str, depth: int) -> Node:
    if depth > MAX_DEPTH:
        raise QueryError(after, f"is nested more than {MAX_DEPTH} deep")
    written, node = tokens.popleft() if tokens else _Token("", None)
    if node:
        return node
    if written in ("NOT", "-"):
        return Not(_one(tokens, written, depth + 1))
    if written == "(":
        inner = _either(tokens, "(", depth + 1)
        if not _take(tokens, ")"):
            raise QueryError("(", "is never closed")
        return All((inner,))  # so that no word joins those inside
    if after or not written:
        raise QueryError(after or ",", "needs a word or a filter after it")
    raise QueryError(written, "needs a word or a filter before it")


def _take(tokens: deque[_Token], mark: str) -> bool:
    return bool(tokens) and tokens[0] == (mark, None) and bool(tokens.popleft())
