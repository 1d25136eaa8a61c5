"""Many photos at once, as arrays.

SQLite joins each column into one text. That is several times as fast as fetching rows, and lets
other threads run meanwhile.
"""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from tagkin.records import Ints
from tagkin.store.keywords import LINK, integers, link_matrix
from tagkin.store.store import Store

ABSENT, PRESENT, VOTING = range(3)
_IN_DETAILS = {
    "description": "json_extract(details, '$.description')",
    "verdicts": "(SELECT group_concat(atom) FROM json_tree(json_extract("
    "details, '$.rejected', '$.dismissed')))",
}
_NONE = 2**62
_CHUNK = 32_768  # photos a read; a writer's commit waits for no more than that


def read_states(store: Store, ids: Ints) -> np.ndarray:
    """ABSENT, PRESENT or VOTING for each of these ascending ids."""
    states = np.full(len(ids), ABSENT, np.uint8)
    for positions, (votes,) in _chunks(store, ids, "group_concat(votes)"):
        states[positions] = PRESENT + integers(votes)
    return states


def read_numbers(store: Store, ids: Ints, column: str) -> np.ndarray:
    """A column for each of these ascending ids, to six decimals, with NaN for none."""
    numbers = np.full(len(ids), np.nan)
    whole = f"ifnull(CAST(round({column} * 1e6) AS INTEGER), {_NONE})"  # floats print slowly
    for positions, (joined,) in _chunks(store, ids, f"group_concat({whole})"):
        found = integers(joined)
        numbers[positions] = np.where(found == _NONE, np.nan, found / 1e6)
    return numbers


def read_texts(store: Store, ids: Ints, column: str) -> list[str]:
    """A column or a detail for each of these ascending ids, with "" for none."""
    texts = np.full(len(ids), "", object)
    value = _IN_DETAILS.get(column, column)
    listed = f"CAST(json_group_array(ifnull(CAST({value} AS TEXT), '')) AS BLOB)"
    for positions, (joined,) in _chunks(store, ids, listed):
        texts[positions] = json.loads(joined.decode(errors="replace"))
    found: list[str] = texts.tolist()
    return found


def read_carried(store: Store, ids: Ints, keywords: int, *, guesses: bool = False) -> csr_array:
    """These ascending ids x the first `keywords` keywords. Rows of removed photos are empty.

    It holds either all but the `guesses`, or those alone.
    """
    sizes = np.zeros(len(ids), np.int64)
    links = [np.empty(0, LINK)]
    columns = "group_concat(length(keywords)), group_concat(hex(keywords), '')"
    condition = "guesses > 0" if guesses else "1"
    for positions, (lengths, digits) in _chunks(store, ids, columns, condition):
        sizes[positions] = integers(lengths) // LINK.itemsize
        links.append(np.frombuffer(bytes.fromhex(digits or ""), LINK))
    return link_matrix(np.concatenate(links), sizes, keywords, guesses=guesses)


def _chunks(
    store: Store, ids: Ints, columns: str, condition: str = "1"
) -> Iterator[tuple[Ints, list[Any]]]:
    for at in range(0, len(ids), _CHUNK):
        some = ids[at : at + _CHUNK]
        if some[-1] - some[0] == len(some) - 1:
            among = f"BETWEEN {some[0]} AND {some[-1]}"
        else:
            among = f"IN ({','.join(map(str, some.tolist()))})"
        # Either way SQLite walks the table's own tree, so the rows come in the order of their ids.
        source = f"photos NOT INDEXED WHERE id {among} AND {condition}"
        query = f"SELECT group_concat(id), {columns} FROM {source}"
        with store.reading() as reader:
            found, *texts = reader.database.execute(query).fetchone()
        yield at + np.searchsorted(some, integers(found)), texts
