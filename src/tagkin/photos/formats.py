"""The file formats that tagkin decodes. A new one is a reader and a line in `FORMATS`."""

import re
from dataclasses import dataclass
from typing import BinaryIO


@dataclass(frozen=True, slots=True)
class Format:
    name: str
    suffixes: str  # by which a walk finds its files
    signature: bytes  # a pattern for the file's first 200 bytes, by which its reader is chosen
    reader: str  # "module:function" in this package, imported when it is first needed


RAW_SUFFIXES = frozenset({
    "3fr", "arw", "cr2", "cr3", "crw", "dcr", "dng", "erf", "fff", "iiq", "k25", "kdc", "mef",
    "mos", "mrw", "nef", "nrw", "orf", "pef", "raf", "raw", "rw2", "rwl", "sr2", "srf", "srw",
    "x3f",
})  # fmt: skip
VIDEO_SUFFIXES = frozenset({
    "3gp", "avi", "m2ts", "m4v", "mkv", "mov", "mp4", "mpeg", "mpg", "mts", "mxf", "webm", "wmv",
})  # fmt: skip
JPEG_SUFFIXES = frozenset({"jpg", "jpeg", "jpe", "jfif", "mpo"})
_BRANDS = rb"....ftyp(....){0,12}?"
_VIDEO = (
    rb"....(ftyp(?!crx)|moov|mdat|wide|free)|\x1aE\xdf\xa3|RIFF....AVI |\0\0\x01\xba"
    rb"|G.{187}G|....G.{191}G|\x06\x0e\x2b\x34|0&\xb2u"
)
# The first whose signature matches reads the file.
FORMATS = (
    Format("JPEG", " ".join(JPEG_SUFFIXES), rb"\xff\xd8\xff", "jpeg:read_jpeg"),
    Format("PNG", "png", rb"\x89PNG", "bitmaps:read_png"),
    Format("TIFF", "tif tiff btf tf8", rb"II[*+]\0|MM\0[*+]", "bitmaps:read_tiff_or_raw"),
    Format("WebP", "webp", rb"RIFF....WEBP", "bitmaps:read_webp"),
    Format("AVIF", "avif", _BRANDS + b"avi[fs]", "bitmaps:read_avif"),
    Format("HEIC", "heic heif hif", _BRANDS + b"(hei|hev[cx]|m[is]f1)", "bitmaps:read_heif"),
    Format("JPEG XL", "jxl", rb"\xff\x0a|\0\0\0\x0cJXL ", "jpeg_xl:read_jpeg_xl"),
    Format("PSD", "psd psb", rb"8BPS", "photoshop:read_photoshop"),
    Format("GIF", "gif", rb"GIF8[79]a", "bitmaps:read_gif"),
    Format("video", " ".join(VIDEO_SUFFIXES), _VIDEO, "video:read_video"),
    Format("known camera RAW", " ".join(RAW_SUFFIXES), b"", "raw:read_raw"),
)
SUFFIXES = frozenset(suffix for one in FORMATS for suffix in one.suffixes.split())


def format_of(stream: BinaryIO) -> Format:
    """By the file's first bytes. The stream is left at its start."""
    head = stream.read(200)
    stream.seek(0)
    return next(one for one in FORMATS if re.match(one.signature, head, re.DOTALL))
