"""Who may ask, and how much they may send."""

from __future__ import annotations

import asyncio
import hmac
import ipaddress
import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tagkin.web import limits
from tagkin.web.listener import entrance_path
from tagkin.web.problems import problem

STATIC = Path(__file__).with_name("static")
_PUBLIC = re.compile(r"/health|/docs|/openapi\.json|/static/.*")  # nothing of the user's
_PAGES = re.compile(r"/|/enter/.*")  # where a person is reading the answer
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d+)?")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'"
)
_HEADERS = {
    b"content-security-policy": _POLICY.encode(),
    b"x-content-type-options": b"nosniff",
    b"referrer-policy": b"no-referrer",
    b"cross-origin-resource-policy": b"same-origin",
    b"cross-origin-opener-policy": b"same-origin",
    b"cache-control": b"no-store",
}


class Guard:
    """Checks Host, Origin, the token and the length before any of a request's body is read."""

    def __init__(self, app: ASGIApp, token: str, hosts: Iterable[str]) -> None:
        self._app = app
        self._token = token.encode()
        self._entrance = entrance_path(token).encode()  # until it is used
        self._hosts = {"localhost", *(host.lower() for host in hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*(_HEADERS | dict(message["headers"])).items()]
            await send(message)

        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request = Request(scope)
        most = limits.UPLOAD_BYTES if scope["path"] == "/api/photos" else limits.JSON_BYTES
        try:
            self._check_sender(request)
            if self._enters(request):
                onward = RedirectResponse(f"/?token={quote(self._token)}", 303)
                return await onward(scope, receive, send_guarded)
            if not _PUBLIC.fullmatch(scope["path"]):
                self._check_token(request)
            _check_length(int(request.headers.get("content-length", 0)), most)
        except HTTPException as refusal:
            response = await problem(request, refusal)
            if refusal.status_code == 401 and _PAGES.fullmatch(scope["path"]):
                response = FileResponse(STATIC / "expired.html", 401, refusal.headers)
            return await response(scope, receive, send_guarded)
        return await self._app(scope, _bounded(receive, most), send_guarded)

    def _check_sender(self, request: Request) -> None:
        host = request.headers.get("host", "").lower()
        found = _HOST.fullmatch(host)
        # A hostile page can point its own name at this machine, but not an address.
        if not found or not (found[2] in self._hosts or _is_address(found[1] or found[2])):
            raise HTTPException(403, "This server does not answer to the name in the Host header.")
        origin = request.headers.get("origin")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            raise HTTPException(403, "Pages of other sites may not call this server.")

    def _enters(self, request: Request) -> bool:
        path = request.scope["path"].encode(errors="replace")
        enters = bool(self._entrance) and hmac.compare_digest(path, self._entrance)
        if enters:
            self._entrance = b""
        return enters

    def _check_token(self, request: Request) -> None:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            # Links and images cannot send a header. A cookie would reach every local port.
            token = request.query_params.get("token", "") if request.method == "GET" else ""
        if not hmac.compare_digest(token.strip().encode(errors="replace"), self._token):
            raise HTTPException(
                401,
                "The token is missing or wrong. Open the whole link that tagkin printed, or send "
                "the header 'Authorization: Bearer TOKEN'.",
                {"WWW-Authenticate": "Bearer"},
            )


def _is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


def _check_length(length: int, most: int) -> None:
    if length > most:
        raise HTTPException(413, f"The request is larger than the limit of {most // 10**6} MB.")


def _bounded(receive: Receive, most: int) -> Receive:
    """A body may come without a length, or stop halfway and keep its place in the queue."""
    length = 0
    complete = False

    async def receive_bounded() -> Message:
        nonlocal length, complete
        try:
            async with asyncio.timeout(None if complete else limits.SILENT_SECONDS):
                message = await receive()
        except TimeoutError:
            raise HTTPException(408, "The rest of the request never came.") from None
        length += len(message.get("body", b""))
        complete = not message.get("more_body")
        _check_length(length, most)
        return message

    return receive_bounded
