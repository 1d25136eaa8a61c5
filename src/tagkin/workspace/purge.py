"""Discarding derived data, and erasing what removed photos have left in the library's files."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import lru_cache

from tagkin.privacy import PRIVATE_REASONS, why_withheld
from tagkin.ranking.blend.model import WEIGHTS
from tagkin.records import Keyword
from tagkin.store import StoredPhoto, Transaction
from tagkin.store.keywords import ORIGINS
from tagkin.store.repair.unused import (
    RETRACTED,
    all_keywords,
    erase_keywords,
    erase_vectors,
    needed_keywords,
)
from tagkin.store.store import LEXICONS, REFRESHED
from tagkin.store.vectors import row_type
from tagkin.workspace.workspace import Workspace

NETWORKS = "text2vis*.npz"  # the folder may also hold files of the user's own
_UNERASED = "unerased"  # in `meta`: a library smaller than this is due for erasing
_CREDIT = 100_000  # what each removed photo or list adds to that


def purge_derived(
    workspace: Workspace, transaction: Transaction, keep: Collection[str] = ()
) -> None:
    """Delete the derived data but for the arrays named in `keep`. `refresh` makes it again."""
    execute, others = transaction.database.execute, f"NOT IN ({','.join('?' * len(keep))})"
    derived = f"derived WHERE name {others}"
    execute(f"DELETE FROM facts WHERE name IN (SELECT name FROM {derived})", [*keep])
    execute(f"DELETE FROM {derived}", [*keep])
    transaction.delete_meta(LEXICONS, REFRESHED)
    for file in workspace.path.glob(NETWORKS):
        with suppress(FileNotFoundError):
            file.unlink()


def is_private(photo: StoredPhoto) -> bool:
    """Whether it carries a name or a private keyword."""
    return bool(photo.metadata.people) or any(map(_is_private_keyword, photo.metadata.keywords))


@lru_cache(maxsize=1 << 16)
def _is_private_keyword(keyword: Keyword) -> bool:
    return why_withheld(keyword) in PRIVATE_REASONS


def note_removal(transaction: Transaction, count: int, *, private: bool = False) -> None:
    """Erasing reads the whole library, so a large one waits for more, or for something private."""
    credit = 2**62 if private else transaction.meta(_UNERASED, 0) + count * _CREDIT
    transaction.put_meta(_UNERASED, credit)


def note_retraction(transaction: Transaction, keywords: Iterable[Keyword], known: int = 0) -> None:
    """These were taken back. Once no photo has them, they stop hiding the words that they name.

    Those among the library's first `known` keywords were there before, and go on hiding them.
    """
    if withheld := [keyword for keyword in keywords if why_withheld(keyword)]:
        ids = transaction.codec.links(withheld) // ORIGINS
        new = ids[ids >= known].tolist()
        transaction.put_meta(RETRACTED, [*transaction.meta(RETRACTED, ()), *new])
        note_removal(transaction, 0, private=True)


def erase_removed(workspace: Workspace) -> None:
    store = workspace.store
    with store.reading() as reader:
        if reader.meta(_UNERASED, 0) <= reader.meta("photos", 0):
            return
    with workspace.writing() as transaction:
        spent = [entry.id for entry in all_keywords(store, ~needed_keywords(store))]
        erase_vectors(transaction, transaction.vector_file, row_type(workspace.encoder.dimensions))
        if spent:
            erase_keywords(transaction, spent)
            # The weights are numbers alone, and `refresh` drops the vectors of unused words.
            purge_derived(workspace, transaction, keep=[WEIGHTS, "words"])
        transaction.put_meta(_UNERASED, 0)
        transaction.put_meta(RETRACTED, ())
