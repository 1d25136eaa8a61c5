"""With the model cached, no command touches the network."""

import os
import shutil
import subprocess
import sys

import pytest
from audited_library import audited_library
from scenes import sample

from tagkin.cli.program import COMMANDS as NAMES

LEFT_OUT = {"review", "serve"}  # tests/web shows that the servers stay on loopback
COMMANDS = [
    ["add", "list.csv"],
    ["suggest", "cup.jpg", "--accept", "ein neues Wort", "--explain", "--describe"],
    ["search", "a sleepy tabby"],
    ["related", "cat"],
    ["snippets", "--corpus", "list.csv"],
    ["evaluate", "queries.csv"],
    ["write", "cup.jpg", "--keyword", "cup"],
    ["export", "cup.jpg", "--agency", "vecteezy", "-o", "out.csv"],
    ["confirm", "cup.jpg"],
    ["keywords", "list"],
    ["undo"],
    ["settings"],
    ["info"],
    ["check"],
    ["dump", "backup.parquet"],
    ["relocate", "cat.jpg", "cat.jpg"],
    ["reencode", "--encoder", "siglip2"],
    ["remove", "cat.jpg"],
    ["audit", "--missing", "--library", "archive/library"],
    ["watch", "inbox", "--settle", "0.05"],  # which ends the process, so it comes last
]
PROGRAM = f"""
import os, sys
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        print("network:", event, arguments, flush=True)
        os._exit(3)
sys.addaudithook(refuse)
from tagkin.cli import main
from tagkin.cli.commands import watch
def say_and_stop(*lines):
    print(*lines, flush=True)
    os._exit(0)
watch.say = say_and_stop
for arguments in {COMMANDS}:
    sys.argv[1:] = arguments
    try:
        main()
    except SystemExit as ended:
        assert ended.code in (0, 1, None), arguments
"""


def test_every_command_is_covered():
    assert {*NAMES} == {arguments[0] for arguments in COMMANDS} | LEFT_OUT


def test_no_command_touches_the_network(library, tmp_path):
    library.encoder.load()
    library.encoder.encode_words(["cached"])
    sample("chelsea").save(tmp_path / "cat.jpg")
    sample("coffee").save(tmp_path / "cup.jpg")
    (tmp_path / "inbox").mkdir()
    sample("rocket").save(tmp_path / "inbox/rocket.jpg")
    (tmp_path / "archive").mkdir()
    audited_library(tmp_path / "archive").close()
    (tmp_path / "list.csv").write_text(f"file,keywords\ncat.jpg,cat; {tmp_path.name}\n")
    (tmp_path / "queries.csv").write_text("file,keywords\ncup.jpg,coffee\n")
    # Libraries keep quiet by themselves where they see these, which would hide a fault.
    hidden = ("ORT_", "HF_HUB_OFFLINE", "HF_HUB_DISABLE_TELEMETRY", "DO_NOT_TRACK", "CI", "GITHUB_")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(hidden)}
    command, trace = [sys.executable, "-c", PROGRAM], tmp_path / "trace"
    if shutil.which("strace"):  # it also sees the sockets of native code, which Python does not
        command = [
            "strace",
            "-f",
            "--seccomp-bpf",
            "-o",
            trace,
            "-e",
            "connect,sendto,sendmmsg",
            *command,
        ]
    ran = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    assert all(said in ran.stdout for said in ("Removed 1 photo", "beach-0.jpg", "rocket.jpg: new"))
    if not trace.exists():
        pytest.skip("Python opened no connection; checking native code too needs strace")
    assert "AF_INET" not in trace.read_text()
