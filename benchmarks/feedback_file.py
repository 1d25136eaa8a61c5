"""What a round of feedback is worth, one photo at a time and as one file for all of them.

Each query's first 30 words are judged by its own keywords. The control keeps the right ones, drops
the wrong ones, and shows the next words in their first order.
"""

import argparse
import json
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from datasets import print_table

from tagkin import Library

SHOWN = 30


def right(entries, photo):
    own = {keyword.text.casefold() for keyword in photo.metadata.keywords}
    return [entry.keyword for entry in entries if entry.keyword.casefold() in own]


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("queries", type=Path, help="a manifest of photos that the library lacks")
    parser.add_argument("library", type=Path)
    arguments = parser.parse_args()
    hits, lines = {"Next words": [], "One photo at a time": []}, []
    with Library(arguments.library) as library, TemporaryDirectory() as folder:
        for photo in library.look_all(arguments.queries):
            first = library.suggest(photo, SHOWN, ignore_existing=True)
            accepted = right(first, photo)
            longer = library.suggest(photo, 2 * SHOWN - len(accepted), ignore_existing=True)
            hits["Next words"].append(len(right(longer, photo)))
            second = first.refine(accepted, reject_rest=True)
            hits["One photo at a time"].append(len(right(second, photo)))
            lines.append(json.dumps({"file": photo.file, "accept": accepted, "reject_rest": True}))
        (file := Path(folder, "feedback.jsonl")).write_text("\n".join(lines))
        together = library.suggest_all(arguments.queries, feedback=file, ignore_existing=True)
        hits["One feedback file"] = [len(right(result, result.photo)) for result in together]
    rows = []
    for name, counts in hits.items():
        gains = np.subtract(counts, hits["Next words"]) / SHOWN
        margin = 1.96 * gains.std() / len(gains) ** 0.5
        rows.append([name, f"{np.mean(counts) / SHOWN:.4f}", f"{gains.mean():+.4f} ± {margin:.4f}"])
    print_table("After a round of feedback", ["", "P@30", "Gain, with its 95% interval"], rows)


if __name__ == "__main__":
    main()
