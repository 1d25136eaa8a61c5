"""What the library knows of a photo stays with its picture, whatever happens to the file names."""

import json
import os
import random
import shutil

import numpy as np
import pytest
from kept_libraries import assert_sound
from PIL import Image, ImageEnhance
from tiny_siglip import write_tiny_siglip

from tagkin import Library
from tagkin.library import Feedback
from tagkin.records import Origin


def picture(number):
    cells = np.random.default_rng(number).integers(256, size=(10, 10, 3), dtype=np.uint8)
    return Image.fromarray(cells).resize((64, 64), Image.Resampling.BICUBIC)


def own_words(keywords):
    return sorted(k.text for k in keywords if k.origin in (Origin.TICK, Origin.LISTING))


def words_of(number):
    return [f"listed {number}", f"ticked {number}"]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return str(write_tiny_siglip(tmp_path_factory.mktemp("model"), 0))


@pytest.fixture
def shoot(tmp_path):
    (folder := tmp_path.resolve() / "shoot").mkdir()
    return folder


@pytest.fixture
def library(tmp_path, shoot, model, monkeypatch):
    """Pictures 0 to 2 under their numbers, each with a listed word, a tick and a rejection."""
    monkeypatch.setattr("tagkin.workspace.refit.HELD_OUT_PHOTOS", 2)
    rows = [{"file": f"shoot/{n}.jpg", "keywords": [f"listed {n}"]} for n in range(3)]
    (tmp_path / "list.jsonl").write_text("\n".join(map(json.dumps, rows)))
    for number in range(3):
        picture(number).save(shoot / f"{number}.jpg")
    with Library(tmp_path / "library", encoder=model) as opened:
        opened.add(tmp_path / "list.jsonl")
        photos = enumerate(opened.look_all(shoot))
        opened.confirm(*((p, Feedback.of([f"ticked {n}"], [f"not {n}"])) for n, p in photos))
        yield opened


def renumber(shoot):
    for number in 2, 1, 0:
        os.rename(shoot / f"{number}.jpg", shoot / f"{number + 1}.jpg")


def assert_holds(library, file, number):
    stored = library.photo(file)
    assert (own_words(stored.metadata.keywords), stored.rejected) == (
        (words_of(number), (f"not {number}",)) if number < 3 else ([], ())
    )


@pytest.mark.parametrize("seed", range(4))
def test_any_shuffle_of_names_and_adds(library, shoot, tmp_path, monkeypatch, seed):
    chance, ids = random.Random(seed), {photo.stable_id for photo in library.photos()}
    monkeypatch.setattr("tagkin.ingest.add.COMMIT_PHOTOS", chance.choice([1, 100]))
    names = [shoot / f"{number}.jpg" for number in range(5)]
    for turn in range(5):
        shown = dict(zip(names, chance.sample(range(5), 5), strict=True))
        if turn < 4:  # some pictures are elsewhere for now
            shown = dict(chance.sample([*shown.items()], 4))
        for name in names:
            picture(shown[name]).save(name) if name in shown else name.unlink(missing_ok=True)
        for name, number in shown.items():
            assert own_words(library.look(name).metadata.keywords) == words_of(number) * (
                number < 3
            )
        some = chance.sample([*shown], chance.randint(1, 4) if turn < 4 else 5)
        for files in [some] if chance.random() < 0.5 else zip(some, strict=True):
            assert not library.add(files).failures
        for name in some:
            assert_holds(library, name, shown[name])
    assert [photo.file for photo in library.photos()] == [*map(str, names)]
    assert ids < {photo.stable_id for photo in library.photos()}
    assert_sound(library)


def test_nothing_is_lent_or_lost_before_the_next_add(library, shoot):
    renumber(shoot)
    picture(7).save(shoot / "0.jpg")
    files = [shoot / f"{number}.jpg" for number in range(4)]
    for file, expected in zip(files, [[], *map(words_of, range(3))], strict=True):
        accepted = [word.keyword for word in library.suggest(file).keywords if word.accepted]
        assert sorted(accepted) == expected
    rows = library.export(shoot, agency="adobe").entries
    assert [sorted(row.keywords) for row in rows] == [*map(words_of, range(3))]
    assert [row.name for row in rows] == ["1.jpg", "2.jpg", "3.jpg"]
    assert library.search("listed 1", n=1)[0].file == str(files[2])
    assert library.remove(missing=True) == 0
    library.confirm((library.look(files[0]), Feedback()), (library.look(files[2]), Feedback()))
    library.add(shoot)
    for file, number in zip(files, [7, 0, 1, 2], strict=True):
        assert_holds(library, file, number)


