"""Every refusal in one shape: a status, and a sentence in `detail`."""

import sqlite3
from collections.abc import Iterable

from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response

from tagkin.errors import PhotoError, TagkinError
from tagkin.web.names import readable

EXPECTED = (HTTPException, RequestValidationError, TagkinError, ClientDisconnect)
MEANINGS = {
    400: "The request cannot be parsed.",
    401: "The token is missing or wrong.",
    403: "The Host, the Origin or the path is not allowed.",
    404: "There is no such photo.",
    408: "The body stopped coming.",
    409: "The same job is running already.",
    413: "The request or the picture is too large.",
    422: "A value is wrong, or the photo cannot be read.",
    503: "Too much work is waiting (see `Retry-After`), or the library cannot be reached.",
}


class Problem(BaseModel):
    detail: str


async def problem(request: Request, error: Exception) -> Response:
    status, detail, headers = 422, str(error), None
    if isinstance(error, HTTPException):
        status, detail, headers = error.status_code, error.detail, error.headers
    elif isinstance(error, RequestValidationError) and isinstance(error.body, bytes):
        detail = "Send JSON, with the header 'Content-Type: application/json'."
    elif isinstance(error, RequestValidationError):
        detail = "; ".join(f"{_place(f['loc'])}: {f['msg']}" for f in error.errors()[:3])
    elif isinstance(error, PhotoError):
        status = 413 if detail.startswith("too large") else 422
        detail = f"The photo cannot be used: {detail}."
    elif isinstance(error.__cause__, OSError | sqlite3.Error):
        status = 503  # a full disk or a locked library is no fault of the request
    elif isinstance(error, ClientDisconnect):
        status, detail = 400, "The request was cut short."
    return JSONResponse({"detail": readable(detail)}, status, headers)


def _place(steps: Iterable[str | int]) -> str:
    """Where a field may have two types, pydantic puts each type's inner workings in the path."""
    return ".".join(str(step) for step in steps if "[" not in str(step))[:99]
