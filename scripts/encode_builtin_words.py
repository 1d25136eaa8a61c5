"""Encode the built-in words, so that no user has to wait for them.

    python scripts/encode_builtin_words.py [LIBRARY...]

The libraries give the mean vector of photos at large. Without any, the shipped mean is kept.
"""

import sys
from pathlib import Path

import numpy as np

from tagkin.cli.console import ProgressDisplay
from tagkin.encoders import open_encoder
from tagkin.library import Library
from tagkin.vocabulary import builtin_words, identity
from tagkin.workspace.word_embeddings import SHIPPED, WordEmbeddings


def mean_photo(folder: str) -> np.ndarray:
    snapshot = Library(folder).workspace.collection().snapshot
    return snapshot.vectors(snapshot.voter_ids).mean(axis=0)


def main(libraries: list[str]) -> None:
    encoder = WordEmbeddings(open_encoder())
    centre = np.mean([*map(mean_photo, libraries)], axis=0) if libraries else encoder.usual_centre
    words = [identity(word.text) for word in builtin_words()]
    vectors = encoder.encode_unshipped(words, ProgressDisplay())
    arrays = {"words": np.array(words), "vectors": vectors, "centre": centre}
    np.savez_compressed(Path(str(SHIPPED)), **arrays)


if __name__ == "__main__":
    main(sys.argv[1:])
