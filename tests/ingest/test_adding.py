import csv
import os
import shutil
import subprocess

import numpy as np
import pytest
from scenes import record, sample, scene_records, vector, words

from tagkin import Library, TagkinError
from tagkin.records import Keyword, Origin


def exiftool(*arguments):
    subprocess.run(["exiftool", "-q", "-overwrite_original", *map(str, arguments)], check=True)


def carried(library, file):
    return {keyword.text for keyword in library.photo(file).metadata.keywords}


def tally(report):
    return {name: value for name, value in vars(report).items() if value}


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("originals")
    sample("chelsea").save(folder / "cat.jpg")
    sample("coffee").save(folder / "cup.jpg")
    exiftool("-XMP:Subject=cat", "-XMP:Subject=pet", folder / "cat.jpg")
    return folder


@pytest.fixture
def folder(originals, tmp_path, library):
    """A cat with keywords and a cup without, both in the library."""
    shutil.copytree(originals, tmp_path / "photos")
    assert tally(library.add(tmp_path / "photos")) == {"added": 2, "encoded": 2}
    return tmp_path / "photos"


def test_only_a_change_of_pixels_is_encoded_again(library, folder):
    assert tally(library.add(folder)) == {"unchanged": 2}

    exiftool("-XMP:Subject+=whiskers", folder / "cat.jpg")
    assert tally(library.add(folder)) == {"updated": 1, "unchanged": 1}
    assert carried(library, folder / "cat.jpg") == {"cat", "pet", "whiskers"}

    exiftool("-XMP:Subject=coffee", folder / "cup.jpg.xmp")
    assert tally(library.add(folder)) == {"updated": 1, "unchanged": 1}
    assert carried(library, folder / "cup.jpg") == {"coffee"}

    library.confirm(library.suggest(folder / "cat.jpg", accept=["animal"]))
    (folder / "cat.jpg").rename(folder / "tabby.jpg")
    assert tally(library.add(folder)) == {"renamed": 1, "unchanged": 1}
    assert carried(library, folder / "tabby.jpg") == {"cat", "pet", "whiskers", "animal"}

    shutil.copy(folder / "tabby.jpg", folder / "copy.jpg")
    assert tally(library.add(folder)) == {"added": 1, "unchanged": 2}

    sample("rocket").save(folder / "tabby.jpg")
    assert tally(library.add(folder)) == {"updated": 1, "unchanged": 2, "encoded": 1}
    assert library.search(like=sample("rocket"), n=1)[0].file == str(folder / "tabby.jpg")
    assert library.info()["photos"] == 3


def test_a_photo_without_keywords_is_found_but_casts_no_vote(library, folder):
    cup = library.look(sample("coffee", crop=9))
    assert library.search(like=cup, n=1)[0].file == str(folder / "cup.jpg")
    assert library.search("espresso", n=1)[0].file == str(folder / "cup.jpg")
    assert [other.file for other in library.suggest(cup).neighbours] == [str(folder / "cat.jpg")]


def test_a_folder_and_a_manifest_do_not_wipe_each_other(library, folder):
    def list_cat(keywords):
        with (folder / "list.csv").open("w", newline="") as file:
            csv.writer(file).writerows(
                [["file", "keywords", "title"], ["cat.jpg", keywords, "Tom"]]
            )
        return tally(library.add(folder / "list.csv"))

    assert list_cat("animal, fur") == {"updated": 1}
    assert list_cat("animal, fur") == {"unchanged": 1}
    exiftool("-XMP:Subject-=pet", folder / "cat.jpg")
    library.add(folder)
    assert carried(library, folder / "cat.jpg") == {"cat", "animal", "fur"}
    assert library.photo(folder / "cat.jpg").metadata.title == "Tom"
    list_cat("animal")
    assert carried(library, folder / "cat.jpg") == {"cat", "animal"}

    (folder / "list.csv").write_text("file\ncat.jpg\n")
    library.add(folder / "list.csv")
    assert carried(library, folder / "cat.jpg") == {"cat", "animal"}


def test_bad_files_are_named_and_lose_nothing(library, folder):
    (folder / "empty.jpg").touch()
    (folder / "cat.jpg").write_bytes((folder / "cat.jpg").read_bytes()[:9000])
    sample("rocket").save(folder / "rocket.png")
    report = library.add(folder, folder / "nowhere")
    causes = {os.path.basename(failure.file): failure.cause for failure in report.failures}
    assert causes.keys() == {"cat.jpg", "empty.jpg", "nowhere"}
    assert "empty" in causes["empty.jpg"]
    assert report.added == 1
    assert carried(library, folder / "cat.jpg") == {"cat", "pet"}


