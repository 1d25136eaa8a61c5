"""An edit worked out for one photo, and the test of whether its files have taken it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from tagkin.errors import PhotoError
from tagkin.metadata.code_pages import UNSURE
from tagkin.metadata.edits import TEXTS, Edit
from tagkin.metadata.fields import FileMetadata
from tagkin.metadata.hierarchy import KeywordPath, ancestors, merge_keywords, merge_paths, path_key
from tagkin.metadata.text import UNWRITABLE, fold, xml_safe
from tagkin.records import Keyword, Metadata, Origin, is_machine_guess


@dataclass(frozen=True)
class ResolvedEdit:
    """An edit that each of a photo's files can take alone. The sets hold folded last levels."""

    edit: Edit
    before: Metadata
    guesses: set[str]  # to be marked as unreviewed
    private: set[str]  # to be marked as private
    copies: set[str]  # flat keywords that only repeat an ancestor
    unsure: set[str]  # read in a code page that is a guess, and so never to be written

    @cached_property
    def wanted(self) -> list[KeywordPath]:
        """The photo's keywords after the edit."""
        return self.edit.applied_to(keyword.path for keyword in self.before.keywords)

    def is_met_by(self, found: Metadata) -> bool:
        """Whether a photo that reads as `found` has taken the edit and lost nothing."""
        edit = self.edit
        wanted = [(p, fold(p[-1]) in self.guesses or is_machine_guess(p)) for p in self.wanted]
        got = [(keyword.path, keyword.origin == Origin.GUESS) for keyword in found.keywords]
        if edit.replace:
            listed = got == wanted
        else:
            want, have = ({(path_key(p), guess) for p, guess in side} for side in (wanted, got))
            listed = want <= have and not any(edit.removes(key) for key, _ in have - want)
            ranks = [edit.rank(keyword.text) for keyword in found.keywords]
            listed &= ranks == sorted(ranks)
        return listed and all(self._has_text(found, name) for name in TEXTS)

    def _has_text(self, found: Metadata, name: str) -> bool:
        source = self.before if getattr(self.edit, name) is None else self.edit
        wanted = getattr(source, name).strip(), name in source.guessed
        return (getattr(found, name), name in found.guessed) == wanted


def resolve(
    edit: Edit, before: Metadata, listed: Metadata, files: Sequence[FileMetadata]
) -> ResolvedEdit:
    """Work out an edit for a photo whose `files` read as `before`. It also brings in the keywords
    and texts of `listed`, and leaves out the texts that are in conflict."""
    writable = (k for k in listed.keywords if not UNWRITABLE.search("".join(k.path)))
    present = merge_keywords([*before.keywords, *writable])
    top_level = {path_key(path) for file in files for path in file.tree}
    flat = (path_key(path) for path in merge_paths(p for file in files for p in file.paths))
    copies = {key[0] for key in flat if len(key) == 1 and key not in top_level}
    copies &= ancestors(keyword.path for keyword in present)
    unsure = {word for file in files for word in file.unsure_keywords}

    texts = {name: getattr(edit, name) for name in TEXTS}
    guessed = [name for name in edit.guessed if texts.get(name) is not None]
    for name in [name for name in TEXTS if texts[name] is None]:
        texts[name] = xml_safe(getattr(listed, name)) or None
        guessed += [name] * (name in before.guessed and texts[name] == getattr(before, name))
    edit = replace(edit, guessed=guessed, **texts).without(edit.conflicts(before))
    private = {fold(keyword.text) for keyword in edit.keywords if keyword.private}
    edit = edit.resolved(present, copies)
    if edit.replace and any(fold(keyword.text) in unsure for keyword in edit.keywords):
        raise PhotoError(UNSURE)
    held = set(before.keywords)
    carried = [k for k in present if not (k in held or edit.replace or edit.removes(k.path))]
    add: list[Keyword] = [k for k in (*carried, *edit.keywords) if fold(k.text) not in unsure]
    edit = replace(edit, add=add, order=[word for word in edit.order if fold(word) not in unsure])

    marked = (k for k in (*before.keywords, *add) if not is_machine_guess(k.path))
    origins = {fold(keyword.text): keyword.origin for keyword in marked}
    guesses = {word for word, origin in origins.items() if origin == Origin.GUESS}
    private |= {fold(k.text) for k in before.keywords if k.private}
    private |= {fold(k.text) for k in listed.keywords if k.private or k.person}
    return ResolvedEdit(edit, before, guesses, private, copies, unsure)
