import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest
from exiftool_judge import collateral
from tagged_photos import contents, exiftool, guess, keywords, packet, photo, save, sidecar, subject

from tagkin.errors import PhotoError
from tagkin.metadata import read_metadata


@pytest.mark.parametrize("suffix", ["NEF", "dng", "avif"])
def test_raw_and_its_like_stay_byte_for_byte(tmp_path, suffix):
    file = photo(tmp_path / f"a.{suffix}", "-XMP-dc:Subject=own")
    before = file.read_bytes()
    save(file, "Birds|owl")
    with pytest.raises(PhotoError, match="only JPEG"):
        save(file, "sea", placement="embed")
    assert file.read_bytes() == before
    tags = exiftool().tags(tmp_path / "a.xmp")
    assert tags["XMP-dc:Subject"] == ["own", "owl"]
    assert tags["XMP-lr:HierarchicalSubject"] == ["own", "Birds|owl"]
    assert not save(file, "Birds|owl").changes


@pytest.mark.parametrize(
    ("names", "naming", "expected"),
    [
        (["a.nef"], "darktable", "a.nef.xmp"),
        (["a.nef", "a.JPG"], "lightroom", "a.xmp"),
        (["a.jpg", "a.nef"], "lightroom", "a.jpg.xmp"),
        (["a.nef", "a.dng", "a.tif"], "lightroom", "a.xmp"),
        (["a.dng", "a.nef"], "lightroom", "a.dng.xmp"),
        (["a.nef", "a.cr2"], "lightroom", "a.nef.xmp"),
        (["a.jpg", "a.png"], "lightroom", "a.jpg.xmp"),
        (["a.jpg.avif", "a.jpg"], "lightroom", "a.jpg.avif.xmp"),
    ],
)
def test_a_new_sidecars_name(tmp_path, names, naming, expected):
    first, *_ = [photo(tmp_path / name) for name in names]
    save(first, "owl", placement="sidecar", naming=naming)
    assert {*contents(tmp_path)} == {*names, expected}
    assert keywords(first) == ["owl"]


def test_a_later_namesake_does_not_inherit_a_sidecar(tmp_path):
    jpeg = photo(tmp_path / "b.jpg")
    save(jpeg, "owl", placement="sidecar")
    png = photo(tmp_path / "b.png")
    save(png, "sea")
    assert (keywords(jpeg), keywords(png)) == (["owl"], ["sea"])


@pytest.mark.parametrize("names", [["a.xmp"], ["a.jpg.xmp"], ["a.xmp", "a.jpg.xmp"]])
def test_existing_sidecars_are_updated_and_their_words_stay_out_of_the_photo(tmp_path, names):
    file = photo(tmp_path / "a.jpg", "-XMP-dc:Subject=wrong")
    sidecars = [sidecar(tmp_path / name, "wrong", "private") for name in names]
    save(file, "owl", remove=["wrong"])
    assert exiftool().words(file) == ["owl"]
    assert all(exiftool().words(path) == ["private", "owl"] for path in sidecars)
    assert len(contents(tmp_path)) == len(names) + 1


def test_a_sidecar_overrules_an_original_that_must_not_change(tmp_path):
    file = photo(tmp_path / "a.jpg", "-XMP-dc:Title=Old")
    save(file, "A|x", "B|x", "wrong", guess("owl"), guess("sea"))
    before = file.read_bytes()
    save(file, "owl", remove=["wrong", "A|x"], title="", placement="sidecar")
    assert (keywords(file), read_metadata(file).title) == (["B|x", "owl", "sea?"], "")
    save(file, "wrong", "owl", replace=True, placement="sidecar")
    assert keywords(file) == ["wrong", "owl"]
    assert file.read_bytes() == before


def test_removing_what_is_not_there_makes_no_sidecar(tmp_path):
    assert not save(photo(tmp_path / "a.nef"), remove=["owl"]).changes


def test_everything_else_in_a_sidecar_stays_byte_for_byte(tmp_path):
    foreign = (
        "<!-- <dc:subject> -->\r\n<odd:Steps><rdf:Seq><rdf:li odd:gain = '+1.50' odd:a='x > y\n'/>"
        "</rdf:Seq></odd:Steps><odd:Note><![CDATA[<a>]]>&#x41;\r\n</odd:Note>"
    )
    old = packet(foreign + subject("sea") + foreign, "xmlns:odd='urn:odd/' odd:Rating='03'")
    file = photo(tmp_path / "a.nef")
    (tmp_path / "a.xmp").write_bytes(old)
    save(file, "owl")
    head, tail = old.split(subject("sea").encode())
    new = (tmp_path / "a.xmp").read_bytes()
    assert new.startswith(head) and new.endswith(tail)
    assert exiftool().words(tmp_path / "a.xmp") == ["sea", "owl"]


@pytest.mark.parametrize("text", ["<half", "<html/>"])
def test_a_sidecar_that_is_no_xmp_is_never_overwritten(tmp_path, text):
    file = photo(tmp_path / "a.jpg")
    (tmp_path / "a.xmp").write_text(text)
    before = contents(tmp_path)
    with pytest.raises(PhotoError, match=r"sidecar a\.xmp"):
        save(file, "owl")
    assert contents(tmp_path) == before


def darktable(file, scratch):
    """Import and export a photo in a new darktable library, and return the tags that it found."""
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir()
    command = ["darktable-cli", file, scratch / "out.jpg", "--core", "--disable-opencl"]
    command += ["--configdir", scratch, "--cachedir", scratch, "--library", scratch / "library.db"]
    command += ["--conf", "write_sidecar_files=on import"]
    subprocess.run(command, check=True, capture_output=True, timeout=120)
    with closing(sqlite3.connect(scratch / "data.db")) as database:
        names = {name for (name,) in database.execute("SELECT name FROM tags")}
    return {name for name in names if not name.startswith("darktable|")}


@pytest.mark.skipif(not shutil.which("darktable-cli"), reason="needs darktable")
def test_darktable_reads_our_sidecar_and_we_extend_its_own(tmp_path):
    file, xmp = photo(tmp_path / "a.jpg"), tmp_path / "a.jpg.xmp"
    words = ["Places|Germany|Köln", "AC/DC", "007"]
    save(file, *words, guess("owl"), placement="sidecar", naming="darktable")
    assert darktable(file, tmp_path / "darktable") == {*words, "owl"}

    its_own = exiftool().tags(xmp)
    assert its_own["XMP-darktable:HistoryOperation"], "darktable has rewritten the sidecar"
    assert {*words, "owl?"} <= {*keywords(file)}
    save(file, "Birds|heron", "北京", remove=["007"], placement="sidecar")
    assert collateral(its_own, exiftool().tags(xmp)) == []
    assert darktable(file, tmp_path / "darktable") == {*words[:2], "owl", "Birds|heron", "北京"}
