"""Keyword search over the segments, whose postings are of keywords and stay on the disk."""

from __future__ import annotations

from collections.abc import Sequence, Set
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from tagkin.records import Floats, Ints
from tagkin.store.keywords import pooled
from tagkin.store.nearest import best
from tagkin.store.postings import compacted, lengths, rarity
from tagkin.store.reader import Arrays

_ENOUGH_CARRIERS = 250  # to estimate what a word occurs with; each may cost a read from the disk
_SHORTLISTS = (4, 16, 48)  # times the photos asked for


def invert(carried: csr_array, photos: Ints, voters: int) -> Arrays:
    """Photos x keywords both ways round. `photos` counts each keyword in all the library."""
    by_keyword = carried.astype(bool).tocsc()
    return {
        "photo_starts": carried.indptr,
        "terms": carried.indices.astype(np.int32, copy=False),
        "term_starts": by_keyword.indptr,
        "photos": by_keyword.indices.astype(np.int32, copy=False),
        "lengths": lengths(carried, rarity(photos.astype(np.float32), voters)),
    }


@dataclass(frozen=True)
class Part:
    """What `invert` gave for some photos, known here by their positions."""

    arrays: Arrays
    ids: range | Ints  # ascending
    outdated: Ints  # positions of the photos that have changed, and are in a later part

    def ids_at(self, positions: Ints) -> Ints:
        if isinstance(self.ids, range):
            return np.add(positions, self.ids.start, dtype=np.int64)
        return self.ids[positions]

    def locate(self, ids: Ints) -> tuple[Ints, Ints]:
        """Which of these ids are current in this part, and their positions."""
        if isinstance(self.ids, range):
            (found,) = np.nonzero((self.ids.start <= ids) & (ids < self.ids.stop))
            positions = ids[found] - self.ids.start
        else:
            (found,) = np.nonzero(np.isin(ids, self.ids))
            positions = np.searchsorted(self.ids, ids[found])
        current = ~np.isin(positions, self.outdated)
        return found[current], positions[current]

    def spans(self, keywords: Ints) -> tuple[Ints, Ints]:
        """Where each keyword's carriers start and end. A newer keyword has none."""
        starts = self.arrays["term_starts"]
        return starts.take(keywords, mode="clip"), starts.take(keywords + 1, mode="clip")

    def carriers(self, keywords: Ints) -> list[Ints]:
        return [
            self.arrays["photos"][start:end]
            for start, end in zip(*self.spans(keywords), strict=True)
        ]


