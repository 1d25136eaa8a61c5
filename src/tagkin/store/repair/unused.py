"""What removed photos leave behind: their rows of vectors, and keywords that nothing links to."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import filterfalse
from pathlib import Path
from zlib import crc32

import numpy as np

from tagkin.privacy import Marks, is_mark
from tagkin.records import Flags, Keyword
from tagkin.store.damage import decoding
from tagkin.store.keywords import LINK, ORIGINS, StoredKeyword, integers
from tagkin.store.reader import Reader
from tagkin.store.store import KEYWORD_EDITION, Store
from tagkin.store.transaction import Transaction
from tagkin.store.vectors import blank_rows

RETRACTED = "retracted"  # in `meta`: ids of keywords that were given by mistake, and hide nothing
_CHUNK = 20_000
_NAMING_PEOPLE = """CASE WHEN instr(details, '"people"') THEN details END"""
_ERASED = "tagkin:erased="


def is_erased(path: Sequence[str], keyword_id: int) -> bool:
    return len(path) == 1 and path[0] == f"{_ERASED}{keyword_id}"


def erase_keywords(transaction: Transaction, ids: Iterable[int]) -> None:
    """Ids are positions, so each keeps a stand-in that is never suggested."""
    stand_ins = {n: json.dumps([[f"{_ERASED}{n}"], False, False, []]) for n in ids}
    transaction.database.executemany(
        "REPLACE INTO terms (id, keyword, withheld, checksum) VALUES (?, ?, 'machine', ?)",
        ((n, text, crc32(text.encode())) for n, text in stand_ins.items()),
    )
    transaction.increase(KEYWORD_EDITION, 1)


def erase_vectors(writer: Reader, file: Path, kind: np.dtype[np.void]) -> None:
    """Blank the rows that belong to no photo."""
    rows = writer.meta("rows", 0)
    query = "SELECT group_concat(id) FROM photos WHERE id >= ? AND id < ?"
    for start in range(0, rows, _CHUNK):
        end = min(start + _CHUNK, rows)
        held = integers(writer.database.execute(query, (start, end)).fetchone()[0])
        blank_rows(file, kind, np.setdiff1d(np.arange(start, end), held))


def all_keywords(store: Store, chosen: Flags) -> Iterator[StoredKeyword]:
    """The keywords whose ids are chosen, but for the stand-ins of erased ones."""
    ids = np.flatnonzero(chosen)
    for start in range(0, len(ids), _CHUNK):
        with store.reading() as reader:
            keywords = reader.keywords_by_id(ids[start : start + _CHUNK])
        yield from (t for t in keywords if not is_erased(t.keyword.path, t.id))


def needed_keywords(store: Store) -> Flags:
    """By id: whether a keyword is in use, or is all that keeps one in use from being suggested."""
    needed, people = _in_use(store)
    unused = [entry for entry in all_keywords(store, ~needed) if entry.withheld]
    for entry in unused:
        keyword = entry.keyword
        needed[entry.id] = keyword.text in people and keyword == Keyword(
            keyword.path[-1:], person=True
        )
    retracted = {*store.meta(RETRACTED, ())}
    if marks := [entry for entry in unused if not (needed[entry.id] or entry.id in retracted)]:
        needed[_still_hiding(store, marks, needed)] = True
    return needed


def _in_use(store: Store) -> tuple[Flags, set[str]]:
    """The keywords that photos and lists link to, and the names of the people in the photos."""
    with store.reading() as reader:
        used = np.zeros(reader.keyword_count(), bool)
    people: set[str] = set()
    with decoding("a photo's record"):
        for table, details in ("photos", _NAMING_PEOPLE), ("keyword_lists", "NULL"):
            for rows in store.rows(table, f"keywords, {details}"):
                ids = np.frombuffer(b"".join(row[1] for row in rows), LINK) // ORIGINS
                used[ids[ids < len(used)]] = True
                for text in {row[2] for row in rows if row[2]}:
                    people.update(json.loads(text).get("people", ()))
    return used, people


def _still_hiding(store: Store, unused: list[StoredKeyword], used: Flags) -> list[int]:
    """A removed `People|Anna` stays for as long as another photo has `Anna's birthday`."""
    marks = [entry for entry in unused if is_mark(entry.keyword, entry.withheld)]
    if not marks:
        return []
    going, staying, exposed = Marks(entry.keyword for entry in marks), [], []
    for entry in all_keywords(store, used):
        if is_mark(entry.keyword, entry.withheld):
            staying.append(entry.keyword)
        elif not entry.withheld and going.hide(entry.keyword):
            exposed.append(entry.keyword)
    return _hiding(marks, [*filterfalse(Marks(staying).hide, exposed)] if exposed else [])


def _hiding(marks: list[StoredKeyword], keywords: list[Keyword]) -> list[int]:
    """The marks that hide any of the keywords, found by halving."""
    if keywords := keywords and [*filter(Marks(entry.keyword for entry in marks).hide, keywords)]:
        if (half := len(marks) // 2) == 0:
            return [marks[0].id]
        return _hiding(marks[:half], keywords) + _hiding(marks[half:], keywords)
    return []
