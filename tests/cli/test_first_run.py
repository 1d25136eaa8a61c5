"""With an empty model cache, and a hub on loopback that is closed or slow."""

import os
import signal
import socket
import subprocess
import sys

import pytest
from tagged_photos import photo


@pytest.fixture
def start(tmp_path):
    def started(hub, *arguments):
        own = {"HF_ENDPOINT": hub, "HF_HOME": str(tmp_path), "TAGKIN_CACHE": str(tmp_path)}
        usual = {name: text for name, text in os.environ.items() if not name.startswith("HF_")}
        return subprocess.Popen(
            [sys.executable, "-m", "tagkin", *arguments],
            env={**usual, **own, "NO_PROXY": "127.0.0.1"},
            stderr=subprocess.PIPE,
            encoding="utf-8",
            preexec_fn=None if sys.platform == "win32" else _hear_ctrl_c,
        )

    return started


def _hear_ctrl_c():
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def test_without_a_network_it_says_what_to_download_and_where_to_put_it(start, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        hub = f"http://127.0.0.1:{closed.getsockname()[1]}"
        process = start(hub, "add", photo(tmp_path / "a.jpg"), photo(tmp_path / "b.jpg", seed=1))
        _, advice = process.communicate()[1].splitlines()
    assert process.returncode == 2
    assert "hf download google/siglip2" in advice
    assert str(tmp_path / "hub" / "models--google--siglip2") in advice


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_does_not_wait_for_the_download(start, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(60)
        hub = f"http://127.0.0.1:{silent.getsockname()[1]}"
        with start(hub, "suggest", photo(tmp_path / "a.jpg")) as process, silent.accept()[0]:
            process.send_signal(signal.SIGINT)
            assert (process.communicate(timeout=60)[1], process.returncode) == ("", -signal.SIGINT)
