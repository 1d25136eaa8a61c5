"""What the shoot's routes take and give."""

from typing import Annotated

from pydantic import Field

from tagkin.web import limits
from tagkin.web.api.schemas import Given, LeftOut, LibraryId, PhotoId, Sent, Shown, Text, Words
from tagkin.web.review.jobs import Kind
from tagkin.web.review.shots import MAX_SHOTS


class Selection(Sent):
    photos: list[PhotoId] = Field(min_length=1, max_length=MAX_SHOTS, fail_fast=True)
    """The one on screen comes first."""


class Change(Selection):
    accept: Words = Field(default=[])
    reject: Words = Field(default=[])
    remove: Words = Field(default=[])
    """Taken off the photos, and no longer rejected."""
    order: Words | None = None
    title: Annotated[Text, Field(max_length=limits.TITLE_LENGTH)] | None = None
    description: Annotated[Text, Field(max_length=limits.DESCRIPTION_LENGTH)] | None = None
    strike: list[LibraryId] = Field(default=[], max_length=100)
    """Neighbours that may no longer vote."""
    restore: list[LibraryId] = Field(default=[], max_length=1000)
    done: bool | None = None


class Tallied(Given):
    keyword: Shown
    path: list[Shown]
    photos: int
    """How many of the selection have it."""
    private: bool
    """It is saved, but never exported."""


class Struck(Given):
    id: int
    name: Shown


class Sheet(Given):
    """The keywords of a selection. All else is its first photo's."""

    keywords: list[Tallied]
    own: int
    """How many of the keywords, from the first, are the first photo's."""
    rejected: list[Shown]
    without: list[Struck]
    title: Shown
    description: Shown


class Tile(Given):
    id: str
    index: int
    name: Shown
    group: int
    """Photos that look alike share it."""
    waiting: bool
    problem: Shown
    keywords: int
    done: bool
    unsaved: bool


class JobState(Given):
    number: int
    kind: Kind
    running: bool
    unit: str = ""
    done: int = 0
    total: int | None = None
    photos: int = 0
    failures: list[LeftOut] = Field(default=[])
    notes: list[LeftOut] = Field(default=[])
    error: Shown = ""


class ShootState(Given):
    name: Shown
    revision: int
    """Send it as `since` to get only the photos that have changed."""
    photos: list[Tile]
    left_out: list[LeftOut]
    jobs: list[JobState]
    can_step_back: bool
    can_undo_save: bool
    error: Shown
    """Why photos cannot be encoded. It is tried again every 15 seconds."""


class Agency(Given):
    name: Shown
    title: Shown
    min_keywords: int
    max_keywords: int
    top_keywords: int
    max_title: int
    max_description: int
    csv: bool


class ExportRequest(Sent):
    agency: str = Field(max_length=100)
    photos: Annotated[list[PhotoId], Field(max_length=MAX_SHOTS, fail_fast=True)] | None = None
    """By default, all that have keywords."""


class Finding(LeftOut):
    severity: str


class Exported(Given):
    sheets: list[Shown]
    """The text of each CSV file."""
    photos: int
    findings: list[Finding]
    advice: Shown
