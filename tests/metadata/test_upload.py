import pytest
from PIL import ImageCms
from tagged_photos import contents, exiftool, photo, picture, pixels

from tagkin.errors import PhotoError
from tagkin.metadata.upload import write_upload_copy

PRIVATE = (
    "-XMP-dc:Subject=SECRET", "-IPTC:Keywords=SECRET", "-XPKeywords=SECRET", "-TagsList=A/SECRET",
    "-HierarchicalSubject=People|SECRET", "-RegionInfo={RegionList=[{Name=SECRET,Type=Face}]}",
    "-PersonInImage=SECRET", "-EXIF:GPSLatitude=50", "-XMP-exif:GPSLatitude=50",
    "-SerialNumber=SECRET", "-UserComment=SECRET", "-Comment=SECRET", "-ImageDescription=SECRET",
    f"-XMP-photoshop:History={'SECRET ' * 10_000}", "-IPTC:City=SECRET",
)  # fmt: skip
PUBLIC = (
    "-EXIF:Copyright=© Jo", "-XMP-dc:Creator=Jo", "-XMP-dc:Creator=Bo", "-EXIF:Orientation#=6",
    "-Make=Acme", "-EXIF:ISO=200", "-InteropIndex#=R03", "-XMP-xmpRights:UsageTerms=Ask first",
)  # fmt: skip
PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.jpg", {}),
        ("a.jpg", {"progressive": True}),
        ("a.png", {}),
        ("a.tif", {}),
        ("a.tif", {"compression": "tiff_lzw", "strip_size": 500}),
    ],
)
def test_a_copy_has_the_picture_the_keywords_and_the_rights_and_nothing_private(
    tmp_path, name, options
):
    source = photo(tmp_path / name, *PRIVATE, *PUBLIC, icc_profile=PROFILE, **options)
    source.write_bytes(source.read_bytes() + photo(tmp_path / "preview.jpg", *PRIVATE).read_bytes())
    before, target = source.read_bytes(), tmp_path / f"copy-{name}"
    write_upload_copy(source, target, ["owl", "北京", "007"], "An owl", "An owl at dusk")
    tags = exiftool().tags(target)
    assert tags["XMP-dc:Subject"] == tags["IPTC:Keywords"] == ["owl", "北京", "007"]
    assert tags["XMP-dc:Title"] == tags["IPTC:ObjectName"] == "An owl"
    assert tags["XMP-dc:Description"] == tags["IPTC:Caption-Abstract"] == "An owl at dusk"
    assert tags["XMP-dc:Rights"] == tags["IPTC:CopyrightNotice"] == tags["IFD0:Copyright"] == "© Jo"
    assert tags["XMP-dc:Creator"] == tags["IPTC:By-line"] == ["Jo", "Bo"]
    assert (tags["IFD0:Orientation"], tags["InteropIFD:InteropIndex"]) == ("6", "R03")
    assert (tags["ExifIFD:ISO"], tags["XMP-xmpRights:UsageTerms"]) == ("200", "Ask first")
    assert not [tag for tag in tags if "GPS" in tag or "Warning" in tag]
    assert b"SECRET" not in target.read_bytes().replace(b"\0", b"")
    assert "SECRET" not in str(tags)
    assert pixels(target) == pixels(source)
    assert source.read_bytes() == before


def test_a_second_picture_and_a_thumbnail_stay_behind(tmp_path):
    thumbnail = photo(tmp_path / "small.jpg", "-Comment=SECRET")
    source = photo(
        tmp_path / "a.jpg",
        f"-ThumbnailImage<={thumbnail}",
        format="MPO",
        save_all=True,
        append_images=[picture(1)],
    )
    write_upload_copy(source, tmp_path / "copy.jpg", ["owl"], "", "")
    assert source.read_bytes().count(b"\xff\xd8\xff") == 3
    assert (tmp_path / "copy.jpg").read_bytes().count(b"\xff\xd8\xff") == 1


def test_rights_come_from_a_sidecar_too(tmp_path):
    source = photo(tmp_path / "a.jpg")
    exiftool().set(tmp_path / "a.xmp", "-XMP-dc:Rights=© Bo", "-XMP-dc:Subject=SECRET")
    write_upload_copy(source, tmp_path / "copy.jpg", ["owl"], "", "")
    tags = exiftool().tags(tmp_path / "copy.jpg")
    assert (tags["IPTC:CopyrightNotice"], tags["XMP-dc:Subject"]) == ("© Bo", "owl")


def test_what_cannot_be_done_is_refused_and_leaves_nothing(tmp_path):
    cut = photo(tmp_path / "cut.jpg")
    cut.write_bytes(cut.read_bytes()[:-100])
    glued = tmp_path / "glued.jpg"  # the picture behind it is no further scan of it
    glued.write_bytes(cut.read_bytes() + photo(glued).read_bytes())
    whole = photo(tmp_path / "whole.jpg")
    cases = [
        (photo(tmp_path / f"a.{suffix}"), "needs a JPEG") for suffix in ("webp", "avif", "nef")
    ]
    before = contents(tmp_path)
    for source, cause in (*cases, (cut, "cut short"), (glued, "cut short"), (whole, "overwrite")):
        with pytest.raises(PhotoError, match=cause):
            write_upload_copy(source, whole, ["owl"], "", "")
    assert contents(tmp_path) == before
