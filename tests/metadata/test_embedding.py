"""What a write does inside a JPEG, TIFF, PNG or WebP."""

import struct

import numpy as np
import pytest
import tifffile
from exiftool_judge import collateral
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageCms
from tagged_photos import (
    EMBEDDING,
    contents,
    exiftool,
    guess,
    keywords,
    packet,
    photo,
    picture,
    pixels,
    save,
    subject,
)

from tagkin.errors import PhotoError
from tagkin.metadata import read_metadata
from tagkin.metadata.containers.png import profile_chunk
from tagkin.metadata.containers.segments import APP1, APP11, EXIF, segment
from tagkin.metadata.content import Splice, Spliced

AWKWARD = ["AC/DC", "Washington, D.C.", "2024", "007", "R&D <b>", "a;b", "北京", "1.50"]
OTHERS = (
    "-Make=Acme", "-Rating=4", "-XMP-dc:Rights=© Jo", "-IPTC:City=Bonn", "-GPSLatitude=1.5",
    "-RegionInfo={RegionList=[{Name=Anna,Type=Face}]}", "-XMP-dc:Subject=old", "-IPTC:Keywords=old",
)  # fmt: skip
PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


@pytest.mark.parametrize("tags", [(), OTHERS], ids=["bare", "tagged"])
@pytest.mark.parametrize("suffix", EMBEDDING)
def test_only_keywords_change_and_a_second_run_changes_nothing(tmp_path, suffix, tags):
    file = photo(tmp_path / f"a.{suffix}", *tags, icc_profile=PROFILE)
    before, picture_before = exiftool().tags(file), pixels(file)
    save(file, *AWKWARD)
    expected = ["old"] * bool(tags) + AWKWARD
    assert exiftool().words(file) == keywords(file) == expected
    assert exiftool().words(file, "IPTC:Keywords") == expected * ("IPTC:City" in before)
    assert collateral(before, exiftool().tags(file)) == []
    assert pixels(file) == picture_before
    assert [*contents(tmp_path)] == [file.name]
    assert not save(file, *AWKWARD).changes


def test_the_judge_notices_other_changes(tmp_path):
    file = photo(tmp_path / "a.jpg", "-Rating=4")
    before = exiftool().tags(file)
    exiftool().set(file, "-Rating=5")
    assert collateral(before, exiftool().tags(file)) == ["XMP-xmp:Rating"]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.webp", {}),
        ("a.webp", {"lossless": True}),
        ("a.tif", {"big_tiff": True}),
        ("a.tif", {"save_all": True, "append_images": [picture(1)], "compression": "tiff_lzw"}),
        ("a.jpg", {"progressive": True}),
    ],
)
def test_variants_of_the_formats(tmp_path, name, options):
    file = photo(tmp_path / name, **options)
    before, tags = pixels(file), exiftool().tags(file)
    for words in (["owl"], ["owl", "a much longer list than before"], ["x"]):
        save(file, *words, replace=True)
        assert exiftool().words(file) == words
    assert pixels(file) == before
    assert tags.keys() <= exiftool().tags(file).keys()
    assert b"longer" not in file.read_bytes()


def test_a_lossless_webp_keeps_its_transparency(tmp_path):
    file = tmp_path / "a.webp"
    Image.new("RGBA", (5, 3), (9, 8, 7, 100)).save(file, lossless=True)
    before = pixels(file)
    save(file, "owl")
    assert pixels(file) == before


def test_extended_xmp_survives_and_its_keywords_can_be_edited(tmp_path):
    many = [f"word {number:03} {'x' * 70}" for number in range(800)]
    file = photo(tmp_path / "a.jpg", *(f"-XMP-dc:Subject={word}" for word in many), "-Rating=3")
    before = exiftool().tags(file)
    assert "XMP-xmpNote:HasExtendedXMP" in before
    save(file, "owl", remove=many[:1])
    assert exiftool().words(file) == keywords(file) == [*many[1:], "owl"]
    assert collateral(before, exiftool().tags(file)) == []


