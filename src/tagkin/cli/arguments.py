"""What holds for the arguments of every command."""

from __future__ import annotations

import glob
import os
import sys
from typing import Any

from tagkin.cli.help import Page
from tagkin.errors import TagkinError

_SHELL_EXPANDS = sys.platform != "win32"
_MAY_BE_EMPTY = {"title", "description", "contact"}


class Command(Page):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if ctx.resilient_parsing:  # only completing
            return super().parse_args(ctx, args)
        if not _SHELL_EXPANDS:
            args = [*map(_with_home, args)]
        self._refuse_empty(self.make_parser(ctx).parse_args([*args])[0])
        rest = super().parse_args(ctx, args)
        for param in self.params:
            lists_paths = param.nargs == -1 and "WORD" not in (param.metavar or "")
            if lists_paths and not _SHELL_EXPANDS and ctx.params.get(param.name):
                ctx.params[param.name] = [m for p in ctx.params[param.name] for m in _matches(p)]
        return rest

    def _refuse_empty(self, given: dict[str, Any]) -> None:
        """As a path, an unset shell variable would stand for the current folder."""
        for param in self.params:
            value = given.get(param.name or "")
            values = value if isinstance(value, list | tuple) else [value]
            is_blank = any(isinstance(text, str) and not text.strip() for text in values)
            if is_blank and param.name not in _MAY_BE_EMPTY:
                name = param.opts[-1] if param.param_type_name == "option" else "An argument"
                raise TagkinError(f"{name} is empty, so nothing was done.")


def _with_home(text: str) -> str:
    return os.path.expanduser(text) if text[:2] in ("~", "~/", "~\\") else text


def _matches(path: str) -> list[str]:
    """As in Windows' own commands, only * and ? are wild: `IMG[1].jpg` is not `IMG1.jpg`."""
    return sorted(glob.glob(path.replace("[", "[[]"))) or [path]
