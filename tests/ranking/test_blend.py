import json

import numpy as np
import pytest
from scenes import SCENES, record, sample, scene_records, vector, words

from tagkin import Library
from tagkin.ranking.blend.fit import leave_one_out
from tagkin.ranking.blend.model import PROFILE, SHIPPED, WEIGHTS, model_of, shipped_weights
from tagkin.ranking.blend.profile import folded
from tagkin.ranking.blend.signals import SIGNALS, Evidence, Signal, columns
from tagkin.ranking.context import QueryPhoto

BEACH = vector("beach")
DAY = 86_400
JUNE_2019, JUNE_2024 = 1_560_000_000, 1_718_000_000
BRIGHTON, NICE = (50.82, -0.14), (43.70, 7.27)


def scores(library, photo=BEACH, **options):
    return {entry.keyword: entry.score for entry in library.suggest(photo, n=10_000, **options)}


def photos(name, scene, keywords, count, start=100, **facts):
    numbers = range(start, start + count)
    return [record(f"/{name}/{n}.jpg", vector(scene, n), keywords, **facts) for n in numbers]


@pytest.fixture(scope="module")
def scenes(tmp_path_factory):
    with Library(tmp_path_factory.mktemp("scenes")) as library:
        library.add(scene_records())
        yield library


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    library = Library(tmp_path_factory.mktemp("none"))
    return {name: library.look(sample(name)) for name in ("chelsea", "coffee", "rocket")}


def test_an_empty_library_suggests_what_is_in_the_photo(library, real):
    for name, expected in ("chelsea", "cat"), ("coffee", "coffee"), ("rocket", "rocket"):
        assert expected in words(library.suggest(real[name]), 3)


def test_own_words_take_over_at_home_and_stay_at_home(library, real):
    cat = real["chelsea"].vector
    cats = (record(f"/{n}.jpg", cat + 0.35 * vector("noise", n, 9), ["Katze"]) for n in range(12))
    library.add(cats)
    assert words(library.suggest(cat), 1) == ["Katze"]
    assert scores(library, cat)["Katze"] > 0.8
    away = scores(library, real["rocket"])
    assert "rocket" in [*away][:3]
    assert away["Katze"] < 0.05


def test_the_parts_add_up_to_the_score(scenes):
    mate = scenes.suggest(vector("beach", 77), reject=["sand"])
    for entry in scenes.suggest(BEACH, accept=["moss"], shoot=[mate]).keywords[1:]:
        assert 1 / (1 + np.exp(-sum(entry.parts.values()))) == pytest.approx(entry.score, abs=1e-3)


def test_a_photo_leaves_no_trace_in_its_own_evidence(tmp_path):
    """Whatever keywords an excluded photo has, the signals about it are the same."""
    signals = []
    for own in (["sea", "sand"], ["car", "moss", "snow"]):
        library = Library(tmp_path / own[0])
        library.add(scene_records(5), record("/own.jpg", BEACH, own))
        collection, exclude = (
            library.workspace.collection(),
            frozenset({library.photo("/own.jpg").id}),
        )
        found = collection.nearest(BEACH, 200, exclude)
        evidence = Evidence(collection, QueryPhoto(BEACH, exclude=exclude), found)
        known = sorted({word for some in SCENES.values() for word in some})
        places = np.searchsorted(evidence.words, collection.lexicon.find_all(known))
        signals.append(evidence.design()[places])
    assert np.abs(signals[0]).max() > 1
    assert np.allclose(*signals, atol=0.02, rtol=0.02)


def test_a_few_words_are_weighed_up_as_they_are_among_all(scenes):
    collection = scenes.workspace.collection()
    exclude = frozenset(scenes.photo(f"/photos/{name}-0.jpg").id for name in SCENES)
    found = collection.nearest(BEACH, 200, exclude)
    whole = Evidence(collection, QueryPhoto(BEACH, exclude=exclude), found)
    places = np.searchsorted(
        whole.words, np.sort(collection.lexicon.find_all(["sea", "car", "moss"]))
    )
    few = Evidence(collection, QueryPhoto(BEACH, exclude=exclude), found, whole.words[places])
    assert few.design() == pytest.approx(whole.design()[places], abs=1e-3)


def weights(library):
    return model_of(library.workspace.collection()).weights(columns())


def test_every_signal_ships_with_weights():
    assert {*json.loads(SHIPPED.read_text("utf-8"))["evidence"]} == {*columns()}


def test_weights_are_found_by_name(library):
    library.add(scene_records(5))
    fitted = weights(library)
    assert fitted != pytest.approx(shipped_weights("evidence", columns()))
    with library.workspace.writing() as transaction:
        backwards = {"names": np.array(columns()[::-1]), "weights": fitted[::-1]}
        transaction.put_derived(WEIGHTS, backwards)
    assert np.array_equal(weights(library), fitted)


