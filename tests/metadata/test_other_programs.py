"""Files as other programs really write them, and changes where those programs look."""

import pytest
from exiftool_judge import collateral
from tagged_photos import (
    contents,
    exiftool,
    guess,
    keywords,
    packet,
    photo,
    pixels,
    save,
    sidecar,
    subject,
)

from tagkin.metadata import read_metadata

PLACEMENTS = pytest.mark.parametrize("placement", ["auto", "sidecar"])
EXIF = "xmlns:exif='http://ns.adobe.com/exif/1.0/'"
PHOTOSHOP = "xmlns:photoshop='http://ns.adobe.com/photoshop/1.0/'"

FILLERS = [
    "default", "dav", "oznor", "SAMSUNG", "DIGITAL CAMERA", "Minolta DSC", "DCF 1.0",
    "<KENOX S730  / Samsung S730>", "Exif_JPEG_PICTURE", "KODAK Action Cam", "SAMSUNG CSC",
    "DCIM/100GOPRO/GOPR0042.JPG", "Processed with VSCO with c1 preset", "IMG_0042", "Acme Z9",
    "VLUU L100, M100 / Samsung L100, M100", "Maker:S,Date:2017-8-21,Ver:6,E-Y", "Back Camera",
]  # fmt: skip
CAPTIONS = [
    "Sunset", "SUNSET OVER THE BAY", "Paris 2019", "ROUTE 66", "An old Kodak camera",
    "Vintage Camera", "Olympus at dawn", "Canon EOS 5D", "夕焼け", "my dog", "Mount Fuji",
]  # fmt: skip


@pytest.mark.parametrize("copies", [[], ["XMP-dc:Description"]])
def test_a_cameras_filler_is_no_description_but_a_persons_text_is(tmp_path, copies):
    def read(text):
        tags = (f"-{field}={text}" for field in ("EXIF:ImageDescription", *copies))
        file = photo(tmp_path / "a.jpg", *tags, "-Make=Acme", "-Model=Z9")
        return read_metadata(file).description

    assert [*filter(None, map(read, FILLERS))] == []
    assert [*map(read, CAPTIONS)] == CAPTIONS


def test_a_programs_signature_in_exif_alone_is_no_description(tmp_path):
    def read(text):
        return read_metadata(photo(tmp_path / "a.jpg", f"-ImageDescription={text}")).description

    signed = ["LEAD Technologies Inc. V1.01", "File written by Adobe Photoshop 5.0", "Untitled"]
    assert [*map(read, [*signed, "Olympus", "Painted by Monet"])] == [
        *("", "", "", "Olympus", "Painted by Monet")
    ]


def test_a_description_that_looks_like_filler_can_still_be_written(tmp_path):
    file = photo(tmp_path / "a.jpg", "-EXIF:ImageDescription=smart")
    assert read_metadata(file).description == ""
    save(file, description="hdr")
    assert read_metadata(file).description == "hdr"


@pytest.mark.parametrize(
    ("fields", "place"),
    [
        (("33.45", "S", "70.5", "W"), (-33.45, -70.5)),
        (("33,27S", "S", "70,30E", "E"), (-33.45, 70.5)),
        (("-33.45", "South", "70.5", "East"), (-33.45, 70.5)),
    ],
)
def test_a_sidecars_hemisphere_may_have_a_field_of_its_own(tmp_path, fields, place):
    names = "Latitude", "LatitudeRef", "Longitude", "LongitudeRef"
    stated = " ".join(f"exif:GPS{n}='{text}'" for n, text in zip(names, fields, strict=True))
    (tmp_path / "a.xmp").write_bytes(packet(attributes=f"{EXIF} {stated}"))
    assert read_metadata(photo(tmp_path / "a.jpg")).place == pytest.approx(place)


@pytest.mark.parametrize(
    "owner",
    [
        "photoshop:SidecarForExtension='MOV'",
        "photoshop:SidecarForExtension='pdf'",
        "dc:format='video/mp4'",
    ],
)
def test_another_files_sidecar_is_neither_read_nor_changed(tmp_path, owner):
    file, clip = photo(tmp_path / "a.nef"), tmp_path / "a.MOV"
    clip.write_bytes(b"\0\0\0\x14ftypqt  \0\0\0\0qt  ")
    (tmp_path / "a.xmp").write_bytes(theirs := packet(subject("talk"), f"{PHOTOSHOP} {owner}"))
    assert "another file has a claim" in save(file, "owl").note
    assert (keywords(file), contents(tmp_path)["a.xmp"]) == (["owl"], theirs)
    assert keywords(clip) == ([] if "pdf" in owner else ["talk"])


