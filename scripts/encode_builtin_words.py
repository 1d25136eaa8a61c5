"""Compile the outlines in `vocabulary/words` and encode them, so that no user has to wait.

    python scripts/encode_builtin_words.py [--all] [LIBRARY...]

Only new words are encoded, unless --all is given, as it must be after a change to the text tower.
The libraries give the mean vector of photos at large. Without any, the shipped mean is kept.
"""

import argparse
from pathlib import Path

import numpy as np

from tagkin.cli.console import ProgressDisplay
from tagkin.encoders import open_encoder
from tagkin.library import Library
from tagkin.vocabulary import builtin_words, identity
from tagkin.vocabulary.outlines import read_outlines
from tagkin.vocabulary.taxonomy import COMPILED, as_bytes
from tagkin.workspace.word_embeddings import SHIPPED, WordEmbeddings


def mean_photo(folder: str) -> np.ndarray:
    snapshot = Library(folder).workspace.collection().snapshot
    return snapshot.vectors(snapshot.voter_ids).mean(axis=0)


def main(libraries: list[str], everything: bool) -> None:
    encoder = WordEmbeddings(open_encoder())
    centre = np.mean([*map(mean_photo, libraries)], axis=0) if libraries else encoder.usual_centre
    taxonomy = read_outlines()
    texts = [*(word.text for word in builtin_words()), *filter(None, taxonomy.phrases)]
    words = [*dict.fromkeys(map(identity, texts))]
    vectors = (encoder.encode_unshipped if everything else encoder.packed)(words, ProgressDisplay())
    # Not compressed: the wheel is, and every `suggest` would spend a tenth of a second unpacking.
    np.savez(Path(str(SHIPPED)), words=as_bytes(words), vectors=vectors, centre=centre)
    taxonomy.save(COMPILED)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("libraries", nargs="*", metavar="LIBRARY")
    parser.add_argument("--all", action="store_true", dest="everything")
    main(**vars(parser.parse_args()))
