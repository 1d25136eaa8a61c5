"""What holds for the arguments of every command, and its page of `--help`.

A page is plain text, with the docstring's "Example:" lines at the end.
"""

from __future__ import annotations

import gc
import glob
import os
import re
import sys
from functools import cache
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from tagkin.errors import TagkinError
from tagkin.gc_pause import gc_paused
from tagkin.textfiles import ENCODING_VARIABLE, declared_encoding

_EXAMPLE = re.compile(r"^\s*Example: (.*)$", re.MULTILINE)
_NEGATION = re.compile(r"-(?!-|h$|n\d*$).")
_TYPE_NAMES = {"<int>": "N", "<float>": "NUMBER", "<str>": "TEXT", "<path>": "PATH"}
SHELL_EXPANDS = sys.platform != "win32"  # whether wildcards and ~ arrive expanded
_MAY_BE_EMPTY = {"title", "description", "contact"}


class Overview(TyperGroup):
    """The page of `tagkin --help`, which lists the commands."""

    def format_help(self, ctx: Any, formatter: Any) -> None:
        summaries = [(name, page.get_short_help_str(200)) for name, page in self.commands.items()]
        _write_page(self, ctx, formatter, {"Commands": summaries})


def _write_page(
    command: Command | Overview,
    ctx: Any,
    formatter: Any,
    sections: dict[str, list[tuple[str, str]]],
) -> None:
    command.format_usage(ctx, formatter)
    formatter.write_paragraph()
    formatter.write_text(_EXAMPLE.sub("", command.help or "").strip())
    params: list[Any] = command.get_params(ctx)
    for param in params:
        if param.param_type_name == "argument":
            sections.setdefault("Arguments", []).append((_name(param), param.help or ""))
        else:
            sections.setdefault(param.rich_help_panel or "Options", []).append(_option(param, ctx))
    for title, rows in sections.items():
        with formatter.section(title):
            formatter.write_dl(rows, col_max=24)
    with formatter.section("Examples"):
        for example in _EXAMPLE.findall(command.help or ""):
            formatter.write(f"  {example}\n")  # not wrapped, so that it can be copied


def _name(argument: Any) -> str:
    name = argument.metavar or argument.name.upper()
    return f"{name}..." if argument.nargs == -1 else str(name)


def _option(option: Any, ctx: Any) -> tuple[str, str]:
    spelling, meaning = option.get_help_record(ctx)
    return re.sub("<.*>", lambda kind: _TYPE_NAMES.get(kind[0], kind[0][1:-1]), spelling), meaning


class Command(TyperCommand):
    """Takes --encoding, refuses empty arguments, and expands paths where the shell does not."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        shared = typer.Typer(add_completion=False)
        shared.command()(_shared_options)
        self.params += typer.main.get_command(shared).params

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        arguments = (param for param in self.params if param.param_type_name == "argument")
        return ["[OPTIONS]", *(_name(p) if p.required else f"[{_name(p)}]" for p in arguments)]

    def format_help(self, ctx: Any, formatter: Any) -> None:
        _write_page(self, ctx, formatter, {})

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if ctx.resilient_parsing:  # only completing
            return super().parse_args(ctx, args)
        if not SHELL_EXPANDS:
            args = [*map(_with_home, args)]
        if self.name == "search":
            args = self._with_negations(args)
        self._refuse_empty(self.make_parser(ctx).parse_args([*args])[0])
        rest = super().parse_args(ctx, args)
        for param in self.params:
            lists_paths = param.nargs == -1 and "WORD" not in (param.metavar or "")
            if lists_paths and not SHELL_EXPANDS and ctx.params.get(param.name):
                ctx.params[param.name] = [m for p in ctx.params[param.name] for m in _matches(p)]
        return rest

    def invoke(self, ctx: Any) -> Any:
        _import_library()
        return super().invoke(ctx)

    def _with_negations(self, args: list[str]) -> list[str]:
        """`-night` is part of a query, and not `-n ight`. A space before it tells the parser so."""
        options = {name for param in self.params for name in param.opts if name[0] == "-"}
        flags = {name for p in self.params if getattr(p, "is_flag", False) for name in p.opts}
        for arg in args if "--" not in args else ():
            if f"-{arg}" in options:
                raise TagkinError(f"Write -{arg} for the option, or NOT {arg[1:]} for the word.")
        return [
            f" {arg}" if _NEGATION.match(arg) and before not in options - flags else arg
            for before, arg in zip(["", *args], args, strict=False)
        ]

    def _refuse_empty(self, given: dict[str, Any]) -> None:
        """As a path, an unset shell variable would stand for the current folder."""
        for param in self.params:
            value = given.get(param.name or "")
            values = value if isinstance(value, list | tuple) else [value]
            is_blank = any(isinstance(text, str) and not text.strip() for text in values)
            if is_blank and param.name not in _MAY_BE_EMPTY:
                name = param.opts[-1] if param.param_type_name == "option" else "An argument"
                raise TagkinError(f"{name} is empty, so nothing was done.")


@cache
@gc_paused()
def _import_library() -> None:
    """Modules live as long as the process, so the search for garbage can leave them out."""
    import_module("tagkin.library")
    gc.freeze()


def _declare_encoding(ctx: typer.Context, name: str | None) -> None:
    """Through the environment, which threads and any worker processes share."""
    if name and not ctx.resilient_parsing:
        before = os.getenv(ENCODING_VARIABLE, "")
        ctx.find_root().call_on_close(lambda: os.environ.update({ENCODING_VARIABLE: before}))
        os.environ[ENCODING_VARIABLE] = name
    declared_encoding()


def _shared_options(
    encoding: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="The code page of text that is not Unicode, such as cp1251, gbk or shift_jis.",
            callback=_declare_encoding,
            expose_value=False,
        ),
    ] = None,
) -> None:
    """Every command has these options, and none is passed their values."""


def _with_home(text: str) -> str:
    return os.path.expanduser(text) if text[:2] in ("~", "~/", "~\\") else text


def _matches(path: str) -> list[str]:
    """As in Windows' own commands, only * and ? are wild: `IMG[1].jpg` is not `IMG1.jpg`."""
    return sorted(glob.glob(path.replace("[", "[[]"))) or [path]
