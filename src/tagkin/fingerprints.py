"""Telling which file is which photo, whatever has become of its name and its metadata.

The library, reviews and the undo log all follow one rule:

1. A file with the same encoded picture is the same photo, under any name. Of several exact copies,
   each keeps its own name.
2. Failing that, the file under the old name is the same photo if it looks retouched or re-saved.
3. Any other file is another photo, even under the old name.
"""

from __future__ import annotations

import hashlib
import os
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from contextlib import suppress
from functools import cache
from itertools import accumulate, product
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from tagkin.errors import PhotoError
from tagkin.metadata.capture import capture_time
from tagkin.metadata.containers import Blocks, open_container
from tagkin.metadata.containers.picture_data import picture_data
from tagkin.metadata.content import Content, open_content, pieces
from tagkin.metadata.fields import FileMetadata
from tagkin.photos import load_photo
from tagkin.photos.files import photos_below
from tagkin.records import Fingerprint, Floats, PathLike

if TYPE_CHECKING:
    from PIL.Image import Image

K = TypeVar("K", bound=Hashable)

_SAMPLES, _SAMPLE_BYTES = 32, 4096
_JPEG_SAMPLES = 3  # any change to a compressed picture shifts all that follows
_SIDE = 16  # of a sketch, in pixels of four bits
# How well two sketches of one photo correlate, with and without the camera's time to vouch for it.
# Neighbouring photos of a real archive stayed below 0.65, and crops of a quarter above 0.8.
_ALIKE_AT_ONE_MOMENT, _ALIKE = 0.6, 0.72
_SIGNIFICANT = 7  # standard deviations


def fingerprint(source: PathLike | bytes, image: Image | None = None) -> Fingerprint:
    """The fingerprint of a photo's file or bytes. Raises PhotoError if it cannot be read.

    Nothing is decoded. Given the decoded `image`, of any size, the result also has a sketch.
    """
    sketch = sketch_of(image) if image else b""
    if isinstance(source, bytes):
        return Fingerprint(_digest(source) + _moment(source) + sketch)
    with open_content(Path(source)) as content:
        return Fingerprint(_digest(content) + _moment(content) + sketch)


def sketch_of(image: Image) -> bytes:
    """A thumbnail of 16 x 16 pixels in 16 greys, which a change of tone hardly alters."""
    import numpy as np
    from PIL.Image import Resampling

    sampled = image.resize((8 * _SIDE, 8 * _SIDE), Resampling.NEAREST)
    grey = np.asarray(sampled.convert("L").reduce(8)).ravel()
    # A pixel's level is the share of darker ones, in which a near tie counts in part.
    up_to = np.bincount(grey, minlength=256 + 8).cumsum()
    darker = np.convolve(up_to, np.full(16, 1 / 16))[7:][grey] / len(grey)
    levels = np.rint(15 * darker).astype(np.uint8)
    return bytes(levels[0::2] * 16 + levels[1::2])


def sketched(file: str, known: Fingerprint) -> Fingerprint:
    """The file's fingerprint with a sketch, if it has none and the picture can be decoded."""
    with suppress(PhotoError):
        if not known.sketch:
            return Fingerprint(known + sketch_of(load_photo(file, 4 * _SIDE)))
    return known


def are_taken_apart(old: Fingerprint, new: Fingerprint) -> bool:
    """Whether the camera's clock shows these to be two photos."""
    pairs = (old.moment, new.moment), (old.fraction, new.fraction)
    return any(one and other and one != other for one, other in pairs)


def is_same_photo(old: Fingerprint, new: Fingerprint) -> bool:
    """Whether a file that had `old` and now has `new` is the same picture, or a retouched one."""
    if old.digest == new.digest:
        return True
    if are_taken_apart(old, new):
        return False
    timed = bool(old.moment and new.moment)
    if not (old.sketch and new.sketch):
        return timed
    return _likeness(old.sketch, new.sketch) >= (_ALIKE_AT_ONE_MOMENT if timed else _ALIKE)


def find_photos(
    known: Mapping[K, tuple[str, Fingerprint]],
    files: Iterable[str] | None = None,
    read: Callable[[str], Fingerprint] | None = None,
) -> dict[K, str]:
    """The file that each known photo is in now, given the name and the fingerprint that it had.

    One that is not under its name is sought among `files`: by default, in and below its old folder.
    Two photos never get the same file, and one that is not found is left out. `read` gives
    a file's fingerprint, or an empty one, for a caller that has them cached.
    """
    now = read or cache(fingerprint_if_readable)
    photos = sorted({(file, Fingerprint(was)) for file, was in known.values()})
    places = {(file, was.digest): file for file, was in photos if now(file).digest == was.digest}
    lost = [(file, was) for file, was in photos if (file, was.digest) not in places]
    taken = {*places.values()}

    copies = defaultdict(list)
    if lost:
        if files is None:
            files = photos_below({os.path.dirname(file) for file, _ in lost})
        for file in sorted({*files} - taken):
            copies[now(file).digest].append(file)
    for file, was in lost:
        if (file, was.digest) not in places and (free := copies[was.digest]):
            namesakes = (new for new in free if os.path.basename(new) == os.path.basename(file))
            places[file, was.digest] = found = next(namesakes, free[0])
            free.remove(found)
    taken = {*places.values()}

    for file, was in lost:
        if (file, was.digest) not in places and file not in taken and now(file):
            if are_taken_apart(was, seen := now(file)):
                continue  # as all over a reused card, which need not be decoded to tell
            if was.sketch and not (seen := sketched(file, seen)).sketch:
                continue
            if is_same_photo(was, seen):
                places[file, was.digest] = file
    sought = {key: (file, Fingerprint(was).digest) for key, (file, was) in known.items()}
    return {key: places[photo] for key, photo in sought.items() if photo in places}


