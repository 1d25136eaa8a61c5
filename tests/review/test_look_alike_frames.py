"""A retouched photo keeps its words, and another that takes its name gets none, however alike."""

import numpy as np
import pytest
from PIL import Image
from tagged_photos import exiftool

from tagkin.metadata import Edit, read_metadata

NOON = "2024:05:01 12:00:00"


def frame(file, seed=0, shift=0, taken=None, hundredths=None):
    cells = np.random.default_rng(seed).integers(0, 256, (9, 12, 3), np.uint8)
    image = Image.fromarray(cells).resize((320, 240), Image.Resampling.BICUBIC)
    exif = Image.Exif()
    tags = {0x9003: taken, 0x9291: hundredths}
    exif.get_ifd(0x8769).update({tag: text for tag, text in tags.items() if text})
    image.crop((shift, 0, 300 + shift, 240)).save(file, exif=exif)


def save_again(file):
    with Image.open(file) as image:
        image.load()
    image.save(file, quality=50, **{k: image.info[k] for k in ("exif", "xmp") if k in image.info})


def words(file):
    return [keyword.text for keyword in read_metadata(file).keywords]


@pytest.fixture
def shoot(tmp_path):
    (tmp_path / "shoot").mkdir()
    return tmp_path / "shoot"


@pytest.mark.parametrize("taken", [NOON, None])
@pytest.mark.parametrize("restart", [True, False])
def test_the_next_frame_of_a_burst_gets_no_ticks_of_a_culled_one(library, shoot, taken, restart):
    for number in (1, 2):
        frame(shoot / f"{number}.jpg", shift=number, taken=taken)
    with library.review(shoot) as review:
        review.edit("1.jpg", accept=["blink"])
        (shoot / "2.jpg").replace(shoot / "1.jpg")
        if not restart:
            review.save()
    with library.review(shoot) as review:
        assert review.save().photos == 0
    assert words(shoot / "1.jpg") == []


def test_undo_tells_frames_of_one_second_apart(library, shoot):
    for number in (1, 2):
        frame(shoot / f"{number}.jpg", shift=number, taken=NOON, hundredths=f"{number}0")
    exiftool().set(shoot / "2.jpg", "-XMP:Subject=dog")
    library.write({shoot / "1.jpg": Edit(add=["dog"])})
    (shoot / "2.jpg").replace(shoot / "1.jpg")
    library.undo()
    assert words(shoot / "1.jpg") == ["dog"]


@pytest.mark.parametrize("taken", [NOON, None])
def test_ticks_on_unanalysed_photos_survive_a_retouch_but_not_a_reused_card(library, shoot, taken):
    for number in (1, 2):
        frame(shoot / f"{number}.jpg", seed=number, taken=taken)
    with library.review(shoot) as review:
        review.edit(["1.jpg", "2.jpg"], accept=["dog"])
    save_again(shoot / "1.jpg")
    frame(shoot / "2.jpg", seed=3, taken=taken)
    with library.review(shoot) as review:
        review.save()
    assert [words(shoot / f"{number}.jpg") for number in (1, 2)] == [["dog"], []]


def test_undo_knows_a_retouched_scan(library, shoot):
    frame(scan := shoot / "scan.jpg")
    library.write({scan: Edit(add=["dog"])})
    save_again(scan)
    assert words(scan) == ["dog"]
    library.undo()
    assert words(scan) == []


def test_save_and_undo_follow_a_renamed_folder(library, shoot):
    frame(shoot / "1.jpg")
    with library.review(shoot) as review:
        review.edit("1.jpg", accept=["dog"])
    shoot = shoot.rename(shoot.with_name("dogs"))
    with library.review(shoot) as review:
        assert review.save().photos == 1
    shoot = shoot.rename(shoot.with_name("best dogs"))
    library.undo()
    assert words(shoot / "1.jpg") == []


def test_a_name_that_an_unopened_photo_marks_is_not_suggested(library, shoot):
    for number in range(30):
        frame(shoot / f"{number:02}.jpg", shift=number % 20, seed=number // 20)
    exiftool().set(shoot / "29.jpg", "-XMP:PersonInImage=Zyxa")
    with library.review(shoot) as review:
        review.analysed("00.jpg")
        review.edit("00.jpg", accept=["Zyxa", "sea"])
        assert [entry.keyword for entry in review.suggest("01.jpg")] == ["sea"]
