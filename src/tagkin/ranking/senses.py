"""What can be recognised: the taxonomy's senses with their embeddings, then the user's words."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tagkin.records import Flags, Floats, Ints
from tagkin.store.vectors import Packed, unpack
from tagkin.vocabulary import word_key
from tagkin.vocabulary.taxonomy import Taxonomy

EVERYDAY = 3  # the grade from which a sense is looked for in every photo
_OWN_GRADE = 3  # what a word outside the taxonomy counts as
FILLER = ("wall", "floor", "ceiling", "ground", "weather", "light", "shape", "texture", "seat",
          "background", "container", "tableware", "headwear", "accessory", "lifestyle", "worker",
          "health", "science", "photography", "event", "facial expression", "sports venue",
          "place of worship")  # fmt: skip


@dataclass(frozen=True, eq=False)
class Senses:
    """A sense is a row of the taxonomy, or follows its last row. Synonyms are left out.

    Only the everyday embeddings are unpacked. All of them would take 50 MB, and longer to read
    from memory than to unpack.
    """

    taxonomy: Taxonomy
    grade: Ints  # the highest among a sense and its synonyms
    everyday: Ints  # ascending
    everyday_vectors: Floats
    others: Ints  # ascending
    other_vectors: Packed
    centre: Floats  # what the text tower gives any word; only the rest tells words apart

    @classmethod
    def of(
        cls, taxonomy: Taxonomy, embed: Callable[[Sequence[str]], Packed], lowest_grade: int = 1
    ) -> Senses:
        """The senses from `lowest_grade` up. `embed` gives the embeddings of phrases."""
        grade = np.zeros(len(taxonomy), np.int64)
        np.maximum.at(grade, taxonomy.main, taxonomy.grade)
        everyday = np.flatnonzero(grade >= EVERYDAY)
        others = np.flatnonzero((grade >= lowest_grade) & (grade < EVERYDAY))
        first, rest = (
            embed([taxonomy.phrases[row] for row in rows.tolist()]) for rows in (everyday, others)
        )
        vectors = unpack(first)
        return cls(taxonomy, grade, everyday, vectors, others, rest, vectors.mean(axis=0))

    def __len__(self) -> int:
        return len(self.grade)

    def including(self, vectors: Packed) -> Senses:
        """These senses, and one without relations for each of `vectors`."""
        if not len(vectors):
            return self
        return replace(
            self,
            others=np.concatenate([self.others, len(self) + np.arange(len(vectors))]),
            other_vectors=np.concatenate([self.other_vectors, vectors]),
            grade=np.pad(self.grade, (0, len(vectors)), constant_values=_OWN_GRADE),
        )

    @cached_property
    def kind(self) -> Ints:
        """A position in the taxonomy's `KINDS`; the user's words count as its first, objects."""
        return np.pad(self.taxonomy.kind, (0, len(self) - len(self.taxonomy)))

    @cached_property
    def narrower(self) -> Ints:
        """How many senses imply each."""
        return np.bincount(self.taxonomy.broader[:, 1], minlength=len(self))

    @cached_property
    def depth(self) -> Ints:
        """How many senses each implies."""
        return np.bincount(self.taxonomy.broader[:, 0], minlength=len(self))

    @cached_property
    def opposed(self) -> tuple[Ints, Flags]:
        """The senses that have opposites, and which of them exclude which, narrower ones too."""
        senses = np.unique(self.taxonomy.opposites)
        implies = self.among(self.taxonomy.broader, senses) + np.eye(len(senses), dtype=np.float32)
        return senses, implies @ self.among(self.taxonomy.opposites, senses) @ implies.T > 0

    @cached_property
    def settings(self) -> Ints:
        """What many subjects imply without being a kind of it."""
        return self._named("outdoors", "indoors", "interior", "urban")

    @cached_property
    def filler(self) -> Ints:
        """What is true of many photos, and is rarely worth a keyword."""
        return self._named(*FILLER)

    def _named(self, *texts: str) -> Ints:
        keys = {*map(word_key, texts)}
        (rows,) = np.nonzero(self.taxonomy.grade > 1)
        named = [row for row in rows.tolist() if self.taxonomy.keys[row] in keys]
        return np.unique(self.taxonomy.main[named])

    def has_vector(self, senses: Ints) -> Flags:
        return np.isin(senses, np.concatenate([self.everyday, self.others]), kind="table")

    def vectors(self, senses: Ints) -> Floats:
        """The embeddings of senses that have one."""
        vectors = np.empty((len(senses), len(self.centre)), np.float32)
        common = np.isin(senses, self.everyday, kind="table")
        vectors[common] = self.everyday_vectors[np.searchsorted(self.everyday, senses[common])]
        vectors[~common] = unpack(self.other_vectors[np.searchsorted(self.others, senses[~common])])
        return vectors

    def among(self, pairs: Ints, senses: Ints) -> Flags:
        """One of the taxonomy's relations between these senses, as a square matrix."""
        places = np.full(len(self), -1)
        places[senses] = np.arange(len(senses))
        rows, columns = places[pairs[places[pairs[:, 0]] >= 0]].T
        related = np.zeros((len(senses), len(senses)), bool)
        related[rows[columns >= 0], columns[columns >= 0]] = True
        return related

    def rivals(self, senses: Ints) -> Flags:
        """Which of these no one thing can be both of, as a square matrix."""
        parent, rival = self.taxonomy.parent, self.taxonomy.rival
        # Two senses are rivals if, on their ways up, they enter one group by different members.
        (places,) = np.nonzero(senses < len(parent))
        members, steps = senses[places], [np.empty((2, 0), np.int64)]
        while len(members):
            steps.append(np.stack([places, members])[:, rival[members]])
            places, members = (part[parent[members] >= 0] for part in (places, parent[members]))
        places, members = np.hstack(steps)

        def shared(nodes: Ints) -> Floats:
            found, columns = np.unique(nodes, return_inverse=True)
            passed = np.zeros((len(senses), len(found)), np.float32)
            passed[places, columns] = 1
            return passed @ passed.T

        implies = self.among(self.taxonomy.broader, senses)
        rivals: Flags = (shared(parent[members]) > shared(members)) & ~implies & ~implies.T
        return rivals
