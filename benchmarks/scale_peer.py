"""LanceDB's side of scale.py, run by a Python that has lancedb: scale_peer.py FOLDER RESULTS.

It gets unit vectors that are already centred, so that its cosine is tagkin's.
"""

import sys
from pathlib import Path
from time import perf_counter

import lancedb
import numpy as np
import pyarrow as pa
from lancedb.index import IvfRq

# Its default index of five bits a dimension, then that with more partitions, which is quicker to
# scan. One bit, or re-ranking by the stored vectors, takes several times as long for this recall.
INDEXES = {
    "default partitions": ({}, (4, 5, 6, 8, 12, 16, 24)),
    "1,000 partitions": (
        {"num_partitions": 1000, "sample_rate": 64, "max_iterations": 15},
        (12, 16, 20, 24, 32, 48),
    ),
}
BLOCK = 50_000


def main(folder, results):
    vectors, queries = (np.load(folder / f"{name}.npy", "r") for name in ("vectors", "queries"))

    def batch(start):
        some = vectors[start : start + BLOCK]
        column = pa.FixedSizeListArray.from_arrays(some.ravel(), some.shape[1])
        return pa.record_batch({"id": np.arange(start, start + len(some)), "vector": column})

    def search(query, probes):
        started = perf_counter()
        asked = table.search(np.array(query)).nprobes(probes).select(["_distance"])
        found = asked.with_row_id(True).limit(results).to_arrow()
        seconds = perf_counter() - started  # row ids spare it the reading of any column
        return seconds, np.resize(np.searchsorted(row_ids, found["_rowid"].to_numpy()), results)

    batches = map(batch, range(0, len(vectors), BLOCK))
    table = lancedb.connect(folder / "lance").create_table("v", batches, schema=batch(0).schema)
    rows = table.search().select(["id"]).with_row_id(True).limit(len(vectors)).to_arrow()
    row_ids = rows.sort_by("id")["_rowid"].to_numpy()
    assert (row_ids[:-1] < row_ids[1:]).all()
    names, runs = [], []
    for name, (options, settings) in INDEXES.items():
        started = perf_counter()
        table.create_index("vector", config=IvfRq(**options), replace=True)
        index = f"LanceDB {lancedb.__version__} IVF_RQ, {name} ({perf_counter() - started:.0f} s)"
        for query in queries:  # fills its caches
            search(query, settings[-1])
        for probes in settings:
            names.append(f"{index}, {probes} probes")
            runs.append([search(query, probes) for query in queries])
    np.savez(
        folder / "answers.npz",
        names=names,
        seconds=[[seconds for seconds, _ in run] for run in runs],
        ids=[[found for _, found in run] for run in runs],
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
