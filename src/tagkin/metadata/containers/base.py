"""What every file format offers, and the two simplest: one that is only read, and a sidecar."""

from dataclasses import dataclass, field
from typing import Protocol

from tagkin.metadata.content import CannotEmbed, Content, Splice, block_at
from tagkin.metadata.exif import Exif

NEVER_MODIFIED = "only JPEG, TIFF, PNG, WebP and DNG files are ever modified"
SIGNED = "it carries Content Credentials, which any change to the file would void"


@dataclass(frozen=True)
class Blocks:
    """A file's metadata, out of its wrapping. What the file lacks is empty."""

    xmp: tuple[bytes, ...] = ()  # the main packet, then any others
    iptc: bytes = b""
    digest: bytes = b""  # the IPTC's MD5 when a program last made the XMP agree with it
    exif: Exif = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)  # a JPEG's comment, a PNG's texts


class Container(Protocol):
    blocks: Blocks

    def splices(self, new: Blocks) -> list[Splice]:
        """How to make the file hold `new`, touching only the blocks that differ."""


@dataclass
class ReadOnly:
    """A format that tagkin never modifies."""

    blocks: Blocks

    def splices(self, new: Blocks) -> list[Splice]:
        raise CannotEmbed(NEVER_MODIFIED)


class XmpFile:
    def __init__(self, content: Content) -> None:
        self._packet = block_at(content, 0, len(content), "XMP")
        self.blocks = Blocks((self._packet,) if self._packet.strip() else ())

    def splices(self, new: Blocks) -> list[Splice]:
        return [Splice(0, len(self._packet), new.xmp[0])]
