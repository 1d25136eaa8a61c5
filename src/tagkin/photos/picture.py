"""Decoded pixels, and the steps that make them small, sRGB and upright."""

from dataclasses import dataclass
from typing import TypeAlias

from PIL import ExifTags, Image, ImageFile

from tagkin.photos.colour import to_eight_bits, to_srgb

Box: TypeAlias = tuple[float, float, float, float]

_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


@dataclass(frozen=True, slots=True)
class Decoded:
    """Pixels as a decoder gives them, with what is needed to show them."""

    pixels: Image.Image
    orientation: int = 1
    profile: bytes | None = None
    box: Box | None = None  # the part that the original covers, if shrinking rounded the size up
    more_frames: tuple["Decoded", ...] = ()  # of a video

    def finished(self, side: int) -> Image.Image:
        """A new image: shrunk towards `side`, in sRGB, upright and bare of metadata.

        Where shrinking left a last row or column that is only partly picture, `info["box"]` says
        so: stretching a photo by half a pixel is enough to move its vector.
        """
        image = to_eight_bits(self.pixels)
        # Averaging boxes aliases, so leave the last halving to the caller's better filter.
        factor = max(min(image.size) // (2 * side), 1)
        left, top, right, bottom = (edge / factor for edge in self.box or (0, 0, *image.size))
        image = to_srgb(image.reduce(factor) if factor > 1 else image, self.profile)
        if self.orientation in _TURNS:
            image = image.transpose(_TURNS[self.orientation])
        elif image is self.pixels:
            image = image.copy()
        if self.orientation in (5, 6, 7, 8):
            left, top, right, bottom = top, left, bottom, right
        if self.orientation in (2, 3, 6, 7):
            left, right = image.width - right, image.width - left
        if self.orientation in (3, 4, 7, 8):
            top, bottom = image.height - bottom, image.height - top
        box = (left, top, right, bottom)
        image.info = {} if box == (0, 0, *image.size) else {"box": box}
        return image


def as_decoded(image: Image.Image) -> Decoded:
    """Load a Pillow image, and take its own word for its orientation and colours."""
    image.load()  # first, since Pillow turns a TIFF while loading it and then drops the tag
    return Decoded(image, _orientation(image), image.info.get("icc_profile"), _box(image))


def draft(image: ImageFile.ImageFile, side: int) -> None:
    """Ask for a reduced decode, with half as much again to spare. One that only just reaches
    `side` is aliased enough to move the photo's vector visibly."""
    if drafted := image.draft(None, (side * 3 // 2,) * 2):
        image.info["box"] = drafted[1]


def _box(image: Image.Image) -> Box | None:
    """Pillow hands `info` on to crops and resized copies, which the box no longer describes."""
    box: Box | None = image.info.get("box")
    if not isinstance(box, tuple):
        return None
    margins = (box[0], box[1], image.width - box[2], image.height - box[3])
    return box if all(0 <= margin < 1 for margin in margins) else None


def _orientation(image: Image.Image) -> int:
    try:
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # damaged EXIF fails in many ways, and the pixels are still good
        return 1
