"""What is known about a photo, in the one shape that every package passes along."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Floats: TypeAlias = "NDArray[np.float32]"
Ints: TypeAlias = "NDArray[np.int64]"
Flags: TypeAlias = "NDArray[np.bool_]"
PathLike: TypeAlias = str | os.PathLike[str]

MAX_KEYWORDS = 1000  # on one photo; agencies take 50
MAX_KEYWORD_LENGTH = 500  # characters, ancestors included
# These endings are never keywords themselves, so the comma before one is part of a name.
LIST_COMMA = re.compile(r"[,，、](?!\s*(?:D\.C\.|Jr\.|Sr\.|Inc\.)\s*(?:[,|]|$))")
_LIST_SEMICOLON = re.compile(r"(?<!&amp)(?<!&quot)(?<!&apos)(?<!&#39)[;；]")  # not `R&amp;B`
_ONE_PHRASE = re.compile(r"\d,\d{3}\b|, (and|&) ")


class Regions(NamedTuple):
    """The parts of a photo that the model tells apart, in the same space as photos and words."""

    vectors: Floats  # a unit vector for each
    areas: Floats  # the share of the photo that each covers; they add up to one


class Origin(IntEnum):
    """How a photo came to carry a keyword. The numbers are stored in libraries."""

    FILE = 0  # embedded in the photo, or in its sidecar
    LISTING = 1  # a manifest, a catalogue or a web service
    TICK = 2  # a person accepted it in tagkin
    GUESS = 3  # written without review: it neither votes nor counts as accepted


@dataclass(frozen=True, slots=True)
class Keyword:
    """A keyword exactly as its owner wrote it, with its ancestors if it has any."""

    path: tuple[str, ...]
    origin: Origin = Origin.FILE
    person: bool = False
    private: bool = False  # marked in a catalogue as not for export
    synonyms: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return self.path[-1]


@dataclass(frozen=True, slots=True)
class Metadata:
    """Everything about a photo but its pixels."""

    keywords: tuple[Keyword, ...] = ()
    title: str = ""
    description: str = ""
    owner: str = ""
    taken: float | None = None  # seconds since 1970 on the camera's clock, read as if UTC
    place: tuple[float, float] | None = None  # latitude and longitude, in degrees
    people: tuple[str, ...] = ()  # names from face regions and PersonInImage
    credit: str = ""
    licence: str = ""
    borrowed: bool = False  # from a public collection, so the user's own photos outrank it
    rating: int = 0  # 1 to 5 stars; 0 for none, and -1 for a rejected photo
    camera: str = ""
    lens: str = ""
    guessed: tuple[str, ...] = ()  # the names of the text fields that nobody has reviewed
    catalogue: str = ""  # the program that lists the photo: "lightroom", "digikam" or "darktable"


@dataclass(frozen=True, slots=True)
class Appearance:
    """What a picture's pixels say without a model."""

    aspect: float  # its width over its height, when upright
    colours: dict[str, float]  # the share of it in each, by English name
    chroma: float  # of its most colourful pixels, from 0 to 1


class Fingerprint(bytes):
    """What a picture is known by, whatever its name and metadata. It is stored as it is.

    `tagkin.fingerprints` makes and compares them.
    """

    __slots__ = ()

    @property
    def digest(self) -> bytes:
        """Of the picture's encoded data. Equal digests mean the very same picture."""
        return self[:16]

    @property
    def moment(self) -> int:
        """When the camera took it, in seconds; 0 if the file does not say."""
        return int.from_bytes(self[16:21], signed=True)

    @property
    def fraction(self) -> bytes:
        """The hundredths of that second, which tell a burst's frames apart; empty if not given."""
        return self[21 : 22 - len(self) % 2]  # the other parts add up to an odd length

    @property
    def sketch(self) -> bytes:
        """A tiny grey thumbnail; empty if the picture was not decoded."""
        return self[21 + len(self.fraction) :]


@dataclass(frozen=True, slots=True)
class Record:
    """A photo as a source offers it. Making one reads no pixels and no embedded metadata."""

    file: str  # an absolute path, or a URL for a photo that is not a file on this machine
    name: str  # the same photo as the user or the manifest spelt it, for output
    stamp: str = ""  # changes when the file or a sidecar does; empty if there is no file
    listed: Metadata | None = None  # what a manifest or catalogue says; None for a plain file
    vector: Floats | None = None
    fetch: Callable[[], bytes] | None = None  # the encoded picture, where `file` is a URL
    # The fields of `listed` that the source has a place for. Only there does a blank mean "none".
    covers: tuple[str, ...] = ("keywords",)


@dataclass(frozen=True, slots=True)
class Failure:
    """A photo or a row that was left out, and why."""

    file: str
    cause: str


@dataclass(frozen=True, slots=True)
class Caption:
    """A drafted title and description. Both are empty if there is no draft."""

    title: str = ""
    description: str = ""
    keywords: tuple[str, ...] = ()  # further ones, that a caption server proposes
    note: str = ""  # why there is no draft, or not the one that was asked for


def levels(text: str, mark: str = "|") -> tuple[str, ...]:
    """The path that a text such as `Birds|gull` spells."""
    return tuple(filter(None, map(str.strip, text.split(mark))))


def split_joined(entries: list[str]) -> list[str]:
    """A list's entries, with any that is itself a whole list taken apart.

    That is one with semicolons, or with three parts between commas: four if it has company.
    `Paris, France`, `1,000,000` and `red, white, and blue` stay whole.
    """
    found: list[str] = []
    for entry in entries:
        parts = _LIST_SEMICOLON.split(entry)
        if len(parts) == 1:
            parts = [*filter(str.strip, LIST_COMMA.split(entry))]
            too_few = len(parts) < 3 + (len(entries) > 1)
            parts = [entry] if too_few or _ONE_PHRASE.search(entry) else parts
        found += filter(None, map(str.strip, parts))
    return found


def is_machine_guess(path: tuple[str, ...]) -> bool:
    """Whether a keyword is filed where a tagger puts unreviewed words: digiKam's, or STAG's."""
    return len(path) > 1 and path[0] in ("auto", "st")
