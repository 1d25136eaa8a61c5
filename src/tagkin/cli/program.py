"""The commands as one program, and how each way of ending becomes an exit status."""

import errno
import os
import sys
import traceback
from collections.abc import Iterable
from contextlib import suppress
from importlib import import_module
from typing import Annotated

import typer

from tagkin.cli.console import say, warn
from tagkin.cli.interrupts import INTERRUPTED
from tagkin.cli.parsing import Command, Overview
from tagkin.errors import TagkinError

# A command is the function of its name in one of these modules of `commands`.
_MODULES = {
    "add": ["add"],
    "audit": ["audit"],
    "evaluate": ["evaluate"],
    "export": ["export"],
    "find": ["related", "search", "snippets"],
    "keywords": ["keywords"],
    "maintain": ["check", "dump", "reencode", "relocate", "remove"],
    "serve": ["review", "serve"],
    "settings": ["info", "settings"],
    "suggest": ["suggest"],
    "watch": ["watch"],
    "write": ["confirm", "undo", "write"],
}
COMMANDS = {name: module for module, names in _MODULES.items() for name in names}
_FAILED, _READER_GONE = 2, 141


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        say(f"tagkin {version('tagkin')}")
        raise typer.Exit


def _overview(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Give photos the keywords of the photos that look like them.

    Example: tagkin add ~/Pictures/portfolio
    Example: tagkin review ~/Pictures/new
    Example: tagkin suggest --help
    """


def program(names: Iterable[str] = COMMANDS) -> typer.Typer:
    """The application with these commands. Leaving out the others spares importing them."""
    app = typer.Typer(
        cls=Overview,
        callback=_overview,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name in sorted(names):
        module = import_module(f"tagkin.cli.commands.{COMMANDS[name]}")
        app.command(name, cls=Command)(getattr(module, name))
    return app


def run() -> int:
    """Do what `sys.argv` asks, and return the exit status."""
    app = program({*sys.argv[1:2]} & {*COMMANDS} or COMMANDS)
    try:
        # Typer would expand wildcards and variables in keywords too. `Command` sees to paths.
        app(prog_name="tagkin", windows_expand_args=False)
    except SystemExit as ended:
        if ended.code == INTERRUPTED:
            raise KeyboardInterrupt from None
        # Typer ends with 1 at a broken pipe, which would say that some files failed.
        broken_pipe = isinstance(ended.__context__, BrokenPipeError)
        return _READER_GONE if broken_pipe else int(ended.code or 0)
    except TagkinError as error:
        warn(*f"tagkin: {error}".split("\n"))
    except MemoryError:
        warn("tagkin: There is not enough memory for this.")
    except OSError as error:
        if sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename:
            return _READER_GONE
        warn(f"tagkin: {error.filename or 'input or output failed'}: {error.strerror or error}")
    except Exception:
        warn(*traceback.format_exc().splitlines(), "tagkin: This is a fault in tagkin itself.")
    finally:
        _drop_unwritten()
    return _FAILED


def _drop_unwritten() -> None:
    """Discard output that cannot be written, or Python would fail on it with its own status."""
    for stream in sys.stdout, sys.stderr:
        try:
            stream.flush()
        except OSError:
            with suppress(OSError):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
