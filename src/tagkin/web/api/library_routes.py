"""Search the library, add to it and remove from it."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Annotated

from fastapi import APIRouter, Path, Query, Response
from starlette.exceptions import HTTPException

from tagkin.folders import is_inside
from tagkin.library import Feedback
from tagkin.metadata.sidecars import possible_sidecars
from tagkin.records import Failure, Record, levels
from tagkin.sources.base import FolderSource, PhotoSource
from tagkin.web.api import schemas
from tagkin.web.api.service import Service
from tagkin.web.names import uploaded_file
from tagkin.web.previews import JPEG

Number = Annotated[int, Path(ge=0, le=schemas.MAX_LIBRARY_ID)]
Count = Annotated[int, Query(ge=1, le=200)]


def library_routes(service: Service) -> APIRouter:
    router = APIRouter(prefix="/library", tags=["Library"])
    library = service.library

    def file_of(number: int) -> str:
        for photo in library.photos_by_id([number]).values():
            return library.file_of(photo)
        raise HTTPException(404, "The library has no photo of that number.")

    @router.get("")
    async def summary() -> schemas.Summary:
        """How many photos and keywords the library holds."""
        counts = await service.questions.run(library.counts)
        return schemas.Summary(**counts, encoder=library.encoder.name)

    @router.get("/search")
    async def search(
        words: Annotated[str, Query(max_length=500)] = "",
        like: Annotated[str, Query(max_length=64, description="The id of an upload.")] = "",
        n: Count = 20,
        exact: Annotated[bool, Query(description="Match no word by looks.")] = False,
        cutoff: Annotated[float | None, Query(ge=0, le=1)] = None,
    ) -> list[schemas.Match]:
        """Find photos by the query in `words`, or those that look `like` an upload.

        No photo can be found by a private keyword, its folder or its GPS position.
        """

        def find() -> list[schemas.Match]:
            photo = service.photo(like) if like else None
            found = library.search(words, like=photo, n=n, exact=exact, cutoff=cutoff, public=True)
            stored = library.photos_by_id([match.id for match in found])
            scores = {stored[match.id].file: match.score for match in found if match.id in stored}
            # A marked name has matched nothing. To drop its photos too would show which they are.
            shown = service.matches(scores, library.policy().allowing(()).masked(words))
            seen = {match.id for match in found if match.by_looks}
            return [match.model_copy(update={"by_looks": match.id in seen}) for match in shown]

        return await service.encoding.run(find)

    @router.get("/keywords")
    async def complete_keyword(
        typed: Annotated[str, Query(max_length=100)], n: Count = 8
    ) -> list[schemas.Completion]:
        """Keywords that start as typed, the library's commonest first. None is private."""
        if service.review:
            service.review.expect_new_words()
        words = await service.questions.run(lambda: library.complete(typed, n))
        return [*map(schemas.Completion.model_validate, words)]

    @router.post("/photos")
    async def add_upload(entry: schemas.NewPhoto) -> schemas.AddedPhoto:
        """Add an upload with its keywords. It votes from now on."""
        photo = replace(service.upload(entry.photo).photo, file=uploaded_file(entry.name))
        paths = {levels(word)[-1]: levels(word) for word in entry.keywords}
        verdicts = Feedback(dict.fromkeys(paths, 1.0) | dict.fromkeys(entry.rejected, 0.0), paths)
        ids = await service.changes.run(lambda: library.confirm((photo, verdicts), replace=True))
        return schemas.AddedPhoto(id=ids[0], name=entry.name)

    @router.post("/paths")
    async def add_path(location: schemas.Location) -> schemas.Added:
        """Add a folder or a photo that lies under one of the server's `--root` folders."""

        def add() -> schemas.Added:
            report = library.add(source_under(service.roots, location.path))
            folder = os.path.join(service.roots[0], location.path)
            library.wait_for_refresh()
            failures = schemas.LeftOut.all_of(report.failures, folder)
            return schemas.Added.model_validate(vars(report) | {"failures": failures})

        return await service.long_jobs.run(add)

    @router.delete("/photos", status_code=204)
    async def remove_upload(name: Annotated[str, Query(min_length=1, max_length=500)]) -> None:
        """Forget an upload by the name that it was added under."""
        if not await service.questions.run(lambda: library.photo(uploaded_file(name))):
            raise HTTPException(404, "The library has no photo of that name.")
        await service.changes.run(lambda: library.remove(uploaded_file(name)))

    @router.delete("/photos/{id}", status_code=204)
    async def remove(id: Number) -> None:
        """Forget a photo by its number. No file is touched."""
        await service.changes.run(lambda: library.remove(file_of(id)))

    @router.get("/photos/{id}/preview", response_class=Response, responses=JPEG)
    async def library_preview(id: Number) -> Response:
        """A small JPEG without metadata, if the photo is a file on the server."""
        file = await service.questions.run(lambda: file_of(id))
        if not os.path.isabs(file):
            raise HTTPException(404, "There is no preview: the photo is not a file here.")
        return await service.previews.response(file, "small")

    return router


@dataclass(frozen=True)
class ConfinedSource:
    """A source without what its links lead to outside the roots."""

    source: FolderSource | PhotoSource
    roots: Sequence[str]

    def records(self) -> Iterator[Record | Failure]:
        for record in self.source.records():
            if not self._holds(record.file):
                continue
            if self.admits(record.file):
                yield record
            else:
                yield Failure(record.file, "its sidecar is a link that leaves the server's roots")

    def admits(self, file: str) -> bool:
        """Whether a photo and its sidecars lie under the roots."""
        return all(map(self._holds, (file, *possible_sidecars(file))))

    def _holds(self, file: str) -> bool:
        return any(is_inside(file, root) for root in self.roots)

    def count(self) -> None:
        return None


def source_under(roots: Sequence[str], path: str) -> ConfinedSource:
    """A relative path starts at the first root. Manifests are not read: they can name any file."""
    if not roots:
        raise HTTPException(403, "This server takes uploads only. It was started without --root.")
    path = os.path.join(roots[0], path)
    if not any(is_inside(path, root) for root in roots):
        raise HTTPException(403, "That path is under none of the server's roots.")
    if not os.path.exists(path):
        raise HTTPException(404, "There is no such file or folder.")
    return ConfinedSource(FolderSource(path) if os.path.isdir(path) else PhotoSource(path), roots)
