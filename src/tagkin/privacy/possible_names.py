"""Recognising a personal name that nobody has marked, from lists of common names."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from tagkin.privacy.tokens import (
    DOUBTFUL_GIVEN_NAMES,
    Token,
    is_compound_of,
    is_in_ordinary_phrase,
    is_ordinary,
    name_list,
)

_ADDRESSED = re.compile("[\u3400-\u9fff]{2,4}(?:さん|ちゃん|くん)")
_SPECIES = re.compile(r"[A-Z][a-z]+ [a-z]{2,}(?:a|ae|i|is|us|um|ens)")  # Vanessa atalanta
_SURNAME_BY_ENDING = re.compile(
    r"[a-z]{3,}(?:[oe]wsk[ia]|insk[ia]|[oe]vich?|enko|wicz|czyk|sson|escu|oglu|poulos|qvist)"
)


def possible_names(text: str, tokens: Sequence[Token]) -> Iterator[tuple[int, int]]:
    """The first and last token of each likely name in a keyword or a sentence."""
    if _SPECIES.fullmatch(text) and not any(
        is_ordinary(t.key) or _is_surname(t.key) for t in tokens
    ):
        return
    if tokens and tokens[0].key in name_list("mostly given names"):
        rest = text[tokens[0].end :]
        if not rest.strip(" _0123456789") or (rest[:2] in ("'s", "’s") and tokens[0].capital):
            yield 0, 0
    for match in () if text.isascii() else _ADDRESSED.finditer(text):
        inside = [n for n, token in enumerate(tokens) if match.start() <= token.start < match.end()]
        yield inside[0], inside[-1]
    for first in range(len(tokens)):
        if length := _name_length(tokens[first], tokens[first + 1 : first + 2]):
            last = first + length - 1
            # Places and things are named after people: "George Street", "Museo Frida Kahlo".
            near = {token.key for token in tokens[max(first - 2, 0) : last + 3]}
            near -= {token.key for token in tokens[first : last + 1]}
            if near.isdisjoint(name_list("named after people")) and not (
                is_in_ordinary_phrase(text, tokens, first, last)
                or is_ordinary(text[tokens[first].start : tokens[last].end])
            ):
                yield first, last


def _name_length(token: Token, following: Sequence[Token]) -> int:
    """How many tokens the name that starts here has, or 0."""
    key, given = token.key, name_list("given names")
    for other in following:
        rare, capitals = _is_rare(other.key), token.capital and other.capital
        surname = _is_surname(other.key) and (rare or capitals or key in given)
        if key in given or key in name_list("titles"):
            if surname or (rare and capitals):
                return 2
        elif surname and (key in _doubtful() or (rare and capitals and _is_rare(key))):
            return 2
        occasions = name_list("beside a name")
        if _is_surname(key) and other.key in occasions and not is_ordinary(key):
            return 2
        if key in occasions and surname and rare:
            return 2
    return int(key in given or (not token.capital and _is_run_together(key)))


def _is_rare(key: str) -> bool:
    is_word = key.isalpha() and len(key) > 2
    return is_word and not is_ordinary(key) and key not in name_list("named after people")


@cache
def _doubtful() -> frozenset[str]:
    return frozenset[str]().union(*map(name_list, DOUBTFUL_GIVEN_NAMES))


@cache
def _known() -> frozenset[str]:
    return _doubtful() | name_list("given names") | name_list("surnames")


def _is_surname(key: str) -> bool:
    return key in name_list("surnames") or bool(_SURNAME_BY_ENDING.fullmatch(key))


def _is_of_a_place(ending: str) -> bool:
    endings = *name_list("named after people"), *name_list("endings of places and plants")
    return ending.endswith(endings)


def _is_run_together(word: str) -> bool:
    """`johnsmith`, `annasbirthday` and `smithfamily`, as sites without spaces store them."""
    given, doubtful = name_list("given names"), _doubtful()
    known = _known()
    starts = [start for at in range(3, min(len(word) - 2, 12)) if (start := word[:at]) in known]
    for start in starts:
        rest = word[len(start) :]
        surname = len(rest) > 3 and _is_surname(rest)
        if surname and (start in given or (start in doubtful and not is_ordinary(rest))):
            return True
        # After a long given name, any unknown word is most likely a surname.
        unknown = start in given and len(start) > 4 and len(rest) > 4 and len(word) > 10
        longer = (word[:at] for at in range(len(start) + 2, len(word)))  # "christmas"
        if unknown and not (_is_of_a_place(rest) or any(map(is_ordinary, (rest, *longer)))):
            return True
        if start in name_list("surnames") and rest in name_list("beside a name"):
            return not is_ordinary(start)
    named = {start for start in starts if start in given and len(start) > 3}
    return bool(named) and is_compound_of(word, named, everyday=False)
