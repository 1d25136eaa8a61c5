"""Keywords that are probably another keyword, spelt differently.

A person looks at each proposal, so these rules are bolder than those by which suggestions pool
spellings unasked.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from rapidfuzz.distance import OSA

from tagkin.maintenance.keywords.listing import KeywordCount
from tagkin.metadata.hierarchy import ancestors
from tagkin.metadata.text import fold
from tagkin.records import is_machine_guess
from tagkin.vocabulary import identity, pool_variants, word_key
from tagkin.vocabulary.keys import unaccented
from tagkin.vocabulary.typos import MOST_MISTYPED, TIMES_RARER, is_listed, languages_of

_STRAY_MARKS = re.compile(r"^[\^#*`´~°'\"<>=+,;:!?\\/]+(?=\w)|(?<=\w)[\^*`´~°\"<>=,;:\\/]+$")
MOST_COMPARED = 100_000  # the commonest keywords
_SHORTEST, _LONGEST = 4, 40  # letters of a mistyped keyword


@dataclass(frozen=True)
class Merge:
    keyword: KeywordCount
    into: KeywordCount
    reason: str  # "spelling", "stray mark" or "typing mistake"

    @property
    def change(self) -> tuple[str, str]:
        """For `Library.rename_keywords`. The first bar says that each path is whole."""
        return f"|{self.keyword.keyword}", f"|{self.into.keyword}"


def proposed_merges(keywords: Sequence[KeywordCount], language: str) -> list[Merge]:
    """`keywords` come commonest first. Branches stay, as do keywords in different ones."""
    by_text: dict[str, list[KeywordCount]] = defaultdict(list)
    counts: Counter[str] = Counter()
    for keyword in keywords:
        if keyword.photos and not is_machine_guess(keyword.path):
            by_text[keyword.path[-1]].append(keyword)
            counts[keyword.path[-1]] += keyword.photos
    # Ann and Anna may well be two people, and Robert and Roberts too.
    names = {text for text, some in by_text.items() if any(map(_is_name, some))}
    best = pool_variants({text: count for text, count in counts.items() if text not in names})
    found = {text: meant for text, meant in best.items() if meant != text}
    first = {identity(text): text for text in reversed([*by_text])}
    found |= {text: first[identity(text)] for text in names if first[identity(text)] != text}
    for text in counts.keys() - found.keys():
        if (bare := _STRAY_MARKS.sub("", text)) != text and identity(bare) in first:
            found[text] = first[identity(bare)]
    rest = {text: counts[text] for text in by_text if text not in found and text not in names}
    found |= _typing_mistakes(rest, language)

    merges, branches = [], ancestors(keyword.path for keyword in keywords)
    for text, meant in found.items():
        meant = found.get(meant, meant)
        for keyword in by_text[text] if meant not in found and fold(text) not in branches else ():
            if into := next((k for k in by_text[meant] if _can_join(keyword, k)), None):
                merges.append(Merge(keyword, into, _reason(text, meant)))
    return sorted(merges, key=lambda merge: (merge.reason == "spelling", merge.keyword.keyword))


def _is_name(keyword: KeywordCount) -> bool:
    return keyword.private or keyword.withheld == "possible name"


def _can_join(keyword: KeywordCount, into: KeywordCount) -> bool:
    return keyword.private == into.private and keyword.path[:-1] in ((), into.path[:-1])


def _reason(text: str, meant: str) -> str:
    if unaccented(word_key(text)) == unaccented(word_key(meant)):
        return "spelling"
    return "stray mark" if _STRAY_MARKS.search(text) else "typing mistake"


def _typing_mistakes(counts: Mapping[str, int], language: str) -> dict[str, str]:
    """Unknown words that are one slip from a commoner keyword, found by leaving out a letter."""
    plain = {text: identity(text) for text in counts if _SHORTEST <= len(text) <= _LONGEST}
    by_rest = defaultdict(list)
    for text in [*plain][:MOST_MISTYPED]:
        for rest in _shortened(plain[text]):
            by_rest[rest].append(text)
    pairs = [
        (text, meant, *differing)
        for text, typed in plain.items()
        for meant in dict.fromkeys(m for rest in _shortened(typed) for m in by_rest.get(rest, ()))
        if counts[meant] >= counts[text] and (differing := _one_slip(typed, plain[meant]))
    ]
    languages = languages_of(word for pair in pairs for word in pair[2:])
    found: dict[str, str] = {}
    for text, meant, typed, right in sorted(pairs, key=lambda pair: counts[pair[1]]):
        if languages[typed] & {"en", language} or is_listed(typed) or is_listed(text):
            continue
        is_rare = counts[text] * TIMES_RARER <= counts[meant]
        is_word = bool(languages[right] & {"en", language}) or is_listed(meant)
        # Another language's word differs by its ending or by a letter, as `monumento` does.
        is_shorter = len(typed) < len(right) and not right.startswith(typed)
        is_slip = is_shorter or sorted(typed) == sorted(right)
        if languages[typed] or len(typed) <= _SHORTEST + 1:
            is_likely = is_slip and is_word and is_rare
        else:
            is_likely = (is_word and (is_slip or is_rare)) or (is_slip and is_rare)
        if is_likely:
            found[text] = meant  # the commonest comes last
    return found


def _shortened(text: str) -> Iterator[str]:
    yield text
    yield from (text[:at] + text[at + 1 :] for at in range(1, len(text)))


def _one_slip(typed: str, right: str) -> tuple[str, str] | None:
    """The two words in which the texts differ, if that is by one letter or a swap."""
    if OSA.distance(typed, right, score_cutoff=1) == 1 and typed.count(" ") == right.count(" "):
        for one, other in zip(typed.split(), right.split(), strict=True):
            if one != other and (one + other).isalpha() and len(one) >= _SHORTEST:
                return one, other
    return None
