import os
import shutil
import unicodedata
from dataclasses import replace

import pytest
from kept_libraries import assert_sound, direction, knowledge, put_picture
from scenes import record
from web_servers import reviewing

from tagkin import Library, TagkinError
from tagkin.library import Feedback
from tagkin.metadata import Edit, read_metadata


def by_name(library):
    return {os.path.basename(f): known for f, known in knowledge(library, but=["file"]).items()}


def texts(photo):
    return {keyword.text for keyword in photo.keywords}


def give_names(library, name_of):
    with library.workspace.writing() as transaction:
        for photo in transaction.photos_after(-1):
            transaction.rename(photo.file, name_of(os.path.basename(photo.file)))


def test_photos_keep_everything_and_undo_follows(files, pictures, tagkin):
    files.write({pictures / "1.jpg": Edit(["owl"])}, placement="sidecar")
    before, new = by_name(files), pictures.with_name("archive")
    shutil.copytree(pictures, new)
    assert tagkin("relocate", pictures, new)[0] == 0
    assert by_name(files) == before and files.photo(new / "0.jpg")
    assert files.add(new).encoded == 0
    assert [written.file for written in files.undo()] == [str(new / "1.jpg")]
    assert (pictures / "1.xmp").exists() and not (new / "1.xmp").exists()
    assert tagkin("relocate", pictures, new)[0] == 2
    assert_sound(files)


@pytest.mark.parametrize("typed", ["D:\\Photos\\", "d:/Photos"])
def test_from_windows(files, pictures, typed):
    before = knowledge(files)
    give_names(files, lambda name: f"D:\\Photos\\pictures\\{name}")
    with pytest.raises(TagkinError, match="plugged in"):
        files.remove(missing=True)
    assert files.relocate(typed, pictures.parent).moved == 4
    assert knowledge(files) == before


def test_accents_may_be_spelt_anew(files, pictures):
    give_names(files, lambda name: unicodedata.normalize("NFD", f"/Volumes/Old/Café/{name}"))
    pictures.rename(pictures.with_name("Caf\xe9"))
    assert files.relocate("/Volumes/Old", pictures.parent).moved == 4
    assert all(os.path.exists(photo.file) for photo in files.photos())


def test_a_link_may_be_left_at_the_old_place(files, pictures):
    new = pictures.rename(pictures.with_name("archive"))
    pictures.symlink_to(new)
    assert files.relocate(pictures, new).moved == 4


def test_only_the_photos_that_have_arrived_move(files, pictures, tagkin):
    before, new = knowledge(files), pictures.with_name("archive")
    status, _, said = tagkin("relocate", pictures, new)
    assert status == 2 and "No photo" in said and knowledge(files) == before
    new.mkdir()
    (pictures / "0.jpg").rename(new / "0.jpg")
    status, _, said = tagkin("relocate", pictures, new)
    assert status == 1 and len(said.splitlines()) == 3
    assert files.photo(new / "0.jpg").rejected == ("snow",) and files.photo(pictures / "1.jpg")
    (pictures / "1.jpg").rename(new / "one.jpg")
    assert files.relocate(pictures / "1.jpg", new / "one.jpg").moved == 1
    assert (new / "one.jpg") in [*(file for done in files.undo() for file in done.changed)]


def test_a_copy_is_joined_and_another_picture_is_left_alone(files, pictures):
    new = pictures.with_name("archive")
    shutil.copytree(pictures, new)
    put_picture(new / "3.jpg", 33)
    files.add(new)
    files.confirm((files.look(new / "0.jpg"), Feedback.of(["tern"])))
    report = files.relocate(pictures, new)
    assert (report.moved, report.merged) == (0, 3)
    assert [failure.file for failure in report.failures] == [str(pictures / "3.jpg")]
    first = files.photo(new / "0.jpg")
    assert (texts(first.metadata), first.rejected) == ({"sea", "sand", "gull", "tern"}, ("snow",))
    assert not files.photo(new / "3.jpg").metadata.keywords and files.info()["photos"] == 5
    assert str(pictures / "3.jpg") in [written.file for written in files.undo()]
    assert_sound(files)


def test_one_folder_may_be_inside_the_other(library):
    names = ["/a/x.jpg", "/a/b/x.jpg", "/a/b/b/x.jpg", "/ab/x.jpg"]
    library = Library(library.path, encoder="vectors:8")
    library.add(record(name, direction(n), [str(n)]) for n, name in enumerate(names))
    before = knowledge(library)
    assert library.relocate("/a", "/a/b").moved == 3
    assert replace(library.photo("/a/b/x.jpg"), file=names[0], id=-1) == before[names[0]][0]
    assert library.relocate("/a/b", "/a").moved == 3
    assert knowledge(library) == before


def test_reviews_follow(files, pictures):
    with reviewing(files, pictures) as review:
        review.encoded().edit("1.jpg", accept=["saved"])
        assert review.save()["photos"] == 1
        review.edit("2.jpg", accept=["unsaved"])
    new = pictures.rename(pictures.with_name("archive"))
    files.relocate(pictures, new)
    with reviewing(files, new) as review:
        assert "unsaved" in review.encoded().keywords("2.jpg")
        assert review.undo()["photos"] == 1
    assert "saved" not in texts(read_metadata(new / "1.jpg"))


def test_a_photo_does_not_take_the_name_of_a_folder(files, pictures):
    (pictures / "best").mkdir()
    (pictures / "0.jpg").rename(pictures / "best" / "0.jpg")
    with pytest.raises(TagkinError, match="is a folder"):
        files.relocate(pictures / "0.jpg", pictures / "best")
    assert files.relocate(pictures / "0.jpg", pictures / "best" / "0.jpg").moved == 1


def test_add_notices_a_change_of_letter_case(files, pictures):
    before, renamed = by_name(files), pictures.with_name("Pictures")
    pictures.rename(renamed)
    if not pictures.exists():  # as on a disk that ignores case, the old names go on working
        pictures.symlink_to(renamed)
    assert files.add(renamed).renamed == 4
    assert {name: photo.metadata for name, (photo, _) in by_name(files).items()} == {
        name: photo.metadata for name, (photo, _) in before.items()
    }


@pytest.mark.parametrize("copy", [shutil.copy, os.link, os.symlink])
def test_a_second_file_whose_name_differs_in_case_is_no_rename(files, pictures, copy):
    if (pictures / "0.JPG").exists():
        pytest.skip("needs a disk that tells letter cases apart")
    copy(pictures / "0.jpg", pictures / "0.JPG")
    assert files.add(pictures / "0.JPG").added == 1 and files.photo(pictures / "0.jpg")
