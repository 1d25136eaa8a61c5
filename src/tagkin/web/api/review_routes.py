"""The routes that only the review page's server has."""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Header, Query, Response
from starlette.exceptions import HTTPException

from tagkin.errors import TagkinError
from tagkin.export import profiles
from tagkin.folders import is_inside
from tagkin.library import Review, ReviewPhoto, SaveReport, Sheet
from tagkin.progress import OnProgress
from tagkin.sources.base import FolderSource
from tagkin.web.api import review_schemas as schemas
from tagkin.web.api.jobs import Jobs
from tagkin.web.api.schemas import LeftOut, Location, PhotoId
from tagkin.web.api.service import Service
from tagkin.web.names import shown_name
from tagkin.web.previews import JPEG, Size

Client = Annotated[
    str,
    Header(
        alias="Tagkin-Client",
        max_length=64,
        description="Any name for the tab or program. Each undoes only its own edits.",
    ),
]


def review_routes(service: Service, review: Review, jobs: Jobs) -> APIRouter:
    router = APIRouter(prefix="/shoot", tags=["The folder under review"])
    library = service.library

    def photos_of(ids: Sequence[str]) -> list[ReviewPhoto]:
        photos = [*filter(None, map(review.find, ids))]
        if len(photos) < len(ids):
            raise HTTPException(404, "The folder has no such photo.")
        return photos

    def shown(sheet: Sheet) -> schemas.Sheet:
        without = []
        for file in sheet.without:
            if stored := library.photo(file):
                without.append(schemas.Struck(id=stored.id, name=shown_name(file)))
            else:
                with suppress(TagkinError):  # it is neither in the library nor here any more
                    photo = review.photo(file)
                    without.append(schemas.Struck(id=photo.id, name=photo.name))
        skipped = [LeftOut(name=item.file, cause=item.cause) for item in sheet.skipped]
        return schemas.Sheet.model_validate(vars(sheet) | {"without": without, "skipped": skipped})

    @router.get("")
    async def state(
        since: Annotated[int, Query(ge=0)] = 0, client: Client = ""
    ) -> schemas.ReviewState:
        """The folder's photos and jobs. A photo's id also serves for suggestions."""

        def read() -> schemas.ReviewState:
            latest = [*jobs.latest.values()]  # first, so a finished job's changes are all here
            revision, changed = review.changed_since(since)
            to_undo, to_redo = review.steps(client=client)
            return schemas.ReviewState(
                name=shown_name(review.folder) or os.sep,
                revision=revision,
                photos=[*map(schemas.Tile.model_validate, changed)],
                left_out=[] if since else LeftOut.all_of(review.left_out, review.folder),
                jobs=latest,
                can_step_back=to_undo > 0,
                can_redo=to_redo > 0,
                can_undo_save=review.can_undo_save,
                error=review.error,
            )

        return await service.questions.run(read)

    @router.get("/photos/{photo}/preview", response_class=Response, responses=JPEG)
    async def preview(photo: PhotoId, size: Size = "small") -> Response:
        """A JPEG without metadata, also of a RAW or HEIC file."""
        (found,) = photos_of([photo])
        # Reading it tells the review which picture the user sees under this id.
        await service.previews.queue(size).run(lambda: review.photo(found))
        if found.missing:
            status = 404 if is_inside(found.file, review.folder) else 403
            raise HTTPException(status, f"There is no preview: {found.missing}.")
        return await service.previews.response(found.file, size)

    @router.post("/sheet")
    async def read_sheet(selection: schemas.Selection, client: Client = "") -> schemas.Sheet:
        """The keywords of one photo or of many, as they would be saved."""
        photos = photos_of(selection.photos)
        return await service.questions.run(lambda: shown(review.sheet(photos, client=client)))

    @router.post("/edits")
    async def edit(change: schemas.Change, client: Client = "") -> schemas.Sheet:
        """Change the drafts of some photos. It is on disk at once, but no photo file changes."""
        photos = photos_of(change.photos)

        def apply() -> schemas.Sheet:
            files = {
                name: service.files_of(getattr(change, name)) for name in ("strike", "restore")
            }
            return shown(
                review.edit(photos, client=client, **change.model_dump(exclude={"photos"}) | files)
            )

        return await service.questions.run(apply)

    @router.delete("/edits/last")
    async def step_back(client: Client = "") -> list[str]:
        """Take back the client's last edit since the last save. Returns the photos that change."""
        return [p.id for p in await service.questions.run(lambda: review.undo_edit(client=client))]

    @router.post("/edits/redo")
    async def redo(client: Client = "") -> list[str]:
        """Make the edit again that the client last took back. Returns the photos that change."""
        return [p.id for p in await service.questions.run(lambda: review.redo_edit(client=client))]

    @router.post("/saves", status_code=202)
    async def start_save() -> schemas.JobState:
        """Write the unsaved photos' files, and add those photos to the library."""
        return jobs.start("save", lambda progress: review.save(progress=progress))

    @router.delete("/saves/last", status_code=202)
    async def start_undo() -> schemas.JobState:
        """Take the last save back out of the files and the library."""
        return jobs.start("undo", lambda progress: review.undo_save(progress=progress))

    @router.post("/additions", status_code=202)
    async def start_adding(location: Location) -> schemas.JobState:
        """Add a folder of keyworded photos to the library."""
        folder = os.path.expanduser(location.path.strip().strip("\"'"))
        if not (os.path.isabs(folder) and os.path.isdir(folder)):
            raise TagkinError("There is no such folder. Give its whole path.")

        def add(progress: OnProgress) -> SaveReport:
            report = library.add(FolderSource(folder), progress=progress)
            library.wait_for_refresh()
            photos = report.added + report.updated + report.renamed + report.unchanged
            return SaveReport(photos, report.failures)

        return jobs.start("add", add, folder)

    @router.delete("/additions/current", status_code=204)
    async def cancel_adding() -> None:
        """Stop adding a folder. The photos that were added so far stay."""
        jobs.cancel_add()

    @router.get("/agencies")
    async def list_agencies() -> list[schemas.Agency]:
        """The stock agencies and their limits. A limit of 0 is none."""
        known = await service.questions.run(profiles)
        return [schemas.Agency(**vars(profile), csv=bool(profile.columns)) for profile in known]

    @router.post("/exports")
    async def export(request: schemas.ExportRequest) -> schemas.Exported:
        """An agency's CSV from the drafts, and what the agency would refuse."""
        photos = None if request.photos is None else photos_of(request.photos)

        def run() -> schemas.Exported:
            # Not by its name, which could also be that of a file to open.
            profile = next((known for known in profiles() if known.name == request.agency), None)
            if profile is None:
                raise TagkinError(f"There is no agency {request.agency!r}.")
            return schemas.Exported.of(review.export(profile, photos))

        return await service.long_jobs.run(run)

    return router
