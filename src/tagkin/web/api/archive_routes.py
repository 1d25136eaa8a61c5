"""The routes that the review page has only when it shows the library, to its owner."""

from fastapi import APIRouter
from pydantic import Field

from tagkin.library import Review
from tagkin.web import limits
from tagkin.web.api.schemas import PhotoId, RequestBody, ResponseBody, Text
from tagkin.web.api.service import Service


class Search(RequestBody):
    words: Text = Field(default="", max_length=2000)
    """A query. An empty one finds the latest photos."""
    like: PhotoId | None = None
    n: int = Field(default=200, ge=1, le=limits.FOUND_PHOTOS)
    exact: bool = False


class Found(ResponseBody):
    photos: list[int]
    """Their indexes among the photos of `/api/shoot`, the best first."""
    by_looks: list[int]
    listed: int
    """How many matches these are, with those that are `away` and each RAW file."""
    away: int
    """Matches whose files are not on this machine now."""
    total: int
    is_exact: bool
    """Otherwise more photos than `total` may match."""


def archive_routes(service: Service, review: Review) -> APIRouter:
    router = APIRouter(prefix="/archive", tags=["The library under review"])

    @router.post("/searches")
    async def search_archive(request: Search) -> Found:
        """Find photos, also by private names, and make them part of the review."""

        def find() -> Found:
            like = service.photo(request.like) if request.like else None
            found = review.search(request.words, like=like, n=request.n, exact=request.exact)
            return Found(
                photos=[photo.index for photo in found.photos],
                by_looks=[photo.index for photo in found.by_looks],
                listed=len(found.matches),
                away=found.away,
                total=found.matches.total,
                is_exact=found.matches.is_exact,
            )

        return await service.encoding.run(find)

    return router
