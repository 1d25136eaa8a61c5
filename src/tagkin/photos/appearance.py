"""A picture's shape and colours, measured on a few thousand of its pixels."""

from functools import cache

import numpy as np
from PIL import Image

from tagkin.records import Appearance

_SIDE = 64
_HUES = {"red": 14, "orange": 42, "yellow": 68, "green": 170, "blue": 255, "purple": 295,
         "pink": 342}  # fmt: skip # where each ends, in degrees
_NAMES = (*_HUES, "brown", "black", "white", "gray", "")
_COLOURED = 0.12  # the chroma from which a pixel has a hue that people would name


def appearance_of(image: Image.Image) -> Appearance:
    """Of an upright sRGB image. Pixels count for more towards its middle, where subjects are."""
    small = image.resize((_SIDE, _SIDE), Image.Resampling.NEAREST).convert("RGB").convert("HSV")
    hue, saturation, value = np.asarray(small, np.float32).reshape(-1, 3).T / 255
    degrees, chroma = hue * 360, saturation * value
    by_hue = np.searchsorted([*_HUES.values()], degrees) % len(_HUES)
    red, orange, yellow = (by_hue == at for at in range(3))
    dull = (saturation < np.where(orange, 0.7, 0.55)) | (value < 0.35)
    rules = {
        "black": value < 0.14,
        "white": (chroma < _COLOURED) & (value > 0.85),
        "gray": chroma < _COLOURED / 2,
        "green": (by_hue == _NAMES.index("green")) | yellow & (value < 0.6) & (chroma >= _COLOURED),
        "pink": red & (saturation < 0.5) & (saturation > 0.2) & (value > 0.75),
        "brown": (orange | red & (saturation < 0.55)) & (value < 0.7) & (chroma >= _COLOURED),
        # Skin, sand and stone are dull oranges and yellows, which nobody calls so.
        "": (chroma < _COLOURED) | (red | orange | yellow) & dull,
    }
    named = np.select([*rules.values()], [*map(_NAMES.index, rules)], by_hue)
    shares = np.bincount(named, _weights(), len(_NAMES)).tolist()
    colours = dict(zip(_NAMES[:-1], shares[:-1], strict=True))
    return Appearance(image.width / image.height, colours, float(np.quantile(chroma, 0.998)))


@cache
def _weights() -> np.ndarray:
    along = np.exp(-np.square(np.linspace(-1, 1, _SIDE)))
    weights: np.ndarray = np.outer(along, along).ravel() / along.sum() ** 2
    return weights
