"""What a rename, merge or move means for the library's keywords, and for one photo's."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, get_args

import numpy as np

from tagkin.errors import PhotoError, TagkinError
from tagkin.maintenance.keywords.listing import in_use
from tagkin.metadata import Edit
from tagkin.metadata.hierarchy import KeywordPath, ancestors, path_key
from tagkin.metadata.text import fold
from tagkin.privacy import PRIVATE_REASONS, Policy, marked_on
from tagkin.privacy.tokens import is_everyday
from tagkin.query.search.index import search_index
from tagkin.records import Ints, Keyword, Metadata, is_machine_guess, levels
from tagkin.store import StoredKeyword
from tagkin.workspace.workspace import Workspace

Action = Literal["rename", "merge", "move"]
_UNAIDED = Policy()  # as another library would judge a file, without this one's names


@dataclass(frozen=True)
class Renaming:
    """Each old path, folded, with the path that takes its place above whatever is below it."""

    paths: Mapping[KeywordPath, KeywordPath]
    known: frozenset[str]  # the new words, folded, that the library had in public already

    @cached_property
    def words(self) -> dict[str, str]:
        """For flat keywords that are not the only copy of their word, and for verdicts."""
        return {old[-1]: new[-1] for old, new in self.paths.items()}

    def path(self, path: KeywordPath) -> KeywordPath:
        key = path_key(path)
        for depth in range(len(path), 0, -1):
            if new := self.paths.get(key[:depth]):
                return (*new, *path[depth:])
        return path

    def word(self, word: str) -> str:
        """For a rejection or a setting, which goes by its text alone."""
        return self.words.get(fold(word), word)

    def keywords(self, photo: Metadata, policy: Policy | None) -> dict[Keyword, Keyword]:
        """Those of a photo's keywords that change. With a `policy`, what is private stays so."""
        above = ancestors(keyword.path for keyword in photo.keywords)
        keys = [path_key(keyword.path) for keyword in photo.keywords]
        moving = {old[-1] for old in self.paths for key in keys if key[: len(old)] == old}
        changed = {}
        for keyword in photo.keywords:
            path, word = self.path(keyword.path), fold(keyword.text)
            if len(keyword.path) == 1 and word in above and word in moving:
                path = (self.words[word],)  # programs repeat each branch as a flat keyword
            if path != keyword.path:
                changed[keyword] = replace(keyword, path=path)
        if policy and changed:
            changed |= self._kept_private(photo, changed, policy)
        return changed

    def _kept_private(
        self, photo: Metadata, changed: Mapping[Keyword, Keyword], policy: Policy
    ) -> dict[Keyword, Keyword]:
        """A flag for each keyword that its old place or its old spelling kept private."""
        if not marked_on(photo) and PRIVATE_REASONS.isdisjoint(policy.why(k.path) for k in changed):
            return {}  # as for most photos, whose other keywords then need no judging
        before = {k: why for k, why in policy.screen(photo).items() if why in PRIVATE_REASONS}
        new = replace(photo, keywords=tuple(changed.get(k, k) for k in photo.keywords))
        was, now = _UNAIDED.screen(photo), _UNAIDED.screen(new)
        flagged = {}
        for old, why in before.items():
            keyword = changed.get(old, old)
            # `Anna's party` renamed to `party` has lost its secret.
            is_plain = is_everyday(keyword.text) or fold(keyword.text) in self.known
            is_exposed = old in changed or was.get(old) in PRIVATE_REASONS
            if why in ("holds a name", "position") and is_plain:
                continue
            if is_exposed and now.get(keyword) not in PRIVATE_REASONS:
                flagged[old] = replace(keyword, private=True)
        return flagged


@dataclass(frozen=True)
class _Place:
    path: KeywordPath  # as most photos spell it
    is_private: bool