def test_a_new_signal_is_fitted_and_explained(library, monkeypatch):
    library.add(scene_records(5))
    monkeypatch.setitem(SIGNALS, "raw votes", Signal("extra", lambda evidence: evidence.votes))
    assert np.array_equal(weights(library), shipped_weights("evidence", columns()))
    assert "extra" not in library.suggest(BEACH).keywords[0].parts
    library.add(scene_records(6))
    assert library.suggest(BEACH).keywords[0].parts["extra"]


def test_a_profile_of_another_shape_is_not_used(library):
    library.add(scene_records(3))
    before = scores(library, vocabulary="library")
    with library.workspace.writing() as transaction:
        transaction.put_derived(PROFILE, {"ids": np.arange(3)})
    assert scores(library, vocabulary="library") == pytest.approx(before, abs=0.01)


def test_scores_are_the_share_of_such_photos_that_get_the_word(library):
    chance = np.random.default_rng(0)
    shares = {"gull": 0.2, "pier": 0.5, "sea": 0.9}
    drawn = {n: [w for w, p in shares.items() if chance.random() < p] for n in range(1, 160)}
    beaches = [record(f"/{n}.jpg", vector("beach", n), ["beach", *drawn[n]]) for n in drawn]
    library.add(scene_records(10, {"city": ["city"]}), beaches)
    assert not np.array_equal(weights(library), shipped_weights("evidence", columns()))
    found = [scores(library, vector("beach", n), vocabulary="library") for n in range(500, 520)]
    for word, share in shares.items():
        assert np.mean([some[word] for some in found]) == pytest.approx(share, abs=0.12)


def test_a_tick_pulls_in_the_words_that_go_with_it(library):
    library.add(
        photos("a", "beach", ["beach", "surfer", "wetsuit"], 12),
        photos("b", "beach", ["beach", "picnic", "basket"], 12, start=200),
    )
    before = scores(library)
    ticked, refused = scores(library, accept=["surfer"]), scores(library, reject=["surfer"])
    assert ticked["wetsuit"] > before["wetsuit"] + 0.2 > refused["wetsuit"] + 0.3
    assert ticked["basket"] < before["basket"] < refused["basket"]
    assert (
        before["wetsuit"] < scores(library, accept={"surfer": 0.8})["wetsuit"] < ticked["wetsuit"]
    )


def test_a_typed_word_that_is_new_to_all_pulls_in_its_associates(library, real):
    before, after = (scores(library, real["rocket"], accept=said) for said in ((), ["Satellit:en"]))
    assert after["satellite"] > 1.5 * before["satellite"]
    assert after["sky"] < 1.3 * before["sky"]


def test_ticks_on_one_photo_help_its_shoot_and_no_other(scenes):
    said = {"accept": ["gull", "Regatta Cup", "Nikon D90"], "reject": ["sand"]}
    shoot = [scenes.suggest(BEACH + 0.3 * vector("noise"), **said)]
    helped = scores(scenes, shoot=shoot, vocabulary="library")
    assert min(helped["gull"], helped["Regatta Cup"]) > 0.7
    assert helped["sand"] < 0.3
    assert "Nikon D90" not in helped
    assert "Regatta Cup" not in scores(scenes, shoot=shoot, reject=["regatta cup"])
    assert scores(scenes, vector("city"), shoot=shoot) == scores(scenes, vector("city"))


def test_a_photo_is_not_its_own_companion(scenes):
    ticked = scenes.suggest(BEACH, accept=["gull"])
    assert scores(scenes, ticked.photo, shoot=[ticked]) == scores(scenes, ticked.photo)


def test_a_verdict_of_the_same_hour_counts_for_more(scenes):
    def gull(later):
        first, second = scenes.look_all(
            record("/1.jpg", BEACH, taken=JUNE_2019),
            record("/2.jpg", vector("beach", 5), taken=later and JUNE_2019 + later),
        )
        return scores(scenes, second, shoot=[scenes.suggest(first, accept=["gull"])])["gull"]

    assert gull(60) > gull(None) > gull(DAY)


@pytest.mark.parametrize("frames", [30, 300])
def test_a_burst_does_not_outvote_the_rest(library, frames):
    frame = vector("beach", 99)
    burst = [record(f"/{n}.jpg", frame + 0.1 * vector(f"n{n}"), ["party"]) for n in range(frames)]
    library.add(scene_records(8), burst)
    found = scores(library)
    assert found["sand"] > 0.5 > found["party"]


@pytest.mark.parametrize("uploads", [30, 300])
def test_one_prolific_owner_does_not_outvote_the_rest(library, uploads):
    library.add(
        [
            photos(f"o{n}", "beach", ["beach", "sand"], 1, start=n, owner=f"o{n}")
            for n in range(1, 9)
        ],
        photos("x", "beach", ["beach", "bliss"], uploads, owner="x"),
        scene_records(8, {"city": ["city"]}),
    )
    found = scores(library)
    assert found["beach"] > found["sand"] > found["bliss"]


