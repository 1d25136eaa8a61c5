"""Upload a photo, and ask about it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from tempfile import SpooledTemporaryFile
from typing import IO, Annotated

from fastapi import APIRouter, Query, Request
from starlette.datastructures import UploadFile

from tagkin.errors import TagkinError
from tagkin.web.api.schemas import Answer, PhotoId, Question
from tagkin.web.api.service import Service

_IN_MEMORY = 10**6  # bytes; a larger upload waits its turn on disk
_BYTES = {"type": "string", "format": "binary"}
_UPLOAD = {
    "required": True,
    "content": {
        "application/octet-stream": {"schema": _BYTES},
        "multipart/form-data": {
            "schema": {"type": "object", "properties": {"file": _BYTES}, "required": ["file"]}
        },
    },
}


def photo_routes(service: Service) -> APIRouter:
    router = APIRouter(prefix="/photos", tags=["Suggestions"])

    @router.post("", openapi_extra={"requestBody": _UPLOAD})
    async def upload(
        request: Request, n: Annotated[int, Query(ge=1, le=1000)] = 30, describe: bool = False
    ) -> Answer:
        """Send a photo in any format that tagkin reads, and get its first suggestions.

        The server keeps the photo's vector and metadata for further questions, but not its
        pixels. The library does not change. `describe` adds a drafted title and description.
        """

        def answer(content: bytes) -> Answer:
            photo = service.take_upload(content)
            return service.answer(photo, Question(n=n, describe=describe), content)

        queue = service.captions if describe else service.encoding
        with queue.place():
            async with _received(request) as file:
                return await queue.start(lambda: answer(file.read()))

    @router.post("/{photo}/suggestions")
    async def suggest(photo: PhotoId, question: Question) -> Answer:
        """Refine a photo's suggestions. Send all verdicts so far: the server keeps none."""
        return await service.queue_for(photo, describe=question.describe).run(
            lambda: service.answer(photo, question)
        )

    return router


@asynccontextmanager
async def _received(request: Request) -> AsyncIterator[IO[bytes]]:
    is_form = request.headers.get("content-type", "").lower().startswith("multipart/form-data")
    try:
        if is_form:
            async with request.form(max_files=1, max_fields=10) as form:
                files = [value for _, value in form.multi_items() if isinstance(value, UploadFile)]
                if not files:
                    raise TagkinError("The form holds no file.")
                yield files[0].file
        else:
            with SpooledTemporaryFile(_IN_MEMORY) as file:
                async for chunk in request.stream():
                    file.write(chunk)
                file.seek(0)
                yield file
    except OSError as error:
        raise TagkinError(f"The server cannot hold the upload: {error.strerror}.") from error
