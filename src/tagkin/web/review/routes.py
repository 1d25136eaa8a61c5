"""The routes that only the review page's server has."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Query, Response
from starlette.exceptions import HTTPException

from tagkin.errors import TagkinError
from tagkin.progress import OnProgress
from tagkin.sources.base import FolderSource
from tagkin.web.api.redaction import files_of
from tagkin.web.api.schemas import Location, PhotoId
from tagkin.web.api.service import Service
from tagkin.web.names import is_inside
from tagkin.web.previews import JPEG, Size
from tagkin.web.review import schemas
from tagkin.web.review.draft import Draft
from tagkin.web.review.export import agencies, export_shots
from tagkin.web.review.jobs import Kind, Outcome
from tagkin.web.review.save import save, undo_save
from tagkin.web.review.serializers import job_state, sheet, shoot_state
from tagkin.web.review.shoot import Shoot
from tagkin.web.review.shots import OUTSIDE, Shot


def shoot_routes(service: Service, shoot: Shoot) -> APIRouter:
    router = APIRouter(prefix="/shoot", tags=["The folder under review"])

    def shots_of(ids: Sequence[str]) -> list[Shot]:
        shots = [*filter(None, map(shoot.find, ids))]
        if len(shots) < len(ids):
            raise HTTPException(404, "The folder has no such photo.")
        return [*dict.fromkeys(shots)]

    def start_writing(kind: Kind, work: Callable[[Shoot], Outcome]) -> schemas.JobState:
        def reporting(progress: OnProgress) -> Outcome:
            usual, shoot.library.progress = shoot.library.progress, progress
            try:
                return work(shoot)
            finally:
                shoot.library.progress = usual

        return job_state(shoot.jobs.start(kind, reporting))

    @router.get("")
    async def state(since: Annotated[int, Query(ge=0)] = 0) -> schemas.ShootState:
        """The folder's photos and jobs. A photo's id also serves for suggestions."""
        return await service.asking.run(lambda: shoot_state(shoot, since))

    @router.get("/photos/{photo}/preview", response_class=Response, responses=JPEG)
    async def preview(photo: PhotoId, size: Size = "small") -> Response:
        """A JPEG without metadata, also of a RAW or HEIC file."""
        (shot,) = shots_of([photo])
        if not is_inside(shot.file, shoot.folder):
            raise HTTPException(403, f"There is no preview: {OUTSIDE}.")
        return await service.previews.response(shot.file, size)

    @router.post("/sheet")
    async def read_sheet(selection: schemas.Selection) -> schemas.Sheet:
        """The keywords of one photo or of many, as they would be saved."""
        shots = shots_of(selection.photos)
        return await service.queue_for(shots[0].id).run(lambda: sheet(shoot, shots))

    @router.post("/edits")
    async def edit(change: schemas.Change) -> schemas.Sheet:
        """Change the drafts of some photos. It is on disk at once, but no photo file changes."""
        shots = shots_of(change.photos)

        def apply() -> schemas.Sheet:
            struck, restored = (
                [*files_of(shoot.library, ids).values()] for ids in (change.strike, change.restore)
            )
            shoot.edits.edit(shots, lambda draft: _changed(draft, change, struck, restored))
            return sheet(shoot, shots)

        return await service.queue_for(shots[0].id).run(apply)

    @router.delete("/edits/last")
    async def step_back() -> list[str]:
        """Take back the last edit since the last save. Returns the photos that it had changed."""
        return [shot.id for shot in await service.asking.run(shoot.edits.step_back)]

    @router.post("/saves", status_code=202)
    async def start_save() -> schemas.JobState:
        """Write the unsaved photos' files, and add those photos to the library."""
        return start_writing("save", save)

    @router.delete("/saves/last", status_code=202)
    async def start_undo() -> schemas.JobState:
        """Take the last save back out of the files and the library."""
        return start_writing("undo", undo_save)

    @router.post("/additions", status_code=202)
    async def start_adding(location: Location) -> schemas.JobState:
        """Add a folder of keyworded photos to the library."""
        folder = os.path.expanduser(location.path.strip().strip("\"'"))
        if not (os.path.isabs(folder) and os.path.isdir(folder)):
            raise TagkinError("There is no such folder. Give its whole path.")

        def add(progress: OnProgress) -> Outcome:
            report = shoot.library.add(FolderSource(folder), progress=progress)
            service.library.wait_for_refresh()
            photos = report.added + report.updated + report.renamed + report.unchanged
            return Outcome(photos, report.failures)

        return job_state(shoot.jobs.start("add", add))

    @router.get("/agencies")
    async def list_agencies() -> list[schemas.Agency]:
        """The stock agencies and their limits. A limit of 0 is none."""
        return await service.asking.run(agencies)

    @router.post("/exports")
    async def export(request: schemas.ExportRequest) -> schemas.Exported:
        """An agency's CSV from the drafts, and what the agency would refuse."""
        shots = None if request.photos is None else shots_of(request.photos)
        return await service.lengthy.run(lambda: export_shots(shoot, shots, request.agency))

    return router


def _changed(draft: Draft, change: schemas.Change, struck: list[str], restored: list[str]) -> Draft:
    draft = draft.removing(change.remove).rejecting(change.reject).accepting(change.accept)
    given = change.model_dump(include={"order", "title", "description", "done"}, exclude_none=True)
    without = [file for file in dict.fromkeys([*draft.without, *struck]) if file not in restored]
    return replace(draft, without=without, **given)
