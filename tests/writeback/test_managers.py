"""With no setting, keywords go where the program that looks after the photo reads them."""

import pytest
from tagged_photos import contents, exiftool, keywords, packet, photo, sidecar

from tagkin import Library
from tagkin.metadata import Edit
from tagkin.records import Keyword, Metadata, Origin, Record
from tagkin.sources import locate

DARKTABLE = packet(attributes="xmlns:darktable='http://darktable.sf.net/'")
LIGHTROOM = packet(attributes="xmlns:crs='http://ns.adobe.com/camera-raw-settings/1.0/'")


@pytest.fixture
def shoot(tmp_path):
    (tmp_path / "shoot").mkdir()
    return tmp_path / "shoot"


def dng(path):
    return photo(path, "-DNGVersion=1.4.0.0")


def written(library, file, edit=None, **options):
    (result,) = library.write({file: edit or Edit(["owl"])}, **options)
    return [path.name for path in result.changed], result.note


def catalogued(tmp_path, program, *files):
    library = Library(tmp_path / "catalogued", encoder="classic")
    words = tuple(Keyword(path, Origin.LISTING) for path in [("Places", "Kiel"), ("wrong",)])
    listed = Metadata(words, "Listed", catalogue=program)
    library.add(Record(str(file), file.name, locate(file)[1], listed) for file in files)
    return library


def test_the_folders_sidecars_decide_the_name_unless_a_setting_does(library, shoot):
    (shoot / "old.nef.xmp").write_bytes(DARKTABLE)
    assert written(library, photo(shoot / "a.nef")) == (["a.nef.xmp"], "")
    assert written(library, photo(shoot / "b.jpg")) == (["b.jpg", "b.jpg.xmp"], "")
    library.configure(sidecars="lightroom")
    assert written(library, photo(shoot / "c.nef")) == (["c.xmp"], "")


def test_tagkins_own_sidecars_decide_nothing(library, shoot):
    photo(shoot / "a.png")
    assert written(library, photo(shoot / "a.avif"))[0] == ["a.avif.xmp"]
    assert written(library, photo(shoot / "b.nef"))[0] == ["b.xmp"]


def test_a_digikam_collection_gets_digikams_names_and_a_word_on_its_setting(library, shoot):
    shoot.with_name("digikam4.db").touch()
    names, note = written(library, photo(shoot / "a.nef"))
    assert (names, "Read from sidecar files" in note) == (["a.nef.xmp"], True)


def test_a_sidecar_that_the_catalogues_program_ignores_gets_one_beside_it(tmp_path, shoot):
    file = photo(shoot / "a.tif")
    exiftool().set(sidecar(shoot / "a.xmp", "sea"), "-Rating=4")
    before = contents(shoot)
    with catalogued(tmp_path, "digikam", file) as library:
        assert written(library, file, placement="sidecar")[0] == ["a.tif.xmp", "a.xmp"]
        tags = exiftool().tags(shoot / "a.tif.xmp")
        assert tags["XMP-dc:Subject"] == ["sea", "Kiel", "wrong", "owl"]
        assert (tags["XMP-xmp:Rating"], tags["XMP-dc:Title"]) == ("4", "Listed")
        library.undo()
    assert contents(shoot) == before


def test_a_file_that_lightroom_will_read_back_has_its_catalogues_keywords(tmp_path, shoot):
    file = photo(shoot / "a.jpg", "-XMP-dc:Title=Own")
    with catalogued(tmp_path, "lightroom", file) as library:
        assert written(library, file, Edit(remove=["wrong"])) == (["a.jpg"], "")
        assert (keywords(file), exiftool().tags(file)["XMP-dc:Title"]) == (["Places|Kiel"], "Own")
        assert "Lightroom ignores" in written(library, file, placement="sidecar")[1]


def test_a_dng_is_changed_only_for_lightroom_or_when_asked(library, shoot):
    names, note = written(library, dng(shoot / "a.dng"))
    assert (names, "--embed" in note) == (["a.xmp"], True)
    assert written(library, dng(shoot / "b.dng"), placement="embed") == (["b.dng"], "")
    (shoot / "old.xmp").write_bytes(LIGHTROOM)
    before = (file := dng(shoot / "c.dng")).read_bytes()
    assert (written(library, file), exiftool().words(file)) == ((["c.dng"], ""), ["owl"])
    library.undo()
    library.configure(originals="never")
    assert "Lightroom ignores" in written(library, file)[1]
    assert file.read_bytes() == before


def test_a_removed_word_leaves_darktables_duplicates_too(library, shoot):
    file, namesake = photo(shoot / "a.nef"), photo(shoot / "a_02.nef", seed=1)
    sidecar(shoot / "a.nef.xmp", "wrong", "sea")
    for number in (1, 2, 7):
        sidecar(shoot / f"a_0{number}.nef.xmp", "wrong", "crop")
    before = contents(shoot)
    library.write({file: Edit(["sea"], replace=True)})
    left = [exiftool().words(shoot / f"a_0{number}.nef.xmp") for number in (1, 7)]
    assert (left, keywords(namesake)) == ([["crop"], ["crop"]], ["wrong", "crop"])
    library.undo()
    assert contents(shoot) == before
