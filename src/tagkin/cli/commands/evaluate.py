from __future__ import annotations

import json
import os
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from tagkin.cli.common import LibraryOption, VocabularyOption, flag, opened, option, repeatable
from tagkin.cli.console import counted, finish, name_failures, printable, say, warn
from tagkin.errors import TagkinError

if TYPE_CHECKING:
    from tagkin.evaluation import Report, Simulation

_FEEDBACK = "Simulated feedback"
_FORMATS = {".txt": "table", ".json": "json", ".html": "html", ".htm": "html"}


def evaluate(
    queries: Annotated[
        str | None,
        typer.Argument(help="A manifest or folder of keyworded photos. Default: hold some out."),
    ] = None,
    method: Annotated[
        list[str] | None, repeatable("NAME", "Default: blend, votes and zero-shot.")
    ] = None,
    n: Annotated[int, typer.Option("-n", help="Keywords a photo.")] = 30,
    vocabulary: VocabularyOption = "open",
    raw: Annotated[bool, flag("--raw", "No pooling of variants, no filters.")] = False,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="Any option of `suggest`. Repeatable."),
    ] = None,
    matching: Annotated[
        Literal["exact", "pooled"], typer.Option(help="pooled: dogs is right for dog.")
    ] = "exact",
    sample: Annotated[
        int | None, typer.Option(help="Photos to ask about. Default: 500, or all of QUERIES.")
    ] = None,
    seed: Annotated[int, typer.Option(help="Another seed holds out other photos.")] = 0,
    split: Annotated[
        Literal["auto", "time", "random"],
        typer.Option(help="Which photos to hold out. auto: by time, if they have times."),
    ] = "auto",
    format: Annotated[
        Literal["table", "json", "html"] | None, typer.Option(help="Default: as -o ends, or table.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="FILE", help="Save the report.")
    ] = None,
    judgements: Annotated[
        list[Path] | None, repeatable("FILE.csv", "Grades: file, keyword, grade.")
    ] = None,
    unjudged: Annotated[Path | None, option("FILE.csv", "Export the words left to grade.")] = None,
    select: Annotated[
        list[str] | None, repeatable("first|last|random|all", "Which words.", _FEEDBACK)
    ] = None,
    positive: Annotated[
        list[str] | None, repeatable("N|all", "Right words to tick.", _FEEDBACK)
    ] = None,
    negative: Annotated[
        list[str] | None, repeatable("N|all", "Wrong words to strike out.", _FEEDBACK)
    ] = None,
    graded: Annotated[
        bool, flag("--graded", "Tick with the judgements' grades.", _FEEDBACK)
    ] = False,
    refine: Annotated[list[str] | None, repeatable("NAME", "As in `suggest`.", _FEEDBACK)] = None,
    candidates: Annotated[
        list[int] | None, repeatable("K", "Photos to rank again (k_cand).", _FEEDBACK)
    ] = None,
    neighbours: Annotated[
        list[int] | None,
        repeatable("K", "k_qn; several are compared in the second round.", _FEEDBACK),
    ] = None,
    sweep: Annotated[bool, flag("--sweep", "Vary each of these in turn. Slow.", _FEEDBACK)] = False,
    no_feedback: Annotated[bool, flag("--no-feedback", "Only the first round.", _FEEDBACK)] = False,
    library: LibraryOption = None,
) -> None:
    """Measure how good the suggestions are on photos whose keywords are known.

    Example: tagkin evaluate -o report.html
    Example: tagkin evaluate queries.csv --method blend --method votes --no-feedback
    """
    from tagkin import evaluation

    _check_outputs(output, unjudged, [queries or "", vocabulary, *(judgements or ())])
    options: dict[str, Any] = {"n": n, "vocabulary": vocabulary}
    options |= {"raw": True} if raw else {}
    options |= dict(map(_setting, settings or ()))
    if neighbours and len(neighbours) == 1:
        options["neighbours"], neighbours = neighbours[0], None
    if sweep and any((select, positive, negative, graded, candidates, neighbours)):
        raise TagkinError("--sweep chooses the feedback itself, and combines with --refine only.")
    second_rounds = _combinations(refine=refine, candidates=candidates, neighbours=neighbours)
    feedback = [
        simulation
        for second in (() if no_feedback else second_rounds)
        for simulation in (
            evaluation.table_one(**second)
            if sweep
            else _simulations(select, positive, negative, graded, second)
        )
    ]
    with opened(library) as keyworded:
        report = evaluation.evaluate(
            keyworded,
            queries,
            methods=method or (),
            feedback=feedback,
            matching=matching,
            judgements=judgements or (),
            sample=sample,
            seed=seed,
            split=split,
            **options,
        )
    name_failures(report.failures)
    shape = format or _FORMATS.get(output.suffix.lower() if output else "", "table")
    lines = _text(report, shape).split("\n")
    if output:
        try:
            output.write_text("\n".join(map(printable, lines)) + "\n", "utf-8", "backslashreplace")
        except OSError as error:
            raise TagkinError(f"Cannot write {output}: {error.strerror}.") from error
        warn(f"Wrote {output}.")
    else:
        say(*lines)
    if unjudged:
        warn(f"Wrote {counted(report.write_unjudged(unjudged), 'word')} to grade to {unjudged}.")
    finish(report.queries, len(report.failures))


