"""Keywords, time and place inside the formats that tagkin never changes, as ExifTool puts them."""

from datetime import UTC, datetime

import imagecodecs
import numpy as np
import pytest
from photo_samples import cat
from psd_tools import PSDImage
from stock_shoots import exiftool
from video_samples import video

from tagkin.errors import PhotoError
from tagkin.metadata import Edit, read_metadata

NOON = datetime(2024, 3, 25, 12, tzinfo=UTC).timestamp()
PICTURE = cat(64, 48)
MAKERS = {
    "psd": lambda path: PSDImage.frompil(PICTURE).save(path),
    "jxl": lambda path: imagecodecs.imwrite(path, np.asarray(PICTURE), usecontainer=True),
    "gif": PICTURE.save,
    "mp4": lambda path: video(path, [PICTURE]),
    "mov": lambda path: video(path, [PICTURE]),
}


@pytest.mark.parametrize("suffix", MAKERS)
def test_their_keywords_are_read_and_a_write_goes_to_a_sidecar(library, tmp_path, suffix):
    MAKERS[suffix](file := tmp_path / f"a.{suffix}")
    exiftool("-m", "-XMP-dc:Subject=Köln", "-XMP-dc:Subject=sea", "-XMP-dc:Title=Dom", file)
    before = file.read_bytes()
    library.write({file: Edit(["gull"], remove=["sea"])})
    found = read_metadata(file)
    assert ([keyword.text for keyword in found.keywords], found.title) == (["Köln", "gull"], "Dom")
    assert file.read_bytes() == before


@pytest.mark.parametrize(
    ("suffix", "time", "place"),
    [
        ("mov", "Keys:CreationDate=2024:03:25 12:00:00-03:00", "Keys:GPSCoordinates=-33.5, -70.5"),
        ("mp4", "QuickTime:CreateDate=2024:03:25 12:00:00", "UserData:GPSCoordinates=-33.5, -70.5"),
        ("psd", "EXIF:DateTimeOriginal=2024:03:25 12:00:00", ""),
        ("jxl", "EXIF:DateTimeOriginal=2024:03:25 12:00:00", ""),
    ],
)
def test_their_time_and_place_are_read(tmp_path, suffix, time, place):
    MAKERS[suffix](file := tmp_path / f"a.{suffix}")
    assert read_metadata(file).taken is None
    exiftool("-m", *(f"-{tag}" for tag in (time, place) if tag), file)
    found = read_metadata(file)
    assert (found.taken, found.place) == (NOON, (-33.5, -70.5) if place else None)


def test_a_jpeg_xl_may_pack_its_metadata_within_the_limit(tmp_path):
    MAKERS["jxl"](file := tmp_path / "a.jxl")
    bare = file.read_bytes()
    exiftool("-m", "-XMP-dc:Subject=sea", file)

    def packing(packet):
        body = b"brobxml " + imagecodecs.brotli_encode(packet, level=1)
        return bare + (len(body) + 4).to_bytes(4) + body

    assert read_metadata(packing(exiftool("-b", "-XMP", file).encode())).keywords[0].text == "sea"
    with pytest.raises(PhotoError, match="larger than"):
        read_metadata(packing(bytes(70 * 2**20)))
