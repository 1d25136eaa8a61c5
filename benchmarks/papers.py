"""The counterparts of both papers' tables and figures. The methods run raw, as in the papers.

uv run benchmarks/papers.py DATA --work DIR
"""

import csv
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

from datasets import evenly, opened, parser, print_table, trial_of

from tagkin import Library
from tagkin.evaluation import COMMONEST, Simulation, measure, open_trial
from tagkin.evaluation.simulation import CANDIDATES, NEIGHBOURS, SELECTIONS, SIZES
from tagkin.evaluation.tables import interval, number
from tagkin.evaluation.trial import Pool
from tagkin.evaluation.truth import Truth
from tagkin.ranking.methods import METHODS
from tagkin.records import Record
from tagkin.vocabulary import identity

RAW = {"raw": True, "vocabulary": "library"}
FIVE_WORDS = RAW | {"n": 5, "refine": "none"}  # so no candidates are fetched for a second round
ENCODERS = {"classic": "classic", "SigLIP 2": None}

BASELINES = ("annosearch", "prominence", "if-ikf")
PRINTED = {"method": "consistency", "semantic": "sum"}
HSIEH = {name: {"method": name} for name in (COMMONEST, *BASELINES)} | {
    "consistency, as printed": PRINTED,
    "as printed, no expansion": PRINTED | {"expansion": 0},
    "rel_v alone": PRINTED | {"expansion": 0, "related": 0},
    "consistency, default": {"method": "consistency"},
    "conceptrank": {"method": "conceptrank"},
}

REFINERS = {name: {"refine": name} for name in ("visual-first", "text-first", "text2vis")}
TEXT_TOWER = {"text2vis, text tower": {"refine": "text2vis", "mapping": "text"}}
MODES = {
    f"text2vis, {mode}": {"refine": "text2vis", "text2vis": mode}
    for mode in ("words", "average", "minimum", "maximum")
}
SPLITS = [(2, 0), (1, 1), (0, 2), (6, 0), (3, 3), (0, 6)]  # of right and wrong words
SWEPT_QUERIES = 100


def hsieh(arguments):
    """Their Table 1 and Figs. 5 and 6. Related tags come from the offline source."""
    for name in arguments.sets:
        for label, encoder in ENCODERS.items():
            with trial_of(arguments, name, encoder) as trial:
                results = {row: measure(trial, **FIVE_WORDS, **how) for row, how in HSIEH.items()}
            title = f"{name}, {label}, {len(trial.cases)} queries, offline related tags"
            _print_ranking(f"Table 1: {title}", results)
            _print_keywords(f"Figs. 5 and 6, S@1 / P@5: {title}", results)


def _print_ranking(title, results):
    p5 = {row: result.ranking["P@5"] for row, result in results.items()}
    best = max(BASELINES, key=lambda row: p5[row].value)
    header = ["", "MRR", "S@1", "P@5", "N+", f"P@5 over {best}", f"P@5 over {COMMONEST}"]
    rows = (
        [
            row,
            *(number(figure.value) for figure in result.ranking.values()),
            interval(result.corel["N+"]),
            *(interval(p5[row] - p5[other], "+") for other in (best, COMMONEST)),
        ]
        for row, result in results.items()
    )
    print_table(title, header, rows)


def _print_keywords(title, results):
    header = [f"{one.keyword} ({one.queries})" for one in results[COMMONEST].keywords]
    rows = (
        [row, *(" / ".join(map(number, one.ranking.values())) for one in results[row].keywords)]
        for row in (*BASELINES, "consistency, as printed", "consistency, default")
    )
    print_table(title, ["", *header], rows)


def budikova(arguments):
    """Their Table II: every word of ConceptRank's first 30 is judged."""
    ways = {"no new search": {"refine": "none"}} | REFINERS | TEXT_TOWER
    for name in arguments.sets:
        with trial_of(arguments, name) as trial:
            feedback = [Simulation(options=options) for options in ways.values()]
            result = measure(trial, "conceptrank", feedback=feedback, **RAW)
        found = dict(zip(ways, result.feedback, strict=True))
        leader = found["visual-first"]
        rows = [
            ["first round", number(result.ranking["P@30"].value), *[""] * 6],
            ["next words", *(number(one.value) for one in leader.control.values()), *[""] * 3],
        ]
        rows += [
            [
                way,
                *(number(figure.value) for figure in one.refined.values()),
                interval(one.gain, "+"),
                interval(one.refined["MP"] - leader.refined["MP"], "+"),
                f"{one.milliseconds.median:.1f}",
            ]
            for way, one in found.items()
        ]
        header = ["", *leader.refined, "MP over next words", "MP over visual-first", "ms"]
        print_table(f"Table II: {name}, {len(trial.cases)} queries, lower bounds", header, rows)


def sweep(arguments):
    """Their Table I one parameter at a time, and Figs. 4 to 9."""
    with (
        opened(arguments, arguments.sets[-1]) as (library, photos),
        open_trial(library, evenly(photos, SWEPT_QUERIES)) as trial,
    ):
        tables = [*_sweep_tables()]
        wanted = [one for _, _, rows in tables for row in rows.values() for one in row]
        feedback = [*{str(one): one for one in wanted}.values()]
        result = measure(trial, "conceptrank", feedback=feedback, **RAW)
        found = {str(one.simulation): one for one in result.feedback}
        print(
            f"\nSweep: {arguments.sets[-1]}, {len(trial.cases)} queries, {len(feedback)} settings. "
            f"First round: {number(result.ranking['P@30'].value)}. Cells: MP (over next words)."
        )
        for title, header, rows in tables:
            cells = ([name, *(_cell(found[str(one)]) for one in row)] for name, row in rows.items())
            print_table(title, ["", *header], cells)
        _print_refining_times(trial)


