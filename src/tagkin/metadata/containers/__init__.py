"""Where each file format keeps its metadata.

These are parsed here because a write must splice single blocks and leave every other byte alone.
Metadata libraries rebuild what they write, and lose maker notes on the way.
"""

import re

from tagkin.metadata.containers.base import Blocks, Container, ReadOnly, XmpFile
from tagkin.metadata.containers.bmff import read_bmff
from tagkin.metadata.containers.jpeg import Jpeg
from tagkin.metadata.containers.png import Png
from tagkin.metadata.containers.read_only import read_gif, read_jpeg_xl, read_psd
from tagkin.metadata.containers.tiff import Tiff
from tagkin.metadata.containers.webp import WebP
from tagkin.metadata.content import Content, block_at

__all__ = ["UNKNOWN", "Blocks", "Container", "XmpFile", "open_container"]

UNKNOWN = ReadOnly(Blocks())  # a format that keeps no metadata that tagkin knows
_READ_ONLY = {
    rb"....(ftyp|moov|mdat|wide)": read_bmff,
    rb"8BPS": read_psd,
    rb"\0\0\0\x0cJXL ": read_jpeg_xl,
    rb"GIF8[79]a": read_gif,
}


def open_container(content: Content) -> Container:
    """Tell the format by its first bytes."""
    head = content[:92]
    for container in (Jpeg, Png, WebP, Tiff):
        if container.SIGNATURE.match(head):
            return container(content)
    for signature, read in _READ_ONLY.items():
        if re.match(signature, head, re.DOTALL):
            return ReadOnly(read(content))
    if head.startswith(b"FUJIFILM"):  # a RAF's metadata is that of its preview
        start, size = int.from_bytes(head[84:88]), int.from_bytes(head[88:])
        return ReadOnly(Jpeg(block_at(content, start, size, "preview")).blocks)
    return UNKNOWN
