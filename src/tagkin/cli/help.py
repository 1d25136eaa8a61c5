"""The pages of `--help`: plain text, with the docstring's "Example:" lines at the end."""

from __future__ import annotations

import re
from typing import Any

from typer.core import TyperCommand, TyperGroup

_EXAMPLE = re.compile(r"^\s*Example: (.*)$", re.MULTILINE)
_TYPE_NAMES = {"<int>": "N", "<float>": "NUMBER", "<str>": "TEXT", "<path>": "PATH"}


class Page(TyperCommand):
    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        arguments = (param for param in self.params if param.param_type_name == "argument")
        return ["[OPTIONS]", *(_name(p) if p.required else f"[{_name(p)}]" for p in arguments)]

    def format_help(self, ctx: Any, formatter: Any) -> None:
        _write_page(self, ctx, formatter, {})


class Overview(TyperGroup):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        summaries = [(name, page.get_short_help_str(200)) for name, page in self.commands.items()]
        _write_page(self, ctx, formatter, {"Commands": summaries})


def _write_page(
    command: Page | Overview, ctx: Any, formatter: Any, sections: dict[str, list[tuple[str, str]]]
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
