"""What a write is asked to do: a change, to be merged with whatever the photo holds by then."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

from tagkin.errors import PhotoError
from tagkin.metadata.hierarchy import KeywordPath, ancestors, merge_paths, path_key
from tagkin.metadata.text import UNWRITABLE, fold
from tagkin.records import (
    MAX_KEYWORD_LENGTH,
    MAX_KEYWORDS,
    Fingerprint,
    Keyword,
    Metadata,
    Origin,
    is_machine_guess,
    levels,
)

TEXTS = ("title", "description")


class Conflict(NamedTuple):
    """A text that was left alone, because it is no longer the one that the edit expected."""

    field: str  # "title" or "description"
    found: str
    wanted: str


@dataclass(frozen=True)
class Edit:
    """A change to one photo. Keywords are removed first, then added in the order given.

    A plain text in `add` is a confirmed keyword, and a bar in it parts levels. A `Keyword` whose
    origin is `GUESS` is marked as unreviewed, unless the photo already has it confirmed; adding a
    marked word in any other way confirms it. A word in `remove` goes wherever it stands in the
    hierarchy, while `A|B` takes away that one path. With `replace`, `add` is the whole new list.
    A title or description of None stays as it is, and an empty one is cleared. One that `guessed`
    names is marked as unreviewed, and replaces only an earlier guess; any other is confirmed.

    The keywords in `order` come first, and all others follow. `rename` respells a keyword in its
    place, under its ancestors unless the new name has its own, and adds it if the old is not there.

    The rest guards against changes since the user looked. Only keywords in `seen` are removed or
    replaced. A text that is no longer `old_title` or `old_description` stays, as a `Conflict`. A
    file that is not the picture with this `fingerprint` is left alone.
    """

    add: Sequence[Keyword | str] = ()
    remove: Sequence[str] = ()
    replace: bool = False
    title: str | None = None
    description: str | None = None
    _: KW_ONLY
    guessed: Sequence[str] = ()
    order: Sequence[str] = ()
    rename: Mapping[str, str] = field(default_factory=dict, hash=False)
    seen: Sequence[Keyword | str] | None = None
    old_title: str | None = None
    old_description: str | None = None
    fingerprint: Fingerprint | None = None

    @cached_property
    def keywords(self) -> list[Keyword]:
        """What `add` spells."""
        return _parsed(self.add)

    @property
    def changes_keywords(self) -> bool:
        return bool(self.add or self.remove or self.replace or self.order or self.rename)

    def conflicts(self, now: Metadata) -> tuple[Conflict, ...]:
        """The texts that this edit would overwrite unseen."""
        return tuple(
            Conflict(name, found, wanted)
            for name in TEXTS
            if (wanted := getattr(self, name)) is not None
            and (old := getattr(self, f"old_{name}")) is not None
            and (found := getattr(now, name)) not in ("", old.strip(), wanted.strip())
        )

    def without(self, conflicts: Iterable[Conflict]) -> Self:
        """The edit less the texts that are in conflict."""
        unset: dict[str, Any] = {conflict.field: None for conflict in conflicts}
        return replace(self, **unset)

    def sparing(self, now: Metadata) -> Self:
        """The edit less the guessed texts that are blank, or would replace what a person wrote."""
        unset: dict[str, Any] = {
            name: None
            for name in TEXTS
            if name in self.guessed
            and ((getattr(now, name) and name not in now.guessed) or not _text(self, name).strip())
        }
        return replace(self, **unset) if unset else self

    def check(self, present: Sequence[Keyword]) -> None:
        """Raise PhotoError for what no file could hold."""
        words = ["|".join(k.path) for k in (*self.keywords, *_parsed(self.rename.values()))]
        for text in (*words, self.title or "", self.description or ""):
            if found := UNWRITABLE.search(text):
                raise PhotoError(f"XMP cannot hold the character {found[0]!a} in {text[:60]!a}")
        if any(len(word) > MAX_KEYWORD_LENGTH for word in words):
            raise PhotoError(f"a keyword is longer than {MAX_KEYWORD_LENGTH} characters")
        count = len(self.applied_to(keyword.path for keyword in present))
        if count > max(MAX_KEYWORDS, len(present)):
            raise PhotoError(f"it would have more than {MAX_KEYWORDS:,} keywords")

    def resolved(self, present: Sequence[Keyword], copies: Collection[str] = ()) -> Self:
        """The same edit for a photo with these keywords, without `seen` and `rename`, so that
        each of its files can take it alone. `copies` are the folded flat keywords that only
        repeat an ancestor; each goes with the last path that needs it."""
        edit = self._limited_to_seen(present)._without_rename(present)
        edit = edit._confirming(present)._as_spelt_in(present)
        paths = [keyword.path for keyword in present]
        new = replace(edit, order=()).applied_to(paths)
        unneeded = sorted({*copies} - ancestors(new) - {fold(k.text) for k in edit.keywords})
        in_order = {*new} <= {*paths} and edit.ordered(new) == new
        return replace(edit, remove=[*edit.remove, *unneeded], order=() if in_order else edit.order)

    def applied_to(self, paths: Iterable[KeywordPath]) -> list[KeywordPath]:
        """A list of keywords after this edit, which has been `resolved`."""
        kept = [] if self.replace else [path for path in paths if not self.removes(path)]
        return self.ordered(merge_paths([*kept, *(keyword.path for keyword in self.keywords)]))

    def removes(self, path: KeywordPath) -> bool:
        """A keyword that is added again in the same spelling keeps its place."""
        return self._names(path) and path not in self._spellings

    def ordered(self, paths: Iterable[KeywordPath]) -> list[KeywordPath]:
        return sorted(paths, key=lambda path: self.rank(path[-1]))

    def rank(self, word: str) -> int:
        """Where `order` puts a keyword, by its last level."""
        return self._ranks.get(fold(word), len(self.order))

    @cached_property
    def _ranks(self) -> dict[str, int]:
        return {fold(k.text): n for n, k in reversed([*enumerate(_parsed(self.order))])}

    @cached_property
    def _removed(self) -> set[KeywordPath]:
        return {path_key(levels(word)) for word in self.remove}

    @cached_property
    def _spellings(self) -> set[KeywordPath]:
        return {path for keyword in self.keywords for path in (keyword.path, keyword.path[-1:])}

    def _names(self, path: KeywordPath) -> bool:
        return path_key(path) in self._removed or path_key(path[-1:]) in self._removed

    def _limited_to_seen(self, present: Sequence[Keyword]) -> Self:
        if self.seen is None:
            return self
        seen = [keyword.path for keyword in _parsed(self.seen)]
        keys = set(map(path_key, seen))
        arrived = {path_key(k.path[-1:]) for k in present if path_key(k.path) not in keys}
        given = {path_key(keyword.path): keyword.path for keyword in self.keywords}
        remove, rename = [], dict(self.rename)
        for path in seen:
            again = given.get(path_key(path)) or given.get(path_key(path[-1:]))
            if self.replace and again:
                rename.setdefault("|".join(path), "|".join(again))
            # A flat word would also name the path that has taken its place since.
            elif (self.replace or self._names(path)) and path_key(path) not in arrived:
                remove.append("|".join(path))
        order = [keyword.text for keyword in self.keywords] if self.replace else self.order
        return replace(self, remove=remove, replace=False, order=order, rename=rename, seen=None)

    def _without_rename(self, present: Sequence[Keyword]) -> Self:
        targets = {
            path_key(levels(old)): levels(new) for old, new in self.rename.items() if levels(new)
        }
        if not targets:
            return self
        add, remove, order, used = [], [*self.remove], [], set()
        for keyword in present:
            path = keyword.path
            for key in (path_key(path), path_key(path[-1:])):
                if target := targets.get(key):
                    path = target if len(target) > 1 else (*path[:-1], *target)
                    used.add(key)
                    break
            if path != keyword.path:
                remove.append("|".join(keyword.path))
                add.append(replace(keyword, path=path))
            order.append(path[-1])
        add += (Keyword(target) for key, target in targets.items() if key not in used)
        order = [*self.order, *order]
        return replace(self, add=[*add, *self.add], remove=remove, order=order, rename={})

    def _confirming(self, present: Sequence[Keyword]) -> Self:
        """A confirmed word leaves another tagger's branch, which that tagger may empty again."""
        add = [
            Keyword(k.path[-1:], k.origin)
            if k.origin != Origin.GUESS and is_machine_guess(k.path)
            else k
            for k in self.keywords
        ]
        words = {fold(keyword.text) for keyword in add if keyword.origin != Origin.GUESS}
        left = [k.path for k in present if is_machine_guess(k.path) and fold(k.text) in words]
        # A word stands either in such a branch or outside it, so a guess adds no second path.
        staying = (
            k for k in present if not (self.replace or k.path in left or self._names(k.path))
        )
        inside = {fold(k.text): is_machine_guess(k.path) for k in reversed([*staying, *add])}
        inside |= dict.fromkeys(words, False)
        add = [k for k in add if inside[fold(k.text)] == is_machine_guess(k.path)]
        return replace(self, add=add, remove=[*self.remove, *map("|".join, left)])

    def _as_spelt_in(self, present: Sequence[Keyword]) -> Self:
        """A word that the photo has keeps its ancestors and its spelling there."""
        kept: dict[str, list[Keyword]] = {}
        for keyword in present:
            if not self._names(keyword.path):
                kept.setdefault(fold(keyword.text), []).append(keyword)
        everything = [*self.keywords, *(k for group in kept.values() for k in group)]
        confirmed = {fold(k.text) for k in everything if k.origin != Origin.GUESS}
        spelling = {fold(keyword.text): keyword.text for keyword in reversed(self.keywords)}
        add = []
        for given in self.keywords:
            word = fold(given.text)
            same = [
                keyword.path
                for keyword in kept.get(word, ())
                if len(given.path) == 1 or path_key(keyword.path) == path_key(given.path)
            ]
            for path in same or [given.path]:
                spelt = (*path[:-1], spelling[word]) if self.replace else path
                sure = Origin.TICK if given.origin == Origin.TICK else Origin.FILE
                add.append(Keyword(spelt, sure if word in confirmed else Origin.GUESS))
        # A path's last level also stands in the flat lists, and goes with its last path.
        last = [k.text for k in present if self._names(k.path) and fold(k.text) not in kept]
        return replace(self, add=add, remove=[*self.remove, *last])


