"""`--help` and shell completion."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from command_lines import parameters, parse

from tagkin.cli.program import COMMANDS


@pytest.mark.parametrize("command", COMMANDS)
def test_help_explains_every_option_and_ends_with_examples(tagkin, command):
    status, page, _ = tagkin(command, "--help")
    assert status == 0
    assert not re.search(r"\x1b|<(bool|int|str|path|list)", page)
    for parameter in parameters(command):
        assert parameter.help, parameter.name
        assert parameter.param_type_name == "argument" or all(o in page for o in parameter.opts)
    examples = page.partition("\nExamples:\n")[2].splitlines()
    assert any(example.startswith(f"  tagkin {command}") for example in examples)
    for example in examples:
        parse(example)


def test_the_overview_lists_every_command(tagkin):
    page = tagkin("--help")[1]
    assert all(f"\n  {command} " in page for command in COMMANDS)
    assert tagkin("--version")[1].startswith("tagkin 0.")


def test_help_and_completion_import_nothing_slow():
    program = "import sys, tagkin.cli.program as p; p.run(); print(*sys.modules)"
    ran = subprocess.run([sys.executable, "-c", program, "-h"], capture_output=True, check=True)
    assert not {b"numpy", b"PIL", b"rich", b"fastapi", b"tagkin.library"} & {*ran.stdout.split()}


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("sug", "suggest"),
        ("suggest a.jpg --expl", "--explain"),
        ("suggest --method zero", "zero-shot"),
        ("suggest --format j", "jsonl"),
        ("export --agency sh", "shutterstock"),
        ("suggest shoot/", ""),  # which leaves files to the shell
    ],
)
def test_what_completion_offers(tagkin, monkeypatch, typed, offered):
    monkeypatch.setenv("_TAGKIN_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", f"tagkin {typed}")
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split())))
    assert tagkin() == (0, f"{offered}\n", "")


# Each loads the script, and prints what Tab would offer after `tagkin sug`.
SHELLS = {
    "bash": 'eval "$0"; COMP_WORDS=(tagkin sug) COMP_CWORD=1; _tagkin_completion tagkin'
    '; echo "$COMPREPLY"',
    "zsh": 'compdef() {}; _arguments() { echo "$@" }; eval "$0"; words=(tagkin sug) CURRENT=2'
    "; _tagkin_completion",
    "fish": 'eval $argv; complete -C "tagkin sug"',
}


@pytest.mark.parametrize("shell", SHELLS)
def test_a_real_shell_completes(tagkin, monkeypatch, tmp_path, shell):
    if not shutil.which(shell) or sys.platform == "win32":
        pytest.skip(f"needs {shell}")
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr("shellingham.detect_shell", lambda: (shell, shell))
    script = tagkin("--show-completion")[1]
    ran = subprocess.run([shell, "-c", SHELLS[shell], script], capture_output=True, check=True)
    assert b"suggest" in ran.stdout
