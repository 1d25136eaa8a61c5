"""What forcing the approximate index on the real sets costs, against exact search.

uv run benchmarks/index_cost.py DATA --work DIR
"""

import shutil
import tempfile

import numpy as np
from datasets import opened, parser, print_table
from scale_measures import JUDGED, recall

from tagkin import Library
from tagkin.evaluation import measure, open_trial
from tagkin.store.index.building import Builder

METHODS = ("blend", "votes")
MOST_LOST = 0.005


def figures(library, photos):
    snapshot = library.workspace.collection().snapshot
    with open_trial(library, photos) as trial:
        results = [measure(trial, method, n=5, vocabulary="library") for method in METHODS]
    found = [snapshot.nearest_voters(photo.vector, 2 * JUDGED)[0] for photo in photos]
    return np.array([result.ranking["P@5"].value for result in results]), found


def main(argv=None):
    arguments = parser(__doc__).parse_args(argv)
    rows = []
    for name in arguments.sets:
        with opened(arguments, name) as (library, photos), tempfile.TemporaryDirectory() as folder:
            exact, true = figures(library, photos)
            shutil.copytree(library.path, folder, dirs_exist_ok=True)
            with Library(folder) as copy:
                Builder(copy.store).force()
                assert copy.workspace.collection().snapshot.is_indexed
                forced, found = figures(copy, photos)
        changes = (f"{one:.4f} to {other:.4f}" for one, other in zip(exact, forced, strict=True))
        verdict = f"<= {MOST_LOST} {'met' if max(exact - forced) <= MOST_LOST else 'MISSED'}"
        share = recall(found, [ids[:JUDGED] for ids in true])
        rows.append((name, len(photos), f"{share:.3f}", *changes, verdict))
    header = ["Set", "Queries", f"Recall@{JUDGED}", *(f"P@5, {m}" for m in METHODS), "Target"]
    print_table("From exact search to the index", header, rows)


if __name__ == "__main__":
    main()
