"""Photoshop's image resources, the wrapper around IPTC and its digest."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from tagkin.errors import PhotoError
from tagkin.metadata.content import limited

IPTC, DIGEST = 0x0404, 0x0425
_SIGNATURES = (b"8BIM", b"PHUT", b"DCSR", b"AgHg", b"MeSa")


class Resource(NamedTuple):
    number: int  # 0 for another maker's resource
    start: int
    size_at: int
    end: int
    data: bytes


def _resources(block: bytes) -> list[Resource]:
    return list(limited(_parse(block), "Photoshop resources"))


def _parse(block: bytes) -> Iterator[Resource]:
    start = 0
    while block[start : start + 4] in _SIGNATURES and start + 12 <= len(block):
        ours = block[start : start + 4] == b"8BIM"
        number = int.from_bytes(block[start + 4 : start + 6]) if ours else 0
        size_at = start + 6 + (block[start + 6] + 2 & ~1)
        size = int.from_bytes(block[size_at : size_at + 4])
        end = size_at + 4 + size
        if end > len(block):
            break
        yield Resource(
            number, start, size_at, min(end + size % 2, len(block)), block[end - size : end]
        )
        start = end + size % 2
    if b"8BIM" + IPTC.to_bytes(2) in block[start:]:
        raise PhotoError("its Photoshop block, which holds the IPTC, is damaged")


def iptc_and_digest(block: bytes) -> tuple[bytes, bytes]:
    found = _resources(block)
    iptc = b"".join(resource.data for resource in found if resource.number == IPTC)
    return iptc, next((resource.data for resource in found if resource.number == DIGEST), b"")


def with_iptc(block: bytes, iptc: bytes, digest: bytes) -> bytes:
    """The same resources, with these in place of their IPTC and digest. Empty means as it is."""
    found = _resources(block)
    end = found[-1].end if found else 0
    pending = {number: data for number, data in ((IPTC, iptc), (DIGEST, digest)) if data}
    replaced, parts = set(pending), []
    for resource in found:
        if resource.number not in replaced:
            parts.append(block[resource.start : resource.end])
        elif data := pending.pop(resource.number, b""):
            parts.append(block[resource.start : resource.size_at] + len(data).to_bytes(4) + data)
    for number, data in pending.items():
        parts.append(b"8BIM" + number.to_bytes(2) + b"\0\0" + len(data).to_bytes(4) + data)
    return b"".join(part + bytes(len(part) % 2) for part in parts) + block[end:]
