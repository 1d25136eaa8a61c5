"""Files that are just past each limit, or that claim to be far past it."""

import io
import struct
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import tifffile
from PIL import Image

from tagkin.metadata import Edit, read_metadata
from tagkin.metadata.containers.png import png_chunk
from tagkin.metadata.containers.segments import APP1, APP13, EXIF, EXTENSION, PHOTOSHOP, segment
from tagkin.metadata.plan import plan_write
from tagkin.photos import load_photo
from tagkin.sources.archives import Archives
from tagkin.vocabulary import ControlledVocabulary

MB = 2**20


class Case(NamedTuple):
    name: str
    make: Callable[[], bytes]
    use: Callable[[Path], object]
    cause: str  # part of the refusal
    padded_to: int = 0  # with a hole, which takes no room on the disk


def small(kind: str, **options: object) -> bytes:
    stream = io.BytesIO()
    Image.new("RGB", (16, 16), "teal").save(stream, kind, **options)
    return stream.getvalue()


def jpeg(header: bytes) -> bytes:
    return b"\xff\xd8" + header + small("JPEG")[2:]


def png(chunks: bytes = b"", size: tuple[int, int] = (16, 16)) -> bytes:
    plain = small("PNG")
    header = png_chunk(b"IHDR", struct.pack(">LL", *size) + plain[24:29])
    return plain[:8] + header + chunks + plain[33:]


def xmp(body: str) -> bytes:
    return (
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        f'<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/">{body}</rdf:Description>'
        "</rdf:RDF>"
    ).encode()


def words(count: int, name: str = "dc:subject") -> bytes:
    items = "".join(f"<rdf:li>word {n}</rdf:li>" for n in range(count))
    return xmp(f"<{name}><rdf:Bag>{items}</rdf:Bag></{name}>")


def photoshop(resources: bytes) -> bytes:
    parts = (resources[start : start + 60_000] for start in range(0, len(resources), 60_000))
    return jpeg(b"".join(segment(APP13, PHOTOSHOP + part) for part in parts))


def iptc(datasets: bytes) -> bytes:
    return photoshop(b"8BIM\4\4\0\0" + len(datasets).to_bytes(4) + datasets)


def scans(count: int) -> bytes:
    whole = small("JPEG", progressive=True)
    return whole[:-2] + whole[whole.rindex(b"\xff\xda") : -2] * (count - 10) + whole[-2:]


def _swollen_tiff() -> bytes:
    stream, strip = io.BytesIO(), zlib.compress(bytes(MB))
    options = {"shape": (64, 64, 3), "dtype": np.float32, "photometric": "rgb"}
    tifffile.imwrite(stream, iter([strip]), compression="zlib", **options)
    return stream.getvalue()


def _swollen_zip() -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for number in range(6):
            archive.writestr(str(number), b"")
            archive.infolist()[-1].file_size = 200 * MB
    return stream.getvalue()


def _wide_webp() -> bytes:
    data = small("WEBP", xmp=b"<x/>")
    return data[:24] + (59_999).to_bytes(3, "little") * 2 + data[30:]


def _heif(boxes: bytes) -> bytes:
    return b"\0\0\0\x0cftypheic" + boxes


def decode(file: Path) -> object:
    return load_photo(file, 224)


def retag(file: Path) -> object:
    return plan_write(file, Edit(["A|owl"], ["word 0"]))


def list_zip(file: Path) -> object:
    return Archives().names(str(file))


def embed(file: Path) -> object:
    return plan_write(file, Edit(["owl"]), "embed")


_ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
_LAUGHS = f'<!DOCTYPE x [<!ENTITY e0 "ha">{_ENTITIES}]>'.encode() + xmp("<dc:a>&e12;</dc:a>")
_STRIPS = b"II*\0\x08\0\0\0\2\0" + struct.pack("<HHLLHHLL", 273, 1, 600_000, 0, 279, 1, 600_000, 0)
_STRIPS_TWICE = _STRIPS + (38).to_bytes(4, "little") + _STRIPS[8:]
read, read_terms = read_metadata, ControlledVocabulary.read

