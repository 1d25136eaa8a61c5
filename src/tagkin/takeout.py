"""The JSON file that Google Takeout puts beside each photo and video."""

import os
import re
from collections.abc import Container
from dataclasses import dataclass
from typing import Any

from tagkin.errors import PhotoError

MAX_BYTES = 1_000_000  # one is under 2 kB, unless it has many comments

_LONGEST_STEM = 46  # Google cuts a name here, and then adds any number and ".json"
# An edited copy shares its original's file. The word is in the account's language.
_EDITED = (
    "edited|bearbeitet|modifié|modificato|editado|editada|ha editado|editat|bewerkt|edytowane"
    "|redigeret|redigerad|redigert|muokattu|upraveno|измененный|編集済み|수정됨|已修改|已編輯"
)
_NAME = re.compile(rf"(.+?)(?:-(?:{_EDITED}))?(\(\d{{1,4}}\))?(\.[^.]*)", re.DOTALL)


@dataclass(frozen=True, slots=True)
class TakeoutFacts:
    description: str
    people: tuple[str, ...]
    taken: float | None  # in UTC, since Google does not give the camera's zone
    place: tuple[float, float] | None
    trashed: bool


def json_names(name: str) -> list[str]:
    """What the JSON file of a photo may be called. That of `a(1).jpg` is `a.jpg(1).json`."""
    forms = [(name, "")]
    if parts := _NAME.fullmatch(name):
        forms.append((parts[1] + parts[3], parts[2] or ""))
    names: list[str] = []
    for original, number in dict.fromkeys(forms):
        long = f"{original}.supplemental-metadata"
        stems = long[:_LONGEST_STEM], long, original[:_LONGEST_STEM], original.rpartition(".")[0]
        names += (f"{stem}{number}.json" for stem in stems)
    return [*dict.fromkeys(names)]


def read_takeout(photo: str, among: Container[str] | None = None) -> TakeoutFacts | None:
    """What Google says of a photo, or None. `among` holds its folder's names, if they are known.

    A damaged file raises PhotoError, since it may hold the names that keep a caption private.
    """
    folder, name = os.path.split(photo)
    for candidate in json_names(name):
        path = os.path.join(folder, candidate)
        if (among is None or candidate in among) and os.path.isfile(path):
            try:
                if facts := _read(path):
                    return facts
            except (OSError, ValueError, TypeError, LookupError, AttributeError) as error:
                raise PhotoError(f"sidecar {candidate}: it cannot be read: {error}") from None
    return None


def _read(path: str) -> TakeoutFacts | None:
    from pydantic_core import from_json  # unlike `json`, it limits nesting

    with open(path, "rb") as file:
        data = file.read(MAX_BYTES + 1)
    if b'"photoTakenTime"' not in data and ".supp" not in os.path.basename(path):
        return None  # another program's
    if len(data) > MAX_BYTES:
        raise ValueError(f"it is larger than {MAX_BYTES // 10**6} MB")
    fields = from_json(data.removeprefix(b"\xef\xbb\xbf"))
    names = (str(person.get("name") or "").strip() for person in fields.get("people") or ())
    seconds = int((fields.get("photoTakenTime") or {}).get("timestamp") or 0)
    return TakeoutFacts(
        str(fields.get("description") or "").strip(),
        tuple(filter(None, names)),
        float(seconds) if 0 < abs(seconds) < 10**10 else None,
        _place(fields.get("geoData")) or _place(fields.get("geoDataExif")),
        fields.get("trashed") is True,
    )


def _place(geo: Any) -> tuple[float, float] | None:
    """Google writes 0, 0 for a photo without a place."""
    north, east = ((geo or {}).get(name) for name in ("latitude", "longitude"))
    if not (isinstance(north, int | float) and isinstance(east, int | float)):
        return None
    return (north, east) if (north or east) and abs(north) <= 90 and abs(east) <= 180 else None
