"""The library's keywords with their counts, and as a keyword list for Lightroom."""

from __future__ import annotations

from collections import defaultdict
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


def list_keywords(
    workspace: Workspace, words: str = "", n: int | None = None, private: bool = False
) -> list[KeywordCount]:
    """The first `n` keywords in use that have these `words`, the commonest first."""
    return [*islice((k for k in _counted(workspace, words) if private or not k.private), n)]


def in_use(index: SearchIndex, ids: Ints | None = None) -> dict[KeywordPath, list[StoredKeyword]]:
    """These keywords, or all, that a photo has. Flags and synonyms make several of one path."""
    snapshot, found = index.collection.snapshot, defaultdict(list)
    used = np.flatnonzero(snapshot.keyword_counts + index.guess_counts)
    for entry in snapshot.keywords_by_id(used if ids is None else np.intersect1d(used, ids)):
        found[entry.keyword.path].append(entry)
    return found


class _Count(NamedTuple):
    path: KeywordPath
    photos: int
    guesses: int
    entries: list[StoredKeyword]


@gc_paused()
def _commonest(index: SearchIndex, ids: Ints | None) -> list[_Count]:
    counts = []
    for path, entries in in_use(index, ids).items():
        photos, guesses = entries[0].photos, int(index.guess_counts[entries[0].id])
        if len(entries) > 1:
            same = np.array([entry.id for entry in entries])
            photos, guesses = int(index.carriers(same).sum()), int(index.guessers(same).sum())
        counts.append(_Count(path, photos, guesses, entries))
    return sorted(counts, key=lambda k: (-k.photos - k.guesses, "|".join(k.path).lower(), k.path))


_all_commonest = cached(_commonest)


def _counted(workspace: Workspace, words: str) -> Iterator[KeywordCount]:
    """Judged one by one, since the policy takes long over a huge vocabulary."""
    index, policy = search_index(workspace.collection(), workspace.store), workspace.policy()
    ids = index.keywords_starting(words) if words.strip() else None
    for path, photos, guesses, entries in (_all_commonest if ids is None else _commonest)(
        index, ids
    ):
        reasons = [*(entry.withheld for entry in entries), policy.why(path)]
        if any(policy.why(path[:depth]) in PRIVATE_REASONS for depth in range(1, len(path))):
            reasons.append("holds a name")
        why = max(filter(None, reasons), key=PRIVATE_REASONS.__contains__, default=None)
        others = (synonym for entry in entries for synonym in entry.keyword.synonyms)
        synonyms = (s for s in others if why in PRIVATE_REASONS or not policy.names_in(s))
        yield KeywordCount(path, photos, guesses, why, tuple(dict.fromkeys(synonyms)))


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
