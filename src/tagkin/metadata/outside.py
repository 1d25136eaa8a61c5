"""What other programs keep about a photo outside it and its XMP sidecars."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tagkin.metadata import darktable
from tagkin.metadata.fields import CLEARED, DESCRIPTION, FileMetadata
from tagkin.metadata.text import fold
from tagkin.records import Metadata
from tagkin.takeout import read_takeout


def with_outside_facts(
    photo: Path, found: Metadata, sidecars: Sequence[FileMetadata], embedded: FileMetadata
) -> Metadata:
    """Add darktable's marks on its tags, and let Google Takeout's JSON fill the gaps.

    The files outrank the JSON: they have the camera's local time, and whatever was saved since.
    """
    packets = (packet for sidecar in sidecars for packet in sidecar.blocks.xmp)
    if found.keywords and any(darktable.NAMESPACE in packet for packet in packets):
        found = replace(found, keywords=darktable.with_marks(found.keywords))
    if not (facts := read_takeout(str(photo))):
        return found
    people = {fold(name): name for name in (*facts.people, *found.people)}
    is_cleared = any(DESCRIPTION.xmp in file.texts(CLEARED) for file in (*sidecars, embedded))
    return replace(
        found,
        keywords=tuple(
            replace(keyword, person=True) if fold(keyword.text) in people else keyword
            for keyword in found.keywords
        ),
        description=found.description or ("" if is_cleared else facts.description),
        taken=facts.taken if found.taken is None else found.taken,
        place=found.place or facts.place,
        people=tuple(people.values()),
    )
