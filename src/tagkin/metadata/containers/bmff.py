"""HEIC, AVIF, Canon's CR3, MOV and MP4: metadata in the boxes of the ISO base media file format."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from io import BytesIO

from tagkin.errors import PhotoError
from tagkin.metadata.containers.base import Blocks
from tagkin.metadata.content import MAX_PARTS, Content, SizeLimit, limited
from tagkin.metadata.exif import GPS_TAGS, MAIN_TAGS, PHOTO_TAGS, Exif, read_exif

_XMP = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")
_CANON = bytes.fromhex("85c0b687820f11e08111f4ce462b6a48")
_CANON_TAGS = {b"CMT1": MAIN_TAGS, b"CMT2": PHOTO_TAGS, b"CMT4": GPS_TAGS}
_ISO_6709 = re.compile(rb"([+-]\d\d\.\d{1,20})([+-]\d{2,3}\.\d{1,20})")
_APPLE_TIME = re.compile(rb"data\0\0\0\x01....(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)", re.DOTALL)
_SECONDS_1904_TO_1970 = 2_082_844_800
_MAX_HOLDERS = 10  # the standard allows one of each kind


def read_bmff(content: Content) -> Blocks:
    packets: list[bytes] = []
    exif: Exif = {}
    limit = SizeLimit()
    holders = (box for box in boxes(content) if box[0] in (_XMP, b"meta", b"moov"))
    for kind, start, end in limited(holders, "boxes of metadata", _MAX_HOLDERS):
        body = limit.read(content, start, end - start)
        if kind == _XMP:
            packets.append(body)
        elif kind == b"moov":
            parts = _children(body)
            packets += filter(None, [_children(parts.get(b"udta", b"")).get(b"XMP_")])
            exif = exif if _CANON in parts else _movie_facts(parts) | exif
            for name, block in _children(parts.get(_CANON, b"")).items():
                exif |= read_exif(block, _CANON_TAGS[name]) if name in _CANON_TAGS else {}
        else:
            for is_xmp, item in _metadata_items(content, _children(body[4:]), limit):
                if is_xmp:
                    packets.append(item)
                else:  # EXIF starts with the distance to its TIFF header
                    exif = exif or read_exif(item[4 + int.from_bytes(item[:4]) :])
    return Blocks(tuple(packets), exif=exif)


def _movie_facts(movie: dict[bytes, bytes]) -> Exif:
    """A video's time and place, as EXIF would have them. Only Apple gives the local time."""
    texts, header = movie.get(b"meta", b"") + movie.get(b"udta", b""), movie.get(b"mvhd", b"\0")
    facts = {}
    if place := _ISO_6709.search(texts):
        facts = {"GPSLatitude": place[1].decode(), "GPSLongitude": place[2].decode()}
    seconds = int.from_bytes(header[4 : 12 if any(header[:1]) else 8]) - _SECONDS_1904_TO_1970
    if b"quicktime.creationdate" in texts and (local := _APPLE_TIME.search(texts)):
        facts["DateTimeOriginal"] = local[1].decode()
    elif 0 < seconds < 2**32:
        facts["DateTimeDigitized"] = datetime.fromtimestamp(seconds, UTC).isoformat()
    return facts


def picture_spans(content: Content) -> list[tuple[int, int]]:
    """Where the items lie that are not metadata. A CR3 lists none, and has only media data."""
    if parts := [(a, b) for kind, a, b in boxes(content) if kind in (b"jxlc", b"jxlp")]:
        return parts  # JPEG XL
    spans = {kind: (start, end) for kind, start, end in boxes(content)}
    if b"moov" in spans or b"meta" not in spans:
        return [spans[b"mdat"]] if b"mdat" in spans else []
    start, end = spans[b"meta"]
    meta = _children(SizeLimit().read(content, start, end - start)[4:])
    metadata = _is_xmp(meta)
    return [
        (start, start + size)
        for item, inline, extents in sorted(_locations(meta.get(b"iloc", b"")))
        if not inline and item not in metadata
        for start, size in extents
    ]


def boxes(content: Content, start: int = 0) -> Iterator[tuple[bytes, int, int]]:
    """Each box's type or UUID, and the span of its body."""
    for _ in range(MAX_PARTS):
        head = content[start : start + 32]
        if len(head) < 8:
            return
        size, kind, used = int.from_bytes(head[:4]) or len(content) - start, head[4:8], 8
        if size == 1:
            size, used = int.from_bytes(head[8:16]), 16
        if kind == b"uuid":
            kind, used = head[used : used + 16], used + 16
        if size < used:
            return
        yield kind, start + used, start + size
        start += size
    raise PhotoError(f"it has more than {MAX_PARTS:,} boxes")


def _children(body: bytes) -> dict[bytes, bytes]:
    return {kind: body[start:end] for kind, start, end in boxes(body)}


def _metadata_items(
    content: Content, meta: dict[bytes, bytes], limit: SizeLimit
) -> Iterator[tuple[bool, bytes]]:
    """Whether each is XMP rather than EXIF, and its bytes."""
    is_xmp = _is_xmp(meta)
    for item, inline, extents in _locations(meta.get(b"iloc", b"")):
        if item in is_xmp:
            source = meta.get(b"idat", b"") if inline else content
            yield is_xmp[item], b"".join(limit.read(source, *span) for span in extents)


def _is_xmp(meta: dict[bytes, bytes]) -> dict[int, bool]:
    """For the number of each item of metadata, whether it is XMP rather than EXIF."""
    listing = meta.get(b"iinf", b"\0")
    is_xmp = {}
    for _, start, end in boxes(listing, 8 if any(listing[:1]) else 6):
        entry = listing[start:end]
        after = 8 if entry[:1] == b"\3" else 6
        kind = entry[after + 2 : after + 6]
        if kind == b"Exif" or (kind == b"mime" and b"application/rdf+xml" in entry):
            is_xmp[int.from_bytes(entry[4:after])] = kind == b"mime"
    return is_xmp


def _locations(box: bytes) -> Iterator[tuple[int, bool, list[tuple[int, int]]]]:
    """Each item's number, whether it lies in the `idat` box, and its starts and sizes."""
    stream = BytesIO(box)

    def take(width: int) -> int:
        if len(data := stream.read(width)) < width:
            raise PhotoError("its list of contents is cut short")
        return int.from_bytes(data)

    if not box:
        return
    if len(box) > 16 * MAX_PARTS:
        raise PhotoError(f"its list of contents has more than {MAX_PARTS:,} entries")
    version = take(4) >> 24
    start_width, size_width = divmod(take(1), 16)
    base_width, index_width = divmod(take(1), 16)
    number_width = 4 if version == 2 else 2
    for _ in range(take(number_width)):
        item, inline = take(number_width), bool(version and take(2) & 15 == 1)
        take(2)  # which file holds it: always this one in a photo
        base, count, extents = take(base_width), take(2), []
        for _ in range(count if size_width else min(count, 1)):
            take(index_width if version else 0)
            extents.append((base + take(start_width), take(size_width)))
        yield item, inline, extents
