import itertools
import os
import shutil
import subprocess

import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageEnhance

from tagkin.fingerprints import find_photos, fingerprint, is_same_photo
from tagkin.metadata import Edit

pillow_heif.register_heif_opener()


def picture(seed, size=(320, 240)):
    cells = np.random.default_rng(seed).integers(0, 256, (9, 12, 3), np.uint8)
    return Image.fromarray(cells).resize(size, Image.Resampling.BICUBIC)


def saved(path, image, taken=None):
    exif = Image.Exif()
    if taken:
        exif.get_ifd(0x8769)[0x9003] = taken
    image.save(path, exif=exif)
    return fingerprint(path, image)


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp", "heic", "avif"])
def test_metadata_does_not_change_the_digest_and_another_picture_does(tmp_path, library, suffix):
    file = tmp_path / f"a.{suffix}"
    before = saved(file, picture(1, (640, 480)))
    library.write({file: Edit(add=["gull"], title="A gull")})
    assert fingerprint(file).digest == before.digest
    edit = ["-XMP:Subject+=sea", "-Artist=Somebody with a long name", "-overwrite_original"]
    subprocess.run(["exiftool", "-q", *edit, file], check=True)
    assert fingerprint(file).digest == before.digest
    assert saved(file, picture(2, (640, 480))).digest != before.digest


def test_a_trailer_is_no_part_of_a_jpeg(tmp_path):
    before = saved(file := tmp_path / "a.jpg", picture(1))
    assert fingerprint(file.read_bytes() + b"a phone's video").digest == before.digest


def test_small_things_on_a_plain_background_differ(tmp_path):
    digests = set()
    for place in range(0, 900, 90):
        image = Image.new("RGB", (1000, 1000), "white")
        image.putpixel((place, place), (0, 0, 0))
        digests.add(saved(tmp_path / "a.tif", image).digest)
    assert len(digests) == 10


def test_a_retouched_picture_is_the_same_photo_and_another_is_not(tmp_path):
    file, image, noon = tmp_path / "a.jpg", picture(1), "2024:05:01 12:00:00"
    before = saved(file, image, noon)
    for retouched in (
        ImageEnhance.Brightness(image).enhance(1.3),
        image.convert("L"),
        image.crop((30, 10, 300, 220)),
        image.rotate(90, expand=True),
    ):
        assert is_same_photo(before, saved(file, retouched))
    assert not is_same_photo(before, saved(file, image.convert("L"), "2024:05:01 12:00:05"))
    for seed, taken in itertools.product(range(2, 8), (None, noon)):
        assert not is_same_photo(before, saved(file, picture(seed), taken))


def test_photos_are_found_after_any_renumbering(tmp_path):
    names = [str(tmp_path / f"{n}.jpg") for n in range(4)]
    for order in itertools.permutations(names, 3):
        known = {n: (names[n], saved(names[n], picture(n))) for n in range(3)}
        for n, name in enumerate(names):
            saved(name, picture(order.index(name) if name in order else 10 + n))
        assert find_photos(known) == dict(enumerate(order))


def test_copies_keep_their_names_and_a_reused_name_is_not_the_photo(tmp_path):
    a, b, c, d = (str(tmp_path / f"{name}.jpg") for name in "abcd")
    was = saved(a, picture(1))
    shutil.copy(a, b)
    known = {"a": (a, was), "b": (b, was), "c": (c, saved(c, picture(2)))}
    known["d"] = (d, saved(d, picture(3)))
    os.remove(a)
    saved(c, picture(4))
    saved(d, picture(3).convert("L"))
    assert find_photos(known) == {"b": b, "d": d}