def fingerprint_if_readable(file: str) -> Fingerprint:
    """Like `fingerprint`, but empty for a file that cannot be read."""
    with suppress(PhotoError):
        return fingerprint(file)
    return Fingerprint()


def _digest(content: Content) -> bytes:
    """Of the picture's size in bytes and samples from all over it, since a RAW is slow to read."""
    spans = picture_data(content)
    ends = [*accumulate(end - start for start, end in spans)]
    digest, size = hashlib.sha256(b"%d" % ends[-1]), ends[-1]
    samples, count = [], _JPEG_SAMPLES if content[:2] == b"\xff\xd8" else _SAMPLES
    if size > 2 * count * _SAMPLE_BYTES:
        for number in range(count):
            at = size * (number * 40_503 % 2**16) >> 16  # golden steps never fall in one column
            span = bisect_right(ends, at)
            # A sample goes on in the next span, so that it matters not where the data is split.
            sample = b""
            while len(sample) < _SAMPLE_BYTES and span < len(spans):
                end = spans[span][1]
                start = end - (ends[span] - at - len(sample))
                sample += content[start : min(end, start + _SAMPLE_BYTES - len(sample))]
                span += 1
            samples.append(sample)
    # Samples that repeat are of a plain background, which other pictures may share.
    if len({*samples}) == count:
        digest.update(b"".join(samples))
    else:
        for start, end in spans:
            for piece in pieces(content, start, end):
                digest.update(piece)
    return digest.digest()[:16]


def _moment(content: Content) -> bytes:
    """From EXIF alone, which editors carry over and sidecars do not change."""
    seconds, digits = None, ""
    with suppress(PhotoError):
        exif = open_container(content).blocks.exif
        seconds = capture_time(FileMetadata(Blocks(exif=exif)))
        digits = exif.get("SubSecTimeOriginal", "")[:2]
    fraction = [int(digits.ljust(2, "0"))] if seconds and digits.isdecimal() else []
    return int(seconds or 0).to_bytes(5, signed=True) + bytes(fraction)


def _likeness(one: bytes, other: bytes) -> float:
    """The best correlation of either sketch's edges with those of a crop of the other."""
    import numpy as np

    first, second = (
        np.stack(np.divmod(np.frombuffer(sketch, np.uint8), 16), axis=1).reshape(_SIDE, _SIDE)
        for sketch in (one, other)
    )
    best, windows = 0.0, _windows()
    for whole, part in (first, second), (second, first):
        crops = _edges((windows @ whole)[:, None] @ windows.swapaxes(1, 2))
        small = windows[0] @ part @ windows[0].T
        turned = [np.rot90(side, k) for side, k in product((small, small.T), range(4))]
        turns = _edges(np.array(turned))
        correlations = crops @ turns.T
        crop, turn = np.unravel_index(correlations.argmax(), correlations.shape)
        if _is_significant(crops[crop], turns[turn]):
            best = max(best, float(correlations[crop, turn]))
    return best


def _is_significant(one: Floats, other: Floats) -> bool:
    """Smooth pictures correlate by chance in some crop. Bartlett's formula says how much."""
    import numpy as np

    power = np.abs(np.fft.fft2(np.array([one, other]).reshape(2, 2, 9, 10))) ** 2 / 90
    chance = np.sqrt((power[0] * power[1]).sum())
    return bool(np.arctanh(min(float(one @ other), 0.999)) > _SIGNIFICANT * chance)


@cache
def _windows() -> Floats:
    """Matrices that shrink a stretch of a sketch's side to 10 pixels. The first takes all of it."""
    import numpy as np

    stretches = [
        np.linspace(start, start + length, 11)
        for length in np.arange(_SIDE, 10.9, -0.5)
        for start in np.arange(0, _SIDE - length + 0.1, 0.5)
    ]
    covered = np.clip(np.array(stretches)[..., None] - np.arange(_SIDE), 0, 1)
    windows: Floats = np.diff(covered, axis=1).astype(np.float32)
    return windows


def _edges(pictures: Floats) -> Floats:
    """Each picture as a unit vector. Bright above and dark below is too common to count."""
    import numpy as np

    detail = pictures - pictures.mean(axis=-1, keepdims=True)
    detail -= detail.mean(axis=-2, keepdims=True)
    both_ways = detail, detail.swapaxes(-1, -2)
    edges = np.hstack([np.diff(way, axis=-2).reshape(-1, 90) for way in both_ways])
    unit: Floats = edges / np.maximum(np.linalg.norm(edges, axis=1, keepdims=True), 1e-3)
    return unit
