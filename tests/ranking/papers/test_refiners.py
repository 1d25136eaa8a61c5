from math import log, sqrt

import numpy as np
import pytest
from paper_cases import case_for, library_of
from pytest import approx
from scenes import SCENES, record, scene_records, vector, words

from tagkin import Library
from tagkin.ranking.methods import METHODS, REFINERS
from tagkin.ranking.papers import refiners
from tagkin.ranking.papers.queries import as_words
from tagkin.store import Snapshot

MODES = ["visual", "words", "average", "minimum", "maximum"]
# More beach than snow, so that without feedback every neighbour is a beach.
BETWEEN = vector("beach", spread=0) + 0.8 * vector("snow", spread=0)


@pytest.fixture(scope="module")
def scenes(tmp_path_factory):
    with Library(tmp_path_factory.mktemp("scenes")) as library:
        library.add(scene_records())
        yield library


def scenes_of(suggestions):
    return {n.file.removeprefix("/photos/").split("-")[0] for n in suggestions.neighbours}


def test_three_scores_are_stretched_and_averaged():
    visual, positive, negative = np.array([[0.9, 0.7, 0.5, 0.6], [0, 3, 4, 1], [1, 0, 0.25, 0]])
    # The sums are 1 + 0 + 0, 0.5 + 0.75 + 1, 0 + 1 + 0.75 and 0.25 + 0.25 + 1.
    assert refiners.rerank(visual, positive, negative, 4).tolist() == [1, 2, 3, 0]
    assert refiners.rerank(visual, np.zeros(4), np.zeros(4), 3).tolist() == [0, 1, 3]


def test_text_similarity_is_the_cosine_of_graded_tf_idf_vectors(tmp_path):
    with library_of(tmp_path / "l", ["sea sand", "sea", "sea road", "road"]) as library:
        context = case_for(library, accept={"sea": 1, "sand": 0.5}, reject="road")
        photos = context.collection.photo_words
        positive, negative = refiners.keyword_cosines(
            context, photos, refiners.keyword_queries(context)
        )
    sea, sand, road = log(1 + 4 / 3), log(1 + 4 / 1), log(1 + 4 / 2)
    query = sqrt(sea**2 + (sand / 2) ** 2)
    assert positive == approx(
        [
            (sea**2 + sand**2 / 2) / query / sqrt(sea**2 + sand**2),
            sea / query,
            sea**2 / query / sqrt(sea**2 + road**2),
            0,
        ]
    )
    assert negative == approx([0, 0, road / sqrt(sea**2 + road**2), 1])


@pytest.mark.parametrize(
    ("mode", "wanted"),
    [("average", [0.4, -0.1]), ("minimum", [0.2, -0.8]), ("maximum", [0.6, 0.6])],
)
def test_direct_modes_combine_number_by_number(mode, wanted):
    assert refiners.COMBINE[mode]([[0.6, -0.8], [0.2, 0.6]], axis=0) == approx(wanted)


@pytest.mark.parametrize("refine", ["visual-first", "text-first", "text2vis"])
@pytest.mark.parametrize("method", sorted(METHODS.keys() - {"conceptrank", "commonest"}))
def test_feedback_moves_the_neighbours_of_every_method(scenes, method, refine):
    first = scenes.suggest(BETWEEN, method=method, refine=refine, neighbours=10)
    second = first.refine(accept=["snow"], reject=["sand"])
    assert (scenes_of(first), scenes_of(second)) == ({"beach"}, {"snow"})
    assert words(second)[0] == "snow"
    assert "sand" not in words(second)
    if method not in ("zero-shot", "blend"):
        assert {"mountain", "winter"} <= set(words(second, 4))
        assert all(0 <= entry.score <= 1 + 1e-6 and entry.parts for entry in second.keywords[1:])


def test_auto_refines_the_papers_methods_and_none_does_not(scenes):
    for method in "votes", "consistency", "annosearch", "prominence", "if-ikf":
        options = {"method": method, "neighbours": 10, "accept": "snow"}
        assert scenes_of(scenes.suggest(BETWEEN, **options)) == {"snow"}
        assert scenes_of(scenes.suggest(BETWEEN, refine="none", **options)) == {"beach"}


@pytest.mark.parametrize("mode", MODES)
def test_every_text2vis_mode_follows_the_accepted_words(scenes, mode):
    options = {"method": "votes", "refine": "text2vis", "text2vis": mode, "neighbours": 10}
    assert scenes_of(scenes.suggest(BETWEEN, accept="winter", **options)) == {"snow"}
    assert scenes.suggest(BETWEEN, reject="moss", **options).neighbours