def test_missing_photos_stay_until_they_are_removed(library, folder):
    library.add(record("/never/a/file.jpg", vector("beach"), ["beach"]))
    (folder / "cat.jpg").unlink()
    library.add(folder)
    assert library.info()["photos"] == 3
    assert library.remove(missing=True) == 1
    assert {os.path.basename(photo.file) for photo in library.photos()} == {"cup.jpg", "file.jpg"}


def test_an_unplugged_drive_is_not_a_deletion(library, folder, tmp_path):
    folder.rename(tmp_path / "elsewhere")
    with pytest.raises(TagkinError, match="plugged in"):
        library.remove(missing=True)

    library.add(record("/another/drive.jpg", vector("beach"), ["beach"]))
    with library.workspace.writing() as transaction:
        transaction.put_drives([str(folder)])  # as if the folder had been a mount point
    assert library.remove(missing=True) == 0
    assert tally(library.add(tmp_path / "elsewhere")) == {"added": 2}
    assert library.remove(folder) == 2


def test_removing_a_folder_spares_its_namesakes(library):
    library.add([record(f"/{name}/a.jpg", vector(name), ["sea"]) for name in ("trip", "trip 2")])
    with pytest.raises(TagkinError, match="no photo there"):
        library.remove("/trip", "/typo")
    assert library.remove("/trip") == 1
    assert [photo.file for photo in library.photos()] == ["/trip 2/a.jpg"]


def test_an_interrupted_add_keeps_its_work_and_resumes(library):
    records = scene_records(5)

    def interrupt(progress):
        assert progress.total == 20
        if progress.done == 7:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        library.add(records, progress=interrupt)
    assert tally(Library(library.path).add(records)) == {"added": 13, "unchanged": 7}


def test_rows_that_name_one_photo_add_up(library):
    rows = [record("/a.jpg", vector("beach"), [word]) for word in ("sea", "sand")]
    for _ in range(2):
        library.add(rows)
        assert carried(library, "/a.jpg") == {"sea", "sand"}


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (record("/b.jpg", np.ones(512, np.float32)), "--encoder vectors:512"),
        (record("/b.jpg", np.zeros(768, np.float32)), "all zeros"),
        (record("/b.jpg", np.full(768, np.nan, np.float32)), "not a number"),
        (record("/b.jpg", vector("city"), map(str, range(1001))), "limit is 1,000"),
        (record("/b.jpg", vector("city"), ["x" * 501]), "500 characters"),
    ],
)
def test_a_bad_record_fails_alone(library, bad, cause):
    report = library.add(bad, record("/a.jpg", vector("beach"), ["sea"]))
    (failure,) = report.failures
    assert (failure.file, report.added) == ("/b.jpg", 1)
    assert cause in failure.cause


def test_guesses_neither_vote_nor_count_until_confirmed(library):
    library.add(record("/a.jpg", vector("beach"), [Keyword(("sea",), Origin.GUESS)]))
    assert not library.suggest(vector("beach", 1), vocabulary="library").keywords
    own = library.suggest("/a.jpg")
    assert not any(entry.accepted for entry in own.keywords)
    library.confirm(own.refine(accept=["sea"], reject=["sand"]))
    assert words(library.suggest(vector("beach", 1), vocabulary="library")) == ["sea"]
    assert "sand" not in words(library.suggest("/a.jpg", n=10_000))


def test_only_the_commonest_words_get_a_text_score(library, monkeypatch):
    monkeypatch.setattr("tagkin.workspace.refresh.MAX_ENCODED_WORDS", 1)
    library.workspace.words.encode(["zweiter hund"])  # a full cache must not change the answer
    library.add(
        record("/a.jpg", vector("beach"), ["erster strand", "zweiter hund"]),
        record("/b.jpg", vector("beach", 1), ["erster strand"]),
    )
    by_text = library.suggest(vector("beach", 2), method="zero-shot", vocabulary="library")
    assert words(by_text) == ["erster strand"]
    assert "zweiter hund" in words(library.suggest(vector("beach", 2), vocabulary="library"))