def _parsed(words: Iterable[Keyword | str]) -> list[Keyword]:
    given = (Keyword((word,)) if isinstance(word, str) else word for word in words)
    parted = (replace(keyword, path=levels("|".join(keyword.path))) for keyword in given)
    return [keyword for keyword in parted if keyword.path]


def _text(holder: Edit | Metadata, name: str) -> str:
    return getattr(holder, name) or ""


def confirming(now: Metadata) -> Edit:
    """The edit that makes a photo's guesses its owner's, unless they have changed by then."""
    words = [keyword for keyword in now.keywords if keyword.origin == Origin.GUESS]
    texts: dict[str, Any] = {
        field: _text(now, name) for name in now.guessed for field in (name, f"old_{name}")
    }
    return Edit([Keyword(keyword.path, Origin.TICK) for keyword in words], **texts)


def inverse(before: Metadata, after: Metadata, now: Metadata) -> Edit:
    """The edit that takes back the step from `before` to `after`, and nothing done since."""
    old, new, current = (
        {path_key(keyword.path): keyword for keyword in metadata.keywords}
        for metadata in (before, after, now)
    )

    def state(keyword: Keyword | None) -> object:
        return keyword and (keyword.path, keyword.origin)

    changed = {
        key
        for key in old.keys() | new.keys()
        if state(old.get(key)) != state(new.get(key)) == state(current.get(key))
    }
    # A word that the write moved into a hierarchy stays away if it has been removed since.
    left = {key[-1] for key in new} - {key[-1] for key in current}
    remove = ["|".join(keyword.path) for key, keyword in new.items() if key in changed]
    add = [keyword for key, keyword in old.items() if key in changed and key[-1] not in left]
    # A keyword in its own right must not go as the copy of a removed path's ancestor.
    own = ancestors(changed & new.keys()) - ancestors(old)
    add += (old[key] for key in current if key in old and len(key) == 1 and key[0] in own)
    # The old order can come back only if nobody has touched the list.
    untouched = [*map(state, current.values())] == [*map(state, new.values())]
    order = [key[-1] for key in old] if untouched and [*old] != [*new] else []

    def text(metadata: Metadata, name: str) -> object:
        return _text(metadata, name), name in metadata.guessed

    title, description = (
        _text(before, name) if text(before, name) != text(after, name) == text(now, name) else None
        for name in TEXTS
    )
    return Edit(add, remove, False, title, description, order=order, guessed=before.guessed)