def test_a_live_photos_clip_leaves_the_sidecar_to_its_still(tmp_path):
    still, clip = photo(tmp_path / "a.avif"), tmp_path / "a.mov"
    clip.write_bytes(b"\0\0\0\x14ftypqt  \0\0\0\0qt  ")
    sidecar(tmp_path / "a.xmp", "owl")
    assert (keywords(still), keywords(clip)) == (["owl"], [])


@pytest.mark.parametrize(
    "tags",
    [
        ["-XMP-dc:Subject=cat, dog, owl", "-HierarchicalSubject=cat, dog, owl"],
        ["-IPTC:Keywords=cat; dog; owl"],
        ["-XPKeywords=cat, dog, owl"],
    ],
)
def test_a_whole_list_in_one_entry_is_taken_apart(tmp_path, tags):
    file = photo(tmp_path / "a.jpg", *tags)
    assert keywords(file) == ["cat", "dog", "owl"]
    save(file, remove=["dog"])
    assert exiftool().words(file) == ["cat", "owl"]
    assert "dog" not in str(exiftool().tags(file))


def test_an_escaped_ampersand_parts_no_list(tmp_path):
    assert keywords(photo(tmp_path / "a.jpg", "-XMP-dc:Subject=R&amp;B")) == ["R&amp;B"]


@PLACEMENTS
def test_a_keyword_with_commas_that_was_written_as_one_stays_one(tmp_path, placement):
    file = photo(tmp_path / "a.jpg", "-LastKeywordXMP=sea")
    save(file, "Paris, Texas, USA", "and/or", "this; that", placement=placement)
    save(file, remove=["sea", "this; that"], placement=placement)
    assert keywords(file) == ["Paris, Texas, USA", "and/or"]


def test_windows_parts_levels_with_slashes_in_every_field(tmp_path):
    words = ["Places/Italy/Rome", "People/Anna", "AC/DC"]
    tags = (
        f"-{f}={w}" for f in ("XMP-dc:Subject", "LastKeywordXMP", "LastKeywordIPTC") for w in words
    )
    file = photo(tmp_path / "a.jpg", *tags, f"-XPKeywords={';'.join(words)}")
    assert keywords(file) == ["Places|Italy|Rome", "People|Anna", "AC/DC"]
    save(file, "owl", remove=["Anna"])
    assert keywords(file) == ["Places|Italy|Rome", "AC/DC", "owl"]
    assert exiftool().words(file) == ["Places/Italy/Rome", "AC/DC", "owl"]
    assert "Anna" not in str(exiftool().tags(file))


def test_every_standards_people_are_known(tmp_path):
    file = photo(
        tmp_path / "a.jpg",
        "-PersonInImageWDetails={PersonName=Ann}",
        "-ImageRegion={PersonInImage=[Bo]}",
        "-XMP-mediapro:People=Cy",
        "-XMP-getty:Personality=Di",
    )
    faces = "".join(
        f"<rdf:li><rdf:Description r:Name='{name}' r:Type='{kind}'/></rdf:li>"
        for name, kind in (("Ed", "Face"), ("Rex", "Pet"))
    )
    regions = f"<r:RegionList><rdf:Bag>{faces}</rdf:Bag></r:RegionList>"
    body = f"<r:Regions rdf:parseType='Resource'>{regions}</r:Regions>"
    (tmp_path / "a.xmp").write_bytes(packet(body, "xmlns:r='http://ns.acdsee.com/regions/'"))
    assert sorted(read_metadata(file).people) == ["Ann", "Bo", "Cy", "Di", "Ed"]


@PLACEMENTS
def test_another_taggers_words_are_guesses_until_confirmed(tmp_path, placement):
    flat = (f"-XMP-dc:Subject={word}" for word in ("st", "dog", "cat", "sea"))
    tree = (
        "-HierarchicalSubject=st|dog",
        "-TagsList=auto/cat",
        "-TagsList=auto/sea",
        "-TagsList=sea",
    )
    file = photo(tmp_path / "a.jpg", *flat, *tree)
    assert keywords(file) == ["st|dog?", "auto|cat?", "sea"]
    save(file, "dog", placement=placement)
    assert sorted(keywords(file)) == ["auto|cat?", "dog", "sea"]
    assert not save(file, "dog", placement=placement).changes
    assert not save(file, guess("Animals|cat"), placement=placement).changes
    save(file, "auto|cat", placement=placement)
    assert sorted(keywords(file)) == ["cat", "dog", "sea"]


