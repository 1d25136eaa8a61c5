"""A web service on loopback, whose answers a test writes as a function."""

import json
import re
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit


@dataclass
class Request:
    target: str
    path: str
    fields: dict
    headers: dict
    body: str = ""


@dataclass
class Answer:
    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    cut_after: int | None = None  # drop the connection after this many bytes


@dataclass
class Service:
    url: str
    requests: list


def ranged(request, content, **options):
    """Answer as a file server does."""
    wanted = re.fullmatch(r"bytes=(\d+)-(\d*)", request.headers.get("Range", ""))
    if not wanted:
        return Answer(content, **options)
    return Answer(content[int(wanted[1]) : int(wanted[2] or len(content)) + 1], 206, **options)


@contextmanager
def serve(respond):
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            address = urlsplit(self.path)
            form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
            fields = dict(parse_qsl(address.query) + parse_qsl(form))
            request = Request(self.path, unquote(address.path), fields, dict(self.headers), form)
            requests.append(request)
            answer = respond(request)
            body = (
                answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
            )
            self.send_response(answer.status)
            for name, value in {"Content-Length": len(body), **answer.headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body[: answer.cut_after])

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield Service(f"http://127.0.0.1:{server.server_port}", requests)
        finally:
            server.shutdown()
