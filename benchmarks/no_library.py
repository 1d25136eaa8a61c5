"""How good the words are with an empty library, on the ade20k and gallery sets.

uv run benchmarks/no_library.py DATA

The shipped weights were fitted on ade20k's first, third, fifth... photo, so the other half is
given apart. Nothing was fitted on gallery.
"""

import argparse
import csv
import json
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from datasets import print_table

from tagkin import Library

SHOWN = 30
FEWEST_PHOTOS = 5  # of a class, for it to count


def words_of(suggestions):
    return [entry.keyword.casefold() for entry in suggestions]


def mean_average_precision(scores, truth):
    """Both are photos x classes. Photos of equal score share the precision of the last of them."""
    averages = []
    for score, has in zip(scores.T, truth.T, strict=True):
        at_least = score >= score[has, None]
        averages += [np.mean((at_least & has).sum(1) / at_least.sum(1))] if has.any() else []
    return np.mean(averages)


def ade20k(library, folder, photos):
    """Rows of a part of the photos, its mAP, its recall and its precision."""
    forms = json.loads((folder / "classes.json").read_bytes())
    with (folder / "queries.csv").open(encoding="utf-8", newline="") as file:
        listed = [row["keywords"].split(", ") for row in csv.DictReader(file)]
    truth = np.array([[name in classes for name in forms] for classes in listed])
    scores, named = [], []
    with TemporaryDirectory() as scratch:
        vocabulary = Path(scratch, "classes.txt")
        vocabulary.write_text("\n".join(forms), encoding="utf-8")
        for photo in photos:
            ranked = library.suggest(photo, len(forms), vocabulary=vocabulary, ignore_existing=True)
            score = {entry.keyword: entry.score for entry in ranked}
            scores.append([score.get(name, 0) for name in forms])
            shown = {*words_of(library.suggest(photo, SHOWN, ignore_existing=True))}
            named.append([not shown.isdisjoint(spellings) for spellings in forms.values()])
    counted = truth.sum(axis=0) >= FEWEST_PHOTOS
    parts = {"All": slice(None), "Fitted on": slice(0, None, 2), "The others": slice(1, None, 2)}
    for name, part in parts.items():
        has, score, said = (np.array(table)[part][:, counted] for table in (truth, scores, named))
        found = (has & said).sum()
        figures = mean_average_precision(score, has), found / has.sum(), found / said.sum()
        yield name, *(f"{figure:.3f}" for figure in figures)


def gallery(library, photos):
    """Rows of a measure and its figure. The owner ticks their own words and rejects the rest."""
    owns = [{keyword.text.casefold() for keyword in photo.metadata.keywords} for photo in photos]
    blank = {"keywords": (), "title": "", "description": ""}
    photos = [replace(photo, metadata=replace(photo.metadata, **blank)) for photo in photos]
    shares, control, second = [], [], []
    for photo, own in zip(photos, owns, strict=True):
        first = library.suggest(photo, SHOWN)
        right = [word for word in words_of(first) if word in own]
        shares += [len(right) / len(own)] if own else []
        following = words_of(library.suggest(photo, 2 * SHOWN))[SHOWN:]
        control.append(len(own & {*(right + following)[:SHOWN]}) / SHOWN)
        second.append(first.refine(accept=right, reject_rest=True))
    yield f"Owner's words in the top {SHOWN}", f"{np.mean(shares):.3f}"
    yield "P@30 by only showing the next words", f"{np.mean(control):.3f}"
    together = [one.refine(shoot=second) for one in second]
    for name, rounds in ("one photo at a time", second), ("all photos at once", together):
        hits = [len(own & {*words_of(one)}) for one, own in zip(rounds, owns, strict=True)]
        yield (
            f"Gain of feedback over that, {name}",
            f"{np.mean(hits) / SHOWN - np.mean(control):+.3f}",
        )


def main():
    arguments = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    arguments.add_argument("data", type=Path, help="the folder that holds the sets")
    data = arguments.parse_args().data
    with TemporaryDirectory() as folder, Library(folder) as library:
        rows = ade20k(library, data / "ade20k", library.look_all(data / "ade20k/queries.csv"))
        print_table("ade20k", ["Photos", "mAP", "Recall@30", "Precision"], rows)
        print_table("gallery", ["", ""], gallery(library, [*library.look_all(data / "gallery")]))


if __name__ == "__main__":
    main()
