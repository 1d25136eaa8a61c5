"""The routes that only the review page's server has."""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Header, Query, Response
from starlette.exceptions import HTTPException

from tagkin.errors import TagkinError
from tagkin.export import Profile, profiles
from tagkin.folders import is_inside
from tagkin.library import Proposal, Review, ReviewPhoto, SaveReport, Sheet
from tagkin.progress import OnProgress
from tagkin.sources.base import FolderSource
from tagkin.web.api import review_schemas as schemas
from tagkin.web.api.jobs import Jobs
from tagkin.web.api.schemas import LeftOut, Location, PhotoId, Shown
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
                name=(shown_name(review.folder) or os.sep) if review.folder else "Library",
                is_library=not review.folder,
                upload_folder=review.folder and f"{review.folder}-upload",
                revision=revision,
                photos=[*map(schemas.Tile.model_validate, changed)],
                left_out=[] if since else LeftOut.all_of(review.left_out, review.folder),
                marks=review.marks,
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
            status = 404 if not review.folder or is_inside(found.file, review.folder) else 403
            raise HTTPException(status, f"There is no preview: {found.missing}.")
        return await service.previews.response(found.file, size)

    @router.post("/photos/{photo}/caption")
    async def caption(photo: PhotoId, request: schemas.CaptionRequest) -> schemas.Caption:
        """Drafts of the texts that the photo lacks. Nothing is stored until an edit confirms it."""
        (found,) = photos_of([photo])
        drafted = await service.captions.run(lambda: review.describe(found, again=request.again))
        return schemas.Caption.model_validate(drafted)

    @router.post("/photos/{photo}/filling")
    async def filling(photo: PhotoId, request: schemas.ForAgency) -> list[Shown]:
        """The best words that would bring the photo up to the agency's limit. None is a place."""
        (found,), queue = photos_of([photo]), service.queue_for(photo)
        return await queue.run(lambda: review.filling(found, _profile(request.agency)))

    @router.post("/photos/{photo}/categories")
    async def categories(photo: PhotoId, request: schemas.CategoryRequest) -> list[Shown]:
        """The categories that an export gives the photo if its user chooses none."""
        (found,), queue = photos_of([photo]), service.queue_for(photo)
        return await queue.run(
            lambda: review.categories(found, _profile(request.agency), request.proposed)
        )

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
            for agency in change.categories or ():
                _profile(agency)
            fields = change.model_dump(exclude={"photos", "confirm"}) | files
            confirm = Proposal(**change.confirm.model_dump()) if change.confirm else None
            return shown(review.edit(photos, client=client, confirm=confirm, **fields))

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
        folder = typed_path(location)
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
        return [*map(schemas.Agency.of, known)]

    @router.post("/exports")
    async def export(request: schemas.ExportRequest) -> schemas.Exported:
        """An agency's CSV from the drafts, and what the agency would refuse."""
        photos = None if request.photos is None else photos_of(request.photos)
        return await service.long_jobs.run(
            lambda: schemas.Exported.of(review.export(_profile(request.agency), photos))
        )

    @router.post("/refusals")
    async def refusals(request: schemas.ForAgency) -> dict[str, Shown]:
        """By id, why the agency would refuse a photo that has keywords, or never get it."""
        refused = await service.long_jobs.run(lambda: review.refused(_profile(request.agency)))
        return {photo.id: cause for photo, cause in refused.items()}

    @router.post("/copies", status_code=202)
    async def start_copying(request: schemas.CopyRequest) -> schemas.JobState:
        """Make upload copies with the drafts' words, in a subfolder for each agency."""
        photos = None if request.photos is None else photos_of(request.photos)
        folder, chosen = typed_path(request), [*map(_profile, dict.fromkeys(request.agencies))]
        if not (os.path.isabs(folder) and os.path.isdir(os.path.dirname(os.path.normpath(folder)))):
            raise TagkinError("Give the whole path of a folder, or of a new one inside a folder.")
        review.check_copy_folder(chosen, folder)
        return jobs.start(
            "copy", lambda progress: review.make_copies(chosen, folder, photos, progress=progress)
        )

    return router


def _profile(name: str) -> Profile:
    """Not through `find_profile`, for which a name can also be that of a file to open."""
    for profile in profiles():
        if profile.name == name:
            return profile
    raise TagkinError(f"There is no agency {name!r}.")


def typed_path(location: Location) -> str:
    return os.path.expanduser(location.path.strip().strip("\"'"))
