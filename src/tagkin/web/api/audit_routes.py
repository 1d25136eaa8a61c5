"""Missing and doubtful keywords, and the verdicts on them."""

from typing import Annotated

from fastapi import APIRouter, Path, Query
from pydantic import Field
from starlette.exceptions import HTTPException

from tagkin.audit import Kind, Verdict
from tagkin.library import Batch, Finding
from tagkin.records import MAX_KEYWORD_LENGTH
from tagkin.web.api.schemas import (
    MAX_LIBRARY_ID,
    LeftOut,
    LibraryId,
    RequestBody,
    ResponseBody,
    Score,
    Shown,
    Word,
)
from tagkin.web.api.service import Service
from tagkin.web.names import shown_name

MOST_FINDINGS = 1000


class Audited(ResponseBody):
    id: int
    """The photo's number in the library."""
    name: Shown
    keyword: Shown
    score: Score
    kind: Kind


class Judged(RequestBody):
    id: LibraryId
    keyword: Word
    kind: Kind


class AuditVerdict(RequestBody):
    verdict: Verdict
    findings: list[Judged] = Field(max_length=MOST_FINDINGS)


class Resolved(ResponseBody):
    failed: list[int]
    """The numbers of the photos that were left as they were."""
    failures: list[LeftOut]
    write: int | None
    """What undoes an `accept`."""


def audit_routes(service: Service, may_write: bool) -> APIRouter:
    router = APIRouter(prefix="/library/audit", tags=["Audit"])
    library, writes = service.library, set[int]()

    def left_out(batch: Batch) -> list[LeftOut]:
        masked = library.policy().masked
        return [LeftOut(name=masked(shown_name(f.file)), cause=f.cause) for f in batch.failures]

    @router.get("")
    async def audit(
        kind: Kind,
        keyword: Annotated[str | None, Query(max_length=MAX_KEYWORD_LENGTH)] = None,
        n: Annotated[int, Query(ge=1, le=MOST_FINDINGS)] = 100,
    ) -> list[Audited]:
        """Words that photos probably lack, or probably have by mistake, the surest first."""

        def find() -> list[Audited]:
            found = library.audit(kind, n, keyword=keyword)
            shown = library.public_photos([one.file for one in found], "", shown_name)
            names = {photo.id: photo.name for photo in shown}
            return [Audited(**vars(one), name=names[one.id]) for one in found if one.id in names]

        return await service.long_jobs.run(find)

    @router.post("/verdicts")
    async def resolve_findings(request: AuditVerdict) -> Resolved:
        """Dismiss findings or reopen them. The library's page can also accept them into files."""
        if request.verdict == "accept" and not may_write:
            raise HTTPException(403, "This server changes no photo files. Use `tagkin audit`.")

        def resolve() -> Resolved:
            photos = library.photos_by_id([one.id for one in request.findings])
            if any(one.id not in photos for one in request.findings):
                raise HTTPException(404, "A photo has changed or gone. Audit the library again.")
            findings = [
                Finding(photo.file, one.keyword, 0, one.kind, one.id, photo.fingerprint)
                for one in request.findings
                for photo in [photos[one.id]]
            ]
            batch = library.resolve(findings, request.verdict)
            writes.update(filter(None, [batch.id]))
            files = {failure.file for failure in batch.failures}
            failed = [p.id for p in photos.values() if files & {p.file, library.file_of(p)}]
            return Resolved(failed=failed, failures=left_out(batch), write=batch.id)

        return await service.changes.run(resolve)

    @router.delete("/writes/{write}")
    async def undo_accepted(write: Annotated[int, Path(ge=0, le=MAX_LIBRARY_ID)]) -> list[LeftOut]:
        """Undo an `accept` that this server has made. Returns the photos that failed."""
        if write not in writes:
            raise HTTPException(404, "This server has made no such write.")
        return await service.changes.run(lambda: left_out(library.undo(write)))

    return router