CASES = [
    Case("pixels.png", lambda: png(size=(22_361, 22_361)), decode, "500 megapixels"),
    Case("pixels.webp", _wide_webp, decode, "500 megapixels"),
    Case("ribbon.png", lambda: png(size=(400_000_000, 1)), decode, "100 times the width"),
    Case("bytes.jpg", lambda: small("JPEG"), decode, "limit is 4 GB", 4 * 10**9 + 1),
    Case("bytes.webp", lambda: small("WEBP"), decode, "is 500 MB", 500_000_001),
    Case("scans.jpg", lambda: scans(201), decode, "200 progressive scans"),
    Case("blanked.jpg", lambda: small("JPEG")[:20], decode, "far more parts", 10**9),
    Case("exif.jpg", lambda: jpeg(segment(APP1, EXIF) * 101), decode, "far more metadata"),
    Case("swollen.tif", _swollen_tiff, decode, "damaged"),
    Case("segments.jpg", lambda: jpeg(segment(0xFE, b"") * 100_000), read, "100,000 segments"),
    Case("extended.jpg", lambda: jpeg(segment(APP1, EXTENSION + bytes(65_000)) * 1040), read,
         "larger than 64 MB"),
    Case("packets.png", lambda: png(png_chunk(b"tEXt", b"XML:com.adobe.xmp\0<x/>") * 101), read,
         "100 XMP packets"),
    Case("texts.png", lambda: png(png_chunk(b"tEXt", b"a\0b") * 10_001), read, "10,000 text"),
    Case("chunks.png", lambda: png(png_chunk(b"prVt", b"") * 10**6), read, "1,000,000 chunks"),
    Case("swollen.png", lambda: png(png_chunk(
        b"zTXt", b"Raw profile type xmp\0\0" + zlib.compress(bytes(65 * MB), 1))), read, "64 MB"),
    Case("boxes.heic", lambda: _heif(b"\0\0\0\x08free" * 100_000), read, "100,000 boxes"),
    Case("meta.heic", lambda: _heif(b"\0\0\0\x08meta" * 11), read, "10 boxes of metadata"),
    Case("iptc.jpg", lambda: iptc(b"\x1c\2\x14\0\0" * 100_001), read, "100,000 fields"),
    Case("resources.jpg", lambda: photoshop((b"8BIM" + bytes(8)) * 100_001), read, "100,000 Photo"),
    Case("strips.tif", lambda: _STRIPS_TWICE, embed, "1,000,000 tags and strips", MB),
    Case("bytes.xmp", lambda: xmp(""), read, "larger than 64 MB", 64 * MB + 1),
    Case("entities.xmp", lambda: _LAUGHS, read, "DOCTYPE"),
    Case("wide-entities.xmp", lambda: _LAUGHS.decode().encode("utf-16"), read, "DOCTYPE"),
    Case("deep.xmp", lambda: xmp("<dc:a>" * 300 + "</dc:a>" * 300), read, "256 levels"),
    Case("text.xmp", lambda: xmp(f"<dc:a>{'x' * 10_000_001}</dc:a>"), read, "10 MB"),
    Case("nodes.xmp", lambda: xmp("<a/>" * 2_000_000), read, "2,000,000 tags"),
    Case("keywords.xmp", lambda: words(10_001), read, "10,000 entries"),
    Case("swollen.zip", _swollen_zip, list_zip, "100 times"),
    Case("long.txt", lambda: b"a\n" * 10_000_001, read_terms, "20,000,000 characters"),
    Case("lines.txt", lambda: b"a\n" * 1_000_001, read_terms, "1,000,000 lines"),
    Case("deep.txt", lambda: b"a|" * 51, read_terms, "50 levels"),
]  # fmt: skip


def save(case: Case, folder: Path) -> Path:
    with (folder / case.name).open("wb") as file:
        file.write(case.make())
        if case.padded_to:
            file.truncate(case.padded_to)
    return folder / case.name
