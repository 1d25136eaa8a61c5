"""The two servers. The review page's is the API with the routes of a review added."""

import asyncio
import mimetypes
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path

from fastapi import Depends, FastAPI
from fastapi.security import HTTPBearer
from starlette.responses import FileResponse
from starlette.staticfiles import StaticFiles

from tagkin.library import Library, Review
from tagkin.web.api.archive_routes import archive_routes
from tagkin.web.api.audit_routes import audit_routes
from tagkin.web.api.jobs import Jobs
from tagkin.web.api.keyword_routes import keyword_routes
from tagkin.web.api.library_routes import library_routes
from tagkin.web.api.photo_routes import photo_routes
from tagkin.web.api.review_routes import review_routes
from tagkin.web.api.service import Service
from tagkin.web.api.watch_routes import BackgroundWatch, watch_routes
from tagkin.web.guard import STATIC, Guard
from tagkin.web.problems import EXPECTED, MEANINGS, Problem, problem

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
    return _app(Service(library, roots, None), token, hosts)


def review_app(library: Library, review: Review, token: str) -> FastAPI:
    return _app(Service(library, (), review), token, ())


def _app(service: Service, token: str, hosts: Sequence[str]) -> FastAPI:
    jobs = Jobs()
    routers = [photo_routes(service), library_routes(service)]
    if service.review:
        routers.append(review_routes(service, service.review, jobs))
    if service.review and not service.review.folder:
        routers.append(archive_routes(service, service.review))
        routers.append(keyword_routes(service, service.review, jobs))
    watch = BackgroundWatch(service.library)
    if not (service.review and service.review.folder):
        is_owners = bool(service.review)
        routers += [audit_routes(service, is_owners), watch_routes(service, watch, is_owners)]

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with service.library.refreshing_in_background():
            yield
            await asyncio.to_thread(watch.stop)
            await asyncio.to_thread(jobs.stop)

    app = FastAPI(
        lifespan=lifespan,
        title="tagkin",
        summary="Upload a photo, get keywords from the photos that look like it, and refine them.",
        version=version("tagkin"),
        docs_url=None,  # FastAPI's own pages load their scripts from other sites
        redoc_url=None,
        redirect_slashes=False,
        # Variables meant for other programs could otherwise send out URLs, which hold keywords.
        telemetry={"tracing": False, "metrics": False, "logs": False},
        generate_unique_id_function=lambda route: route.name,
        exception_handlers=dict.fromkeys(EXPECTED, problem),
    )
    app.add_middleware(Guard, token=token, hosts=hosts)

    for router in routers:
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
        return FileResponse(STATIC / ("review.html" if service.review else "docs.html"))

    @app.get("/docs", include_in_schema=False)
    async def docs() -> FileResponse:
        return FileResponse(STATIC / "docs.html")

    for suffix, kind in _TYPES.items():
        mimetypes.add_type(kind, suffix)
    app.mount("/static", StaticFiles(directory=STATIC))
    return app
