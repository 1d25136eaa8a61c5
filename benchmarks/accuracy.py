"""The default method's accuracy, calibration and speed, beside votes and zero-shot.

uv run benchmarks/accuracy.py DATA --work DIR
"""

import numpy as np
from datasets import opened, parser, print_table

from tagkin.evaluation import COMMONEST, Simulation, measure, open_trial
from tagkin.evaluation.tables import interval, number
from tagkin.evaluation.trial import Pool

METHODS = ("blend", "votes", "zero-shot")
CUTS = (50, 200, 1000)
TARGETS = {
    "corel5k": {"P@5": 0.575, "F1": 0.59},
    "mirflickr": {"P@5": 0.26},
    "flickr8k": {"P@5": 0.755, "P@30": 0.315, "gain": 0.012},
}


def at_least(value, target):
    return "" if target is None else f">= {target:.3g} {'met' if value >= target else 'MISSED'}"


def at_most(value, target):
    return f"<= {target:.3g} {'met' if value <= target else 'MISSED'}"


def full_library(trial, targets):
    """Rows of a name, one cell a method and the baseline, and the verdict on the default."""
    results = [
        measure(trial, method, vocabulary="library", feedback=[Simulation()] * (method == "blend"))
        for method in (*METHODS, COMMONEST)
    ]
    blend = results[0]
    for name in ("P@5", "F1", "P@30"):
        figures = [(result.ranking | result.corel)[name] for result in results]
        yield name, *map(interval, figures), at_least(figures[0].value, targets.get(name))

    def alone(name, cell, verdict=""):
        return name, cell, *[""] * len(METHODS), verdict

    pooled = measure(trial, vocabulary="library", matching="pooled").ranking["P@5"]
    yield alone("P@5, variants pooled", interval(pooled))
    everyday = measure(trial)
    wide = everyday.ranking["P@5"]
    floor = blend.ranking["P@5"].value - 0.02
    yield alone("P@5, open vocabulary", interval(wide), at_least(wide.value, floor))

    for suffix, found in ("", blend.calibration), (", open vocabulary", everyday.calibration):
        yield alone(f"Calibration error{suffix}", number(found.error), at_most(found.error, 0.03))
        sure = f"{number(found.sure_right)} of {found.sure:,}"
        yield alone(f"Right at .8 or more{suffix}", sure, at_least(found.sure_right, 0.75))

    (second,) = blend.feedback
    yield alone("P@30 after feedback", interval(second.refined["MP"]))
    yield alone("P@30 of the next words", interval(second.control["MP"]))
    gain = second.gain
    yield alone("Gain over them", interval(gain), at_least(gain.value, targets.get("gain")))
    for name, times, limit in (
        ("Suggest", everyday.milliseconds, 15),
        ("Refine", second.milliseconds, 10),
    ):
        yield alone(f"{name}, median ms", f"{times.median:.1f}", at_most(times.median, limit))


def cut_libraries(library, photos):
    ids = np.random.default_rng(0).permutation(library.workspace.collection().snapshot.voter_ids)
    for size in (size for size in CUTS if size < len(ids)):
        pool = Pool(library, ids[:size])
        with pool.library_of(range(size)) as cut, open_trial(cut, photos) as trial:
            figures = [
                measure(trial, method, n=5, vocabulary="library").ranking["P@5"]
                for method in (*METHODS, COMMONEST)
            ]
        floor = max(figure.value for figure in figures[1 : len(METHODS)])
        yield f"P@5, {size:,} photos", *map(interval, figures), at_least(figures[0].value, floor)


def main(argv=None):
    options = parser(__doc__)
    options.add_argument("--no-cuts", action="store_true", help="skip the smaller libraries")
    arguments = options.parse_args(argv)
    for name in arguments.sets:
        with opened(arguments, name) as (library, photos):
            with open_trial(library, photos) as trial:
                rows = [*full_library(trial, TARGETS.get(name, {}))]
            rows += [] if arguments.no_cuts else cut_libraries(library, photos)
            title = f"{name}: {library.info()['keyworded']:,} photos, {len(trial.cases)} queries"
        print_table(title, ["", *METHODS, COMMONEST, "Target"], rows)
        print("", *trial.notes, sep="\n")


if __name__ == "__main__":
    main()
