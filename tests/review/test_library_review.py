"""A review without a folder."""

import shutil

from kept_libraries import put_picture
from photo_samples import dng
from PIL import Image
from scenes import record
from tagged_photos import keywords, save

from tagkin import Library


def test_edits_outlast_searches_and_restarts_and_stay_off_copies(tmp_path):
    first, other = (put_picture(tmp_path / f"{n}/a.jpg", n) for n in range(2))
    save(first, "sea")
    save(other, "sand")
    (raw := first.with_suffix(".nef")).write_bytes(dng(Image.open(first).resize((96, 64))))
    copy = shutil.copy(first, tmp_path / "1/copy.jpg")
    with Library(tmp_path / "library", encoder="classic") as library:
        library.add(first, other, raw, copy)
        library.add(record("/no/file.jpg", library.look(first).vector, ["sea"]))
        with library.review() as review:
            found = review.search("sea -file:copy")
            assert ([photo.name for photo in found.photos], found.away) == (["0/a.jpg"], 1)
            review.edit(found.photos, accept=["gull"])
        with library.review() as review:
            assert not any(photo.unsaved for photo in review.search("file:copy OR sand").photos)
            assert review.save().photos == 1  # a pair counts once
        assert {*keywords(first)} == {"sea", "gull"} and "gull" in keywords(raw)
        assert keywords(copy) == ["sea"]
        with library.review() as review:
            assert review.undo_save().photos == 1
        assert keywords(first) == ["sea"]
