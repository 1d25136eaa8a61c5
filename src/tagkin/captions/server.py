"""Asking a model behind an OpenAI-compatible server, such as Ollama, LM Studio or llama.cpp."""

from __future__ import annotations

import base64
import io
import json
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any
from urllib.parse import urlsplit

from PIL.Image import Image

from tagkin.errors import TagkinError
from tagkin.records import Caption

PICTURE_SIDE = 512  # pixels, along the longer edge
_PAUSE = 600  # seconds without questions, after a server has failed twice in a row
_MAX_ANSWER = 1_000_000  # bytes
_TEXT = {"type": "string"}
_FIELDS = {"title": _TEXT, "description": _TEXT, "keywords": {"type": "array", "items": _TEXT}}
_SCHEMA = {"type": "object", "properties": _FIELDS, "required": [*_FIELDS]}
_REQUEST = (
    "Caption this stock photo. Answer in JSON with a title of at most ten words, a description of "
    "one sentence, and up to ten keywords. Say only what is plainly visible. Name no person, "
    "place, brand or species that is not listed here, and quote no lettering."
)


class CaptionServer:
    """The server at `url`, such as http://localhost:11434/v1, and the name of its `model`.

    Requests go to that host alone: through no proxy, and after no redirect.
    """

    def __init__(self, url: str, model: str = "", *, key: str = "", timeout: float = 120) -> None:
        from tagkin.network import WebClient

        try:
            parts = urlsplit(url.strip())
            is_address = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_address = False
        if not is_address:
            raise TagkinError("A caption server's address looks like http://localhost:11434/v1.")
        if not (key.isascii() and key.isprintable()):
            raise TagkinError("The caption server's key has characters that no key has.")
        path = parts.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        self._url = parts._replace(path=f"{path}/chat/completions").geturl()
        self._model, self._headers = model, {"Authorization": f"Bearer {key}"} if key else {}
        self._client = WebClient(
            "the caption server", timeout=timeout, patience=1, max_bytes=_MAX_ANSWER, proxy=False
        )
        self._failures, self._failure, self._failed_at = 0, "", 0.0

    def ask(self, picture: Image, certain: Sequence[str], likely: Sequence[str]) -> Caption:
        """The model's answer, unchecked. Raises TagkinError if there is none."""
        if self._failures > 1 and time.monotonic() < self._failed_at + _PAUSE:
            raise TagkinError(self._failure)
        try:
            body = self._body(picture, certain, likely)
            reply = self._client.send(self._url, json=body, headers=self._headers).json()
            content = _content(reply)
        except TagkinError as error:
            self._failure, self._failed_at = str(error), time.monotonic()
            # The client would wait out a pause that a busy server asks for, and so would the user.
            self._failures += 2 if getattr(error, "status", None) in (429, 503) else 1
            raise
        self._failures = 0
        return _parsed(content)

    def _body(self, picture: Image, certain: Sequence[str], likely: Sequence[str]) -> Any:
        small = picture.convert("RGB")  # a copy
        small.thumbnail((PICTURE_SIDE, PICTURE_SIDE))
        small.info = {}  # Pillow would save a comment from it
        small.save(jpeg := io.BytesIO(), "JPEG", quality=85)
        address = "data:image/jpeg;base64," + base64.b64encode(jpeg.getvalue()).decode()
        lists = {"It shows": certain, "It probably shows": likely}
        words = [f"{start}: {', '.join(some)}." for start, some in lists.items() if some]
        content = [
            {"type": "image_url", "image_url": {"url": address}},
            {"type": "text", "text": " ".join([_REQUEST, *words])},
        ]
        return {
            "model": self._model,
            "messages": [{"role": "user", "content": content}],
            "temperature": 0,
            "max_tokens": 300,
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "caption", "schema": _SCHEMA},
            },
        }


def named_server(url: str | None = None, model: str | None = None) -> CaptionServer | None:
    """The server that the arguments name, or else the environment. None if neither does."""
    address = os.environ.get("TAGKIN_CAPTION_SERVER", "") if url is None else url
    model = model or os.environ.get("TAGKIN_CAPTION_MODEL", "")
    return _server(address, model, os.environ.get("TAGKIN_CAPTION_KEY", "")) if address else None


@lru_cache(maxsize=1)
def _server(url: str, model: str, key: str) -> CaptionServer:
    return CaptionServer(url, model, key=key)


def _content(reply: Any) -> str:
    match reply:
        case {"choices": [{"message": {"content": str(content)}}, *_]}:
            return content
    raise TagkinError("the caption server's answer is no chat completion")


def _parsed(content: str) -> Caption:
    """Small models put words around the JSON, break it off, or answer in prose."""
    content = content.rpartition("</think>")[2]
    if "{" not in content:
        return Caption(content, content)
    found: dict[str, Any] = {}
    for name in _FIELDS:
        value = content.partition(f'"{name}"')[2].lstrip().removeprefix(":").lstrip()
        with suppress(ValueError, RecursionError):
            found[name] = json.JSONDecoder().raw_decode(value)[0]
    title, description, words = map(found.get, _FIELDS)
    return Caption(
        title if isinstance(title, str) else "",
        description if isinstance(description, str) else "",
        tuple(w for w in words if isinstance(w, str)) if isinstance(words, list) else (),
    )
