import io
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

import pytest
from PIL import Image
from tagged_photos import EMBEDDING, exiftool, keywords, packet, photo, picture, sidecar, subject

from tagkin.errors import PhotoError
from tagkin.metadata import Edit, read_metadata
from tagkin.metadata.plan import plan_write
from tagkin.records import Metadata

FACTS = (
    "-XMP-dc:Subject=harbour", "-XMP-dc:Title=Dawn", "-XMP-dc:Description=Boats at dawn",
    "-EXIF:Artist=Jo Åberg", "-EXIF:DateTimeOriginal=2021:06:05 04:03:02", "-XPKeywords=boat;Öl",
    "-GPSLatitude=33.5", "-GPSLatitudeRef=S", "-GPSLongitude=70.25", "-GPSLongitudeRef=W",
)  # fmt: skip


def box(kind, body):
    return (len(body) + 8).to_bytes(4) + kind + body


@pytest.mark.parametrize("suffix", [*EMBEDDING, "avif", "nef"])
def test_every_format_gives_the_same_facts(tmp_path, suffix):
    file = photo(tmp_path / f"a.{suffix}", *FACTS)
    found = read_metadata(file)
    assert keywords(file) == ["harbour", "boat", "Öl"]
    assert (found.title, found.description, found.owner) == ("Dawn", "Boats at dawn", "Jo Åberg")
    assert found.taken == datetime(2021, 6, 5, 4, 3, 2, tzinfo=UTC).timestamp()
    assert found.place == (-33.5, -70.25)
    assert read_metadata(file.read_bytes()) == found


def test_raf_and_cr3(tmp_path):
    jpeg = photo(tmp_path / "a.jpg", *FACTS).read_bytes()
    raf = b"FUJIFILMCCD-RAW ".ljust(84, b"\0") + (92).to_bytes(4) + len(jpeg).to_bytes(4) + jpeg
    assert read_metadata(raf) == read_metadata(jpeg)
    exif = Image.Exif()
    exif[0x9003] = "1970:01:02 00:00:00"
    canon = bytes.fromhex("85c0b687820f11e08111f4ce462b6a48") + box(b"CMT2", exif.tobytes()[6:])
    xmp = bytes.fromhex("be7acfcb97a942e89c71999491e3afac") + packet(subject("owl"))
    cr3 = box(b"ftyp", b"crx \0\0\0\1") + box(b"moov", box(b"uuid", canon)) + box(b"uuid", xmp)
    assert (keywords(cr3), read_metadata(cr3).taken) == (["owl"], 86400)


def test_flat_and_hierarchical_lists_merge_in_order_without_loss_or_doubling(tmp_path):
    file = photo(
        tmp_path / "a.jpg",
        *(f"-XMP-dc:Subject={word}" for word in ("sea", "Paris", "AC/DC", "Rīga", "owl")),
        "-HierarchicalSubject=Places|France|Paris", "-HierarchicalSubject=People|Paris",
        "-TagsList=Places/France/Paris", "-TagsList=Music/AC/DC", "-TagsList=sea",
        "-LastKeywordXMP=Animals/owl", "-XMP-mediapro:CatalogSets=Jobs|2024",
        "-XPKeywords=SEA;Ri\u0304ga;007",
    )  # fmt: skip
    assert keywords(file) == [
        "sea", "Places|France|Paris", "People|Paris", "Music|AC/DC", "Rīga", "Animals|owl", "007",
        "Jobs|2024",
    ]  # fmt: skip


def test_iptc_counts_only_without_xmp_keywords_or_once_its_digest_is_stale(tmp_path):
    file = photo(tmp_path / "a.jpg", "-IPTC:Keywords=Köln", "-XMP-dc:Title=t")
    assert keywords(file) == ["Köln"]
    exiftool().set(file, "-XMP-dc:Subject=new")
    assert keywords(file) == ["new"]
    exiftool().set(file, "-IPTC:Keywords=old", "-IPTCDigest=new")
    assert keywords(file) == ["new"]
    exiftool().set(file, "-IPTC:Keywords=newest")
    assert keywords(file) == ["newest"] == exiftool().words(file, "IPTC:Keywords")


def test_people_come_from_faces_and_mark_their_keywords(tmp_path):
    file = photo(
        tmp_path / "a.jpg",
        "-RegionInfo={RegionList=[{Name=Anna,Type=Face},{Name=Rex,Type=Pet}]}",
        "-RegionInfoMP={Regions=[{PersonDisplayName=Bo}]}",
        "-PersonInImage=Cy",
        "-HierarchicalSubject=Family|anna",
        "-XMP-dc:Subject=Rex",
    )
    found = read_metadata(file)
    assert sorted(found.people) == ["Anna", "Bo", "Cy"]
    assert {k.text: k.person for k in found.keywords} == {"Rex": False, "anna": True}


