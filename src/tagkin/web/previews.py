"""JPEGs for a browser to show: upright, in sRGB, and bare of metadata."""

import io
from functools import lru_cache
from typing import Any, Literal

from PIL import Image
from starlette.exceptions import HTTPException
from starlette.responses import Response

from tagkin.errors import PhotoError
from tagkin.photos import load_photo
from tagkin.sources import locate
from tagkin.web.work_queues import WorkQueue

Size = Literal["small", "large", "huge", "full"]
JPEG: dict[int | str, dict[str, Any]] = {200: {"content": {"image/jpeg": {}}}}

# The short edge to decode, the long edge to send, and how many to keep: about 150 MB in all.
_SIZES: dict[Size, tuple[int, int, int]] = {
    "small": (240, 400, 4000),
    "large": (900, 1600, 48),
    "huge": (1600, 3000, 12),
    "full": (4000, 16_000, 2),
}


class Previews:
    """They are cached in memory, so no copy of a photo is left behind on disk."""

    def __init__(self) -> None:
        self._cached = {size: lru_cache(kept)(_jpeg) for size, (_, _, kept) in _SIZES.items()}
        self._thumbnails = WorkQueue("thumbnails", 2)
        self._pictures = WorkQueue("previews", 2)

    def queue(self, size: Size) -> WorkQueue:
        return self._thumbnails if size == "small" else self._pictures

    async def response(self, file: str, size: Size) -> Response:
        try:
            jpeg = await self.queue(size).run(lambda: self._cached[size](*locate(file), size))
        except PhotoError as error:
            raise HTTPException(404, f"There is no preview: {error}.") from error
        return Response(jpeg, 200, {"Cache-Control": "private, max-age=600"}, "image/jpeg")


def _jpeg(file: str, stamp: str, size: Size) -> bytes:
    """`stamp` is only for the cache."""
    short, long, _ = _SIZES[size]
    picture = load_photo(file, short).convert("RGB")
    picture.thumbnail((long, long), Image.Resampling.HAMMING)
    buffer = io.BytesIO()
    picture.save(buffer, "JPEG", quality=80 if size == "small" else 88)
    return buffer.getvalue()
