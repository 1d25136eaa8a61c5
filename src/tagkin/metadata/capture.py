"""When, where and with what a photo was taken, and how it was rated."""

import re
from datetime import UTC, datetime

from tagkin.metadata import iptc
from tagkin.metadata.fields import FileMetadata

_MOMENT = re.compile(r"(\d{4})\D?(\d\d)\D?(\d\d)(?:[ T](\d\d):?(\d\d)(?::?(\d\d))?)?")
_NUMBER = re.compile(r"(\d{1,20}(?:\.\d+)?)(?:/(\d{1,20}))?")


def capture_time(file: FileMetadata) -> float | None:
    """Seconds since 1970 on the camera's clock, if the file has a valid date."""
    exif = file.blocks.exif
    for text in (
        exif.get("DateTimeOriginal", ""),
        file.text("exif:DateTimeOriginal"),
        file.text("photoshop:DateCreated"),
        f"{file.iptc.text(iptc.DATE)} {file.iptc.text(iptc.TIME)}",
        exif.get("DateTimeDigitized", ""),
    ):
        if found := _MOMENT.match(text):
            year, month, day, hour, minute, second = map(int, found.groups("0"))
            try:
                return datetime(year, month, day, hour, minute, second, tzinfo=UTC).timestamp()
            except ValueError:  # a camera whose clock was never set writes zeros
                continue
    return None


def capture_place(file: FileMetadata) -> tuple[float, float] | None:
    """Latitude and longitude in degrees, if the file has them."""
    exif = file.blocks.exif
    names = ("GPSLatitude", "GPSLongitude")
    for texts in (
        [exif.get(name, "") + exif.get(f"{name}Ref", "") for name in names],
        # Apple gives the hemisphere a field of its own, as EXIF does.
        [file.text(f"exif:{name}") + file.text(f"exif:{name}Ref")[:1] for name in names],
    ):
        latitude, longitude = map(_degrees, texts)
        # A receiver without a fix writes zeros.
        if (latitude or longitude) and abs(latitude) <= 90 and abs(longitude) <= 180:
            return latitude, longitude
    return None


def camera(file: FileMetadata) -> str | None:
    """The model, with its maker in front unless it names that itself."""
    make, model = (
        file.blocks.exif.get(tag) or file.text(f"tiff:{tag}") for tag in ("Make", "Model")
    )
    maker = make.partition(" ")[0]  # the rest is "CORPORATION" or the like
    return (model if maker.lower() in model.lower() else f"{maker} {model}".strip()) or None


def lens(file: FileMetadata) -> str | None:
    """Its name or, where the camera gives none, its focal length."""
    name = (
        file.blocks.exif.get("LensModel") or file.text("exifEX:LensModel") or file.text("aux:Lens")
    )
    if name.strip("-0. fm/"):  # a manual lens is "----" or "0.0 mm f/0.0"
        return name
    length = _degrees(file.blocks.exif.get("FocalLength") or file.text("exif:FocalLength"))
    return f"{length:.0f}mm" if 1 <= length < 10_000 else None


def rating(file: FileMetadata) -> int | None:
    stars = re.fullmatch(r"(-1|[0-5])(\.\d+)?", file.text("xmp:Rating"))
    return int(stars[1]) if stars else None


def _degrees(text: str) -> float:
    """Degrees, minutes and seconds as EXIF spells them ("52/1 31/1 0/1N") or XMP ("52,31.0N")."""
    parts = [float(above) / (float(below or 1) or 1) for above, below in _NUMBER.findall(text)]
    angle = sum(part / scale for part, scale in zip(parts, (1, 60, 3600), strict=False))
    if not parts:
        return float("nan")
    return -angle if text.startswith("-") or re.search("(?i)[SW][NSEW]?$", text) else angle