def _check_outputs(output: Path | None, unjudged: Path | None, inputs: list[str | Path]) -> None:
    """Refuse unusable output files now, as the evaluation may take minutes."""
    for path in filter(None, (output, unjudged)):
        if not path.parent.is_dir():
            raise TagkinError(f"Cannot write {path}: there is no folder {path.parent}.")
        if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
            raise TagkinError(f"Cannot write {path}: it is a folder, or read-only.")
    if unjudged and (unjudged.exists() or unjudged == output):
        raise TagkinError(f"{unjudged} is taken, and may hold grades. Choose another name.")
    if output and output.is_file():
        is_input = any(os.path.exists(other) and output.samefile(other) for other in inputs)
        if is_input or output.suffix.lower() not in _FORMATS:
            raise TagkinError(f"{output} exists and is not a report. Choose another name.")


def _setting(text: str) -> tuple[str, Any]:
    from tagkin.library import Options

    name, _, written = text.partition("=")
    name = name.replace("-", "_")
    names = [name for name in vars(Options()) if name not in ("method", "ignore_existing")]
    if name not in names or not written:
        raise TagkinError(f"--set takes NAME=VALUE, not {text!r}. Names: {', '.join(names)}.")
    default = getattr(Options, name)
    if isinstance(default, tuple):
        parts = [part.strip() for part in written.split(",")]
        return name, tuple(map(_number, parts) if default else parts)
    return name, written if isinstance(default, str) else _number(written)


def _number(text: str) -> Any:
    """A number or a truth value if the text is one. `Options` refuses what does not fit."""
    with suppress(ValueError, RecursionError):
        return json.loads("0" * text.startswith(".") + text.lower())
    return text


def _combinations(**choices: list[Any] | None) -> list[dict[str, Any]]:
    given = {name: values for name, values in choices.items() if values}
    return [dict(zip(given, values, strict=True)) for values in product(*given.values())]


def _simulations(
    select: list[str] | None,
    positive: list[str] | None,
    negative: list[str] | None,
    graded: bool,
    second: dict[str, Any],
) -> list[Simulation]:
    """The simulated users. By default, one who ticks a few takes the first and rejects none."""
    from tagkin.evaluation import Simulation

    simulations = []
    for ticks in map(_count, positive or ["all"]):
        usual_select, usual_strikes = ("all", "all") if ticks is None else ("first", "0")
        for how, strikes in product(select or [usual_select], negative or [usual_strikes]):
            simulations.append(Simulation(how.lower(), ticks, _count(strikes), graded, second))
    return simulations


def _count(text: str) -> int | None:
    if text.lower() == "all":
        return None
    if not (text.isdecimal() and len(text) < 10):
        raise TagkinError(f"Expected a number of words or all, not {text!r}.")
    return int(text)


def _text(report: Report, format: str) -> str:
    from tagkin.evaluation import as_html, as_table

    if format == "json":
        return json.dumps(report.as_dict(), indent=2)
    return as_html(report) if format == "html" else as_table(report)
