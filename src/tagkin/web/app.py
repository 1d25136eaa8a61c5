"""The two servers. The review page's is the API with the routes of a shoot added."""

from __future__ import annotations

import mimetypes
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from fastapi import APIRouter, Depends, FastAPI
from fastapi.security import HTTPBearer
from starlette.responses import FileResponse
from starlette.staticfiles import StaticFiles

from tagkin.library import Library
from tagkin.web.api.library_routes import library_routes
from tagkin.web.api.photo_routes import photo_routes
from tagkin.web.api.service import Service
from tagkin.web.guard import Guard
from tagkin.web.problems import EXPECTED, MEANINGS, Problem, problem
from tagkin.web.review.routes import shoot_routes

if TYPE_CHECKING:
    from tagkin.web.review.shoot import Shoot

_STATIC = Path(__file__).with_name("static")
# Windows' registry can call any of these plain text, which browsers then refuse to use.
_TYPES = {
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
    ".html": "text/html",
}


def api_app(
    library: Library, token: str, roots: Sequence[Path] = (), hosts: Sequence[str] = ()
) -> FastAPI:
    """`roots` are the folders that clients may add photos from; `hosts` the server's names."""
    return _app(Service(library, roots), token, hosts, [], "docs.html")


def review_app(shoot: Shoot, token: str) -> FastAPI:
    service = Service(shoot.library, (), shoot)
    return _app(service, token, (), [shoot_routes(service, shoot)], "review.html")


def _app(
    service: Service, token: str, hosts: Sequence[str], more: list[APIRouter], home: str
) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with service.library.refreshing_in_background():
            yield

    app = FastAPI(
        lifespan=lifespan,
        title="tagkin",
        summary="Upload a photo, get keywords from the photos that look like it, and refine them.",
        version=version("tagkin"),
        docs_url=None,  # FastAPI's own pages load their scripts from other sites
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers=dict.fromkeys(EXPECTED, problem),
    )
    app.add_middleware(Guard, token=token, hosts=hosts)

    for router in (photo_routes(service), library_routes(service), *more):
        app.include_router(
            router,
            prefix="/api",
            dependencies=[Depends(HTTPBearer(auto_error=False))],  # for the spec; Guard checks it
            responses={
                status: {"model": Problem, "description": meaning}
                for status, meaning in MEANINGS.items()
            },
        )

    @app.get("/health", tags=["Server"])
    async def health() -> dict[str, str]:
        """Answers without a token, however much work is waiting."""
        return {"status": "ok"}

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(_STATIC / home)

    @app.get("/docs", include_in_schema=False)
    async def docs() -> FileResponse:
        return FileResponse(_STATIC / "docs.html")

    for suffix, kind in _TYPES.items():
        mimetypes.add_type(kind, suffix)
    app.mount("/static", StaticFiles(directory=_STATIC))
    return app
