"""What a write is asked to do, whatever the file."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from tagkin.errors import PhotoError
from tagkin.metadata.hierarchy import KeywordPath, merge_paths, path_key
from tagkin.metadata.text import UNWRITABLE, fold
from tagkin.records import MAX_KEYWORD_LENGTH, MAX_KEYWORDS, Keyword, Metadata, Origin, levels


@dataclass(frozen=True)
class Edit:
    """A change to one photo. Words are removed first, then added in the order given.

    A plain text in `add` is a confirmed keyword, and a bar in it parts levels. A `Keyword` whose
    origin is `GUESS` is marked as unreviewed, unless the photo already has it confirmed; adding a
    marked word in any other way confirms it. A word in `remove` goes wherever it stands in the
    hierarchy, while `A|B` takes away that one path. With `replace`, `add` is the whole new list.
    A title or description of None stays as it is, and an empty one is cleared.
    """

    add: Sequence[Keyword | str] = ()
    remove: Sequence[str] = ()
    replace: bool = False
    title: str | None = None
    description: str | None = None

    @cached_property
    def keywords(self) -> list[Keyword]:
        given = (Keyword((word,)) if isinstance(word, str) else word for word in self.add)
        parted = (replace(keyword, path=levels("|".join(keyword.path))) for keyword in given)
        return [keyword for keyword in parted if keyword.path]

    @cached_property
    def _removed(self) -> set[KeywordPath]:
        return {path_key(levels(word)) for word in self.remove}

    @cached_property
    def _spellings(self) -> set[KeywordPath]:
        return {path for keyword in self.keywords for path in (keyword.path, keyword.path[-1:])}

    def removes(self, path: KeywordPath) -> bool:
        """A word that is added again in the same spelling keeps its place."""
        return self._names(path) and path not in self._spellings

    def _names(self, path: KeywordPath) -> bool:
        return path_key(path) in self._removed or path_key(path[-1:]) in self._removed

    def applied_to(self, paths: Iterable[KeywordPath]) -> list[KeywordPath]:
        kept = [] if self.replace else [path for path in paths if not self.removes(path)]
        return merge_paths([*kept, *(keyword.path for keyword in self.keywords)])

    def resolved(self, present: Sequence[Keyword]) -> Self:
        """The same edit in one photo's terms, so that each of its files can take it alone."""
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

    def check(self, present: Sequence[Keyword]) -> None:
        """Refuse what no file could hold."""
        words = ["|".join(keyword.path) for keyword in self.keywords]
        for text in (*words, self.title or "", self.description or ""):
            if found := UNWRITABLE.search(text):
                raise PhotoError(f"XMP cannot hold the character {found[0]!a} in {text[:60]!a}")
        if any(len(word) > MAX_KEYWORD_LENGTH for word in words):
            raise PhotoError(f"a keyword is longer than {MAX_KEYWORD_LENGTH} characters")
        count = len(self.applied_to(keyword.path for keyword in present))
        if count > max(MAX_KEYWORDS, len(present)):
            raise PhotoError(f"it would have more than {MAX_KEYWORDS:,} keywords")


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
    # The old order can come back only if nobody has touched the list.
    untouched = [*map(state, current.values())] == [*map(state, new.values())]
    reorder = untouched and [k for k in new if k in old] != [k for k in old if k in new]
    title, description = (
        first if first != second == third else None
        for first, second, third in (
            (before.title, after.title, now.title),
            (before.description, after.description, now.description),
        )
    )
    return Edit(before.keywords if reorder else add, remove, reorder, title, description)