def test_ticks_reach_a_photo_that_was_renamed_after_it_was_looked_at(library, shoot):
    photo = library.look(shoot / "1.jpg")
    renumber(shoot)
    library.add(shoot)
    library.confirm((photo, Feedback.of(["late"])))
    assert "late" in own_words(library.photo(shoot / "2.jpg").metadata.keywords)
    assert_holds(library, shoot / "1.jpg", 0)


def test_a_reused_card_starts_afresh_and_its_old_photos_are_found_elsewhere(library, shoot):
    imported = shutil.copytree(shoot, shoot.with_name("imported"))
    for number in range(3):
        picture(number + 10).save(shoot / f"{number}.jpg")
    assert not os.path.exists(library.search("listed 1", n=1)[0].file)
    library.add(shoot)
    assert library.add(imported).renamed == 3
    for number in range(3):
        assert_holds(library, shoot / f"{number}.jpg", number + 10)
        assert_holds(library, imported / f"{number}.jpg", number)


def test_a_retouched_photo_keeps_its_ticks_and_its_id_and_a_copy_is_new(library, shoot):
    before = library.photo(shoot / "0.jpg")
    ImageEnhance.Brightness(picture(0).crop((2, 2, 60, 60))).enhance(1.2).save(shoot / "0.jpg")
    shutil.copy(shoot / "1.jpg", shoot / "copy.jpg")
    report = library.add(shoot)
    assert (report.updated, report.added, report.encoded) == (1, 1, 1)
    assert_holds(library, shoot / "0.jpg", 0)
    assert_holds(library, shoot / "copy.jpg", 9)
    assert library.photo(shoot / "0.jpg").stable_id == before.stable_id


def test_the_next_frame_of_a_burst_is_not_taken_for_a_retouch(library, shoot):
    os.rename(shoot / "0.jpg", shoot / "9.jpg")
    picture(0).crop((1, 1, 63, 63)).save(shoot / "0.jpg")
    library.add(shoot)
    assert_holds(library, shoot / "9.jpg", 0)
    assert_holds(library, shoot / "0.jpg", 9)


def test_encoding_again_follows_the_pictures(library, shoot):
    renumber(shoot)
    assert library.reencode("classic").switched
    assert library.add(shoot).encoded == 0
    for number in range(3):
        assert_holds(library, shoot / f"{number + 1}.jpg", number)
        assert library.search(like=picture(number), n=1)[0].file == str(shoot / f"{number + 1}.jpg")


@pytest.mark.parametrize("kind", ["jsonl", "parquet"])
def test_an_older_dump_gives_each_picture_its_own_words(library, shoot, tmp_path, kind):
    library.dump(backup := tmp_path / f"backup.{kind}")
    library.remove(shoot)
    renumber(shoot)
    os.rename(shoot / "1.jpg", away := tmp_path.resolve() / "away.jpg")
    picture(7).save(shoot / "0.jpg")
    library.add(shoot)
    for _ in range(2):
        library.add(backup)
    assert library.add(away).renamed == 1 and library.info()["photos"] == 4
    for name, number in (away, 0), ("0.jpg", 7), ("2.jpg", 1), ("3.jpg", 2):
        assert_holds(library, shoot / name, number)


def test_an_unchanged_file_without_a_fingerprint_gets_one_without_being_encoded(library, shoot):
    library.add(shoot)
    library.dump(backup := shoot.with_name("backup.jsonl"))
    backup.write_text(backup.read_text().replace('"fingerprint"', '"unknown"'))
    with Library(shoot.with_name("restored")) as restored:
        restored.add(backup)
        report = restored.add(shoot)
        assert (report.unchanged, report.encoded) == (3, 0)
        assert all(photo.fingerprint for photo in restored.photos())
