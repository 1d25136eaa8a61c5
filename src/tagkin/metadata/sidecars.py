"""Which sidecars are a photo's: darktable's `IMG.ext.xmp`, and Lightroom's `IMG.xmp`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from tagkin.errors import PhotoError
from tagkin.metadata.containers import XmpFile
from tagkin.metadata.content import open_content
from tagkin.metadata.fields import OWNER, FileMetadata
from tagkin.photos.formats import JPEG_SUFFIXES, RAW_SUFFIXES, SUFFIXES, VIDEO_SUFFIXES
from tagkin.takeout import json_names

EMBEDDING = JPEG_SUFFIXES | {"tif", "tiff", "png", "webp"}
MEDIA = SUFFIXES | {"bmp"}  # which is not decoded, but may have a sidecar
PICTURES = MEDIA - VIDEO_SUFFIXES
_NATIVE_RAW = RAW_SUFFIXES - {"dng"}  # all that Lightroom keeps sidecars for
_MOST_DUPLICATES = 99

Naming = Literal["lightroom", "darktable"]


def extension(photo: Path) -> str:
    return photo.suffix[1:].lower()


def find_sidecars(photo: Path) -> list[Path]:
    """The photo's existing sidecars, the one that names it in full first. An XMP file
    stands for itself. A link has its own sidecars, and then those of its target."""
    if extension(photo) == "xmp":
        return [photo]
    if not os.path.islink(photo):
        return _beside(photo)
    distinct: dict[str, Path] = {}
    for sidecar in (*_beside(photo), *_beside(Path(os.path.realpath(photo)))):
        distinct.setdefault(os.path.realpath(sidecar), sidecar)
    return list(distinct.values())


def possible_sidecars(photo: str) -> list[str]:
    """Every existing file that might be read for the photo's metadata. None is opened here."""
    names = {photo, os.path.realpath(photo)}
    bases = (base for name in names for base in (name, os.path.splitext(name)[0]))
    folder, name = os.path.split(photo)
    takeout = filter(os.path.exists, (os.path.join(folder, json) for json in json_names(name)))
    return [*(str(sidecar) for base in bases if (sidecar := _existing(Path(base)))), *takeout]


def _beside(photo: Path) -> list[Path]:
    stem = photo.with_suffix("")
    own = _existing(photo)
    shared = _existing(stem) if photo.suffix and extension(stem) not in MEDIA else None
    found = [own] if own else []
    return [*found, shared] if shared and _belongs(shared, photo) else found


def new_sidecar(photo: Path, naming: Naming) -> Path:
    """`IMG.xmp`, unless darktable's name is asked for or another picture could claim that one."""
    shared, others = photo.with_suffix(""), _same_stem(photo)
    if extension(photo) in _NATIVE_RAW:
        others &= _NATIVE_RAW
    alone = not others or (extension(photo) == "dng" and others <= JPEG_SUFFIXES)
    plain = naming == "lightroom" and alone and not _existing(shared)
    # `a.jpg.heic` must not take the sidecar of `a.jpg`.
    return Path(f"{shared if plain and extension(shared) not in MEDIA else photo}.xmp")


def duplicates_sidecars(photo: Path) -> list[Path]:
    """Those of the further versions that darktable has of a photo: `IMG_01.ext.xmp` and so on."""
    if not _existing(photo):
        return []
    names = (photo.with_stem(f"{photo.stem}_{n:02}") for n in range(1, _MOST_DUPLICATES + 1))
    return [found for name in names if (found := _existing(name)) and not os.path.lexists(name)]


def read_sidecar(sidecar: Path) -> FileMetadata:
    with naming_sidecar(sidecar), open_content(sidecar) as content:
        return FileMetadata(XmpFile(content).blocks, strict=True)


@contextmanager
def naming_sidecar(sidecar: Path) -> Iterator[None]:
    """Say that an error is the sidecar's, since callers name only the photo."""
    try:
        yield
    except PhotoError as error:
        raise PhotoError(f"sidecar {sidecar.name}: {error}") from None


def _existing(base: Path) -> Path | None:
    names = (f"{base}.xmp", f"{base}.XMP")
    return next((Path(name) for name in names if os.path.isfile(name)), None)


def _same_stem(photo: Path) -> set[str]:
    """The extensions of the other pictures with this stem and, for a video, of other videos.
    Listing the folder for each of its photos would take quadratic time."""
    stem = str(photo.with_suffix(""))
    return {
        other
        for other in (MEDIA if extension(photo) in VIDEO_SUFFIXES else PICTURES)
        - {extension(photo)}
        if any(os.access(f"{stem}.{case}", os.F_OK) for case in (other, other.upper()))
    }


def _belongs(shared: Path, photo: Path) -> bool:
    """`IMG.xmp` is the file's that it names, else the only picture's that needs a sidecar.
    A RAW file shares it with its JPEG, as in Lightroom."""
    held, mine = read_sidecar(shared), extension(photo)
    named = held.text(OWNER).lower().lstrip(".")
    is_moving = held.text("dc:format").startswith("video/") or held.has("xmpDM:videoFrameRate")
    if mine in VIDEO_SUFFIXES:
        return named == mine if named else is_moving or not _same_stem(photo)
    if named not in PICTURES if named else is_moving:
        return False
    if named == mine or not (others := _same_stem(photo)):
        return True
    everyone = others | {mine}
    candidates = ({named}, _NATIVE_RAW, RAW_SUFFIXES, PICTURES - EMBEDDING)
    owners = next(filter(None, (everyone & kinds for kinds in candidates)), set())
    return len(owners) == 1 and (
        mine in owners or (mine in JPEG_SUFFIXES and owners <= RAW_SUFFIXES)
    )
