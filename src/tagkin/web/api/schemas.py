"""What the API takes and gives."""

import unicodedata
from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from tagkin.library import Feedback
from tagkin.records import MAX_KEYWORD_LENGTH, MAX_KEYWORDS, Failure, levels
from tagkin.web.names import readable, shown_path


def _plain(text: str) -> str:
    if any(unicodedata.category(c) == "Cc" and c not in "\t\n\r" for c in text):
        raise ValueError("control characters are not allowed")
    if "\ufffe" in text or "\uffff" in text:
        raise ValueError("U+FFFE and U+FFFF are not characters")
    return text


def _keyword(text: str) -> str:
    if not (path := levels(" ".join(text.split()))):
        raise ValueError("a keyword cannot be blank")
    return "|".join(path)


Shown = Annotated[str, BeforeValidator(lambda it: readable(it) if isinstance(it, str) else it)]
Text = Annotated[str, AfterValidator(_plain)]
Word = Annotated[
    str,
    Field(min_length=1, max_length=MAX_KEYWORD_LENGTH),
    AfterValidator(_plain),
    AfterValidator(_keyword),
]
Words = Annotated[list[Word], Field(max_length=MAX_KEYWORDS)]
Score = Annotated[float, AfterValidator(lambda score: round(score, 4))]
Grade = Annotated[float, Field(ge=0, le=1)]
PhotoId = Annotated[str, Field(min_length=1, max_length=64)]
MAX_LIBRARY_ID = 2**53
LibraryId = Annotated[int, Field(ge=0, le=MAX_LIBRARY_ID)]


class RequestBody(BaseModel):
    """A misspelt field is an error, since ignoring it would give a wrong answer."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    @model_validator(mode="before")
    @classmethod
    def _bounded(cls, sent: object) -> object:
        """pydantic checks every entry of a mapping before it counts them, which takes seconds."""
        parts = [sent, *sent.values()] if isinstance(sent, dict) else []
        if any(isinstance(part, dict) and len(part) > MAX_KEYWORDS for part in parts):
            raise ValueError(f"an object may have at most {MAX_KEYWORDS:,} entries")
        return sent


class ResponseBody(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True, from_attributes=True)


class Verdicts(RequestBody):
    accept: Words | Annotated[dict[Word, Grade], Field(max_length=MAX_KEYWORDS)] = []
    """Right words, or a grade from 0 to 1 for each word."""
    reject: Words = []
    """Wrong words, which never come back."""

    def feedback(self) -> Feedback:
        return Feedback.of(self.accept, self.reject)


class Companion(Verdicts):
    photo: PhotoId


class Question(Verdicts):
    n: int = Field(default=30, ge=1, le=MAX_KEYWORDS + 200)
    """How many keywords to return, the accepted ones included."""
    without: list[LibraryId] = Field(default=[], max_length=1000)
    """Library photos that may not vote."""
    shoot: list[Companion] = Field(default=[], max_length=20)
    """Other uploads of the same shoot, whose verdicts help this photo."""
    ignore_existing: bool = False
    """Do not count the keywords that the photo carries as accepted."""
    method: str = Field(default="blend", max_length=40)
    """As for `tagkin suggest --method`."""
    refine: str = Field(default="auto", max_length=40)
    """As for `tagkin suggest --refine`."""
    vocabulary: Literal["open", "library"] = "open"
    """`library` leaves out the built-in words."""
    why: Word | None = None
    """A word whose voters are wanted."""
    describe: bool = False
    """Also draft a title and a description."""
    avoid: list[Annotated[str, Field(max_length=2000)]] = Field(default=[], max_length=5000)
    """With `describe`, the titles of the other photos of the series."""


class Suggested(ResponseBody):
    keyword: Shown
    score: Score
    accepted: bool
    path: list[Shown]
    """The keyword after its ancestors."""
    place: bool
    """It tells where the photo was taken. Never accept one for the user."""
    proposed: bool = False
    """On the review page's server: it is likely enough to be offered as already ticked."""


class Withheld(ResponseBody):
    keyword: Shown
    """With "…" for whatever must not be shown."""
    reason: str
    why: str
    """The reason, in words for the user."""


class Match(ResponseBody):
    id: int
    """The photo's number in the library."""
    name: Shown
    score: Score
    """How alike the photos are, or how well the photo fits the words."""
    keywords: list[Shown]
    """Less the private ones."""
    by_looks: bool = False
    """A search found it by its looks alone."""


class Voter(ResponseBody):
    id: int | None
    """The photo's number, if it is in the library."""
    photo: str | None = None
    """Its id, if it is in the folder under review."""
    name: Shown
    score: Score | None
    """How alike the photos are."""
    keywords: list[Shown]
    """Less the private ones."""


class Answer(ResponseBody):
    photo: str
    """The id to ask further questions with."""
    keywords: list[Suggested]
    """The accepted words, then suggestions from the best down."""
    voters: list[Voter]
    """The neighbours that carry the word named in `why`, the best first."""
    withheld: list[Withheld]
    """The words that would have been suggested, and why they are not."""
    struck: list[Voter]
    """In a review, the photos that carry it and were struck out."""
    title: Shown | None = None
    """With `describe`, a draft. It is empty if there is none."""
    description: Shown | None = None
    proposed: list[Shown] = []
    """Further keywords from a caption server."""
    note: Shown = ""
    """Why there is no draft, or not the one that was asked for."""


class NewPhoto(RequestBody):
    photo: PhotoId
    """The id of an upload."""
    name: Text = Field(min_length=1, max_length=500)
    """Your own name for it. Using a name again replaces that entry."""
    keywords: Words = []
    """They join those embedded in the upload. A bar parts levels, as in `Animals|cat`."""
    rejected: Words = []


class AddedPhoto(ResponseBody):
    id: int
    name: Shown


class Location(RequestBody):
    path: Text = Field(min_length=1, max_length=4096)
    """A folder or a photo on the server."""


class LeftOut(ResponseBody):
    name: Shown
    cause: Shown

    @staticmethod
    def all_of(failures: Iterable[Failure], folder: str = "") -> "list[LeftOut]":
        """Files go by their paths from `folder`, or else by their bare names."""
        return [LeftOut(name=shown_path(f.file, folder), cause=f.cause) for f in failures]


class Added(ResponseBody):
    added: int
    updated: int
    renamed: int
    unchanged: int
    failures: list[LeftOut]


class Summary(ResponseBody):
    photos: int
    keyworded: int
    keywords: int
    """Spellings of one word count once."""
    encoder: str


class Completion(ResponseBody):
    keyword: Shown
    path: list[Shown]
    photos: int
    """How many of the library's photos carry it."""
