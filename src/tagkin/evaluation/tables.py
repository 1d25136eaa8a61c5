"""A report as tables of text, which the terminal and the page both show."""

import math
from dataclasses import dataclass
from textwrap import fill

from tagkin.evaluation.measurement import Figures, Result
from tagkin.evaluation.metrics import SURE, Estimate
from tagkin.evaluation.report import Report

_FEEDBACK = ("MP", "MP-new", "RW-lost", "RW-gained")
_WIDTH = 100


@dataclass(frozen=True)
class ReportTable:
    title: str
    caption: str
    header: list[str]
    rows: list[list[str]]


def number(value: float, sign: str = "") -> str:
    if math.isnan(value):
        return "-"
    text = f"{value:{sign}.3f}"
    return text.replace("0.", ".", 1) if abs(value) < 1 else f"{value:{sign}.2f}"


def interval(figure: Estimate, sign: str = "") -> str:
    """The value, then its interval in brackets."""
    if math.isnan(figure.low):
        return "-" if math.isnan(figure.value) else f"{figure.value:,.0f}"
    return f"{number(figure.value, sign)} ({number(figure.low)}, {number(figure.high)})"


def summary(report: Report) -> list[str]:
    options = ", ".join(f"{name} {value}" for name, value in report.options.items())
    return [
        f"Queries: {report.queries:,}. Keyworded photos in the library: {report.photos:,}. "
        f"Encoder: {report.encoder}. Matching: {report.matching}. Options: {options}.",
        *report.notes,
        "A word that a photo does not carry counts as wrong unless it has been graded, so these "
        "figures are lower bounds. Brackets hold 95% bootstrap intervals.",
    ]


def ranking(results: list[Result]) -> ReportTable:
    caption = (
        "MRR: 1 over the rank of the first right word. S@1: the first word is right. "
        "P@k: the share of the first k that are. The baseline, commonest, always answers the "
        "library's commonest words."
    )
    return _by_method("Ranking", caption, {one.method: one.ranking for one in results})


def corel(results: list[Result]) -> ReportTable:
    caption = (
        "Five words a photo, averaged word by word, so that rare words count as much as common "
        "ones. N+: words with at least one hit."
    )
    return _by_method("Corel protocol", caption, {one.method: one.corel for one in results})


def scores(results: list[Result]) -> ReportTable:
    rows = []
    for result in results:
        cells = ["-"] * 3
        if found := result.calibration:
            cells = [number(found.error), f"{found.sure:,}", number(found.sure_right)]
        times = result.milliseconds
        rows.append([result.method, *cells, f"{times.median:.1f}", f"{times.p95:.1f}"])
    return ReportTable(
        "Scores and times",
        "Error: how far a score is from the chance of being right. Times start from the vector.",
        ["method", "error", f"scored >= {SURE}", "of those right", "median ms", "95% ms"],
        rows,
    )


def feedback(results: list[Result]) -> ReportTable:
    rows = []
    for result in results:
        for one in result.feedback:
            gain, time = interval(one.gain, "+"), f"{one.milliseconds.median:.1f}"
            rows.append([f"{result.method}: {one.simulation}", *_bounds(one.refined), gain, time])
            rows.append(["  next words", *_bounds(one.control), "", ""])
    return ReportTable(
        "Feedback",
        "A simulated user ticks right words (+) and strikes out wrong ones (-). MP: the share "
        "right afterwards. MP-new: the same, less the ticked words. RW: right words. The control "
        "only shows the next words, and the gain is MP over it.",
        ["", *_FEEDBACK, "gain", "median ms"],
        rows,
    )


def as_table(report: Report) -> str:
    """The report for a terminal."""
    results = [*report.methods.values()]
    lines = [fill(line, _WIDTH) for line in summary(report)]
    for table in (make(results) for make in (ranking, corel, scores, feedback)):
        if table.rows:
            rows = [table.header, *table.rows]
            widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
            lines += ["", fill(f"{table.title}. {table.caption}", _WIDTH), ""]
            lines += ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return "\n".join(lines)


def _by_method(title: str, caption: str, figures: dict[str, Figures]) -> ReportTable:
    """Measures go down and methods across, since there may be ten measures."""
    names = next(iter(figures.values()))
    rows = [[name, *(interval(some[name]) for some in figures.values())] for name in names]
    return ReportTable(title, caption, ["", *figures], rows)


def _bounds(figures: Figures) -> list[str]:
    return [
        " to ".join(number(figures[key].value) for key in (name, f"{name} upper") if key in figures)
        for name in _FEEDBACK
    ]