def test_a_bigtiff_is_read_and_written(tmp_path):
    file = photo(tmp_path / "a.tif", big_tiff=True)
    before = pixels(file)
    save(file, "Birds|owl", title="Night")
    assert (exiftool().words(file), keywords(file), pixels(file)) == (
        ["owl"],
        ["Birds|owl"],
        before,
    )


TITLES = ["XMP-dc:Title", "XMP-acdsee:Caption", "XMP-photoshop:Headline", "IPTC:Headline"]
DESCRIPTIONS = [
    "XMP-dc:Description", "XMP-tiff:ImageDescription", "XMP-exif:UserComment", "XMP-acdsee:Notes",
    "IFD0:ImageDescription", "ExifIFD:UserComment", "IFD0:XPComment", "IPTC:Caption-Abstract",
]  # fmt: skip


@pytest.mark.parametrize(
    ("suffix", "comment"),
    [("jpg", "File:Comment"), ("png", "PNG:Description"), ("tif", "IFD0:XPSubject")],
)
def test_a_text_changes_in_every_field_that_repeats_it(tmp_path, suffix, comment):
    fields = dict.fromkeys(TITLES, "Old title") | dict.fromkeys(
        [*DESCRIPTIONS, comment], "Old text"
    )
    file = photo(tmp_path / f"a.{suffix}", *(f"-{name}={text}" for name, text in fields.items()))
    before = pixels(file)
    save(file, title="New", description="Über dem weiten Meer")
    tags = exiftool().tags(file)
    assert {name: tags[name] for name in fields} == {
        name: "New" if name in TITLES else "Über dem weiten Meer" for name in fields
    }
    save(file, title="", description="")
    tags = exiftool().tags(file)
    assert ([name for name in fields if tags.get(name)], pixels(file)) == ([], before)


def test_a_comment_of_its_own_stays(tmp_path):
    own = "-ExifIFD:UserComment=Lens was wet", "-Comment=Scan 12", "-XMP-photoshop:Headline=News"
    file = photo(tmp_path / "a.jpg", "-XMP-dc:Description=Old", "-XMP-dc:Title=Old", *own)
    before = exiftool().tags(file)
    save(file, title="", description="New")
    assert set(collateral(before, exiftool().tags(file))) <= {"XMP-dc:Title", "XMP-dc:Description"}


def test_a_sidecar_overrides_each_field_that_immich_would_prefer(tmp_path):
    old = "-EXIF:ImageDescription=An old text", "-XMP-dc:Title=Old", "-TagsList=Birds/owl"
    file = photo(tmp_path / "a.nef", *old)
    sidecar(tmp_path / "a.xmp", "sky")
    save(file, "sea", title="", description="New")
    tags = exiftool().tags(tmp_path / "a.xmp")
    assert sorted(tags["XMP-digiKam:TagsList"]) == ["Birds/owl", "sea", "sky"]
    assert (tags["XMP-tiff:ImageDescription"], tags["XMP-dc:Title"]) == ("New", "")
    assert not save(file, "sea", title="", description="New").changes


def test_takeouts_caption_can_be_cleared(tmp_path):
    file = photo(tmp_path / "a.jpg")
    facts = '{"title": "a.jpg", "description": "At sea", "photoTakenTime": {"timestamp": "1"}}'
    (tmp_path / "a.jpg.json").write_text(facts)
    assert save(file, description="").before.description == "At sea"
    assert read_metadata(file).description == ""
    assert not save(file, description="").changes


def test_lightrooms_weighted_list_follows(tmp_path):
    tags = (f"-{field}={w}" for field in ("XMP-dc:Subject", "WeightedFlatSubject") for w in "abc")
    file = photo(tmp_path / "a.jpg", *tags)
    save(file, "d", remove=["b"], order=["c"])
    assert exiftool().words(file, "XMP-lr:WeightedFlatSubject") == ["c", "a", "d"]
