"""A photo's unsaved edits.

A draft is a difference from what the user saw, and is merged with what the photo holds now. So
whatever another program writes meanwhile survives the save.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from tagkin.errors import TagkinError
from tagkin.export import StockDetails
from tagkin.feedback import Feedback
from tagkin.metadata import Edit
from tagkin.records import MAX_KEYWORDS, Fingerprint, Keyword, Metadata, Origin, levels
from tagkin.review.change import Change
from tagkin.vocabulary import identity

CAPTIONS = ("title", "description")


@dataclass(frozen=True)
class Saved:
    """What a photo holds without its draft."""

    metadata: Metadata = field(default_factory=Metadata)  # the file's, joined with the library's
    in_file: Metadata = field(default_factory=Metadata)
    rejected: Sequence[str] = ()
    in_library: bool = False
    size: int = 0  # of the file
    damage: str = ""  # why the file's metadata cannot be read


@dataclass(frozen=True)
class Draft:
    """Keywords are texts in which a bar parts levels."""

    added: Sequence[str] = ()
    removed: Sequence[str] = ()  # only keywords that the user saw on the photo
    rejected: Sequence[str] = ()
    allowed: Sequence[str] = ()  # rejections in the library that are taken back
    order: Sequence[str] = ()
    without: Sequence[str] = ()  # the files of photos that were struck out
    title: str | None = None
    old_title: str | None = None  # the file's, as the user saw it
    description: str | None = None
    old_description: str | None = None
    categories: Sequence[str] = ()  # each as "agency|category"
    editorial: bool = False
    releases: Sequence[str] = ()
    done: bool = False
    touched: bool = False  # since the last save
    saving: bool = False  # the file may have it already, and the library not yet

    # What the photo would hold after a save

    def keywords(self, saved: Saved) -> list[Keyword]:
        """Each path once, beside the others that end in its word. A flat word gives way to them."""
        gone = self._removed_from(saved)
        kept = [k for k in saved.metadata.keywords if k.origin != Origin.GUESS and k not in gone]
        by_word: dict[str, dict[tuple[str, ...], Keyword]] = {}
        for keyword in (*kept, *(Keyword(levels(word), Origin.TICK) for word in self.added)):
            path = _path_key(keyword.path)
            by_word.setdefault(path[-1], {}).setdefault(path, keyword)
        places = {key_of(word): place for place, word in enumerate(self.order)}
        return [
            keyword
            for word in sorted(by_word, key=lambda word: places.get(word, len(places)))
            for keyword in by_word[word].values()
            if len(keyword.path) > 1 or len(by_word[word]) == 1
        ]

    def rejections(self, saved: Saved) -> list[str]:
        """A word that the photo has, as when another program has added it, is not rejected."""
        words = [*_less(saved.rejected, [*self.allowed, *self.rejected]), *self.rejected]
        return words and _less(words, (keyword.text for keyword in self.keywords(saved)))

    def caption(self, name: str, saved: Saved) -> str:
        """A guess in the file is not the photo's, just as a guessed keyword is not."""
        own: str | None = getattr(self, name)
        held = "" if name in saved.metadata.guessed else getattr(saved.metadata, name)
        return held if own is None else own

    @property
    def details(self) -> StockDetails:
        categories: dict[str, list[str]] = {}
        for agency, _, name in (text.partition("|") for text in self.categories):
            categories.setdefault(agency, []).append(name)
        return StockDetails(categories, self.editorial, tuple(self.releases))

    def conflicts(self, saved: Saved) -> list[str]:
        """The captions that were edited here and have also changed in the file."""
        if self.title is None and self.description is None:
            return []
        return [found.field for found in Edit(**self._captions(CAPTIONS)).conflicts(saved.in_file)]

    def feedback(self, saved: Saved) -> Feedback:
        paths = {keyword.text: keyword.path for keyword in self.keywords(saved)}
        rejected = Feedback(dict.fromkeys(self.rejections(saved), 0.0))
        return rejected.then(Feedback(dict.fromkeys(paths, 1.0), paths))

    def is_unsaved(self, saved: Saved) -> bool:
        """A photo that was only marked as done is saved too, so that it joins the library."""
        if not self.touched:
            return False
        keywords = self.keywords(saved)
        return (
            self.saving
            or (self.done and bool(keywords))
            or keywords != BLANK.keywords(saved)
            or any(self.caption(name, saved) != BLANK.caption(name, saved) for name in CAPTIONS)
            or any(keyword.origin == Origin.GUESS for keyword in self._removed_from(saved))
            or (saved.in_library and {*self.rejections(saved)} != {*BLANK.rejections(saved)})
        )

    def edit(self, saved: Saved, fingerprint: Fingerprint | None) -> Edit:
        """The write that saves it. What only a catalogue says stays out of the file."""
        return Edit(
            add=self.added,
            remove=[text_of(keyword) for keyword in self._removed_from(saved)],
            order=[keyword.text for keyword in self.keywords(saved)] if self.order else (),
            fingerprint=fingerprint,
            **self._captions(CAPTIONS),
        )

    # New drafts

    def changed(self, change: Change, saved: Saved, seen: Saved) -> Draft:
        """With a change made by a user who had `seen` in front of them."""
        draft = self
        if change.discard and self.touched:
            draft = Draft(**self._lasting())
        if change == Change(discard=True):
            return draft
        # Whoever removes a word that is neither their own tick nor their rejection has seen it.
        named = _less(change.remove, [*draft.added, *draft.rejections(seen)])
        visible = _among(map(text_of, seen.metadata.keywords), [*change.remove, *change.reject])
        visible += _among(map(text_of, saved.metadata.keywords), _less(named, visible))
        draft = draft._clearing([*change.remove, *change.reject])
        draft = replace(
            draft,
            removed=[*dict.fromkeys([*draft.removed, *visible])],
            rejected=[*draft.rejected, *_leaves(change.reject)][-MAX_KEYWORDS:],
            allowed=[*dict.fromkeys([*draft.allowed, *_among(saved.rejected, change.remove)])],
            without=[
                f
                for f in dict.fromkeys([*draft.without, *change.strike])
                if f not in change.restore
            ],
        )._accepting(change.accept)

        fields: dict[str, Any] = {"touched": True, "saving": False}
        for name in ("order", "done", "editorial", "releases"):
            if (value := getattr(change, name)) is not None:
                fields[name] = value
        if change.categories:
            chosen = {**draft.details.categories, **change.categories}
            fields["categories"] = [f"{by}|{name}" for by in chosen for name in chosen[by]]
        for name in CAPTIONS:
            old = f"old_{name}"
            if change.settle and name in draft.conflicts(seen):
                mine = change.settle == "mine"
                fields |= {old: getattr(seen.in_file, name)} if mine else {name: None, old: None}
            if (text := getattr(change, name)) is not None:
                fields[name] = text
                if fields.get(old, getattr(draft, old)) is None:
                    fields[old] = getattr(seen.in_file, name)
                if text == fields.get(old, getattr(draft, old)) == BLANK.caption(name, seen):
                    fields |= {name: None, old: None}  # it is typed back to what it was
        return replace(draft, **fields)

    def with_word_as_in(self, earlier: Draft, word: str) -> Draft:
        added = [text for text in self.added if key_of(text) != word or text in earlier.added]
        return replace(self, added=added, touched=True)

    def with_caption_as_in(self, earlier: Draft, name: str) -> Draft:
        return replace(self, **earlier._captions([name]))

    def stepped(self, start: Draft, end: Draft) -> Draft:
        """With the step from `start` to `end` made on it. What was edited apart from that stays."""
        fields: dict[str, Any] = {}
        for name, now in vars(self).items():
            first, last = getattr(start, name), getattr(end, name)
            if now == first:
                fields[name] = last
            elif name in ("added", "removed", "rejected", "allowed", "without"):
                kept = [word for word in now if word in last or word not in first]
                fields[name] = [*dict.fromkeys([*kept, *(w for w in last if w not in first)])]
        for name in CAPTIONS:
            if name not in fields:
                fields.pop(f"old_{name}", None)
        if self != start:
            fields["touched"] = True
        return replace(self, **fields)

    def after_save(self, written: Draft, saved: Saved) -> Draft:
        """What is left once the photo holds `written`: conflicts, and edits made meanwhile."""
        fields = written._captions(written.conflicts(saved))
        for name in CAPTIONS:
            if getattr(self, name) != getattr(written, name):
                text, old = getattr(self, name), f"old_{name}"
                fields[name] = getattr(written, old) if text is None else text
                fields.setdefault(old, getattr(saved.in_file, name))
        if self != written:
            added = [word for word in self.added if word not in written.added]
            unticked = _less(written.added, self.added)
            fields |= {
                "added": [*added, *(word for word in written.removed if word not in self.removed)],
                "removed": [*(w for w in self.removed if w not in written.removed), *unticked],
                "rejected": _less(self.rejected, written.rejected),
                "allowed": [*self.allowed, *_less(written.rejected, self.rejected)],
                "order": self.order,
            }
        return Draft(**self._lasting(), done=self.done, touched=bool(fields), **fields)

    def at_rest(self) -> Draft:
        """What stays of a draft with nothing to write, so that it never undoes a later change."""
        return Draft(**self._lasting(), rejected=self.rejected, done=self.done, touched=True)

    def then(self, later: Draft) -> Draft:
        """This draft, whose save is being undone, with the edits made since."""
        if not later.touched:
            return replace(self, **later._lasting())
        draft = self._clearing([*later.removed, *later.rejected, *later.allowed])
        draft = replace(
            draft,
            removed=[*dict.fromkeys([*self.removed, *later.removed])],
            rejected=[*draft.rejected, *later.rejected],
            allowed=[*dict.fromkeys([*self.allowed, *later.allowed])],
            order=later.order or draft.order,
            done=later.done,
            **later._lasting(),
        )._accepting(later.added)
        for name in CAPTIONS:
            if getattr(later, name) is not None:
                fields, old = later._captions([name]), f"old_{name}"
                if fields[old] == getattr(self, name):  # which the undo takes out of the file
                    fields[old] = getattr(self, old)
                draft = replace(draft, **fields)
        return draft

    def against(self, saved: Saved) -> Draft:
        """As a change to what the photo holds now: no removal waits for a word to arrive."""
        fields: dict[str, Any] = {"removed": [*map(text_of, self._removed_from(saved))]}
        for name in CAPTIONS:
            if getattr(self, name) is not None and getattr(self, f"old_{name}") is None:
                fields[f"old_{name}"] = getattr(saved.in_file, name)
        return replace(self, **fields)

    def applied_to(self, saved: Saved) -> Saved:
        """What a user who saw `saved` expects the photo to hold after the save."""
        texts = {name: text for name in CAPTIONS if (text := getattr(self, name)) is not None}
        guessed = tuple(name for name in saved.metadata.guessed if name not in texts)
        keywords = tuple(self.keywords(saved))
        metadata = replace(saved.metadata, keywords=keywords, guessed=guessed, **texts)
        return Saved(metadata, replace(saved.in_file, **texts), self.rejections(saved), True)

    def as_json(self) -> dict[str, Any]:
        """For `Draft(**fields)`."""
        return {name: value for name, value in vars(self).items() if value != getattr(BLANK, name)}

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if isinstance(value, list):  # or a draft would differ from itself once it is read back
                object.__setattr__(self, name, tuple(value))

    def _accepting(self, words: Sequence[str]) -> Draft:
        """A removed keyword comes back only as it was, so that it can be retyped corrected."""
        added = {_path_key(levels(word)): word for word in self.added}
        for word in words:
            added.setdefault(_path_key(levels(word)), word)
        if len(added) > MAX_KEYWORDS:
            raise TagkinError(f"A photo can have at most {MAX_KEYWORDS:,} keywords.")
        removed = [word for word in self.removed if word not in words]
        rejected = _less(self.rejected, words)
        return replace(self, added=[*added.values()], removed=removed, rejected=rejected)

    def _clearing(self, words: Sequence[str]) -> Draft:
        """Without its verdicts on these words."""
        added, order, rejected = (_less(w, words) for w in (self.added, self.order, self.rejected))
        return replace(self, added=added, order=order, rejected=rejected)

    def _removed_from(self, saved: Saved) -> list[Keyword]:
        """As in `Edit`, a flat word names every path that ends in it."""
        removed = {_path_key(levels(word)) for word in self.removed}
        return [
            keyword
            for keyword in (saved.metadata.keywords if removed else ())
            if (path := _path_key(keyword.path)) in removed or path[-1:] in removed
        ]

    def _lasting(self) -> dict[str, Any]:
        """What no file holds, so that saving, undoing a save and discarding all leave it."""
        names = ("without", "categories", "editorial", "releases")
        return {name: getattr(self, name) for name in names}

    def _captions(self, names: Iterable[str]) -> dict[str, Any]:
        return {part: getattr(self, part) for name in names for part in (name, f"old_{name}")}


BLANK = Draft()


def text_of(keyword: Keyword) -> str:
    return "|".join(keyword.path)


def key_of(word: str) -> str:
    """The same for all keywords that end in the same word."""
    return identity(word.rpartition("|")[2])


def _path_key(path: Sequence[str]) -> tuple[str, ...]:
    return tuple(map(identity, path))


def _leaves(words: Iterable[str]) -> list[str]:
    return [*{key_of(word): word.rpartition("|")[2] for word in words}.values()]


def _among(words: Iterable[str], others: Iterable[str]) -> list[str]:
    wanted = {*map(key_of, others)}
    return [word for word in words if key_of(word) in wanted] if wanted else []


def _less(words: Iterable[str], others: Iterable[str]) -> list[str]:
    unwanted = {*map(key_of, others)}
    return [word for word in words if key_of(word) not in unwanted] if unwanted else [*words]
