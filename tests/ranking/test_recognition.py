"""Keywords with no library, through the real model."""

import numpy as np
import pytest
from PIL import Image
from scenes import record, sample, vector, words

from tagkin import Library
from tagkin.ranking.recognition.hierarchy import consistent
from tagkin.ranking.senses import FILLER
from tagkin.vocabulary.taxonomy import taxonomy

NAMES = ("chelsea", "coffee", "rocket", "astronaut", "camera")
SETTINGS = ("outdoors", "indoors", "interior", "urban")


@pytest.fixture(scope="module")
def empty(tmp_path_factory):
    with Library(tmp_path_factory.mktemp("empty")) as library:
        yield library


@pytest.fixture(scope="module")
def real(empty):
    return {name: empty.look(sample(name)) for name in NAMES}


def scores(library, photo, **options):
    return {entry.keyword: entry.score for entry in library.suggest(photo, 10_000, **options)}


def sense(text):
    (row,) = taxonomy().find(text)
    return row


def with_inset(name, inset, side):
    photo = sample(name).resize((448, 448))
    photo.paste(sample(inset).resize((side, side)), (440 - side, 440 - side))
    return photo


def test_a_small_thing_is_found_by_its_regions(empty):
    photo = empty.look(with_inset("rocket", "coffee", 110))
    found, whole = scores(empty, photo), scores(empty, photo.vector)
    assert {"rocket", "coffee"} <= {*[*found][:30]}
    assert found["coffee"] > 2 * whole.get("coffee", 0)


def test_a_listed_word_that_is_not_built_in_is_found_by_its_regions(empty, tmp_path):
    assert not taxonomy().find("Kaffeetasse")
    (tmp_path / "list.txt").write_text("Kaffeetasse\nFahrrad\n")
    with_cup, without = (
        scores(empty, photo, vocabulary=tmp_path / "list.txt")
        for photo in (with_inset("rocket", "coffee", 110), sample("rocket"))
    )
    assert with_cup["Kaffeetasse"] > 5 * max(without["Kaffeetasse"], with_cup["Fahrrad"])


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("accept", [(), ("stork", "night")])
def test_broader_words_score_no_less_and_opposites_never_meet(empty, real, name, accept):
    known, found = taxonomy(), scores(empty, real[name], accept=accept)

    def pairs(relation):  # of words with one sense each
        offered = relation[(known.grade[relation] > 0).all(axis=1)]
        texts = ((known.texts[one], known.texts[other]) for one, other in offered.tolist())
        return [p for p in texts if p[0] in found and all(len(known.find(t)) == 1 for t in p)]

    lower = [(a, b) for a, b in pairs(known.broader) if found.get(b, 1) < min(found[a], 0.98)]
    assert [pair for pair in lower if pair[1] not in (*SETTINGS, *FILLER)] == []
    assert [(a, b) for a, b in pairs(known.opposites) if b in found] == []


@pytest.mark.parametrize("seed", range(5))
def test_any_chances_are_made_consistent(empty, seed):
    senses, known = empty.workspace.words.senses(), taxonomy()
    given = (np.random.default_rng(seed).random(len(senses)) ** 20 * 0.99).astype(np.float32)
    chance = consistent(senses, given)
    assert (chance[known.broader[:, 1]] >= chance[known.broader[:, 0]]).all()
    assert not (chance[known.opposites] > 0).all(axis=1).any()
    assert chance.max() == given.max()


def test_the_subject_comes_before_the_broader_words_that_share_its_score(empty, real):
    shown = words(empty.suggest(real["chelsea"]))
    assert shown.index("cat") < min(shown.index("mammal"), shown.index("animal"), 3)
    assert "feline" in shown


def test_filler_ranks_behind_what_implies_it(empty, real):
    found = scores(empty, real["coffee"])
    assert 0.3 < found["tableware"] < 0.8 * found["cup"]
    assert found["drink"] >= found["coffee"]


def test_rivals_are_known_down_the_tree(empty):
    some = np.array([*map(sense, ["stork", "pelican", "bird", "dog", "beach"])])
    rivals = empty.workspace.words.senses().rivals(some)
    assert rivals[0].tolist() == [False, True, False, True, False]
    assert (rivals == rivals.T).all()