def test_only_the_searches_by_words_reach_past_the_candidates(scenes):
    def found(**options):
        options |= {"method": "votes", "neighbours": 5, "candidates": 10, "accept": "moss"}
        return scenes_of(scenes.suggest(vector("beach"), **options))

    assert found(refine="visual-first") == found(refine="text2vis") == {"beach"}
    assert found(refine="text-first") == found(refine="text2vis", text2vis="words") == {"forest"}


def test_grades_decide_between_accepted_words(scenes):
    def found(**grades):
        options = {"method": "votes", "refine": "text-first", "neighbours": 5, "candidates": 5}
        return scenes_of(scenes.suggest(vector("beach"), accept=grades, **options))

    assert found(moss=1, street=0.3) == {"forest"}
    assert found(moss=0.3, street=1) == {"city"}


def test_text_first_counts_rejected_words_against_a_photo(scenes):
    options = {"method": "votes", "refine": "text-first", "neighbours": 5, "candidates": 12}
    found = scenes.suggest(vector("beach"), accept="sky", reject=["sand", "car"], **options)
    assert scenes_of(found) == {"snow"}


def test_text_first_fills_up_with_photos_that_look_alike(scenes):
    options = {"method": "votes", "refine": "text-first", "neighbours": 20}
    assert scenes_of(scenes.suggest(vector("beach"), accept="moss", **options)) == {
        "forest",
        "beach",
    }
    assert len(scenes.suggest(vector("beach"), reject="moss", **options).neighbours) == 20


def test_visual_first_searches_only_in_the_first_round(scenes, monkeypatch):
    first = scenes.suggest(BETWEEN, method="prominence", neighbours=10)
    monkeypatch.delattr(Snapshot, "nearest_voters")
    assert scenes_of(first.refine("snow").refine(reject="snow", accept="sand")) == {"beach"}


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("refine", sorted(REFINERS))
def test_a_photo_never_votes_for_itself(scenes, refine, mode):
    options = {"method": "votes", "refine": refine, "text2vis": mode}
    found = scenes.suggest("/photos/snow-3.jpg", **options)
    assert {"/photos/snow-3.jpg", "/photos/snow-4.jpg"} & {n.file for n in found.neighbours} == {
        "/photos/snow-4.jpg"
    }


@pytest.mark.parametrize("refine", ["visual-first", "text-first", "text2vis"])
@pytest.mark.parametrize("unseen", ["mountian", "steep mountain", "skiing"])
def test_an_unseen_word_is_kept_and_used(scenes, refine, unseen):
    """By its spelling, by its parts, and by its meaning."""
    found = scenes.suggest(BETWEEN, method="votes", refine=refine, neighbours=10, accept=unseen)
    assert words(found)[0] == unseen
    assert scenes_of(found) == {"snow"}


def test_a_stand_in_never_overrules_the_user(tmp_path):
    with library_of(tmp_path / "l", ["mountain", "mountainbike", "sea"]) as library:
        context = case_for(library, accept={"mountian": 0.5, "qqq": 1}, reject="mountain")
        lexicon = context.collection.lexicon
        positive, negative = as_words(context, lexicon.counts > 0)
        assert not positive.any()
        assert np.flatnonzero(negative).tolist() == [lexicon.find("mountain")]
        positive, _ = as_words(case_for(library, accept={"mountian": 0.5}), lexicon.counts > 0)
        assert positive[lexicon.find("mountain")] == approx(0.5 * (1 - 1 / 8))


@pytest.mark.parametrize("mode", MODES)
def test_the_text_tower_maps_words_without_training(library, mode):
    looks = dict(zip(SCENES, library.workspace.words.encode([*SCENES]), strict=True))
    library.add(
        record(f"/photos/{scene}-{n}.jpg", looks[scene] + 0.1 * vector(scene, n), keywords)
        for scene, keywords in SCENES.items()
        for n in range(1, 9)
    )
    photo = 0.55 * looks["beach"] + 0.45 * looks["snow"]
    options = {"refine": "text2vis", "mapping": "text", "text2vis": mode, "neighbours": 5}
    first = library.suggest(photo, method="votes", **options)
    assert (scenes_of(first), scenes_of(first.refine("snow"))) == ({"beach"}, {"snow"})
    assert not [*library.path.glob("text2vis*")]


@pytest.mark.parametrize("refine", sorted(REFINERS))
@pytest.mark.parametrize("photos", [[], [""], ["sea"]])
def test_libraries_with_next_to_nothing(tmp_path, photos, refine):
    with library_of(tmp_path / "l", photos) as library:
        for method in "consistency", "annosearch", "prominence", "if-ikf":
            found = library.suggest(np.ones(32), method=method, refine=refine, accept="zebra")
            assert words(found) == ["zebra", *filter(None, photos)]
