"""What the review's routes take and give."""

from typing import Annotated, Literal

from pydantic import Field

from tagkin.export import Export
from tagkin.review import MAX_PHOTOS
from tagkin.web import limits
from tagkin.web.api.schemas import (
    LeftOut,
    LibraryId,
    PhotoId,
    RequestBody,
    ResponseBody,
    Shown,
    Words,
)

Kind = Literal["add", "save", "undo"]


class Selection(RequestBody):
    photos: list[PhotoId] = Field(min_length=1, max_length=MAX_PHOTOS, fail_fast=True)
    """The one on screen comes first."""


class Change(Selection):
    accept: Words = Field(default=[])
    reject: Words = Field(default=[])
    remove: Words = Field(default=[])
    """Taken off the photos, and no longer rejected."""
    order: Words | None = None
    text: Shown = Field(default="", max_length=limits.PASTE_LENGTH)
    """A typed or pasted list of more keywords to accept. What cannot be one is skipped."""
    title: Annotated[Shown, Field(max_length=limits.TITLE_LENGTH)] | None = None
    description: Annotated[Shown, Field(max_length=limits.DESCRIPTION_LENGTH)] | None = None
    strike: list[LibraryId | PhotoId] = Field(default=[], max_length=100)
    """Photos of the library or of the folder that may no longer vote."""
    restore: list[LibraryId | PhotoId] = Field(default=[], max_length=1000)
    done: bool | None = None
    settle: Literal["mine", "theirs"] | None = None
    """Which side of the photos' conflicts stays."""
    discard: bool = False
    """First forget the photos' unsaved edits."""


class SheetKeyword(ResponseBody):
    keyword: Shown
    path: list[Shown]
    photos: int
    """How many of the selection have it."""
    private: bool
    """It is saved, but never exported."""
    why: str
    """Why it is private, or that it looks like a name. Otherwise empty."""
    repeats: bool
    """An export merges it with an earlier keyword."""


class Conflict(ResponseBody):
    photo: str
    name: Shown
    field: str
    mine: Shown
    theirs: Shown
    """What another program has put in the file."""


class Struck(ResponseBody):
    id: int | str
    name: Shown


class Sheet(ResponseBody):
    """The keywords and conflicts of a selection. All else is its first photo's."""

    keywords: list[SheetKeyword]
    own: int
    """How many of the keywords, from the first, are the first photo's."""
    rejected: list[Shown]
    without: list[Struck]
    title: Shown
    description: Shown
    mixed: list[str]
    """`title` and `description`, if the photos differ in them."""
    conflicts: list[Conflict]
    skipped: list[LeftOut]
    """What the edit could not take."""


class Tile(ResponseBody):
    id: str
    index: int
    name: Shown
    group: int
    """Photos that look alike share it."""
    waiting: bool
    problem: Shown
    keywords: int = Field(validation_alias="keyword_count")
    done: bool
    unsaved: bool
    conflict: bool


class JobState(ResponseBody):
    number: int
    kind: Kind
    running: bool = True
    cancelled: bool = False
    unit: str = ""
    done: int = 0
    total: int | None = None
    photos: int = 0
    failures: list[LeftOut] = Field(default=[])
    notes: list[LeftOut] = Field(default=[])
    error: Shown = ""


class ReviewState(ResponseBody):
    name: Shown
    revision: int
    """Send it as `since` to get only the photos that have changed."""
    photos: list[Tile]
    left_out: list[LeftOut]
    jobs: list[JobState]
    can_step_back: bool
    can_redo: bool
    can_undo_save: bool
    error: Shown
    """Why photos cannot be encoded. It is tried again every 15 seconds."""


class Agency(ResponseBody):
    name: Shown
    title: Shown
    min_keywords: int
    max_keywords: int
    top_keywords: int
    max_title: int
    max_description: int
    csv: bool


class ExportRequest(RequestBody):
    agency: str = Field(max_length=100)
    photos: Annotated[list[PhotoId], Field(max_length=MAX_PHOTOS, fail_fast=True)] | None = None
    """By default, all that have keywords."""


class Finding(LeftOut):
    severity: str


class Exported(ResponseBody):
    sheets: list[Shown]
    """The text of each CSV file."""
    photos: int
    findings: list[Finding]
    advice: Shown

    @staticmethod
    def of(export: Export) -> "Exported":
        findings = [
            Finding(name=p.file, severity=p.severity, cause=p.cause) for p in export.problems
        ]
        photos, advice = len(export.entries), " ".join(export.cautions())
        return Exported(sheets=export.sheets, photos=photos, findings=findings, advice=advice)