@pytest.mark.parametrize("xmp_last", [False, True])
def test_a_second_picture_behind_the_first_is_still_found(tmp_path, xmp_last):
    file = photo(tmp_path / "a.jpg", format="MPO", save_all=True, append_images=[picture(1)])
    if xmp_last:  # as phones have it: the index of pictures comes ahead of the XMP
        data, xmp = file.read_bytes(), segment(APP1, b"http://ns.adobe.com/xap/1.0/\0" + packet())
        place = data.index(b"\xff\xdb")
        base, second = data.index(b"MPF\0") + 4, data.rindex(b"\xff\xd8\xff")
        old, new = (struct.pack("<L", second - base + n) for n in (0, len(xmp)))
        file.write_bytes(data[:place].replace(old, new) + xmp + data[place:])
    second = exiftool().tags(file)["MPImage2:MPImage2"]
    save(file, "owl")
    assert exiftool().tags(file)["MPImage2:MPImage2"] == second
    with Image.open(file) as opened:
        opened.seek(1)
        opened.load()


def test_maker_notes_and_the_preview_that_they_point_to_survive(tmp_path):
    main, preview = (photo(tmp_path / f"{n}.jpg", seed=n).read_bytes() for n in (0, 1))

    def directory(*rows):
        return (
            struct.pack("<H", len(rows))
            + b"".join(struct.pack("<HHLL", *r) for r in rows)
            + bytes(4)
        )

    def exif(preview_at):
        note = b"OLYMP\0\1\0" + directory((0x88, 4, 1, preview_at), (0x89, 4, 1, len(preview)))
        first = directory((0x8769, 4, 1, 38), (0x9C9E, 1, 4, ord("x")))
        return b"II*\0\x08\0\0\0" + first + directory((0x927C, 7, len(note), 56)) + note

    size = len(segment(APP1, EXIF + exif(0))) + len(main)
    file = tmp_path / "a.jpg"
    file.write_bytes(main[:2] + segment(APP1, EXIF + exif(size - 12)) + main[2:] + preview)
    before = exiftool().tags(file)
    assert "Olympus:PreviewImage" in before
    save(file, "owl")
    save(file, "bird", remove=["x"])
    assert collateral(before, exiftool().tags(file)) == []


def test_chinese_keywords_leave_latin_1_readable(tmp_path):
    file = photo(tmp_path / "a.jpg", "-IPTC:Keywords=Köln", "-IPTC:City=Düsseldorf")
    assert b"K\xf6ln" in file.read_bytes()
    save(file, "北京")
    tags = exiftool().tags(file)
    assert (tags["IPTC:Keywords"], tags["IPTC:City"]) == (["Köln", "北京"], "Düsseldorf")
    assert keywords(file) == ["Köln", "北京"]


def test_control_characters_in_iptc_do_not_reach_the_xmp(tmp_path):
    file = photo(tmp_path / "a.jpg", "-IPTC:Keywords=sea_gull")
    file.write_bytes(file.read_bytes().replace(b"sea_gull", b"sea\x1fgull"))
    save(file, "owl")
    assert exiftool().words(file) == ["sea gull", "owl"]


def test_both_of_imagemagicks_copies_of_the_iptc_change(tmp_path):
    file, iptc = photo(tmp_path / "a.png"), b"\x1c\2\x19\0\6secret"
    wrapped = b"8BIM\4\4\0\0" + len(iptc).to_bytes(4) + iptc + b"\0"
    copies = profile_chunk(b"8bim", wrapped) + profile_chunk(b"iptc", iptc)
    file.write_bytes(file.read_bytes()[:33] + copies + file.read_bytes()[33:])
    assert (
        exiftool().words(file, "IPTC:Keywords") + exiftool().words(file, "IPTC2:Keywords")
        == ["secret"] * 2
    )
    save(file, "owl", remove=["secret"])
    assert "secret" not in str(exiftool().tags(file))


def test_a_tiff_tag_that_overlaps_the_pixels_is_not_written_in_place(tmp_path):
    xmp = packet(subject("sea")) + b'<?xpacket end="w"?>'
    file = photo(tmp_path / "a.tif", tiffinfo={700: xmp})
    true, overlong = (struct.pack("<HHL", 700, 1, len(xmp) + more) for more in (0, 1000))
    assert true in file.read_bytes()
    file.write_bytes(file.read_bytes().replace(true, overlong))
    before = pixels(file)
    save(file, remove=["sea"], placement="embed")
    assert (keywords(file), pixels(file)) == ([], before)