def test_both_sidecars_add_to_the_photos_own_keywords(tmp_path):
    file = photo(tmp_path / "a.NEF", "-XMP-dc:Subject=own")
    sidecar(tmp_path / "a.XMP", "adobe", "own")
    sidecar(tmp_path / "a.NEF.xmp", "darktable")
    assert keywords(file) == ["darktable", "adobe", "own"]


def test_a_stems_sidecar_is_shared_by_a_raw_and_its_jpeg_only(tmp_path):
    jpeg, png = photo(tmp_path / "b.jpg"), photo(tmp_path / "b.png")
    shared = sidecar(tmp_path / "b.xmp", "owl")
    assert (keywords(jpeg), keywords(png)) == ([], [])
    raw = photo(tmp_path / "b.CR2")
    assert (keywords(raw), keywords(jpeg), keywords(png)) == (["owl"], ["owl"], [])
    exiftool().set(shared, "-SidecarForExtension=PNG")
    assert (keywords(raw), keywords(jpeg), keywords(png)) == ([], [], ["owl"])


@pytest.mark.parametrize(
    "xmp",
    [
        packet(subject("Köln")).decode().encode("utf-16"),
        packet(subject("Köln")).decode().encode("utf-16-be"),
        b"\xef\xbb\xbf" + packet(subject("Köln")) + b"\0\0",
        b'\n<?xml version="1.0" encoding="ISO-8859-1"?>'
        + packet(subject("Köln")).decode().encode("latin-1"),
        packet(subject("Köln")).decode().encode("utf-32"),
        packet(subject("Köln")).decode().encode("cp1252"),
        b'<?xml version="1.0" encoding="utf-16"?>' + packet(subject("Köln")),
        packet(subject(" Köln\x02&#x1;", "")),
        packet(attributes='dc:subject="Köln"'),
        packet(subject("Köln")).replace(b"dc:", b"other:").replace(b":dc=", b":other="),
        packet(subject("<rdf:Description rdf:value='Köln' dc:source='x'/>")),
    ],
    ids=range(11),
)
def test_xmp_as_programs_really_write_it(tmp_path, xmp):
    file = photo(tmp_path / "a.nef")
    (tmp_path / "a.xmp").write_bytes(xmp)
    assert keywords(file) == ["Köln"]
    after = plan_write(file, Edit(["北京"])).after
    assert [keyword.text for keyword in after.keywords] == ["Köln", "北京"]


def test_a_cameras_filler_is_no_description_and_zeros_are_no_place_or_time(tmp_path):
    file = photo(
        tmp_path / "a.jpg", "-ImageDescription=OLYMPUS DIGITAL CAMERA   ", "-GPSLatitude=0",
        "-GPSLongitude=0", "-DateTimeOriginal#=0000:00:00 00:00:00",
    )  # fmt: skip
    assert read_metadata(file) == Metadata()


def test_a_format_without_metadata_is_empty(tmp_path):
    assert read_metadata(photo(tmp_path / "a.bmp")) == read_metadata(b"") == Metadata()


def test_damage_is_an_error_only_if_it_might_hide_keywords(tmp_path, capfd):
    with pytest.raises(PhotoError, match="XMP is damaged"):
        read_metadata(photo(tmp_path / "a.jpg", xmp=packet(subject("owl"))[:-30]))
    assert read_metadata(photo(tmp_path / "b.jpg", xmp=b"<oops")) == Metadata()
    whole = photo(tmp_path / "c.jpg", "-IPTC:Keywords=owl").read_bytes()
    with pytest.raises(PhotoError, match="IPTC is cut short"):
        read_metadata(whole.replace(b"\0\3owl", b"\1\3owl"))
    (tmp_path / "c.xmp").write_text("<half")
    with pytest.raises(PhotoError, match=r"sidecar c\.xmp: its XMP is damaged"):
        read_metadata(tmp_path / "c.jpg")
    with pytest.raises(PhotoError, match="No such file"):
        read_metadata(Path("http://127.0.0.1:9/a.jpg"))
    assert capfd.readouterr() == ("", "")


def test_gps_in_signed_rationals_as_some_phones_write_it(tmp_path):
    data = photo(tmp_path / "a.jpg", *FACTS).read_bytes()
    signed = data.replace(b"\0\5\0\0\0\3", b"\0\x0a\0\0\0\3")
    assert signed != data
    assert read_metadata(signed).place == (-33.5, -70.25)


def test_a_name_that_no_file_can_have():
    for attempt in (read_metadata, lambda path: plan_write(path, Edit(["owl"]))):
        with pytest.raises(PhotoError, match="not a possible file name"):
            attempt(Path("a\0.jpg"))


def test_threads_read_the_same(tmp_path):
    streams = [io.BytesIO() for _ in range(40)]
    for number, stream in enumerate(streams):
        picture().save(stream, "JPEG", xmp=packet(subject(number)))
    with ThreadPoolExecutor(8) as pool:
        found = pool.map(keywords, [stream.getvalue() for stream in streams])
    assert list(found) == [[str(number)] for number in range(40)]
