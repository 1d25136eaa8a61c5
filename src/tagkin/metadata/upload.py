"""Copies for an agency: the same picture with only the metadata that is meant to leave."""

import os
from collections.abc import Sequence
from pathlib import Path

from tagkin.errors import PhotoError
from tagkin.metadata import iptc
from tagkin.metadata.containers import UNKNOWN, Blocks, open_container
from tagkin.metadata.containers.strip import stripped
from tagkin.metadata.content import open_content
from tagkin.metadata.edits import Edit
from tagkin.metadata.fields import (
    COPYRIGHT,
    CREATOR,
    DESCRIPTION,
    FLAT,
    TITLE,
    FileMetadata,
    TextField,
)
from tagkin.metadata.iptc import Iptc
from tagkin.metadata.markup import BLANK, with_caption, with_copy, with_list, with_text
from tagkin.metadata.read import caption, creators, read_files
from tagkin.metadata.replace import replace_file
from tagkin.metadata.sidecars import extension
from tagkin.metadata.xmp import Xmp
from tagkin.photos.formats import RAW_SUFFIXES

_CREDIT = TextField("photoshop:Credit", iptc.CREDIT, "")
_RIGHTS = (
    "xmpRights:Marked",
    "xmpRights:UsageTerms",
    "xmpRights:WebStatement",
    "plus:CopyrightOwner",
    "plus:DataMining",
    "plus:Licensor",
    "Iptc4xmpExt:DigitalSourceType",  # agencies require generated pictures to say so
    "tiff:Orientation",
)


def write_upload_copy(
    source: Path, target: Path, keywords: Sequence[str], title: str, description: str
) -> None:
    """Copy a JPEG, TIFF or PNG to `target`, replacing any file there, with exactly these keywords.

    The metadata is built anew from a list of what may leave: colour profile, orientation, camera
    and exposure, creator and rights. So people, places, maker notes, previews and whatever else
    the source holds stay behind, known to tagkin or not. The pixels are not encoded again.
    """
    Edit(keywords, title=title, description=description).check(())
    sidecars, embedded = read_files(source)
    if os.path.exists(target) and target.samefile(source):
        raise PhotoError("its upload copy would overwrite it")
    blocks = _public_blocks([*sidecars, embedded], keywords, title.strip(), description.strip())
    with replace_file(target) as copy:
        with open_content(source) as content, copy.open("xb") as file:
            container = UNKNOWN if extension(source) in RAW_SUFFIXES else open_container(content)
            file.writelines(stripped(container, blocks))
        with open_content(copy) as content:
            written = open_container(content).blocks
            if (written.xmp, written.iptc) != (blocks.xmp, blocks.iptc):
                raise PhotoError("its upload copy did not read back as written")


def _public_blocks(
    files: list[FileMetadata], keywords: Sequence[str], title: str, description: str
) -> Blocks:
    words = list(dict.fromkeys(word.strip() for word in keywords if word.strip()))
    names = creators(files)
    credit = caption(files, _CREDIT)
    xmp = with_text(Xmp(BLANK), _CREDIT.xmp, credit)
    record = Iptc.blank()
    record.set(_CREDIT.iptc, [credit] if credit else [])
    for name, tag, texts in ((FLAT, iptc.KEYWORDS, words), (CREATOR.xmp, CREATOR.iptc, names)):
        xmp = with_list(xmp, name, texts)
        record.set(tag, texts)
    rights = caption(files, COPYRIGHT)
    for field, text in ((TITLE, title), (DESCRIPTION, description), (COPYRIGHT, rights)):
        xmp = with_caption(xmp, field.xmp, text)
        record.set(field.iptc, [text] if text else [])
    for name in _RIGHTS:
        # A sidecar's orientation is an edit that the photo's own pixels and EXIF know nothing of.
        sources = files[-1:] if name == "tiff:Orientation" else files
        packets = (packet for file in sources for packet in file.packets)
        if holder := next((packet for packet in packets if packet.occurrences(name)), None):
            xmp = with_copy(xmp, name, holder)
    return Blocks((xmp.packet,), bytes(record), iptc.digest(bytes(record)))