def test_no_landmark_or_species_is_named_on_a_guess(empty):
    known = taxonomy()
    for name in "grass", "brick", "gravel":
        kinds = [known.kind[known.find(word)[0]] for word in words(empty.suggest(sample(name)))]
        assert not {known.kind[sense("Eiffel Tower")], known.kind[sense("beagle")]} & {*kinds}


def test_noise_gets_no_sure_subject(empty):
    noise = np.random.default_rng(0).integers(0, 256, (224, 224, 3), np.uint8)
    found = scores(empty, Image.fromarray(noise))
    assert max(found.get(word, 0) for word in ("person", "animal", "building", "food")) < 0.4


def test_a_tick_brings_its_relatives_and_settles_its_rivals(empty, real):
    before, after = (scores(empty, real["chelsea"], accept=said) for said in ((), ["lynx"]))
    assert after["wild cat"] > 0.95 > 0.5 > before["wild cat"]
    assert after["cat"] < before["cat"] / 3
    assert after["whiskers"] > before["whiskers"] * 0.8


def test_a_tick_leaves_a_rival_in_another_part_of_the_photo(empty):
    photo = empty.look(with_inset("coffee", "chelsea", 200))
    assert scores(empty, photo, accept=["cappuccino"])["cat"] > 0.8 * scores(empty, photo)["cat"]


def test_rejecting_the_subject_takes_its_kinds_along_but_rejecting_filler_does_not(empty, real):
    first = scores(empty, real["chelsea"])
    no_cat, no_filler = (scores(empty, real["chelsea"], reject=[w]) for w in ("cat", "mammal"))
    assert "feline" not in no_cat
    assert no_cat["tabby cat"] < first["tabby cat"] / 3
    assert no_filler["cat"] > first["cat"] * 0.8


def test_a_small_library_does_not_bury_the_subject(library, real):
    cat = real["chelsea"]
    alike = (cat.vector + 0.5 * vector("noise", n, 9) for n in range(40))
    library.add(record(f"/{n}.jpg", one, ["home", "2019"]) for n, one in enumerate(alike))
    found = scores(library, cat)
    assert found["home"] > 0.7
    assert found["cat"] > 0.65 and "cat" in [*found][:5]
    assert found["mammal"] < found["cat"]  # the owner's habits still decide the rest


def test_a_library_photo_gets_its_regions_again_unless_its_file_is_gone(library, tmp_path):
    file = tmp_path / "photos/cat.png"
    file.parent.mkdir()
    sample("chelsea").save(file)
    new = library.look(file)
    library.add(file.parent)
    assert library.look(file).regions == new.regions is not None
    file.unlink()
    assert "cat" in words(library.suggest(file), 3)


@pytest.mark.parametrize("in_library", [False, True])
def test_a_review_suggests_what_a_new_photo_gets(library, tmp_path, monkeypatch, in_library):
    folder = tmp_path / "photos"
    folder.mkdir()
    with_inset("rocket", "coffee", 100 + in_library).save(folder / "a.png")
    if in_library:
        library.add(folder)
    expected = library.suggest(folder / "a.png").keywords
    for _ in range(2):  # the second review finds everything cached
        with library.review(folder) as review:
            assert review.suggest("a.png").keywords == expected
        monkeypatch.setattr(library.encoder, "encode_all_with_regions", None)


def test_regions_speak_for_a_librarys_word_only_if_its_text_suits_its_photos(library, real):
    for name, keywords in (
        ("coffee", ["cup", "XK-42"]),
        ("rocket", ["rocket"]),
        ("chelsea", ["cat"]),
    ):
        alike = (real[name].vector + 0.5 * vector("noise", n, 9) for n in range(12))
        library.add(record(f"/{name}{n}.jpg", one, keywords) for n, one in enumerate(alike))
    with_cup, without = (
        {entry.keyword: entry.parts.get("regions", 0) for entry in library.suggest(photo, 9999)}
        for photo in (with_inset("rocket", "coffee", 110), sample("rocket"))
    )
    assert with_cup["cup"] > 0 > without["cup"]
    assert abs(without["XK-42"]) < abs(without["cup"]) / 2
