"""A lexicon's keys, in a form that can be saved and then opened without reading them all."""

from __future__ import annotations

from hashlib import blake2b

import numpy as np

from tagkin.records import Ints


class WordNumbers(dict[str, int]):
    """The word of each key. Indexing gives -1 for a key that has none.

    Beyond its items, it knows the keys of a `table`. A dictionary of half a million keys would take
    a tenth of a second to make, for a command that looks up a few.
    """

    table: Ints = np.empty((2, 0), np.int64)  # ascending digests of keys, and the word of each

    def __missing__(self, key: str) -> int:
        if not self.table.size:
            return -1
        digests, words = self.table
        at = digests.searchsorted(digest := _digest(key))
        return int(words[at]) if at < len(digests) and digests[at] == digest else -1

    def copy(self) -> WordNumbers:
        return self.of(self, self.table)

    def as_table(self) -> Ints:
        """The `table` that stands for the items."""
        rows = np.array([[*map(_digest, self)], [*self.values()]], np.int64)
        table: Ints = rows.take(rows[0].argsort(), axis=1)
        return table

    @classmethod
    def of(cls, items: dict[str, int], table: Ints) -> WordNumbers:
        numbers = cls(items)
        numbers.table = table
        return numbers


def _digest(key: str) -> int:
    """Two of a million keys share one in about one library of forty million."""
    digest = blake2b(key.encode(errors="surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)
