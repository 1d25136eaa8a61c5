"""The command as a process: its streams, and Ctrl-C."""

import io
import logging
import os
import signal
import subprocess
import sys

import pytest

from tagkin.cli.console import ProgressDisplay, set_up_streams, warn
from tagkin.cli.program import run
from tagkin.library import Progress

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell and signals")


def shell(line):
    """Output is buffered here as it is for users, since that decides when a write fails."""
    environment = {name: text for name, text in os.environ.items() if name != "PYTHONUNBUFFERED"}
    command = ["sh", "-c", f'"$0" -m tagkin {line}', sys.executable]
    return subprocess.run(command, capture_output=True, env=environment, check=False)


@posix
@pytest.mark.parametrize(
    ("line", "status", "errors"),
    [
        ("--version >&-", 0, b""),
        ("write --from - <&-", 2, b"tagkin: Found no photos in -.\n"),
        ("review '' 2>&-", 2, b""),
        ("--version >/dev/full", 2, b"tagkin: input or output failed: No space left on device\n"),
        ("--help >/dev/full 2>&1", 2, b""),
    ],
)
def test_a_closed_or_full_stream_is_no_traceback(line, status, errors):
    if "/dev/full" in line and not os.path.exists("/dev/full"):
        pytest.skip("needs a device that is always full")
    ended = shell(line)
    assert (ended.returncode, ended.stdout, ended.stderr) == (status, b"", errors)


def test_a_reader_that_has_gone_ends_it_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "tagkin", "--version"]
    ended = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE, check=False)
    os.close(writing)
    assert (ended.returncode, ended.stderr) == (141, b"")


class Terminal(io.TextIOWrapper):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("kind", "written"), [(io.TextIOWrapper, "Köln 北".encode()), (Terminal, b"K\xf6ln \\u5317")]
)
def test_programs_get_utf_8_and_a_terminal_its_own_encoding(tagkin, monkeypatch, kind, written):
    monkeypatch.setattr("sys.stdout", kind(received := io.BytesIO(), "latin-1"))
    monkeypatch.setattr(logging.root, "handlers", [])
    set_up_streams()
    tagkin("settings", "--block", "Köln 北")
    assert written in received.getvalue()


def test_a_logged_file_name_stays_text_and_comes_once(capsys, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    monkeypatch.setattr(logging.getLogger("hub"), "handlers", [logging.StreamHandler()])
    set_up_streams()
    logging.getLogger("tagkin.sources").warning("%s: odd", "\x1b[2J\n.jpg")
    logging.getLogger("hub.files").warning("Retrying")
    assert capsys.readouterr().err == "\\x1b[2J\\n.jpg: odd\nRetrying\n"


def test_the_bar_needs_no_escape_codes_and_makes_way_for_other_lines(monkeypatch):
    monkeypatch.setattr("sys.stderr", Terminal(received := io.BytesIO(), "utf-8", newline=""))
    monkeypatch.setattr("tagkin.cli.console.monotonic", iter([0.0, 10.0]).__next__)
    monkeypatch.setenv("COLUMNS", "80")
    display = ProgressDisplay()
    display(Progress("photos", 0, 40))
    display(Progress("photos", 10, 40))
    warn("a.jpg: damaged")
    bar = "[####            ] 10 of 40 photos, 1.0 a second, 0:00:30 left"
    assert received.getvalue().decode() == f"\r{bar}\r\r{' ' * len(bar)}\ra.jpg: damaged\n"


def test_a_fault_does_not_pass_for_a_few_failed_files(capsys, monkeypatch):
    monkeypatch.setattr("tagkin.library.Library.info", lambda _: 1 / 0)
    monkeypatch.setattr("sys.argv", ["tagkin", "info"])
    assert run() == 2
    assert "ZeroDivisionError" in capsys.readouterr().err


INTERRUPTED = """
import signal, sys
def interrupt(*_): signal.raise_signal(signal.SIGINT)
def importing(name):
    sys.addaudithook(lambda event, of: event == "import" and of[0] == name and interrupt())
def working(work):
    import tagkin.cli.commands.settings
    tagkin.cli.commands.settings.info = lambda: work()
def tidily():
    try: interrupt()
    finally: print("tidied", flush=True)
def twice():
    try: interrupt()
    finally: tidily()
class Finalised:
    __del__ = interrupt
signal.signal(signal.SIGINT, signal.default_int_handler)
{}
from tagkin.cli import main
main()
"""


def interrupted(moment):
    command = [sys.executable, "-c", INTERRUPTED.format(moment), "info"]
    ended = subprocess.run(command, capture_output=True, check=False)
    return ended.returncode, ended.stdout, ended.stderr


@posix
@pytest.mark.parametrize(
    ("moment", "out"),
    [
        ("importing('typer')", b""),
        ("importing('tagkin.cli.common')", b""),
        ("importing('numpy.exceptions')", b""),  # asked for by compiled code
        ("working(tidily)", b"tidied\n"),
        ("working(twice)", b""),
        ("working(Finalised)", b""),
        ("working(dict); import atexit; atexit.register(interrupt)", b""),
    ],
)
def test_ctrl_c_ends_it_quietly_and_by_the_signal(moment, out):
    assert interrupted(moment) == (-signal.SIGINT, out, b"")


@posix
def test_a_job_in_the_background_stays_deaf_to_ctrl_c():
    moment = "signal.signal(signal.SIGINT, signal.SIG_IGN); working(tidily)"
    assert interrupted(moment) == (0, b"tidied\n", b"")


def test_next_to_nothing_is_imported_before_ctrl_c_is_taken_over():
    program = (
        "import sys; old = {*sys.modules}; import tagkin.cli; print(*sys.modules.keys() - old)"
    )
    ran = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True)
    assert {*ran.stdout.split()} == {b"tagkin", b"tagkin.errors", b"tagkin.cli"}
