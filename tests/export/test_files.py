"""Agencies' rules for the file itself, vector files, and several agencies at once."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageCms
from scenes import sample
from stock_shoots import SEVEN, TITLE, causes, config, entry, exiftool, exported, keyworded, rows  # noqa: F401

from tagkin import Library
from tagkin.library.uploads import make_copies
from tagkin.photos.header import read_header

EPS = b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 10 10\n"


@pytest.fixture
def plain(tmp_path):
    with Library(tmp_path / "library", encoder="classic") as opened:
        yield opened


@pytest.mark.parametrize(
    ("agency", "facts", "severity", "cause"),
    [
        ("adobe", {"megapixels": 101.8}, "refused", "100 megapixels at most, and it has 101.8"),
        ("adobe", {"megabytes": 45.5}, "refused", "45 MB at most, and it has 45.5"),
        ("adobe", {"colours": "RGB"}, "refused", "convert it to sRGB"),
        ("shutterstock", {"megabytes": 51}, "refused", "50 MB at most"),
        ("alamy", {"colours": "CMYK"}, "refused", "it is in CMYK"),
        ("alamy", {"megapixels": 5.9}, "note", "needs 5.95 megapixels"),
        ("alamy", {"megapixels": 6, "colours": "RGB"}, "", ""),
        ("adobe", {"megapixels": 100, "megabytes": 45}, "", ""),
    ],
)
def test_limits_on_the_file(tmp_path, agency, facts, severity, cause):
    sample("chelsea").save(tmp_path / "cat.jpg")
    header = replace(read_header(str(tmp_path / "cat.jpg")), **{"megapixels": 24} | facts)
    problems = exported(agency, entry(header=header)).problems
    assert [(p.severity, cause in p.cause) for p in problems] == [(severity, True)] * bool(cause)


def test_shutterstock_takes_a_larger_tiff(tmp_path):
    sample("chelsea").save(tmp_path / "cat.tif")
    header = replace(read_header(str(tmp_path / "cat.tif")), megapixels=24, megabytes=144)
    assert not exported("shutterstock", entry("cat.tif", header=header)).problems


def test_a_colour_space_is_read_from_the_profile_or_from_the_cameras_mark(tmp_path):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    # The same profile with its red and green primaries swapped.
    other = srgb.replace(b"rXYZ", b"#XYZ").replace(b"gXYZ", b"rXYZ").replace(b"#XYZ", b"gXYZ")
    picture = Image.fromarray(np.zeros((16, 16, 3), "u1"))

    def colours(mode="RGB", *tags, **options):
        picture.convert(mode).save(file := tmp_path / "a.jpg", **options)
        if tags:
            exiftool(*tags, file)
        return read_header(str(file)).colours

    assert [colours(), colours(icc_profile=srgb)] == ["sRGB", "sRGB"]
    assert [colours(icc_profile=other), colours("RGB", "-InteropIndex#=R03")] == ["RGB", "RGB"]
    assert [colours("L"), colours("CMYK")] == ["grey", "CMYK"]


def test_a_format_goes_by_content(plain, tmp_path):
    keyworded(tmp_path / "a.png").rename(png := tmp_path / "png.jpg")
    keyworded(tmp_path / "b.jpg").rename(jpeg := tmp_path / "jpeg.png")
    result = plain.export(png, jpeg, agency="alamy")
    assert causes(result, "refused") == [
        "it is really a PNG file: Alamy takes none, so convert it to png.jpg",
        "it is really a JPEG file: rename it to jpeg.jpg",
    ]
    assert make_copies(result, tmp_path / "upload").made == ()


def test_a_vector_file_has_the_words_of_its_jpeg(plain, tmp_path, caplog):
    folder = keyworded(tmp_path / "art/cat.jpg", [*SEVEN, "geo:lat=38.7"]).parent
    (folder / "cat.eps").write_bytes(EPS)
    (folder / "cat.svg").write_text('<?xml version="1.0"?>\n<svg xmlns="x"/>')
    adobe = rows(plain.export(folder, agency="adobe").sheets[0])
    assert [(row["Filename"], row["Title"], row["Keywords"]) for row in adobe] == [
        (name, TITLE, ",".join(SEVEN)) for name in ("cat.jpg", "cat.eps", "cat.svg")
    ]
    result = plain.export(folder, agency="shutterstock")
    shutterstock = rows(result.sheets[0])
    assert result.photos == 1
    kinds = {row["Filename"]: row["Illustration"] for row in shutterstock}
    assert kinds == {"cat.jpg": "No", "cat.eps": "Yes"}
    assert [e.name for e in plain.export(folder / "cat.eps", agency="adobe").entries] == ["cat.eps"]

    assert "skipped" not in caplog.text
    (folder / "alone.eps").write_bytes(EPS)
    plain.export(folder, agency="adobe")
    assert "skipped 1 file (1 .eps)" in caplog.text
    shutil.copy(folder / "cat.jpg", folder / "cat.ai")
    result = plain.export(folder / "alone.eps", folder / "cat.ai", agency="adobe")
    assert causes(result, "omitted") == [
        "a vector file needs a keyworded JPEG of the same name beside it",
        "it is no AI file, whatever its name says",
    ]


def test_editorial_use_and_releases_go_into_a_column_or_a_note():
    photo = entry(keywords=[*SEVEN, "Nike"], editorial=True, releases=("Model 12", "=cmd"))
    adobe, shutterstock = exported("adobe", photo), exported("shutterstock", photo, entry("b.jpg"))
    assert rows(adobe.sheets[0])[0]["Releases"] == "Model 12"
    assert causes(adobe, "refused") == ["a spreadsheet would run the release '=cmd' as a formula"]
    assert causes(adobe, "note") == ["mark it as editorial on the site of Adobe Stock"]
    assert [row["Editorial"] for row in rows(shutterstock.sheets[0])] == ["Yes", "No"]
    assert causes(shutterstock, "note") == [
        "attach its releases on the site of Shutterstock",
        "Shutterstock wants the place and the date first in an editorial caption",
    ]
