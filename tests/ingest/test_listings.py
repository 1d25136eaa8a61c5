"""A manifest replaces only what it speaks of, and a later write outranks it until it changes."""

import pytest
from kept_libraries import put_picture
from tagged_photos import exiftool

from tagkin import Library
from tagkin.metadata import Edit


@pytest.fixture
def photo(tmp_path):
    return put_picture(tmp_path.resolve() / "a.jpg", 0)


@pytest.fixture
def library(tmp_path):
    with Library(tmp_path / "library", encoder="classic") as opened:
        yield opened


@pytest.fixture
def listing(tmp_path, library):
    def add(**cells):
        manifest = tmp_path / "list.csv"
        manifest.write_text(f"file,{','.join(cells)}\na.jpg,{','.join(cells.values())}\n")
        assert not library.add(manifest).failures
        return manifest

    return add


def held(library, photo):
    metadata = library.photo(photo).metadata
    return sorted({keyword.text for keyword in metadata.keywords}), metadata.title


def test_a_manifest_erases_only_what_it_has_a_column_for(library, photo, listing):
    library.write({photo: Edit(title="In the file")})
    listing(keywords="sea;sand", title="Listed")
    listing(owner="Ann")
    assert held(library, photo) == (["sand", "sea"], "Listed")
    listing(title="")
    assert held(library, photo) == (["sand", "sea"], "In the file")
    listing(keywords="")
    assert held(library, photo) == ([], "In the file")
    assert library.photo(photo).metadata.owner == "Ann"


def test_a_write_outranks_a_listing_until_that_changes(library, photo, listing):
    listing(keywords="sea;sand", title="Old")
    library.write({photo: Edit(["gull"], ["sand"], title="New")})
    assert held(library, photo) == (["gull", "sea"], "New")
    manifest = listing(keywords="sea;sand;sky", title="Old")
    assert held(library, photo) == (["gull", "sea", "sky"], "New")
    (row,) = library.export(manifest, agency="adobe").entries
    assert (sorted(row.keywords), row.title) == held(library, photo)
    listing(keywords="sea", title="Newer")
    listing(keywords="sea;sand", title="Newer")
    assert held(library, photo) == (["gull", "sand", "sea"], "Newer")


@pytest.mark.parametrize("later", [False, True])
def test_undo_brings_back_what_the_listing_says_now(library, photo, listing, later):
    listing(keywords="sea;sand", title="Old")
    library.write({photo: Edit([], ["sand"], title="New")})
    if later:
        listing(keywords="sea;sky", title="Later")
    library.undo()
    expected = (["sea", "sky"], "Later") if later else (["sand", "sea"], "Old")
    assert held(library, photo) == expected


@pytest.mark.parametrize("undone", [False, True])
def test_only_undo_makes_a_private_word_ordinary_again(library, photo, undone):
    other = put_picture(photo.with_name("b.jpg"), 1)
    library.write({other: Edit(["Oakwood", "sea"], title="A day out")})
    library.add(photo, other)
    library.write({photo: Edit(["Private|Oakwood"])})
    library.undo() if undone else library.write({photo: Edit(remove=["Oakwood"])})
    (row,) = library.export(other, agency="adobe").entries
    assert ("Oakwood" in row.keywords) == undone


def test_rating_camera_and_lens_are_stored_for_searching(library, photo):
    tags = ["-Make=NIKON CORPORATION", "-Model=D90", "-LensModel=35mm f/2", "-XMP:Rating=4"]
    exiftool().set(photo, *tags, "-XMP:Title=Große Möwe")
    library.add(photo)
    with library.store.reading() as reader:
        rows = reader.database.execute("SELECT rating, camera, lens, title FROM photos").fetchall()
    assert rows == [(4, "NIKON D90", "35mm f/2", "grosse möwe")]
