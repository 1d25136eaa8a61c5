import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from web_servers import TOKEN, Review, put_photo, serving, until

from tagkin import Library
from tagkin.web.app import api_app


def test_a_request_that_outlasts_the_server_gets_a_sentence(library, monkeypatch):
    started, released = threading.Event(), threading.Event()
    monkeypatch.setattr(library, "complete", lambda *_: started.set() or released.wait(60))
    with ThreadPoolExecutor(1) as pool:
        with serving(api_app(library, TOKEN)) as client:
            url = client.base_url.join(f"/api/library/keywords?typed=a&token={TOKEN}")
            answer = pool.submit(httpx2.get, url, timeout=60, trust_env=False)
            assert started.wait(60)
        released.set()
    assert answer.result().status_code == 503
    assert answer.result().json() == {"detail": "The server is stopping."}


def refuses_connections(address):
    with socket.socket() as probe:
        return probe.connect_ex(address) != 0


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("arguments", [["review", "shoot", "--no-browser"], ["serve"]])
def test_a_second_ctrl_c_ends_a_server_quietly_and_loses_no_edit(tmp_path, arguments):
    put_photo(tmp_path / "shoot/cat.jpg", "chelsea")
    with Library(encoder="classic") as library:
        library.add(tmp_path / "shoot")
    with subprocess.Popen(
        [sys.executable, "-m", "tagkin", *arguments, "--port", "0"],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as server:
        try:
            url = httpx2.URL(server.stdout.readline().strip())
            address, key = (url.host, url.port), f"Bearer {url.params['token']}"
            client = httpx2.Client(
                base_url=url.join("/"), headers={"Authorization": key}, timeout=120, trust_env=False
            )
            with client, socket.create_connection(address, 120) as upload:
                if "review" in arguments:
                    Review(client).edit("cat.jpg", accept=["tabby"])
                # The first Ctrl-C waits for this upload, whose body never comes.
                upload.sendall(
                    f"POST /api/photos HTTP/1.1\r\nHost: {url.host}:{url.port}\r\n"
                    f"Authorization: {key}\r\nContent-Length: 9\r\n"
                    "Expect: 100-continue\r\n\r\n".encode()
                )
                assert b" 100 " in upload.recv(100)
                server.send_signal(signal.SIGINT)
                until(lambda: refuses_connections(address))
                assert "Ctrl+C stops" in server.stderr.readline()
                assert server.stderr.readline() == "Stopping. Ctrl+C again stops at once.\n"
                server.send_signal(signal.SIGINT)
                assert server.wait(120) == -signal.SIGINT and not server.stderr.read()
        finally:
            server.kill()
    if "review" in arguments:
        with Library() as library, library.review(tmp_path / "shoot") as review:
            assert [keyword.text for keyword in review.photo("cat.jpg").keywords] == ["tabby"]
