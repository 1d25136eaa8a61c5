import shutil

import pytest
from kept_libraries import assert_sound, bytes_of, direction, knowledge, put_picture

from tagkin import Library, TagkinError
from tagkin.library import Feedback
from tagkin.maintenance import reencode
from tagkin.metadata import Edit
from tagkin.store.index.building import Builder
from tagkin.store.repair import staging

SEEN = ["vector", "pixel_digest"]


def as_if_added(library, pictures, encoder):
    """Whether each photo has the vector and digest that a new library would give it."""
    fresh = Library(library.path.with_name("fresh"), encoder=encoder)
    looks = {photo.file: fresh.look(photo.file) for photo in library.photos()}
    return all(
        (photo.pixel_digest, vector) == (looks[file].pixel_digest, looks[file].vector.tolist())
        for file, (photo, vector) in knowledge(library).items()
    )


def test_only_vectors_and_digests_change_and_others_are_told(files, pictures, tagkin):
    files.remove(pictures / "2.jpg")
    Builder(files.store).force()
    before, earlier = knowledge(files, but=SEEN), files.suggest(pictures / "0.jpg")
    done = tagkin("reencode", "--encoder", "classic")
    assert done[:2] == (0, "Encoded 3 photos. The library uses classic.\n")
    for stale in files.info, lambda: files.add(pictures), lambda: files.confirm(earlier):
        with pytest.raises(TagkinError, match="Open it again"):
            stale()
    with Library(files.path) as library:
        assert knowledge(library, but=SEEN) == before and as_if_added(library, pictures, "classic")
        assert library.suggest(pictures / "2.jpg").keywords
        assert {*bytes_of(library.path)} == {"library.sqlite", "undo.sqlite", "vectors.i8"}
        assert_sound(library)


def test_it_resumes_and_takes_in_what_changed_meanwhile(files, pictures, tiny, monkeypatch):
    def stop(progress):
        if progress.done == 2:
            raise KeyboardInterrupt

    def meddle(progress):
        if progress.unit == "photos" and not other.photo(pictures / "new.jpg"):
            other.remove(pictures / "1.jpg")
            other.add(put_picture(pictures / "new.jpg", 8), put_picture(pictures / "1.jpg", 9))
            other.confirm((other.look(pictures / "0.jpg"), Feedback.of(["tern"])))

    monkeypatch.setattr(reencode, "SYNC_SECONDS", -1)
    before, other = knowledge(files), Library(files.path)
    files.progress = stop
    with pytest.raises(KeyboardInterrupt):
        files.reencode(tiny[1])
    assert knowledge(other) == before
    assert_sound(other)
    files.progress = meddle
    assert files.reencode(tiny[1]).encoded == 4  # two left over, one new and one changed
    assert as_if_added(files, pictures, tiny[1]) and files.info()["photos"] == 5
    assert "tern" in [word.text for word in files.photo(pictures / "0.jpg").metadata.keywords]
    assert_sound(files)


@pytest.mark.parametrize("error", [KeyboardInterrupt, PermissionError])
def test_the_switch_holds_before_the_file_is_renamed(files, pictures, tiny, monkeypatch, error):
    def refuse(*paths):
        raise error

    with monkeypatch.context() as patch:
        patch.setattr(staging, "put_in_place", refuse)
        if error is PermissionError:  # as on Windows, while another program has the file mapped
            assert files.reencode(tiny[1]).switched
        else:
            with pytest.raises(error):
                files.reencode(tiny[1])
    with Library(files.path) as library:
        library.add(put_picture(pictures / "new.jpg", 8))
        assert as_if_added(library, pictures, tiny[1])
        assert library.reencode(tiny[1]).encoded == 0
        assert as_if_added(library, pictures, tiny[1]) and not [*library.path.glob("reencoding*")]


def test_a_photo_out_of_reach_is_never_dropped(files, pictures, tiny, tagkin, tmp_path):
    before, plain = knowledge(files), knowledge(files, but=[*SEEN, "stamp"])
    (pictures / "0.jpg").rename(tmp_path / "0.jpg")
    status, _, said = tagkin("reencode", "--encoder", tiny[1])
    assert status == 2 and "0.jpg" in said and "--anyway" in said and knowledge(files) == before
    report = files.reencode(tiny[1], anyway=True)
    assert (report.switched, report.encoded, report.failed) == (True, 0, 1)
    assert knowledge(files, but=[*SEEN, "stamp"]) == plain
    assert files.dump(tmp_path / "backup.parquet").failed == 1
    (tmp_path / "0.jpg").rename(pictures / "0.jpg")
    restored = Library(tmp_path / "restored")
    restored.add(tmp_path / "backup.parquet")
    for library in files, restored:
        assert library.check().encoded == 1 and as_if_added(library, pictures, tiny[1])


def test_the_old_model_need_not_be_there(files, pictures, tiny, tmp_path):
    model = shutil.copytree(tiny[1], tmp_path / "model")
    files.reencode(str(model))
    shutil.rmtree(model)
    with Library(files.path) as library:
        with pytest.raises(TagkinError, match="reencode"):
            library.suggest(direction(0, 24))
        assert library.dump(tmp_path / "backup.jsonl").photos == 4
        with pytest.raises(TagkinError, match="Name a model"):
            library.reencode("vectors:24")
        assert library.reencode(tiny[0]).encoded == 4


def test_a_photo_from_before_is_refused_though_its_vector_is_as_long(files, pictures, tiny):
    photo = files.look(put_picture(pictures / "new.jpg", 8))
    earlier = files.suggest(photo)
    files.reencode(tiny[1])
    for use in (
        lambda: files.confirm((photo, Feedback.of(["tern"]))),
        lambda: files.suggest(photo),
        lambda: files.search(like=photo),
        lambda: earlier.refine(["tern"]),
        lambda: files.suggest(pictures / "0.jpg", shoot=[earlier]),
    ):
        with pytest.raises(TagkinError, match="Look at it again"):
            use()
    assert not files.photo(photo.file)


def test_a_write_reaches_a_photo_that_has_no_vector(files, pictures, tiny, tmp_path):
    (pictures / "0.jpg").rename(tmp_path / "0.jpg")
    files.reencode(tiny[1], anyway=True)
    (tmp_path / "0.jpg").rename(pictures / "0.jpg")
    files.write({pictures / "0.jpg": Edit(["tern"])})
    assert "tern" in [word.text for word in files.photo(pictures / "0.jpg").metadata.keywords]
    assert as_if_added(files, pictures, tiny[1])
