"""Listing and mending the library's keywords, which only its owner's page may do."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import Field

from tagkin.errors import TagkinError
from tagkin.library import Batch, KeywordCount, Review, SaveReport, lightroom_list
from tagkin.privacy import EXPLANATIONS
from tagkin.progress import OnProgress
from tagkin.records import MAX_KEYWORD_LENGTH, Failure
from tagkin.web.api.jobs import Jobs
from tagkin.web.api.review_schemas import JobState
from tagkin.web.api.schemas import LeftOut, RequestBody, ResponseBody, Shown, Text
from tagkin.web.api.service import Service

Name = Annotated[Text, Field(max_length=MAX_KEYWORD_LENGTH + 1)]


class Counted(ResponseBody):
    keyword: Shown
    """With bars between its levels."""
    photos: int
    guesses: int
    why: str
    """Why it is withheld from suggestions and exports. Otherwise empty."""

    @staticmethod
    def of(entry: KeywordCount) -> "Counted":
        why = EXPLANATIONS.get(entry.withheld or "", "")
        return Counted(keyword=entry.keyword, photos=entry.photos, guesses=entry.guesses, why=why)


class ProposedMerge(ResponseBody):
    keyword: Counted
    into: Counted
    reason: str


class KeywordList(ResponseBody):
    text: Shown
    left_out: list[LeftOut]


class Renaming(RequestBody):
    action: Literal["rename", "merge", "move"]
    changes: dict[Name, Name] = Field(min_length=1)
    """Each keyword's new name, the keyword that it joins, or its new parent ("" for none)."""
    public: bool = False
    """Lets a private keyword stop being so."""


class Preview(ResponseBody):
    photos: int
    files: int
    """Of those photos, the ones whose files change. The others change in the library alone."""
    keywords: list[Shown]
    """The new ones. A private one is followed by " (private)"."""
    removed: list[Shown]
    """The keywords that go, with flat ones that only repeated their branches."""
    notes: list[Shown]
    failures: list[LeftOut]


def keyword_routes(service: Service, review: Review, jobs: Jobs) -> APIRouter:
    router = APIRouter(prefix="/archive", tags=["The library under review"])
    library = service.library
    batches: list[int] = []

    def rename(asked: Renaming, dry_run: bool, progress: OnProgress | None = None) -> Batch:
        if any(photo.unsaved for photo in review.photos):
            raise TagkinError("Save or discard your edits first, or they would keep the old words.")
        return library.rename_keywords(
            asked.changes, asked.action, dry_run=dry_run, public=asked.public, progress=progress
        )

    @router.get("/keywords")
    async def list_keywords(
        words: Annotated[str, Query(max_length=200)] = "",
        n: Annotated[int, Query(ge=1, le=10_000)] = 500,
        private: bool = False,
    ) -> list[Counted]:
        """The keywords in use that have these `words`, the commonest first."""
        found = await service.questions.run(lambda: library.keywords(words, n=n, private=private))
        return [*map(Counted.of, found)]

    @router.get("/merges")
    async def propose_merges(private: bool = False) -> list[ProposedMerge]:
        """Keywords that are probably variants of others, or typing mistakes for them."""
        merges = await service.long_jobs.run(lambda: library.proposed_merges(private=private))
        return [
            ProposedMerge(keyword=Counted.of(m.keyword), into=Counted.of(m.into), reason=m.reason)
            for m in merges
        ]

    @router.get("/keyword-list")
    async def keyword_list(private: bool = False) -> KeywordList:
        """The vocabulary as Lightroom imports it."""
        found = await service.long_jobs.run(lambda: library.keywords(private=private))
        text, left_out = lightroom_list(found)
        return KeywordList(
            text=text, left_out=[LeftOut(name=one.file, cause=one.cause) for one in left_out]
        )

    @router.post("/previews")
    async def preview_renaming(asked: Renaming) -> Preview:
        """What a rename, merge or move would change."""
        batch = await service.long_jobs.run(lambda: rename(asked, dry_run=True))
        done, report = batch.written, _report(batch)
        new = ("|".join(k.path) + " (private)" * k.private for one in done for k in one.added)
        return Preview(
            photos=report.photos,
            files=sum(bool(one.changed) for one in done),
            keywords=sorted({*new})[:100],
            removed=sorted({"|".join(k.path) for one in done for k in one.removed})[:100],
            notes=[*batch.notes],
            failures=LeftOut.all_of(report.failures),
        )

    @router.post("/renamings", status_code=202)
    async def start_renaming(asked: Renaming) -> JobState:
        """Rename, merge or move keywords in the library and the files, as one batch."""

        def work(progress: OnProgress) -> SaveReport:
            batch = rename(asked, False, progress)
            if batch.id and batch.id not in batches:  # a second try joins the first
                batches.append(batch.id)
            return _report(batch)

        return jobs.start("rename", work)

    @router.delete("/renamings/last", status_code=202)
    async def start_restoring() -> JobState:
        """Take back the latest renaming that this server has made."""

        def work(progress: OnProgress) -> SaveReport:
            if not batches:
                raise TagkinError("There is no change of keywords to undo.")
            report = _report(library.undo(batches[-1], progress=progress))
            if not report.failures:
                batches.pop()
            return report

        return jobs.start("restore", work)

    return router


def _report(batch: Batch) -> SaveReport:
    changed = sum(bool(one.changed or one.in_library) for one in batch.written)
    notes = [Failure(one.file, one.note) for one in batch.written if one.note]
    return SaveReport(changed, batch.failures, notes)
