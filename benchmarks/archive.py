"""How well an archive's later photos are keyworded from its earlier ones.

The folder holds one owner's photos, with keywords and capture times in the files. They are put in
order of time and cut into fifths. Each of the last three fifths is keyworded from all before it,
without its own keywords or titles, and a word is right only if the owner gave it.
"""

import argparse
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from datasets import print_table

from tagkin import Failure, Library
from tagkin.evaluation import measure, open_trial
from tagkin.records import Record

MEASURES = ("P@5", "P@10", "P@30")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="the folder of photos")
    parser.add_argument("--fifths", nargs="+", type=int, default=[3, 4, 5], choices=range(2, 6))
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder, Library(folder) as library:
        photos = [p for p in library.look_all(arguments.data) if not isinstance(p, Failure)]
        photos = [p for p in photos if p.metadata.taken is not None and p.metadata.keywords]
        photos.sort(key=lambda photo: photo.metadata.taken)
        rows, figures = [], []
        for fifth in sorted(arguments.fifths):
            start, end = (len(photos) * cut // 5 for cut in (fifth - 1, fifth))
            library.add(
                Record(p.file, p.name, listed=p.metadata, vector=p.vector) for p in photos[:start]
            )
            with open_trial(library, photos[start:end]) as trial:
                result = measure(trial)
            figures.append([result.ranking[name].value for name in MEASURES])
            rows.append([fifth, start, end - start, *(f"{value:.3f}" for value in figures[-1])])
    means = (f"{fmean(column):.3f}" for column in zip(*figures, strict=True))
    header = ["Fifth", "Earlier photos", "Queries", *MEASURES]
    print_table("Later photos", header, [*rows, ["mean", "", "", *means]])


if __name__ == "__main__":
    main()
