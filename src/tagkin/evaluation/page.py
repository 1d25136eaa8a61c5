"""A report as one HTML file with the papers' plots, which loads nothing and runs no script."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from importlib.resources import files
from math import inf, isnan
from xml.etree.ElementTree import Element, tostring

from tagkin.evaluation import tables
from tagkin.evaluation.measurement import FeedbackResult, Figures, Result
from tagkin.evaluation.plots import Series, add, bars, lines
from tagkin.evaluation.report import Report
from tagkin.evaluation.simulation import Simulation

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_BRACKETS = re.compile(r"(.*\d) (\(-?[\d.]+, -?[\d.]+\))")
_LONG_TABLE = 16  # rows; a longer one starts folded
_AXES = {
    "positive": "right words ticked",
    "negative": "wrong words struck out",
    "candidates": "candidates",
    "neighbours": "neighbours",
}
_FEWEST = 5  # words in a bin that is plotted
_CONTROL = 8  # the grey of the style sheet


def as_html(report: Report) -> str:
    page = Element("html", lang="en")
    head = add(page, "head")
    add(head, "meta", charset="utf-8")
    add(head, "meta", http_equiv="Content-Security-Policy", content=_POLICY)
    add(head, "meta", name="viewport", content="width=device-width, initial-scale=1")
    add(head, "title", "tagkin evaluation")
    add(head, "style", (files("tagkin.evaluation") / "page.css").read_text("utf-8"))
    main = add(add(page, "body"), "main")
    add(main, "h1", "tagkin evaluation")
    results = [*report.methods.values()]
    right = 5 * results[0].ranking["P@5"].value
    lead = f"With {results[0].method}, {right:.1f} of a photo's first five words are right."
    add(main, "p", lead, class_="lead")
    for line in tables.summary(report):
        add(main, "p", line, class_="faint")

    _section(main, tables.ranking(results), ())
    _section(main, tables.corel(results), _ranking_plots(results))
    if plots := [*_by_keyword_plots(results)]:
        add(main, "h2", "By keyword")
        add(main, "p", "From the commonest keyword to a rare one.", class_="faint")
        add(main, "div", class_="plots").extend(plots)
    _section(main, tables.scores(results), _scores_plots(results))
    refined = [result for result in results if result.feedback]
    if refined:
        plots = [plot for result in refined for plot in _feedback_plots(result)]
        _section(main, tables.feedback(refined), plots)
    return "<!doctype html>\n" + tostring(page, "unicode", method="html")


def _section(main: Element, table: tables.ReportTable, plots: Iterable[Element]) -> None:
    add(main, "h2", table.title)
    add(main, "p", table.caption, class_="faint")
    holder = main
    if len(table.rows) > _LONG_TABLE:
        holder = add(main, "details")
        add(holder, "summary", "All figures")
    grid = add(add(holder, "div", class_="scroll"), "table")
    header = add(grid, "tr")
    for name in table.header:
        add(header, "th", name, scope="col")
    for name, *cells in table.rows:
        row = add(grid, "tr", class_="faint" if name.startswith(" ") else "")
        add(row, "th", name, scope="row")
        for text in cells:
            parts = _BRACKETS.fullmatch(text)
            cell = add(row, "td", f"{parts[1]} " if parts else text)
            if parts:
                add(cell, "small", parts[2])
    add(main, "div", class_="plots").extend([*plots])


def _ranking_plots(results: list[Result]) -> Iterator[Element]:
    names = [name for name in results[0].ranking if not name.endswith("upper")]
    yield _intervals("Ranking", names, {one.method: one.ranking for one in results})
    names = ["precision", "recall", "F1"]
    yield _intervals("Corel protocol", names, {one.method: one.corel for one in results})


def _by_keyword_plots(results: list[Result]) -> Iterator[Element]:
    labels = [(one.keyword, f"{one.queries} photos") for one in results[0].keywords]
    for name in ("S@1", "P@5") if labels else ():
        series = [
            Series(one.method, {at: k.ranking[name] for at, k in enumerate(one.keywords)}, colour)
            for colour, one in enumerate(results)
        ]
        yield bars(f"{name} on the photos that carry a keyword", labels, series)


def _scores_plots(results: list[Result]) -> Iterator[Element]:
    series = [
        Series(one.method, {b.score: b.right for b in found.bins if b.words >= _FEWEST}, colour)
        for colour, one in enumerate(results)
        if (found := one.calibration)
    ]
    ideal = Series("true probabilities", {0: 0, 1: 1}, _CONTROL, dashed=True)
    ticks = {step / 5: f"{step / 5:g}" for step in range(6)}
    yield lines("Share of words that are right, by score", "score", ticks, [*series, ideal])
    times = [
        Series(one.method, {0: one.milliseconds.median, 1: one.milliseconds.p95}, colour)
        for colour, one in enumerate(results)
    ]
    yield bars("Milliseconds a photo", [("median", ""), ("95% within", "")], times)


def _feedback_plots(result: Result) -> Iterator[Element]:
    """A curve for each parameter that was varied, or else bars."""
    curves = [figure for axis in _AXES for figure in _curves(result, axis)]
    yield from curves
    for one in () if curves else result.feedback:
        rounds = {"next words": one.control, "refined": one.refined}
        yield _intervals(f"{result.method}: {one.simulation}", ["MP", "MP-new"], rounds)


def _intervals(title: str, names: list[str], figures: dict[str, Figures]) -> Element:
    series = []
    for colour, (name, some) in enumerate(figures.items()):
        known = {at: some[key] for at, key in enumerate(names) if not isnan(some[key].low)}
        points = {float(at): figure.value for at, figure in known.items()}
        spans = {float(at): (figure.low, figure.high) for at, figure in known.items()}
        series.append(Series(name, points, colour, spans=spans))
    return bars(title, [(name, "") for name in names], series)


def _curves(result: Result, axis: str) -> Iterator[Element]:
    groups: dict[str, dict[float, FeedbackResult]] = defaultdict(dict)
    for one in result.feedback:
        value, rest = _apart(one.simulation, axis)
        if value is not None:
            groups[rest][value] = one
    groups = {name: group for name, group in groups.items() if len(group) > 2}
    if not groups:
        return
    values = sorted({value for group in groups.values() for value in group})
    place = {value: float(position) for position, value in enumerate(values)}
    ticks = {place[value]: "all" if value == inf else str(value) for value in values}
    refined, control, times = [], [], []
    for colour, (name, group) in enumerate(groups.items()):
        at = {place[value]: one for value, one in group.items()}
        refined.append(Series(name, {x: r.refined["MP"].value for x, r in at.items()}, colour))
        times.append(Series(name, {x: r.milliseconds.median for x, r in at.items()}, colour))
        points = {x: r.control["MP"].value for x, r in at.items()}
        control.append(Series(f"next words after {name}", points, colour, dashed=True))
    if all(one.points == control[0].points for one in control):
        control = [Series("next words", control[0].points, _CONTROL, dashed=True)]
    yield lines(f"{result.method}: MP by {_AXES[axis]}", _AXES[axis], ticks, refined + control)
    if axis == "candidates":
        yield lines(f"{result.method}: milliseconds to refine", _AXES[axis], ticks, times)


def _apart(simulation: Simulation, axis: str) -> tuple[float | None, str]:
    """One parameter's value, and a name for all the others."""
    if axis not in ("positive", "negative"):
        others = {name: value for name, value in simulation.options.items() if name != axis}
        return simulation.options.get(axis), str(replace(simulation, options=others))
    count, sign = (simulation.positive, "+") if axis == "positive" else (simulation.negative, "-")
    rest = str(simulation).replace(f" {sign}{'all' if count is None else count}", "", 1)
    return inf if count is None else count, rest.replace(" -0", "")
