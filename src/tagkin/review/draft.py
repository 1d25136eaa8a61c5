"""What the user has said about one photo, kept apart from what its file says.

A draft is a difference, so a keyword that another program adds meanwhile survives the save.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from tagkin.errors import TagkinError
from tagkin.feedback import Feedback
from tagkin.metadata import Edit
from tagkin.records import MAX_KEYWORDS, Keyword, Metadata, Origin, levels
from tagkin.vocabulary import identity


@dataclass(frozen=True)
class Change:
    """One edit of some photos. A bar in a keyword parts levels, and None changes nothing."""

    accept: Sequence[str] = ()
    reject: Sequence[str] = ()  # taken off the photos, and never suggested for them
    remove: Sequence[str] = ()  # taken off the photos, and no longer rejected
    order: Sequence[str] | None = None
    title: str | None = None
    description: str | None = None
    strike: Sequence[str] = ()  # the files of neighbours that may no longer vote
    restore: Sequence[str] = ()  # and of those that may again
    done: bool | None = None


@dataclass(frozen=True)
class Draft:
    """A photo's unsaved edits. `saved` in the methods is what its file and the library say."""

    added: Sequence[str] = ()
    removed: Sequence[str] = ()
    rejected: Sequence[str] = ()
    order: Sequence[str] = ()
    without: Sequence[str] = ()  # the files of neighbours that were struck out
    title: str | None = None
    description: str | None = None
    done: bool = False
    touched: bool = False  # since the last save
    saving: bool = False  # the file may have it already, and the library not yet

    def changed(self, change: Change) -> Draft:
        draft = self.removing(change.remove).rejecting(change.reject).accepting(change.accept)
        struck = dict.fromkeys([*self.without, *change.strike])
        given: dict[str, Any] = {
            name: value
            for name in ("order", "title", "description", "done")
            if (value := getattr(change, name)) is not None
        }
        without = [file for file in struck if file not in change.restore]
        return replace(draft, without=without, touched=True, saving=False, **given)

    def then(self, later: Draft) -> Draft:
        """This draft, which was saved, with the edits made since."""
        if not later.touched:
            return self
        draft = self.removing(later.removed).accepting(later.added)
        return replace(
            later,
            saving=False,
            added=draft.added,
            removed=draft.removed,
            order=later.order or draft.order,
            title=self.title if later.title is None else later.title,
            description=self.description if later.description is None else later.description,
        )

    def as_json(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value != getattr(BLANK, name)}

    def accepting(self, words: Sequence[str]) -> Draft:
        added = [*self.added, *_less(words, self.added)]
        if len(added) > MAX_KEYWORDS:
            raise TagkinError(f"A photo can have at most {MAX_KEYWORDS:,} keywords.")
        removed, rejected = _less(self.removed, words), _less(self.rejected, words)
        return replace(self, added=added, removed=removed, rejected=rejected)

    def removing(self, words: Sequence[str]) -> Draft:
        """Take words off the photo and forget any verdict, so they may be suggested again."""
        return replace(
            self,
            added=_less(self.added, words),
            order=_less(self.order, words),
            rejected=_less(self.rejected, words),
            removed=[*_less(self.removed, words), *map(_leaf, words)][-2 * MAX_KEYWORDS :],
        )

    def rejecting(self, words: Sequence[str]) -> Draft:
        draft = self.removing(words)
        return replace(draft, rejected=[*draft.rejected, *map(_leaf, words)][-MAX_KEYWORDS:])

    def keywords(self, saved: Metadata) -> list[Keyword]:
        """The photo's keywords as they would be saved, each word once."""
        removed = {*map(_key, self.removed)}
        words: dict[str, Keyword] = {}
        for keyword in saved.keywords:
            if keyword.origin != Origin.GUESS and identity(keyword.text) not in removed:
                words.setdefault(identity(keyword.text), keyword)
        for word in self.added:
            words.setdefault(_key(word), Keyword(levels(word), Origin.TICK))
        places = {_key(word): place for place, word in enumerate(self.order)}
        return [words[key] for key in sorted(words, key=lambda key: places.get(key, len(places)))]

    def captions(self, saved: Metadata) -> tuple[str, str]:
        return (
            saved.title if self.title is None else self.title,
            saved.description if self.description is None else self.description,
        )

    def feedback(self, saved: Metadata) -> Feedback:
        paths = {keyword.text: keyword.path for keyword in self.keywords(saved)}
        accepted = Feedback(dict.fromkeys(paths, 1.0), paths)
        return Feedback(dict.fromkeys(self.rejected, 0.0)).then(accepted)

    def is_unsaved(self, saved: Metadata) -> bool:
        """A photo that was only marked as done is saved too, so that it joins the library."""
        if not self.touched:
            return False
        keywords = self.keywords(saved)
        return (
            self.saving
            or (self.done and bool(keywords))
            or keywords != BLANK.keywords(saved)
            or self.captions(saved) != BLANK.captions(saved)
            or any(keyword.origin == Origin.GUESS for keyword in self._removed_from(saved))
        )

    def edit(self, saved: Metadata) -> Edit:
        """The write that saves it. What only a catalogue says stays out of the file."""
        added = {*map(_key, self.added)}
        words: list[Keyword | str] = [
            keyword.text if keyword.origin == Origin.FILE else "|".join(keyword.path)
            for keyword in self.keywords(saved)
            if identity(keyword.text) in added or (self.order and keyword.origin != Origin.LISTING)
        ]
        removed = self._removed_from(saved)
        if self.order:  # a new order replaces the list, so unjudged guesses have to be named
            words += (k for k in saved.keywords if k.origin == Origin.GUESS and k not in removed)
        remove = [keyword.text for keyword in removed]
        return Edit(words, remove, bool(self.order), self.title, self.description)

    def after_save(self, saved: Metadata) -> Draft:
        """What is left once the file holds the rest."""
        removed = [keyword.text for keyword in self._removed_from(saved)]
        return Draft(removed=removed, rejected=self.rejected, without=self.without, done=self.done)

    def _removed_from(self, saved: Metadata) -> list[Keyword]:
        removed = {*map(_key, self.removed)}
        return [keyword for keyword in saved.keywords if identity(keyword.text) in removed]


BLANK = Draft()


def _leaf(word: str) -> str:
    return word.rpartition("|")[2]


def _key(word: str) -> str:
    return identity(_leaf(word))


def _less(words: Iterable[str], others: Iterable[str]) -> list[str]:
    unwanted = {*map(_key, others)}
    return [word for word in words if _key(word) not in unwanted]
