"""A library of any size made of synthetic records: import, search, suggestions, memory and disk.

uv run benchmarks/scale.py 1M --real LIBRARY... --work DIR [--lancedb PYTHON]

The real libraries, such as those that accuracy.py leaves in its work folder, shape the vectors.
The text tower never runs: made-up words borrow the built-in words' vectors.
If a measure fails, the others go on, and the library is kept for another run with --steps.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import traceback
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import scale_measures as measures
from scale_measures import JUDGED, RESULTS, milliseconds, recall, row
from synthetic import Synthetic, real_vectors, write_parquet

from tagkin import Library
from tagkin.blas import one_blas_thread
from tagkin.store.nearest import spread
from tagkin.store.vectors import unit
from tagkin.vocabulary import builtin_words

LEAST_RECALL = 0.95
BYTES_A_PHOTO = 1_500
FLOAT_BYTES_A_PHOTO = 3_300


def size_of(text):
    scale = {"k": 10**3, "M": 10**6}.get(text[-1], 1)
    return int(float(text.rstrip("kM")) * scale)


def apart(work, *arguments):
    """In a new process, so that no measure inherits another's memory or caches."""
    with ProcessPoolExecutor(1, get_context("spawn"), measures.spare_the_text_tower) as process:
        return process.submit(work, *arguments).result()


@one_blas_thread()  # another thread makes the vectors
def true_neighbours(source, centre, photos, plain):
    """Among the float32 originals: by centred cosine for `photos`, by plain cosine for the rest."""
    directions = unit(photos - centre)
    queries = np.vstack([directions, plain, centre])
    ids = np.zeros((len(queries) - 1, JUDGED), np.int64)
    scores = np.full(ids.shape, -np.inf, np.float32)
    for start, vectors, _ in source.blocks():
        *new, inward = products = queries @ vectors.T
        products[: len(photos)] -= (directions @ centre)[:, None]
        products[: len(photos)] /= spread(inward, centre)
        for query, own in enumerate(new):
            if len(better := np.flatnonzero(own > scores[query, -1])):
                joined = np.concatenate([scores[query], own[better]])
                order = np.argsort(-joined)[:JUDGED]
                ids[query] = np.concatenate([ids[query], start + better])[order]
                scores[query] = joined[order]
    return ids[: len(photos)], ids[len(photos) :]


def search(arguments, source, folder):
    with Library(folder) as library:
        centre = library.workspace.collection().snapshot.centre
    photos, _ = source.queries(arguments.queries)
    some = photos[: len(photos) // 4 + 1]
    words = np.random.default_rng(0).choice([word.text for word in builtin_words()], len(some))
    with Library(arguments.real[0]) as real:
        texts = real.workspace.words.encode(words.tolist())
    true, others = true_neighbours(source, centre, photos, np.vstack([some, texts]))
    kinds = {
        "Neighbours": (photos, true),
        "Photos like a photo": (some, others[: len(some)]),
        "Photos like a text": (texts, others[len(some) :]),
    }
    ours = apart(measures.searching, folder, kinds)
    if arguments.lancedb:
        compare(ask_lancedb(arguments, source, centre, photos), true, *ours)


def compare(peer, true, our_seconds, our_recall):
    """Against its fastest setting that is good enough, and its fastest that is as good as ours."""
    runs = []
    for name, times, ids in zip(peer["names"], peer["seconds"], peer["ids"], strict=True):
        runs.append((np.median(times), share := recall(ids, true)))
        row(name, f"{milliseconds(times)}, recall {share:.3f}")
    for least in sorted({LEAST_RECALL, our_recall}):
        figure = "none of these settings"
        if good := [run for run in runs if run[1] >= least]:
            seconds, share = min(good)
            figure = f"{seconds / our_seconds:.2f}x our time at {share:.3f}; ours {our_recall:.3f}"
        row(f"LanceDB's fastest with recall >= {least:.3f}", figure, ">= 3x")


def ask_lancedb(arguments, source, centre, photos):
    with tempfile.TemporaryDirectory(dir=arguments.work) as name:
        folder, shape = Path(name), (source.size, len(centre))
        np.save(folder / "queries.npy", unit(photos - centre))
        given = np.lib.format.open_memmap(folder / "vectors.npy", "w+", np.float32, shape)
        for start, vectors, _ in source.blocks():
            given[start : start + len(vectors)] = unit(vectors - centre)
        del given
        peer = Path(__file__).with_name("scale_peer.py")
        subprocess.run([arguments.lancedb, peer, folder, str(RESULTS)], check=True)
        with np.load(folder / "answers.npz") as answers:
            return dict(answers)


def make(arguments, source, folder):
    copies = arguments.parquet + 2 * bool(arguments.lancedb)
    needed = source.size * (BYTES_A_PHOTO + copies * FLOAT_BYTES_A_PHOTO)
    if (free := shutil.disk_usage(arguments.work).free) < needed:
        sys.exit(f"This needs {needed / 1e9:.0f} GB, and {arguments.work} has {free / 1e9:.0f} GB.")
    with tempfile.TemporaryDirectory(dir=arguments.work) as scratch:
        given = source
        if arguments.parquet:
            write_parquet(source, given := Path(scratch) / "records.parquet")
        apart(measures.importing, folder, given, source.size)


def suggest(arguments, source, folder, cold):
    """Each state has queries of its own, and neither has those of the search."""
    count = arguments.queries
    own = slice(2 * count, 2 * count + count // 4 + 3) if cold else slice(count, 2 * count)
    apart(measures.suggesting, folder, *(part[own] for part in source.queries(3 * count + 3)), cold)


STEPS = {
    "search": search,
    "warm": partial(suggest, cold=False),
    "cold": partial(suggest, cold=True),
}


def survived(name, work, *arguments):
    try:
        work(*arguments)
    except Exception as error:
        traceback.print_exc()
        row(name, f"FAILED: {error!r}")
        return False
    return True


def main(argv=None):
    options = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    options.add_argument("size", type=size_of, help="such as 10k, 100k, 1M or 20M")
    options.add_argument("--real", type=Path, nargs="+", required=True, metavar="LIBRARY")
    options.add_argument("--work", type=Path, required=True, help="where the library is made")
    options.add_argument("--queries", type=int, default=200)
    options.add_argument("--parquet", action="store_true", help="import from a manifest")
    options.add_argument("--lancedb", metavar="PYTHON", help="a Python that has lancedb")
    options.add_argument("--steps", nargs="*", choices=[*STEPS], default=[*STEPS])
    options.add_argument("--keep", action="store_true", help="keep the library for the next run")
    arguments = options.parse_args(argv)

    arguments.work.mkdir(parents=True, exist_ok=True)
    source = Synthetic(real_vectors(arguments.real), arguments.size)
    folder = arguments.work / f"synthetic-{source.size}"
    print(f"\n## {source.size:,} synthetic records, {len(source.words):,} words\n")
    print("| | Measured | Target | Load |\n| --- | --- | --- | --- |", flush=True)
    sound = [folder.exists() or survived("import", make, arguments, source, folder)]
    with Library(folder) as library, library.store.reading() as reader:
        if (held := reader.meta("photos", 0)) != source.size:
            sys.exit(f"{folder} holds {held:,} photos. Delete it, and run this again.")
    sound.append(survived("disk", measures.disk, folder, source.size))
    sound += [survived(name, STEPS[name], arguments, source, folder) for name in arguments.steps]
    if not all(sound):
        sys.exit(f"Some measures failed. The library is kept in {folder}.")
    if not arguments.keep:
        shutil.rmtree(folder)


if __name__ == "__main__":
    main()