def resolve(workspace: Workspace, action: Action, changes: Mapping[str, str]) -> Renaming:
    """Find the keywords that `changes` name. Raises TagkinError unless each is clear."""
    if action not in get_args(Action):
        raise TagkinError(f"The action must be rename, merge or move, not {action!r}.")
    paths: dict[KeywordPath, KeywordPath] = {}
    known = set()
    for old, target in changes.items():
        new = levels(" ".join(target.split()))
        if not new and action != "move":
            raise TagkinError(f"{old!r} needs a new name.")
        there = _places(workspace, target) if new else {}
        known |= {key[-1] for key, place in there.items() if not place.is_private}
        if not (places := _only_one(old, _places(workspace, old))):
            raise TagkinError(f"No photo of the library has the keyword {old!r}.")
        is_whole = len(new) > 1 or target.lstrip().startswith("|")
        if action != "rename" and (others := {k: p for k, p in there.items() if k not in places}):
            new = max((place.path for place in _only_one(target, others).values()), key=len)
            is_whole = True
        for key, (*above, name) in ((key, place.path) for key, place in places.items()):
            if action == "move":
                paths[key] = (*new, name)
            elif is_machine_guess(key) or not is_whole:
                paths[key] = (*above, new[-1])
            else:
                paths[key] = new
    # A target takes the case and the branch that the same batch gives it.
    first = Renaming(paths, frozenset())
    later = {key: first.path(new) for key, new in paths.items()}
    paths = paths | {k: new for k, new in later.items() if fold(new[-1]) == fold(paths[k][-1])}
    renaming = Renaming(paths, frozenset(known))
    for new in paths.values():
        if renaming.path(new) != new:
            raise TagkinError(
                f"{'|'.join(new)!r} would be renamed in its turn. A keyword cannot go below "
                "itself, or take a name that the same batch gives up."
            )
        try:
            Edit(["|".join(new)]).check(())
        except PhotoError as error:
            raise TagkinError(f"That cannot be a keyword: {error}.") from None
    return renaming


def keywords_of(workspace: Workspace, renaming: Renaming) -> Ints:
    """The ids of the stored keywords that it changes."""
    index = search_index(workspace.collection(), workspace.store)
    found = (index.keywords_where(w, lambda p: renaming.path(p) != p) for w in renaming.words)
    return np.unique(np.concatenate([np.empty(0, np.int64), *found]))


def _places(workspace: Workspace, text: str) -> dict[KeywordPath, _Place]:
    """Where a word or a path stands, as a keyword or a branch. `|word` is only at the top."""
    wanted, at_top = path_key(levels(text)), text.lstrip().startswith("|")
    if not wanted:
        return {}
    index, policy = search_index(workspace.collection(), workspace.store), workspace.policy()
    used: dict[KeywordPath, list[StoredKeyword]] = {}
    for entry in in_use(index, index.keywords_where(wanted[-1], lambda path: True)):
        used.setdefault(entry.keyword.path, []).append(entry)
    places: dict[KeywordPath, _Place] = {}
    for path, entries in sorted(used.items(), key=lambda item: -item[1][0].photos):
        key = path_key(path)
        for end in range(len(wanted), len(wanted) + 1 if at_top else len(path) + 1):
            if key[end - len(wanted) : end] == wanted:
                own = [entry.withheld for entry in entries if end == len(path)]
                is_private = not PRIVATE_REASONS.isdisjoint([*own, policy.why(path[:end])])
                places.setdefault(key[:end], _Place(path[:end], is_private))
                break
    return places


def _only_one(text: str, places: dict[KeywordPath, _Place]) -> dict[KeywordPath, _Place]:
    """The places, if they are one keyword. `Rose` and `People|Rose` are two, as one is private."""
    own = [place for key, place in places.items() if not is_machine_guess(key)]
    if sum(len(place.path) > 1 for place in own) > 1 or len({p.is_private for p in own}) > 1:
        spelt: Sequence[str] = sorted("|" * (len(p.path) == 1) + "|".join(p.path) for p in own)
        raise TagkinError(f"{text!r} stands in several places. Name one: {', '.join(spelt[:20])}")
    return places
