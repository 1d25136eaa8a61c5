"""With the model cached, no command touches the network."""

import os
import shutil
import subprocess
import sys

import pytest
from scenes import sample

from tagkin.cli.program import COMMANDS as NAMES

# These never end, or need a larger library. tests/web shows that the servers stay on loopback.
LEFT_OUT = {"review", "serve", "watch", "audit"}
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
]
PROGRAM = f"""
import os, sys
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        print("network:", event, arguments, flush=True)
        os._exit(3)
sys.addaudithook(refuse)
from tagkin.cli import main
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
    assert "Removed 1 photo" in ran.stdout
    if not trace.exists():
        pytest.skip("Python opened no connection; checking native code too needs strace")
    assert "AF_INET" not in trace.read_text()