@pytest.mark.parametrize(
    ("tag", "damage", "cause"),
    [(259, (3, 257, 3000), "cut short"), (273, (4, 1, 0), "overlap its pixels")],
)
def test_a_tiff_whose_damage_a_write_would_worsen_is_left_alone(tmp_path, tag, damage, cause):
    file = photo(tmp_path / "a.tif")
    data = file.read_bytes()
    at = data.index(struct.pack("<HHL", tag, damage[0], 1))
    file.write_bytes(data[: at + 2] + struct.pack("<HLL", *damage) + data[at + 12 :])
    with pytest.raises(PhotoError, match=cause):
        save(file, "owl", placement="embed")


def test_a_long_keyword_is_whole_in_xmp_cut_in_iptc_and_read_once(tmp_path):
    word = "長" * 30
    file = photo(tmp_path / "a.jpg", "-IPTC:Keywords=old", "-IPTCDigest=new")
    save(file, word)
    assert exiftool().words(file) == keywords(file) == ["old", word]
    assert exiftool().words(file, "IPTC:Keywords") == ["old", "長" * 21]
    exiftool().set(file, "-IPTC:City=Bonn")  # now the IPTC is the one to read
    assert keywords(file) == ["old", word]
    assert not save(file, word).changes
    save(file, remove=[word])
    assert exiftool().words(file, "IPTC:Keywords") == ["old"]


@pytest.mark.parametrize("suffix", ["jpg", "tif"])
def test_the_digest_is_refreshed_unless_that_would_hide_iptc_from_adobe(tmp_path, suffix):
    def is_current(*tags):
        file = photo(tmp_path / f"a.{suffix}", "-IPTC:Keywords=old", *tags)
        save(file, "owl")
        found = exiftool().tags(file)
        return found.get("Photoshop:IPTCDigest") == found["File:CurrentIPTCDigest"]

    assert is_current()
    assert is_current("-IPTC:City=Bonn", "-IPTCDigest=new")
    assert not is_current("-IPTC:City=Bonn")


def test_a_removed_word_leaves_every_field(tmp_path):
    categories = (
        '<Categories><Category Assigned="0">A<Category Assigned="1">secret</Category></Category>'
        '<Category Assigned="1">owl</Category></Categories>'
    )
    flat = ("XMP-dc:Subject", "IPTC:Keywords")
    file = photo(
        tmp_path / "a.jpg",
        *(f"-{field}={word}" for field in flat for word in ("secret", "owl")),
        "-HierarchicalSubject=A|secret", "-TagsList=A/secret", "-LastKeywordXMP=A/secret",
        "-XMP-mediapro:CatalogSets=A|secret", "-IPTC:CatalogSets=A|secret",
        "-XPKeywords=owl;Secret", "-XMP-pdf:Keywords=secret, owl",
        f"-XMP-acdsee:Categories={categories}",
    )  # fmt: skip
    save(file, remove=["SECRET"])
    assert keywords(file) == ["owl"]
    assert b"ecret" not in file.read_bytes().replace(b"\0", b"")
    assert exiftool().tags(file)["IFD0:XPKeywords"] == "owl"


def test_hierarchies_are_kept_extended_and_pruned(tmp_path):
    file = photo(
        tmp_path / "a.jpg", "-XMP-dc:Subject=France", "-XMP-dc:Subject=Paris",
        "-XMP-dc:Subject=owl", "-HierarchicalSubject=France|Paris", "-TagsList=France/Paris",
    )  # fmt: skip
    save(file, "paris", "Birds|owl", "People|Paris", "AC/DC")
    trees = ["France|Paris", "People|Paris", "Birds|owl", "AC/DC"]
    assert keywords(file) == ["France", *trees]
    assert exiftool().words(file) == ["France", "Paris", "owl", "AC/DC"]
    assert exiftool().words(file, "XMP-lr:HierarchicalSubject") == trees
    assert exiftool().words(file, "XMP-digiKam:TagsList") == [t.replace("|", "/") for t in trees]
    assert b"<lr:hierarchicalSubject>\n    <rdf:Bag>" in file.read_bytes()
    save(file, remove=["People|Paris", "Birds|owl"])
    assert keywords(file) == ["France", "France|Paris", "AC/DC"]
    save(file, "sea", "Paris", replace=True)
    assert keywords(file) == ["sea", "France|Paris"]


def test_guesses_are_marked_until_confirmed(tmp_path):
    file = photo(tmp_path / "a.jpg", "-XMP-dc:Subject=sea")
    save(file, guess("sea"), guess("Birds|owl"), guess("sky"))
    assert keywords(file) == ["sea", "Birds|owl?", "sky?"]
    assert exiftool().words(file, "XMP-tagkin:Guesses") == ["owl", "sky"]
    save(file, "owl", remove=["sky"])
    assert keywords(file) == ["sea", "Birds|owl"]
    assert "XMP-tagkin:Guesses" not in exiftool().tags(file)


