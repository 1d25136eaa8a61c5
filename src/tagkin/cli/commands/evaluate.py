from __future__ import annotations

import json
import os
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from tagkin.cli.common import LibraryOption, VocabularyOption, opened
from tagkin.cli.console import counted, finish, name_failures, printable, say, warn
from tagkin.errors import TagkinError

if TYPE_CHECKING:
    from tagkin.evaluation import Report, Simulation

_FORMATS = {".txt": "table", ".json": "json", ".html": "html", ".htm": "html"}


def _listing(metavar: str, help: str, panel: str | None = "Simulated feedback") -> Any:
    return typer.Option(metavar=metavar, help=f"{help} Repeatable.", rich_help_panel=panel)


def _flag(name: str, help: str) -> Any:
    return typer.Option(name, help=help, rich_help_panel="Simulated feedback")


def command(
    queries: Annotated[
        str | None,
        typer.Argument(help="A manifest or folder of keyworded photos. Default: hold some out."),
    ] = None,
    method: Annotated[
        list[str] | None, _listing("NAME", "Default: blend, votes and zero-shot.", None)
    ] = None,
    n: Annotated[int, typer.Option("-n", help="Keywords a photo.")] = 30,
    vocabulary: VocabularyOption = "open",
    raw: Annotated[bool, typer.Option("--raw", help="No pooling of variants, no filters.")] = False,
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
    format: Annotated[
        Literal["table", "json", "html"] | None, typer.Option(help="Default: as -o ends, or table.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="FILE", help="Save the report.")
    ] = None,
    judgements: Annotated[
        list[Path] | None, _listing("FILE.csv", "Grades: file, keyword, grade.", None)
    ] = None,
    unjudged: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="Export the words left to grade.")
    ] = None,
    select: Annotated[list[str] | None, _listing("first|last|random|all", "Which words.")] = None,
    positive: Annotated[list[str] | None, _listing("N|all", "Right words to tick.")] = None,
    negative: Annotated[list[str] | None, _listing("N|all", "Wrong words to strike out.")] = None,
    graded: Annotated[bool, _flag("--graded", "Tick with the judgements' grades.")] = False,
    refine: Annotated[list[str] | None, _listing("NAME", "As in `suggest`.")] = None,
    candidates: Annotated[list[int] | None, _listing("K", "Photos to rank again (k_cand).")] = None,
    neighbours: Annotated[
        list[int] | None, _listing("K", "k_qn; several are compared in the second round.")
    ] = None,
    sweep: Annotated[bool, _flag("--sweep", "Vary each of these in turn. Slow.")] = False,
    no_feedback: Annotated[bool, _flag("--no-feedback", "Only the first round.")] = False,
    library: LibraryOption = None,
) -> None:
    """Measure how good the suggestions are on photos whose keywords are known.

    Example: tagkin evaluate -o report.html
    Example: tagkin evaluate queries.csv --method blend --method votes --no-feedback
    """
    from tagkin.evaluation import evaluate, table_one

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
            table_one(**second) if sweep else _users(select, positive, negative, graded, second)
        )
    ]
    with opened(library) as keyworded:
        report = evaluate(
            keyworded,
            queries,
            methods=method or (),
            feedback=feedback,
            matching=matching,
            judgements=judgements or (),
            sample=sample,
            seed=seed,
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
    """Before the evaluation, which may take minutes."""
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


def _users(
    select: list[str] | None,
    positive: list[str] | None,
    negative: list[str] | None,
    graded: bool,
    second: dict[str, Any],
) -> list[Simulation]:
    """Someone who ticks only a few words takes the first ones, and strikes out none."""
    from tagkin.evaluation import Simulation

    users = []
    for ticks in map(_count, positive or ["all"]):
        usual_select, usual_strikes = ("all", "all") if ticks is None else ("first", "0")
        for how, strikes in product(select or [usual_select], negative or [usual_strikes]):
            users.append(Simulation(how.lower(), ticks, _count(strikes), graded, second))
    return users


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
