"""What the review's routes take and give."""

from typing import Annotated, Literal

from pydantic import AliasPath, Field

from tagkin.export import Export, Profile
from tagkin.review import MAX_PHOTOS
from tagkin.web import limits
from tagkin.web.api.schemas import (
    LeftOut,
    LibraryId,
    Location,
    PhotoId,
    RequestBody,
    ResponseBody,
    Shown,
    Words,
)

Kind = Literal["add", "save", "undo", "copy", "rename", "restore"]
AgencyName = Annotated[str, Field(max_length=100)]
Title = Annotated[Shown, Field(max_length=limits.TITLE_LENGTH)]
Description = Annotated[Shown, Field(max_length=limits.DESCRIPTION_LENGTH)]
Names = Annotated[list[Title], Field(max_length=100)]


class Selection(RequestBody):
    photos: list[PhotoId] = Field(min_length=1, max_length=MAX_PHOTOS, fail_fast=True)
    """The one on screen comes first."""


class Proposal(RequestBody):
    keywords: Words = Field(default=[])
    title: Title = ""
    description: Description = ""


class Change(Selection):
    accept: Words = Field(default=[])
    reject: Words = Field(default=[])
    remove: Words = Field(default=[])
    """Taken off the photos, and no longer rejected."""
    order: Words | None = None
    text: Shown = Field(default="", max_length=limits.PASTE_LENGTH)
    """A typed or pasted list of more keywords to accept. What cannot be one is skipped."""
    title: Title | None = None
    description: Description | None = None
    strike: list[LibraryId | PhotoId] = Field(default=[], max_length=100)
    """Photos of the library or of the folder that may no longer vote."""
    restore: list[LibraryId | PhotoId] = Field(default=[], max_length=1000)
    done: bool | None = None
    settle: Literal["mine", "theirs"] | None = None
    """Which side of the photos' conflicts stays."""
    discard: bool = False
    """First forget the photos' unsaved edits."""
    confirm: Proposal | None = None
    """What was proposed for the one photo, as its user saw it. It replaces nobody's text."""
    categories: Annotated[dict[AgencyName, Names], Field(max_length=100)] | None = None
    """By agency. An empty list leaves the choice to tagkin."""
    editorial: bool | None = None
    releases: Names | None = None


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
    categories: dict[Shown, list[Shown]]
    """Those that the user chose, by agency."""
    editorial: bool
    releases: list[Shown]
    mixed: list[str]
    """The names of those of the last five fields in which the photos differ."""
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
    jpeg: int | None = Field(validation_alias=AliasPath("jpeg", "index"), default=None)
    """Of a RAW file, the index of the JPEG that stands for both, and whose edits it gets."""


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
    is_library: bool
    """There is no folder, and the photos are those that searches have found."""
    upload_folder: Shown
    """A place for upload copies, beside the folder."""
    revision: int
    """Send it as `since` to get only the photos that have changed."""
    photos: list[Tile]
    left_out: list[LeftOut]
    marks: int
    """How many names the photos carry. When that changes, so may suggestions and drafts."""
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
    min_description_words: int
    csv: bool
    max_categories: int
    categories: list[Shown]

    @staticmethod
    def of(profile: Profile) -> "Agency":
        names = [category.name for category in profile.categories]
        return Agency.model_validate(
            vars(profile) | {"csv": bool(profile.columns), "categories": names}
        )


class CaptionRequest(RequestBody):
    again: bool = False
    """Draft anew, from the ticks as they are now."""


class Caption(ResponseBody):
    """A text is empty if the photo has its own, or if there is no draft."""

    title: Shown
    description: Shown
    note: Shown
    """Why there is no draft, or not the one that was asked for."""


class ForAgency(RequestBody):
    agency: AgencyName


class CategoryRequest(ForAgency):
    proposed: Words = Field(default=[])
    """Words to count with the photo's own."""


class SomePhotos(RequestBody):
    photos: Annotated[list[PhotoId], Field(max_length=MAX_PHOTOS, fail_fast=True)] | None = None
    """By default, all that have keywords."""


class ExportRequest(ForAgency, SomePhotos):
    pass


class CopyRequest(Location, SomePhotos):
    agencies: list[AgencyName] = Field(min_length=1, max_length=100)


class Finding(LeftOut):
    severity: str


class Exported(ResponseBody):
    sheets: list[Shown]
    """The text of each CSV file."""
    photos: int
    findings: list[Finding]
    advice: Shown
    cautions: list[Shown]
    """The advice, sentence by sentence, for someone who has the page's upload copies."""

    @staticmethod
    def of(export: Export) -> "Exported":
        findings = [
            Finding(name=p.file, severity=p.severity, cause=p.cause) for p in export.problems
        ]
        return Exported(
            sheets=export.sheets,
            photos=export.photos,
            findings=findings,
            advice=" ".join(export.cautions()),
            cautions=export.cautions(remedy="upload copies are made"),
        )
