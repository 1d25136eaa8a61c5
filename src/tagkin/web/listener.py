"""The server's socket and token. This loads nothing heavy, so the URL is known at once."""

from __future__ import annotations

import hashlib
import re
import secrets
import socket
from dataclasses import dataclass

from tagkin.errors import TagkinError

LOOPBACK = "127.0.0.1"
_TOKEN = re.compile(r"[\w.~+/=-]{16,}", re.ASCII)


@dataclass(frozen=True)
class Listener:
    """Connections wait in the socket's backlog until the server has started."""

    socket: socket.socket
    host: str
    token: str

    @property
    def origin(self) -> str:
        host = {"0.0.0.0": LOOPBACK, "::": "::1"}.get(self.host, self.host)
        return f"http://{f'[{host}]' if ':' in host else host}:{self.socket.getsockname()[1]}"

    @property
    def entrance(self) -> str:
        """For a browser's command line, which other users can read: it works only once."""
        return self.origin + entrance_path(self.token)


def entrance_path(token: str) -> str:
    return "/enter/" + hashlib.sha256(token.encode()).hexdigest()[:32]


def listen(host: str, port: int, token: str | None = None) -> Listener:
    """Port 0 takes any free one. Without a token, one is made."""
    if token and not _TOKEN.fullmatch(token):
        raise TagkinError("The token needs at least 16 letters, digits or any of . ~ + / = - _")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        bound = socket.create_server((host, port), family=family, backlog=512)
    except (OSError, TypeError, UnicodeError) as error:
        cause = (getattr(error, "strerror", None) or "no such address").partition(" (while")[0]
        raise TagkinError(f"Cannot listen on {host}, port {port}: {cause}.") from error
    # Connections inherit this. Without it, a reply's body waits 40 ms behind its headers.
    bound.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return Listener(bound, host, token or secrets.token_urlsafe(24))
