"""The file formats that tagkin decodes. A new one is a reader and a line in `FORMATS`."""

from dataclasses import dataclass

from tagkin.records import RAW_SUFFIXES


@dataclass(frozen=True, slots=True)
class Format:
    name: str
    suffixes: str  # by which a walk finds its files
    signature: bytes  # a pattern for the file's first 64 bytes, by which its reader is chosen
    reader: str  # "module:function" in this package, imported when it is first needed


# The first whose signature matches reads the file.
FORMATS = (
    Format("JPEG", "jpg jpeg jpe jfif mpo", rb"\xff\xd8\xff", "jpeg:read_jpeg"),
    Format("PNG", "png", rb"\x89PNG", "bitmaps:read_png"),
    Format("TIFF", "tif tiff", rb"II[*+]\0|MM\0[*+]", "bitmaps:read_tiff_or_raw"),
    Format("WebP", "webp", rb"RIFF....WEBP", "bitmaps:read_webp"),
    Format("AVIF", "avif", rb"....ftyp(....)*?avi[fs]", "bitmaps:read_avif"),
    Format("HEIC", "heic heif hif", rb"....ftyp(....)*?(he[iv]|m[is]f1)", "bitmaps:read_heif"),
    Format("known camera RAW", " ".join(RAW_SUFFIXES), b"", "raw:read_raw"),
)  # fmt: skip
SUFFIXES = frozenset(suffix for one in FORMATS for suffix in one.suffixes.split())
