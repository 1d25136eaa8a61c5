"""Search the library, add to it and remove from it."""

import os
from typing import Annotated

from fastapi import APIRouter, Path, Query, Response
from starlette.exceptions import HTTPException

from tagkin.web.api import changes, schemas
from tagkin.web.api.redaction import files_of, matches
from tagkin.web.api.service import Service
from tagkin.web.names import uploaded_file
from tagkin.web.previews import JPEG

Number = Annotated[int, Path(ge=0, le=schemas.MAX_LIBRARY_ID)]
Count = Annotated[int, Query(ge=1, le=200)]


def library_routes(service: Service) -> APIRouter:
    router = APIRouter(prefix="/library", tags=["Library"])
    library = service.library

    def file_of(number: int) -> str:
        if file := files_of(library, [number]).get(number):
            return file
        raise HTTPException(404, "The library has no photo of that number.")

    @router.get("")
    async def summary() -> schemas.Summary:
        """How many photos and keywords the library holds."""
        collection = await service.asking.run(library.workspace.collection)
        return schemas.Summary(
            photos=collection.snapshot.photos,
            keyworded=collection.snapshot.voters,
            keywords=int((collection.lexicon.counts > 0).sum()),
            encoder=library.encoder.name,
        )

    @router.get("/search")
    async def search(
        words: Annotated[str, Query(max_length=500)] = "",
        like: Annotated[str, Query(max_length=64, description="The id of an upload.")] = "",
        n: Count = 20,
    ) -> list[schemas.Match]:
        """Find photos by `words`, or those that look `like` an upload.

        No photo can be found by a private keyword.
        """

        def find() -> list[schemas.Match]:
            found = library.search(words, like=service.subject(like).photo if like else None, n=n)
            return matches(library, {match.file: match.score for match in found}, words)

        return await service.encoding.run(find)

    @router.get("/keywords")
    async def complete_keyword(
        typed: Annotated[str, Query(max_length=100)], n: Count = 8
    ) -> list[schemas.Completion]:
        """Keywords that start as typed, the library's commonest first. None is private."""
        service.expect_new_words()
        return [
            schemas.Completion(keyword=word.keyword, path=[*word.path], photos=word.photos)
            for word in await service.asking.run(lambda: library.complete(typed, n))
        ]

    @router.post("/photos")
    async def add_upload(entry: schemas.NewPhoto) -> schemas.AddedPhoto:
        """Add an upload with its keywords. It votes from now on."""
        photo = service.upload(entry.photo)
        return await service.changing.run(lambda: changes.add_upload(library, photo, entry))

    @router.post("/paths")
    async def add_path(location: schemas.Location) -> schemas.Added:
        """Add a folder or a photo that lies under one of the server's `--root` folders."""

        def add() -> schemas.Added:
            added = changes.add_path(library, location.path, service.roots)
            service.library.wait_for_refresh()
            return added

        return await service.lengthy.run(add)

    @router.delete("/photos", status_code=204)
    async def remove_upload(name: Annotated[str, Query(min_length=1, max_length=500)]) -> None:
        """Forget an upload by the name that it was added under."""
        await service.changing.run(lambda: changes.remove(library, uploaded_file(name)))

    @router.delete("/photos/{id}", status_code=204)
    async def remove(id: Number) -> None:
        """Forget a photo by its number. No file is touched."""
        await service.changing.run(lambda: changes.remove(library, file_of(id)))

    @router.get("/photos/{id}/preview", response_class=Response, responses=JPEG)
    async def library_preview(id: Number) -> Response:
        """A small JPEG without metadata, if the photo is a file on the server."""
        file = await service.asking.run(lambda: file_of(id))
        if not os.path.isabs(file):
            raise HTTPException(404, "There is no preview: the photo is not a file here.")
        return await service.previews.response(file, "small")

    return router
