"""The library's keywords with their counts, and as a keyword list for Lightroom."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import numpy as np

from tagkin.gc_pause import gc_paused
from tagkin.metadata.hierarchy import KeywordPath, path_key
from tagkin.privacy import PRIVATE_REASONS
from tagkin.query.search.index import SearchIndex, search_index
from tagkin.ranking.cache import cached
from tagkin.records import Failure, Ints, is_machine_guess
from tagkin.store import StoredKeyword
from tagkin.workspace.workspace import Workspace

_CHUNK = 5000  # keywords


@dataclass(frozen=True)
class KeywordCount:
    path: KeywordPath
    photos: int  # guesses aside
    guesses: int
    withheld: str | None  # why the policy holds it back, as a key of `privacy.EXPLANATIONS`
    synonyms: tuple[str, ...] = ()

    @property
    def keyword(self) -> str:
        """With bars between its levels."""
        return "|".join(self.path)

    @property
    def private(self) -> bool:
        return self.withheld in PRIVATE_REASONS


@gc_paused()
def list_keywords(
    workspace: Workspace, words: str = "", n: int | None = None, private: bool = False
) -> list[KeywordCount]:
    """The first `n` keywords in use that have these `words`, the commonest first."""
    return [*islice((k for k in _counted(workspace, words) if private or not k.private), n)]


def in_use(index: SearchIndex, ids: Ints | None) -> Iterator[StoredKeyword]:
    """These keywords, or all, that a photo has. Flags and synonyms make several of one path."""
    snapshot = index.collection.snapshot
    used = np.flatnonzero(snapshot.keyword_counts + index.guess_counts)
    used = used if ids is None else np.intersect1d(used, ids)
    for start in range(0, len(used), _CHUNK):
        yield from snapshot.keywords_by_id(used[start : start + _CHUNK])


class _Count(NamedTuple):
    """Of all the keywords with one path."""

    path: KeywordPath
    photos: int
    guesses: int
    ids: tuple[int, ...]
    reasons: tuple[str, ...]  # for which they are withheld
    synonyms: tuple[str, ...]


def _commonest(index: SearchIndex, ids: Ints | None) -> list[_Count]:
    counts: dict[KeywordPath, _Count] = {}
    guess_counts = index.guess_counts.tolist()
    for number, keyword, photos, _, withheld, _ in in_use(index, ids):
        path, reasons = keyword.path, (withheld,) if withheld else ()
        count = _Count(path, photos, guess_counts[number], (number,), reasons, keyword.synonyms)
        if (other := counts.setdefault(path, count)) is not count:
            counts[path] = _Count(
                path,
                0,
                0,
                other.ids + count.ids,
                other.reasons + reasons,
                other.synonyms + count.synonyms,
            )
    for count in [count for count in counts.values() if len(count.ids) > 1]:
        same = np.array(count.ids)
        photos, guesses = int(index.carriers(same).sum()), int(index.guessers(same).sum())
        counts[count.path] = count._replace(photos=photos, guesses=guesses)
    return sorted(
        counts.values(), key=lambda k: (-k.photos - k.guesses, "|".join(k.path).lower(), k.path)
    )


_all_commonest = cached(_commonest)


def _counted(workspace: Workspace, words: str) -> Iterator[KeywordCount]:
    """Judged one by one, since the policy takes long over a huge vocabulary."""
    index, policy = search_index(workspace.collection(), workspace.store), workspace.policy()
    ids = index.keywords_starting(words) if words.strip() else None
    counts = (_all_commonest if ids is None else _commonest)(index, ids)
    for path, photos, guesses, _, reasons, synonyms in counts:
        if reason := policy.why(path):
            reasons += (reason,)
        if len(path) > 1 and any(
            policy.why(path[:depth]) in PRIVATE_REASONS for depth in range(1, len(path))
        ):
            reasons += ("holds a name",)
        why = max(reasons, key=PRIVATE_REASONS.__contains__) if reasons else None
        if synonyms:
            shown = (s for s in synonyms if why in PRIVATE_REASONS or not policy.names_in(s))
            synonyms = tuple(dict.fromkeys(shown))
        yield KeywordCount(path, photos, guesses, why, synonyms)


@dataclass
class _Node:
    name: str
    is_withheld: bool = False
    is_public: bool = False  # it, or a keyword below it
    synonyms: dict[str, None] = field(default_factory=dict)
    below: dict[str, _Node] = field(default_factory=dict)

    def lines(self, indent: str) -> Iterator[str]:
        # Lightroom also exports the branches above a keyword, such as a family's name.
        is_plain = self.is_public and not self.is_withheld
        is_marked = self.name[0] + self.name[-1] == "[]"
        yield indent + (self.name if is_plain or is_marked else f"[{self.name}]")
        yield from (f"{indent}\t{{{synonym}}}" for synonym in self.synonyms)
        for _, node in sorted(self.below.items()):
            yield from node.lines(indent + "\t")


def lightroom_list(keywords: Iterable[KeywordCount]) -> tuple[str, list[Failure]]:
    """The text that Lightroom's Import Keywords reads, and the keywords that it cannot hold.

    Guesses and flat copies are left out. A withheld keyword is marked as not for export.
    """
    keywords = [k for k in keywords if k.photos and not is_machine_guess(k.path)]
    filed = {(level, k.private) for k in keywords for level in path_key(k.path)[1:]}
    top, left_out = _Node(""), []
    for keyword in keywords:
        if not all(map(_can_be_listed, keyword.path)):
            left_out.append(Failure(keyword.keyword, _UNLISTED))
        elif len(keyword.path) > 1 or (*path_key(keyword.path), keyword.private) not in filed:
            node, is_withheld = top, keyword.withheld not in (None, "possible name")
            for name, key in zip(keyword.path, path_key(keyword.path), strict=True):
                node = node.below.setdefault(key, _Node(name))
                node.is_public |= not is_withheld
            node.is_withheld |= is_withheld
            node.synonyms |= dict.fromkeys(filter(_can_be_listed, keyword.synonyms))
    lines = (line for _, node in sorted(top.below.items()) for line in node.lines(""))
    return "".join(f"{line}\n" for line in lines), left_out


_UNLISTED = "Lightroom's list has no way to hold its comma, semicolon, braces or final asterisk"


def _can_be_listed(name: str) -> bool:
    is_odd = any(mark in name for mark in ",;\t\r\n") or name.endswith("*")
    return not (is_odd or (name.startswith("{") and name.endswith("}")))
