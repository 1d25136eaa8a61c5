"""Word vectors, with the text tower as the last resort: it is large and slow."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from tagkin.encoders import DEFAULT_IDENTITY, Encoder
from tagkin.progress import OnProgress, Progress, silent
from tagkin.ranking.senses import EVERYDAY, Senses
from tagkin.records import Floats
from tagkin.store.vectors import Packed, pack, row_type, unpack
from tagkin.vocabulary import identity
from tagkin.vocabulary.taxonomy import as_lines, taxonomy
from tagkin.workspace.disk_cache import DiskCache

PROMPT = "a photo of {}."
SHIPPED = files("tagkin.workspace") / "builtin_words.npz"
_BATCH = 32


def prompt(word: str) -> str:
    return PROMPT.format(identity(word))


@dataclass(frozen=True)
class _Shipped:
    rows: dict[str, int]
    vectors: Packed
    centre: Floats


@cache
def _shipped() -> _Shipped:
    with SHIPPED.open("rb") as file, np.load(file) as arrays:
        rows = {word: row for row, word in enumerate(as_lines(arrays["words"]))}
        return _Shipped(rows, arrays["vectors"], arrays["centre"])


class WordEmbeddings:
    """Looks in the package, then in the user's cache. All three ways give the same vector."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._row = row_type(encoder.dimensions)
        self._senses: Senses | None = None

    @property
    def usual_centre(self) -> Floats:
        """The mean vector of photos at large, where it is known."""
        if self._encoder.identity != DEFAULT_IDENTITY:
            return np.zeros(self._encoder.dimensions, np.float32)
        return _shipped().centre

    @property
    def _shipped_rows(self) -> dict[str, int]:
        return _shipped().rows if self._encoder.identity == DEFAULT_IDENTITY else {}

    def load(self) -> None:
        """Get the text tower ready, so that a new word does not have to wait for it."""
        if self._encoder.reads_words:
            self._encoder.encode_words([prompt("word")])

    def is_shipped(self, word: str) -> bool:
        return identity(word) in self._shipped_rows

    def senses(self) -> Senses:
        """The taxonomy with its embeddings. Another model would take too long for the rare ones."""
        if self._senses is None:
            lowest_grade = 1 if self._shipped_rows else EVERYDAY
            self._senses = Senses.of(taxonomy(), self.packed, lowest_grade)
        return self._senses

    def encode(self, words: Sequence[str], progress: OnProgress = silent) -> Floats:
        return unpack(self.packed(words, progress))

    def packed(self, words: Sequence[str], progress: OnProgress = silent) -> Packed:
        """The words' vectors as they are stored."""
        packed = np.empty(len(words), self._row)
        row_of = self._shipped_rows.get  # most words are spelt as they ship, which saves time
        rows = np.array([row_of(word) or row_of(identity(word), -1) for word in words], np.int64)
        (others,) = np.nonzero(rows < 0)
        if len(others) < len(words):
            packed[rows >= 0] = _shipped().vectors.take(rows[rows >= 0])
        if len(others):
            packed[others] = self.encode_unshipped(
                [words[other] for other in others.tolist()], progress
            )
        return packed

    def encode_unshipped(self, words: Sequence[str], progress: OnProgress) -> Packed:
        prompts = [*map(prompt, words)]
        cached = DiskCache(self._encoder)
        found = cached.get(prompts)
        missing = [text for text in dict.fromkeys(prompts) if text not in found]
        for start in range(0, len(missing), _BATCH):
            batch = missing[start : start + _BATCH]
            rows = [row.tobytes() for row in pack(self._encoder.encode_words(batch))]
            found |= zip(batch, rows, strict=True)
            cached.put({text: found[text] for text in batch})
            progress(Progress("words", start + len(batch), len(missing)))
        return np.frombuffer(b"".join(found[text] for text in prompts), self._row)
