"""Every depth and colour space to 8-bit sRGB."""

import io
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms

_PLAIN_MODES = {"1": "L", "P": "RGB", "RGBX": "RGB", "YCbCr": "RGB", "HSV": "RGB", "La": "LA"}
_ROWS_AT_ONCE = 256  # a panorama in floating point would take gigabytes


def to_eight_bits(image: Image.Image) -> Image.Image:
    """The image in a mode that can be averaged: L, LA, RGB, RGBA, CMYK or LAB."""
    if image.mode.startswith(("I", "F")):
        return Image.fromarray(scale_to_bytes(image))  # Pillow's own conversion clips to white
    if image.mode not in ("LA", "La", "RGBA") and image.has_transparency_data:
        return image.convert("RGBA")
    if image.mode in _PLAIN_MODES:
        return image.convert(_PLAIN_MODES[image.mode])
    return image


def to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """An 8-bit image as RGB, over white. One without a usable profile is taken for sRGB."""
    if image.mode in ("LA", "RGBA"):
        opaque = to_srgb(image.convert(image.mode[:-1]), profile)
        page = Image.new("RGB", image.size, "white")
        page.paste(opaque, mask=image.getchannel("A"))
        return page
    if isinstance(profile, bytes) and (transform := _transform(profile, image.mode)):
        return transform.apply(image)
    return image if image.mode == "RGB" else image.convert("RGB")


def is_srgb(profile: bytes) -> bool:
    """Whether an RGB picture with this ICC profile is shown as if it had none."""
    return _transform(profile, "RGB") is None


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """The conversion to sRGB, or None where the profile is damaged, misfitted or sRGB itself."""
    try:
        transform = ImageCms.buildTransform(
            ImageCms.ImageCmsProfile(io.BytesIO(profile)),
            ImageCms.createProfile("sRGB"),
            mode,
            "RGB",
            flags=ImageCms.Flags.NOCACHE,  # the one-pixel cache is what threads could not share
        )
    except (OSError, ImageCms.PyCMSError):
        return None
    return None if mode == "RGB" and _changes_nothing(transform) else transform


def _changes_nothing(transform: ImageCms.ImageCmsTransform) -> bool:
    levels = range(0, 256, 51)
    colours = bytes(v for r in levels for g in levels for b in levels for v in (r, g, b))
    converted = transform.apply(Image.frombytes("RGB", (len(colours) // 3, 1), colours))
    return all(abs(a - b) <= 1 for a, b in zip(colours, converted.tobytes(), strict=True))


def scale_to_bytes(samples: Any) -> NDArray[np.uint8]:
    """Samples of 16 or 32 bits, whole or floating, as bytes."""
    values = np.asarray(samples)
    strips = [slice(top, top + _ROWS_AT_ONCE) for top in range(0, len(values), _ROWS_AT_ONCE)]
    if values.dtype.kind == "u":
        white = float(np.iinfo(values.dtype).max)
    else:
        # These types carry no range, so take the smallest usual one that holds the picture.
        # Floating point may have a few highlights far above white.
        sample = np.nan_to_num(values[::4, ::4].astype(np.float32), posinf=0, neginf=0)
        floating = values.dtype.kind == "f"
        bright = float(np.quantile(sample, 0.9) if floating else values.max())
        ranges = (255.0, 65535.0)
        white = (
            1.0 if floating and bright <= 8 else next((r for r in ranges if bright <= r), bright)
        )
    scaled = np.empty(values.shape, np.uint8)
    for strip in strips:
        part = np.nan_to_num(values[strip].astype(np.float32)).clip(0, white)
        scaled[strip] = (part * (255 / white)).round()
    return scaled
