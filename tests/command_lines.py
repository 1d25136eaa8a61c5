"""Command lines from the docs and from `--help`, held against the real commands."""

import shlex
from functools import cache
from itertools import takewhile

from typer.main import get_command

from tagkin.cli.program import program


@cache
def _commands():
    return get_command(program()).commands


def parameters(command):
    return _commands()[command].params


def options(command):
    return {
        spelling
        for parameter in parameters(command)
        if parameter.param_type_name == "option"
        for spelling in (*parameter.opts, *parameter.secondary_opts)
    }


def words(line):
    """What follows `tagkin`, up to a comment, a pipe or a redirection."""
    given = shlex.split(line, comments=True)
    return [
        *takewhile(lambda w: w not in {">", "|", "&", "&&"}, given[given.index("tagkin") + 1 :])
    ]


def parse(line):
    """Raise unless the command would accept the line. Nothing is run."""
    name, *arguments = words(line)
    if "--help" not in arguments:
        _commands()[name].make_context(name, arguments)