class IndexedPostings:
    """Answers as `Postings` does, from a bounded share of the library.

    In `counts`, a photo with two spellings of a word counts twice.
    """

    def __init__(
        self, parts: Sequence[Part], word_of_keyword: Ints, counts: Floats, weights: Floats
    ) -> None:
        self._parts, self._word_of_keyword, self._weights = parts, word_of_keyword, weights
        self._keywords = np.argsort(word_of_keyword, kind="stable")
        self._keyword_starts = np.cumsum(
            np.bincount(word_of_keyword + 1, minlength=len(counts) + 1)
        )
        self.counts: Ints = counts.astype(np.int64)

    def words_of(self, photos: Ints) -> csr_array:
        rows, sizes, keywords = [], [], []
        for part in self._parts:
            found, positions = part.locate(photos)
            starts, ends = (part.arrays["photo_starts"][positions + step] for step in (0, 1))
            rows.append(found)
            sizes.append(ends - starts)
            keywords.append(part.arrays["terms"][_runs(starts, ends)])
        owners = np.repeat(np.concatenate(rows), np.concatenate(sizes))
        shape = len(photos), len(self.counts)
        return pooled(owners, np.concatenate(keywords), self._word_of_keyword, shape)

    def search(self, query: Floats, k: int, exclude: Set[int] = frozenset()) -> Ints:
        """The wanted words alone make a shortlist, in which all the words then count.

        The others only lower a score, so the list is long enough once the best `k` beat its last.
        """
        weighted = query * self._weights
        (wanted,) = np.nonzero(query > 0)
        most = _SHORTLISTS[-1] * k + len(exclude)
        ids, ceilings = self._highest(wanted, weighted[wanted], most)
        kept = ~np.isin(ids, [*exclude])
        ids, ceilings, scores = ids[kept], ceilings[kept], np.empty(0, np.float32)
        for times in _SHORTLISTS:
            words = self.words_of(ids[len(scores) : times * k])
            scores = np.concatenate([scores, words @ weighted / lengths(words, self._weights)])
            chosen = best(scores, k)
            if len(scores) == len(ids) or scores[chosen[-1]] >= ceilings[len(scores)]:
                break
        return ids[chosen]

    def sample(self, words: Ints, most: int) -> csr_array:
        keywords, owners = self._keywords_of(words)
        # A word's carriers are its runs end to end: one run for each of its keywords in each part.
        starts, ends = np.stack([part.spans(keywords) for part in self._parts], axis=-1).reshape(
            2, -1
        )
        edges = np.concatenate([[0], np.cumsum(ends - starts, dtype=np.int64)])
        firsts = edges[np.searchsorted(owners, np.arange(len(words) + 1)) * len(self._parts)]
        counts = np.diff(firsts)
        taken = np.minimum(counts, most)
        rows = np.repeat(np.arange(len(words)), taken)
        picks = firsts[rows] + _runs(np.zeros_like(taken), taken) * counts[rows] // taken[rows]
        runs = np.searchsorted(edges, picks, "right") - 1
        offsets, homes = starts[runs] + picks - edges[runs], runs % len(self._parts)
        ids = np.empty(len(rows), np.int64)
        for number, part in enumerate(self._parts):
            positions = part.arrays["photos"][offsets[homes == number]]
            ids[homes == number] = np.where(
                np.isin(positions, part.outdated), -1, part.ids_at(positions)
            )
        rows, ids = rows[ids >= 0], ids[ids >= 0]
        shares = (1 / np.bincount(rows)[rows]).astype(np.float32)
        return csr_array((shares, (rows, ids)), (len(words), ids.max(initial=0) + 1))

    def together(self, words: Ints) -> csr_array:
        sample = self.sample(words, _ENOUGH_CARRIERS)
        sample.data *= np.repeat(self.counts[words], np.diff(sample.indptr))
        ids, photos = compacted(sample)
        return photos @ self.words_of(ids)

    def _highest(self, words: Ints, weights: Floats, most: int) -> tuple[Ints, Floats]:
        """The photos that score highest by these words alone, best first, and their scores."""
        keywords, owners = self._keywords_of(words)
        ids, sums, floor = np.empty(0, np.int64), np.empty(0, np.float32), 0
        for part in self._parts:
            total = np.zeros(len(part.ids), np.float32)
            for carriers, weight in zip(part.carriers(keywords), weights[owners], strict=True):
                np.add.at(total, carriers, weight)
            total[part.outdated] = 0
            total /= part.arrays["lengths"]
            (positions,) = np.nonzero(total > floor)
            ids = np.concatenate([ids, part.ids_at(positions)])
            sums = np.concatenate([sums, total[positions]])
            if len(ids) > most:
                kept = np.sort(np.argpartition(sums, -most)[-most:])
                ids, sums, floor = ids[kept], sums[kept], sums[kept].min()
        order = np.argsort(-sums, kind="stable")
        return ids[order], sums[order]

    def _keywords_of(self, words: Ints) -> tuple[Ints, Ints]:
        """These words' keywords, and for each the position of its word."""
        starts, ends = self._keyword_starts[words], self._keyword_starts[words + 1]
        return self._keywords[_runs(starts, ends)], np.repeat(np.arange(len(words)), ends - starts)


def _runs(starts: Ints, ends: Ints) -> Ints:
    """Each range from a start to its end, one after another."""
    sizes = ends - starts
    offsets: Ints = np.repeat(ends - np.cumsum(sizes, dtype=np.int64), sizes)
    return offsets + np.arange(len(offsets))