@pytest.mark.parametrize("suffix", EMBEDDING)
def test_title_and_description_change_in_every_standard(tmp_path, suffix):
    file = photo(
        tmp_path / f"a.{suffix}", "-XMP-dc:Title=Old", "-XMP-dc:Title-de=Alt",
        "-EXIF:ImageDescription=old", "-IPTC:Caption-Abstract=old", "-Make=Acme",
    )  # fmt: skip
    save(file, title="New", description="Two lines\nfrom Łódź")
    tags = exiftool().tags(file)
    assert (tags["XMP-dc:Title"], tags["XMP-dc:Title-de"], tags["IFD0:Make"]) == (
        "New",
        "Alt",
        "Acme",
    )
    assert {text for name, text in tags.items() if name.endswith(("Description", "Abstract"))} == {
        "Two lines\nfrom Łódź"
    }
    save(file, title="", description="")
    assert read_metadata(file).title == read_metadata(file).description == ""


def test_what_a_file_cannot_take_goes_to_a_sidecar_with_a_reason_or_is_refused(tmp_path):
    signed = photo(tmp_path / "signed.jpg")
    credentials = segment(APP11, b"JP\0\1\0\0\0\1\0\0\0\x26jumb\0\0\0\x1ejumdc2pa" + bytes(18))
    signed.write_bytes(b"\xff\xd8" + credentials + signed.read_bytes()[2:])
    remote = 'xmlns:t="http://purl.org/dc/terms/" t:provenance="https://example.org/a.c2pa"'
    signed_tiff = tmp_path / "signed.tif"  # in the last directory, where the standard puts them
    with tifffile.TiffWriter(signed_tiff) as pages:
        pages.write(np.asarray(picture()))
        pages.write(np.asarray(picture()), extratags=[(0xCD41, 7, 8, b"manifest")])
    for file, cause in (
        (
            photo(tmp_path / "full.jpg", xmp=packet(f"<dc:source>{'x' * 65_200}</dc:source>")),
            "64 kB",
        ),
        (photo(tmp_path / "broken.jpg", xmp=b"<oops"), "damaged"),
        (photo(tmp_path / "raw.tif", "-DNGVersion=1.4.0.0"), "only JPEG"),
        (photo(tmp_path / "misnamed.jpg", format="AVIF"), "only JPEG"),
        (signed, "Content Credentials"),
        (photo(tmp_path / "remote.jpg", xmp=packet(attributes=remote)), "Content Credentials"),
        (signed_tiff, "Content Credentials"),
    ):
        before = file.read_bytes()
        with pytest.raises(PhotoError, match=cause):
            save(file, "owl", placement="embed")
        assert cause in save(file, "owl").note
        assert (keywords(file), file.read_bytes()) == (["owl"], before)


@pytest.mark.parametrize(
    ("words", "cause"),
    [(["a\0b"], "cannot hold"), (["x" * 501], "longer than"), (map(str, range(1001)), "more than")],
)
def test_impossible_keywords_are_refused(tmp_path, words, cause):
    with pytest.raises(PhotoError, match=cause):
        save(photo(tmp_path / "a.jpg"), *words)


@pytest.mark.parametrize(("name", "data"), [("a.jpg", b"text"), ("a.txt", b"text"), ("a.nef", b"")])
def test_what_is_no_photo_is_refused(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(PhotoError, match=r"not a photo|empty"):
        save(tmp_path / name, "owl")
    assert contents(tmp_path) == {name: data}


@settings(max_examples=60)
@given(
    st.binary(max_size=12),
    st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3), st.binary(max_size=3))),
    st.slices(30),
)
def test_spliced_content_slices_like_bytes_and_reverses(old, steps, span):
    splices, expected, position = [], b"", 0
    for gap, size, data in steps:
        start = position + gap + 1
        if start + size <= len(old):
            splices.append(Splice(start, start + size, data))
            expected, position = expected + old[position:start] + data, start + size
    expected += old[position:]
    spliced = Spliced(old, splices)
    assert spliced[span.start : span.stop] == expected[span.start : span.stop]
    assert b"".join(spliced.pieces()) == expected
    assert Spliced(expected, spliced.reversal())[:] == old
