"""Finding the names that a user has marked as private, in any spelling, inside other texts.

A name that is also an ordinary word counts only where it reads as a name. With Anna Hill known,
"hill" and "Notting Hill" are harmless, and "Hill family" is not.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from tagkin.privacy.junk import why_junk
from tagkin.privacy.rules import path_of, private_branches, why_withheld
from tagkin.privacy.tokens import (
    DOUBTFUL_GIVEN_NAMES,
    LONGEST_COMPOUND,
    UNSPACED,
    Token,
    fold,
    is_compound_of,
    is_everyday,
    is_in_ordinary_phrase,
    is_ordinary,
    name_list,
    tokenise,
)
from tagkin.records import Keyword

_MOST_TOKENS = 16
_RARE = 7  # letters at which a name is found inside any longer word
_NAME_PART = re.compile(r"[^\s,;:/&+_.()\"“”\-–・]+")
_HAN_OR_HANGUL = re.compile("[\u3400-\u9fff\uac00-\ud7af]{3,5}")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_HONORIFIC = re.compile("さん|ちゃん|くん|君|様|氏|家|先生|小姐|女士|씨|님")


class Strength(IntEnum):
    IN_CONTEXT = 0  # "Rose's cat", "Hill family"
    CAPITALISED = 1
    ALWAYS = 2


class _Name(NamedTuple):
    strength: Strength
    reason: str
    spaced: bool  # it has several words. Otherwise "Ina" would be found in "dog in a field".


class MarkedNames:
    """The names in some private keywords. On a photo of their `own`, more of them count."""

    def __init__(self, keywords: Iterable[Keyword], *, own: bool = False) -> None:
        self._own, self._most_tokens = own, 0
        self._names: dict[str, _Name] = {}
        for keyword in keywords:
            if (reason := why_withheld(keyword)) in ("person", "private"):
                for text in (path_of(keyword)[-1], *keyword.synonyms):
                    self._add(text, reason, is_branch=False)
                for text, branch_reason in private_branches(keyword):
                    self._add(text, branch_reason, is_branch=True)
        self._sure = {key for key, name in self._names.items() if name.strength == Strength.ALWAYS}

    def within(self, text: str, tokens: Sequence[Token]) -> Iterator[tuple[int, int, str]]:
        """The first and last token of each name in the text, and why it is private."""
        for first, token in enumerate(tokens if self._names else ()):
            key, unbroken = "", True
            for last in range(first, min(len(tokens), first + self._most_tokens)):
                key += tokens[last].key
                unbroken &= last == first or tokens[last - 1].end == tokens[last].start
                name = self._names.get(_plain(key)) or self._inflected(key)
                if (
                    name
                    and (unbroken or name.spaced)
                    and self._is_meant(name, text, tokens, first, last)
                    and not is_in_ordinary_phrase(text, tokens, first, last)
                ):
                    yield first, last, name.reason
            if self._is_run_together(token.key):
                yield first, first, "holds a name"

    def _add(self, text: str, reason: str, *, is_branch: bool) -> None:
        if why_junk(text):  # "me", "Private"
            return
        strength = Strength.ALWAYS
        if is_everyday(text):
            if reason != "person" and not self._own:
                return
            strength = Strength.CAPITALISED if self._own else Strength.IN_CONTEXT
        elif is_ordinary(text):
            strength = Strength.CAPITALISED
        self._put(text, strength, reason)
        if reason != "person":
            return
        words = [word for word in _NAME_PART.findall(text) if not word.isdigit()]
        parts = [word for word in words if word.lower() not in name_list("joining words")]
        if len(parts) > 1:
            # Rose White turned round is a white rose.
            turned = (
                min(strength, Strength.CAPITALISED) if all(map(is_ordinary, parts)) else strength
            )
            for order in (parts[::-1], [words[-1], *words[:-1]], [parts[0], parts[-1]]):
                self._put(" ".join(order), turned, reason)
        if is_branch:  # "Wedding of the Lunds" makes a name of Lund, and none of Wedding
            parts = [part for part in parts if not (is_ordinary(part) or _is_minor(part, text))]
            parts += [part[:-1] for part in parts if len(part) > 4 and part.endswith("s")]
        elif _HAN_OR_HANGUL.fullmatch(text):  # nothing shows where the surname ends
            parts += [text[-2:], *[text[:2]] * (len(text) > 3)]
        for part in parts:
            strength = Strength.IN_CONTEXT
            if not (is_ordinary(part) or _is_minor(part, text) or _is_shorter(part, 3)):
                strength = Strength.ALWAYS
            elif self._own or (_is_also_given(part) and not is_everyday(part)):
                strength = Strength.CAPITALISED
            self._put(part, strength, reason)

    def _put(self, text: str, strength: Strength, reason: str) -> None:
        tokens = tokenise(text)[:_MOST_TOKENS]
        key = _plain("".join(token.key for token in tokens))
        if not (_is_shorter(key, 2) or key.isdigit()):
            name = _Name(strength, reason, len(tokens) > 1)
            self._names[key] = max(name, self._names.get(key, name))
            self._most_tokens = max(self._most_tokens, len(tokens) + 1)

    def _inflected(self, key: str) -> _Name | None:
        """Annas, the Joneses, and Kowalska for Kowalski. Jeans are not Jean's."""
        stems = [key[:-1]] if len(key) > 3 and key.endswith("s") else []
        if key.endswith(("ses", "xes", "zes", "ches")):
            stems.append(key[:-2])
        elif key.endswith(("ska", "ski", "scy")):
            stems += key[:-3] + "ski", key[:-3] + "ska"
        name = next(filter(None, (self._names.get(_plain(stem)) for stem in stems)), None)
        return name if name and name.strength == Strength.ALWAYS and not is_ordinary(key) else None

    def _is_meant(
        self, name: _Name, text: str, tokens: Sequence[Token], first: int, last: int
    ) -> bool:
        start, end = tokens[first].start, tokens[last].end
        alone = last - first + 1 == len(tokens)
        if end - start == 1 and _UNSPACED.match(text, start):  # 林 is a surname, and "woods" too
            return alone or bool(_HONORIFIC.match(text, end))
        if name.strength == Strength.ALWAYS:
            return True
        capital = tokens[first].capital
        if name.strength == Strength.CAPITALISED and (capital or (alone and not is_everyday(text))):
            return True
        before, after = tokens[max(first - 1, 0) : first], tokens[last + 1 : last + 3]
        if possessive := text[end : end + 2].lower() in ("'s", "’s"):
            after = after[1:]
        beside = any(token.key in name_list("beside a name") for token in (*before, *after[:1]))
        paired = any(self._is_name(token) for token in tokens[max(first - 2, 0) : last + 3])
        paired = paired and bool(re.search(r"[&+]|\b(?:and|und|et)\b", text))
        if possessive and (beside or _is_also_given(tokens[first].key)):
            return True
        return capital and (possessive or beside or paired)

    def _is_name(self, token: Token) -> bool:
        return token.key in self._sure or token.key in name_list("given names")

    def _is_run_together(self, word: str) -> bool:
        """`annasbirthday` holds Anna, and `savanna` does not."""
        most = min(len(word), LONGEST_COMPOUND) * (len(word) > 5)
        pieces = [word[a:b] for a in range(most - 2) for b in range(a + 3, most + 1)]
        keys = pieces if _plain(word) == word else map(_plain, pieces)
        names = {piece for piece, key in zip(pieces, keys, strict=True) if key in self._sure}
        if not names or word in names or is_ordinary(word):
            return False
        rare = any(len(name) >= _RARE and name not in name_list("given names") for name in names)
        return rare or is_compound_of(word, names, everyday=True)


def _plain(key: str) -> str:
    """Müller and Mueller are one name."""
    if len(key) < 5:
        return key
    return key.replace("ue", "u").replace("oe", "o").replace("ae", "a").replace("aa", "a")


def _is_also_given(word: str) -> bool:
    return any(fold(word) in name_list(section) for section in DOUBTFUL_GIVEN_NAMES)


def _is_shorter(text: str, letters: int) -> bool:
    """One character of a script without spaces can be a whole name."""
    return len(text) < letters and not _UNSPACED.match(text)


def _is_minor(part: str, name: str) -> bool:
    """The "clan" of "Kowalski clan". Some users write everything in lower case."""
    return part.islower() and not name.islower()