def test_own_photos_outrank_borrowed_ones(library):
    library.add(
        photos("own", "beach", ["shore"], 10),
        photos("lent", "beach", ["coast"], 10, start=200, borrowed=True),
    )
    found = scores(library)
    assert found["shore"] > found["coast"] + 0.2


@pytest.fixture(scope="module")
def trip(tmp_path_factory):
    keywords = ["beach", "2019", "Brighton", "Regatta Cup", "Acme", "Eiffel Tower"]
    with Library(tmp_path_factory.mktemp("trip")) as library:
        library.add(photos("trip", "beach", keywords, 12, taken=JUNE_2019, place=BRIGHTON))
        yield library


@pytest.mark.parametrize("method", ["blend", "votes"])
@pytest.mark.parametrize(
    ("taken", "place", "also"),
    [
        (None, None, {"2019", "Brighton", "Regatta Cup", "Acme"}),
        (JUNE_2019 + DAY, BRIGHTON, {"2019", "Brighton", "Regatta Cup", "Acme"}),
        (JUNE_2019 + 90 * DAY, BRIGHTON, {"2019", "Brighton"}),
        (JUNE_2024, BRIGHTON, {"Brighton"}),
        (JUNE_2024, None, set()),
        (JUNE_2024, NICE, set()),
        (None, NICE, set()),
    ],
)
def test_words_of_another_time_or_place_are_held_back(trip, method, taken, place, also):
    (photo,) = trip.look_all(record("/new.jpg", BEACH, taken=taken, place=place))
    found = scores(trip, photo, method=method, vocabulary="library")
    assert found.keys() == {"beach", "Eiffel Tower", *also}
    assert "Acme" in scores(trip, photo, method=method, allow=("acme",))


def test_a_word_that_the_model_sees_needs_no_time_or_place(library, real):
    cat, keywords = real["chelsea"].vector, ["gato", "Whitby", "Smith cat"]
    library.add(record("/old.jpg", cat + 0.3 * vector("noise"), keywords, taken=JUNE_2019))
    (photo,) = library.look_all(record("/new.jpg", cat, taken=JUNE_2024))
    assert [*scores(library, photo, vocabulary="library")] == ["gato"]


def test_everyday_words_of_other_languages_outlive_their_trip(library, real):
    cup, keywords = real["coffee"].vector, ["Kaffee", "Löffel", "чашка", "Zermatt", "Acme"]
    library.add(record("/old.jpg", cup + 0.3 * vector("noise"), keywords, taken=JUNE_2019))
    (photo,) = library.look_all(record("/new.jpg", cup, taken=JUNE_2024))
    assert scores(library, photo, vocabulary="library").keys() == {"Kaffee", "Löffel", "чашка"}


def test_folding_long_vectors_keeps_their_angles():
    chance = np.random.default_rng(0)
    first, other = np.abs(chance.normal(size=(2, 3776))).astype(np.float32) / 3776**0.5
    assert folded(first) @ folded(other) == pytest.approx(first @ other, abs=0.1)


def test_a_town_is_held_back_in_a_library_with_positions_but_no_times(library):
    library.add(
        photos("home", "beach", ["sea"], 12, place=(50.8, -0.1)),
        photos("away", "city", ["Paris"], 3, place=(48.9, 2.3)),
    )
    (photo,) = library.look_all(record("/new.jpg", BEACH, place=(50.8, -0.1)))
    assert words(library.suggest(photo, vocabulary="library", neighbours=10)) == ["sea"]


def test_photos_held_out_together_get_the_neighbours_that_each_gets_alone(tmp_path):
    with Library(tmp_path) as library:
        halves = [
            record(f"/pair.{end}", vector("beach", 77), [word])
            for end, word in (("jpg", "ibis"), ("nef", "tern"))
        ]
        library.add(scene_records(8), halves)
        collection = library.workspace.collection()
        ids = collection.snapshot.voter_ids[::-1]
        library.remove("/photos/beach-0.jpg")  # after the collection was made
        together = [*leave_one_out(collection, ids)]
        assert len(together) == len(ids) - 1
        for held_out in together:
            (alone,) = leave_one_out(collection, np.array([held_out.id]))
            assert held_out.photo.exclude == alone.photo.exclude
            assert held_out.neighbours.photos.files == alone.neighbours.photos.files
            assert np.array_equal(
                held_out.neighbours.words.toarray(), alone.neighbours.words.toarray()
            )
        found = together[-1].neighbours
        (pair,) = (at for at, file in enumerate(found.photos.files) if file.startswith("/pair"))
        assert {collection.lexicon.texts[word] for word in found.words[[pair]].indices} == {
            "ibis",
            "tern",
        }
        assert "/photos/beach-0.jpg" not in found.photos.files