def _sweep_tables():
    """Titles, headers and rows of simulations."""

    def ticking(select, options):
        some = [Simulation(select, size, 0, options=options) for size in SIZES]
        return [*some, Simulation(negative=0, options=options)]

    def each_way(row):
        return {way: row(options) for way, options in REFINERS.items()}

    rows = {
        f"{way}, {select}": ticking(select, options)
        for way, options in REFINERS.items()
        for select in SELECTIONS[:3]
    }
    yield "Figs. 4 and 7: right words ticked", [*SIZES, "all"], rows
    rows = {way: ticking("last", options) for way, options in (MODES | TEXT_TOWER).items()}
    yield "Fig. 8: Text2Vis's other modes, by right words ticked (last)", [*SIZES, "all"], rows
    rows = each_way(lambda how: [Simulation(negative=n, options=how) for n in (0, *SIZES, None)])
    yield "Wrong words struck out, with all right ones ticked", [0, *SIZES, "all"], rows
    rows = each_way(lambda how: [Simulation("last", *split, options=how) for split in SPLITS])
    yield "Fig. 5: feedback of one size (last)", [f"+{p} -{n}" for p, n in SPLITS], rows
    rows = each_way(
        lambda how: [Simulation(graded=graded, options=how) for graded in (False, True)]
    )
    yield "Grades (the same where, as here, every grade is 0 or 1)", ["binary", "graded"], rows
    for name, sizes in ("candidates", CANDIDATES), ("neighbours", NEIGHBOURS):
        yield (
            f"By {name}",
            sizes,
            {way: _varying(name, sizes, how) for way, how in REFINERS.items()},
        )
    rows = {
        k: _varying("candidates", CANDIDATES, REFINERS["visual-first"] | {"neighbours": k})
        for k in NEIGHBOURS
    }
    yield "Fig. 6: visual-first, neighbours down and candidates across", CANDIDATES, rows


def _varying(name, sizes, options):
    return [Simulation(options=options | {name: size}) for size in sizes]


def _cell(result):
    return f"{number(result.refined['MP'].value)} ({number(result.gain.value, '+')})"


def _print_refining_times(trial):
    rows = []
    for way, options in REFINERS.items():
        times = [
            _second_round(trial, RAW | options | {"method": "conceptrank", "candidates": count})
            for count in CANDIDATES
        ]
        rows.append([way, *(f"{cached:.1f} / {uncached:.1f}" for _, cached, uncached in times)])
    print_table("Fig. 9: median ms by candidates, cached / uncached", ["", *CANDIDATES], rows)


def _second_round(trial, options):
    """Median ms of the first round, of refining it, and of a second round that starts afresh."""
    rounds = []
    for library, query in evenly(trial.cases, 30):
        first, opening = _timed(library.suggest, query.blind, **options)
        shown = [entry.keyword for entry in first]
        grades = Simulation().judge(shown, Truth(query, [], identity), "").grades
        _, cached = _timed(first.refine, grades)
        _, uncached = _timed(library.suggest, query.blind, accept=grades, **options)
        rounds.append((opening, cached, uncached))
    return [*map(median, zip(*rounds, strict=True))]


def _timed(call, *arguments, **options):
    started = perf_counter()
    return call(*arguments, **options), 1000 * (perf_counter() - started)


def times(arguments):
    """Every method, warm, on a set's photos and queries together: mirflickr has about 5,000."""
    name = "mirflickr" if "mirflickr" in arguments.sets else arguments.sets[0]
    for label, encoder in ENCODERS.items():
        with (
            opened(arguments, name, encoder) as (library, photos),
            open_trial(library, photos) as trial,
        ):
            pool = Pool(library, library.keyworded().ids)
            with pool.library_of(range(len(pool))) as whole:
                whole.add(
                    Record(p.file, p.name, listed=p.metadata, vector=p.vector) for p in photos
                )
                trial.cases = [(whole, query) for query in trial.queries]
                rows = [
                    [method, *(f"{ms:.1f}" for ms in _second_round(trial, {"method": method})[:2])]
                    for method in METHODS
                    if method != "zero-shot" or library.encoder.reads_words
                ]
                title = f"Median ms at {whole.info()['photos']:,} photos: {name}, {label}"
        print_table(title, ["", "suggest", "refine"], rows)


def speed(arguments):
    """The classic encoder, from files to stored vectors."""
    folder = arguments.data / arguments.sets[0]
    with (folder / "library.csv").open(encoding="utf-8") as manifest:
        files = evenly([folder / row["file"] for row in csv.DictReader(manifest)], 500)
    with TemporaryDirectory() as scratch, Library(scratch, encoder="classic") as library:
        processor = process_time()
        report, milliseconds = _timed(library.add, files)
        processor = 1000 * (process_time() - processor) / report.encoded
    row = [report.encoded, f"{1000 * report.encoded / milliseconds:.1f}", f"{processor:.1f}"]
    header = ["photos", "photos/s", "processor ms a photo"]
    print_table(f"Classic descriptors: {arguments.sets[0]}", header, [row])


def main(argv=None):
    parts = {part.__name__: part for part in (hsieh, budikova, sweep, times, speed)}
    options = parser(__doc__)
    options.add_argument("--parts", nargs="+", choices=parts, default=parts)
    arguments = options.parse_args(argv)
    for name in arguments.parts:
        processor = process_time()
        _, milliseconds = _timed(parts[name], arguments)
        processor = process_time() - processor
        print(
            f"\n{name} took {milliseconds / 1000:.0f} s, and {processor:.0f} s of processor time."
        )


if __name__ == "__main__":
    main()
