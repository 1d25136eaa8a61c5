"""Which photo manager looks after a folder, and so where keywords must go for it to see them."""

import os
from collections import Counter
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

from tagkin.metadata.markup import BLANK
from tagkin.metadata.sidecars import MEDIA, Naming, extension
from tagkin.photos.formats import JPEG_SUFFIXES, RAW_SUFFIXES

LIGHTROOM, DIGIKAM, DARKTABLE = "lightroom", "digikam", "darktable"

_SIGNS = {
    b"http://darktable.sf.net/": DARKTABLE,
    b"http://ns.adobe.com/camera-raw-settings/": LIGHTROOM,
    b"Adobe XMP Core": LIGHTROOM,
    b"-Exiv2": DIGIKAM,
}
_READ_INSIDE = JPEG_SUFFIXES | {"tif", "tiff", "png", "psd", "psb", "dng"}  # by Lightroom
_SAMPLED, _HEAD_BYTES = 25, 4096


class Manager(NamedTuple):
    name: str = ""  # empty if it is not known
    naming: Naming = "lightroom"
    uses_sidecars: bool = False  # for sure, since the folder has some of its own

    def with_catalogue(self, name: str) -> "Manager":
        """The manager of a photo that this program's catalogue lists."""
        if name in ("", self.name):
            return self
        return Manager(name, "lightroom" if name == LIGHTROOM else "darktable")

    def with_naming(self, setting: Naming | Literal["auto"]) -> "Manager":
        """A name that the user has chosen against this manager's means that another is in use."""
        return self if setting in ("auto", self.naming) else Manager(naming=setting)

    def reads_sidecar_of(self, photo: Path) -> bool:
        return self.name != LIGHTROOM or extension(photo) not in _READ_INSIDE

    def blind_spot(self, photo: Path, sidecars: list[Path]) -> str:
        """Why it will not see a change that only these sidecars take. Empty if it will."""
        suffix = extension(photo)
        if self.name == DIGIKAM and not self.uses_sidecars:
            return "digiKam sees the change only if its setting 'Read from sidecar files' is on"
        if suffix == "dng" and not self.name:
            return "Lightroom ignores a DNG's sidecar; --embed writes inside the file"
        if not self.reads_sidecar_of(photo):
            return "Lightroom ignores the sidecar of such a file, and will not see the change"
        is_shadowed = suffix in RAW_SUFFIXES and all(one.stem != photo.stem for one in sidecars)
        if is_shadowed and self.naming == "lightroom":
            return f"Lightroom reads only {photo.stem}.xmp, and another file has a claim to that"
        return ""


UNKNOWN_MANAGER = Manager()


def manager_of(folder: Path) -> Manager:
    """By the sidecars that other programs have left there, else by a digiKam database above it."""
    votes: Counter[Manager] = Counter()
    with suppress(OSError), os.scandir(folder) as entries:
        sidecars = (Path(e) for e in entries if e.name.lower().endswith(".xmp") and e.is_file())
        votes.update(islice(filter(None, map(_writer_of, sidecars)), _SAMPLED))
    if votes:
        return max(sorted(votes), key=votes.__getitem__)
    is_digikams = any(os.path.exists(above / "digikam4.db") for above in (folder, *folder.parents))
    return UNKNOWN_MANAGER.with_catalogue(DIGIKAM if is_digikams else "")


def _writer_of(sidecar: Path) -> Manager | None:
    """None for tagkin's own sidecars, which would only repeat an earlier choice."""
    with suppress(OSError), sidecar.open("rb") as file:
        head = file.read(_HEAD_BYTES)
        if not head.startswith(BLANK.partition(b"<rdf:RDF")[0]):
            name = next((name for sign, name in _SIGNS.items() if sign in head), "")
            in_full = extension(Path(sidecar.stem)) in MEDIA
            return Manager(name, "darktable" if in_full else "lightroom", uses_sidecars=True)
    return None
