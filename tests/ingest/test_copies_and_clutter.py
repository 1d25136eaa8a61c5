"""What photo folders really hold, from the files to the library's answers."""

from unittest.mock import patch

import numpy as np
from photo_samples import tiff
from PIL import Image, ImageOps
from scenes import sample, words
from tagged_photos import sidecar

from tagkin import Library

_ORIENTATION = 0x112


def stored_as(picture, orientation):
    """The pixels that a viewer shows as this picture, and the EXIF that tells it how."""
    exif = Image.Exif()
    exif[_ORIENTATION] = {6: 8, 8: 6}.get(orientation, orientation)  # the others undo themselves
    turned = picture.copy()
    turned.info["exif"] = exif.tobytes()
    turned = ImageOps.exif_transpose(turned)
    exif[_ORIENTATION] = orientation
    return turned, exif


def test_deep_cmyk_transparent_and_rotated_copies_find_their_original(library, tmp_path):
    cat, own, copies = sample("chelsea"), tmp_path / "own", tmp_path / "copies"
    own.mkdir()
    copies.mkdir()
    cat.save(own / "cat.png")
    # A copy that was read the wrong way up would find one of these instead.
    for turn in Image.Transpose:
        cat.transpose(turn).save(own / f"{turn.name}.png")
    library.add(own)

    (copies / "deep.tif").write_bytes(tiff(np.asarray(cat, np.uint16) * 257, photometric="rgb"))
    cat.convert("CMYK").save(copies / "cmyk.tif")
    clear = cat.convert("RGBA")
    clear.paste((255, 0, 255, 0), (0, 0, 4, 4))
    clear.save(copies / "clear.png")
    for orientation in range(1, 9):
        turned, exif = stored_as(cat, orientation)
        turned.save(copies / f"{orientation}.jpg", exif=exif, quality=100, subsampling=0)
    found = {
        photo.name: library.search(like=photo, n=1)[0].file for photo in library.look_all(copies)
    }
    assert len(found) == 11
    assert found == dict.fromkeys(found, str(own / "cat.png"))


def test_a_sidecars_edit_and_a_rename_reach_the_votes_without_encoding(library, tmp_path):
    (folder := tmp_path / "own").mkdir()
    sample("chelsea").save(folder / "a.jpg")
    sidecar(folder / "a.xmp", "cat")
    library.add(folder)
    new = library.look(sample("chelsea", 9))

    sidecar(folder / "a.xmp", "pet")
    with (
        Library(library.path) as later,
        patch.object(later.encoder, "encode_photos", side_effect=AssertionError),
    ):
        later.add(folder)
        for suffix in ("jpg", "xmp"):
            (folder / f"a.{suffix}").rename(folder / f"b.{suffix}")
        later.add(folder)
        result = later.suggest(new, vocabulary="library")
    assert words(result) == ["pet"]
    assert [neighbour.file for neighbour in result.neighbours] == [str(folder / "b.jpg")]


def test_clutter_is_skipped_and_an_empty_file_is_named(library, tmp_path):
    folder = tmp_path / "own"
    for name in ("z.jpg", "._z.jpg", "@eaDir/z.jpg", "#recycle/z.jpg", "#snapshot/z.jpg"):
        (folder / name).parent.mkdir(exist_ok=True)
        sample("coffee").save(folder / name)
    (folder / "a.jpg").touch()
    (failure,) = library.add(folder).failures
    assert failure.file.endswith("a.jpg")
    assert "empty" in failure.cause
    assert [photo.file for photo in library.photos()] == [str(folder / "z.jpg")]
