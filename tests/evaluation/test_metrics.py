"""Every expected value here is worked out in the comments, not by the code."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagkin import TagkinError
from tagkin.evaluation import Simulation, metrics, table_one
from tagkin.evaluation.metrics import mean
from tagkin.evaluation.simulation import next_words
from tagkin.evaluation.truth import Query, Truth
from tagkin.library import Feedback
from tagkin.vocabulary import identity, word_key


def truth(keywords, judgements=(), key=identity):
    return Truth(Query(None, "", "", tuple(keywords)), [*judgements], key)


def test_reciprocal_rank_and_precision():
    hits = [False, False, True, True]
    assert metrics.reciprocal_rank(hits) == 1 / 3
    assert metrics.reciprocal_rank([False]) == metrics.reciprocal_rank([]) == 0
    assert [metrics.precision_at(hits, k) for k in (1, 3, 5)] == [0, 1 / 3, 2 / 5]


def test_corel_takes_the_harmonic_mean_of_the_averages():
    # a: said 3, right 1, wanted 1. b: said 1, right 1, wanted 3. c: never said. x: never wanted.
    # Precision (1/3 + 1 + 0) / 3 and recall (1 + 1/3 + 0) / 3 are 4/9; word by word, F1 is 1/3.
    found = metrics.corel([{"a", "b"}, {"a", "x"}, {"a"}], [{"a", "b"}, {"b", "c"}, {"b"}])
    assert {name: figure.value for name, figure in found.items()} == pytest.approx(
        {"precision": 4 / 9, "recall": 4 / 9, "F1": 4 / 9, "N+": 2}
    )
    # a: said 2, right 1, wanted 1. b: said 1, right 1, wanted 1. 2 * .75 * 1 / 1.75 = 6/7.
    found = metrics.corel([{"a"}, {"a", "b"}], [{"a"}, {"b"}])
    assert [found[name].value for name in ("precision", "recall", "F1")] == pytest.approx(
        [0.75, 1, 6 / 7]
    )


def test_corel_intervals_hold_their_figure_when_most_words_are_rare():
    found = metrics.corel([{"sky"}] * 60, [{"sky", f"rare {photo}"} for photo in range(60)])
    assert found["recall"].low < 1 / 61 < found["recall"].high


def test_feedback_measures_with_both_bounds():
    # a, b, e and f are right, c and g wrong; d and h are unjudged. Only a was ticked.
    known = truth("abef", [("c", 0), ("g", 0.4)])
    before, after = set("abcd"), set("aefgh")
    lower, upper = (
        metrics.feedback_measures(before, after, {"a"}, known.right_among(before | after, up), 5)
        for up in (False, True)
    )
    assert lower == {"MP": 3 / 5, "MP-new": 2 / 4, "RW-lost": 1, "RW-gained": 2}
    assert upper == {"MP": 4 / 5, "MP-new": 3 / 4, "RW-lost": 2, "RW-gained": 3}
    assert math.isnan(metrics.feedback_measures({"a"}, {"a"}, {"a"}, {"a"}, 1)["MP-new"])


def test_calibration():
    # Bins: .9 and 1 (mean .95, half right), .8 (right), .1 and .1 (none right).
    found = metrics.calibration([0.9, 1.0, 0.8, 0.1, 0.1], [True, False, True, False, False])
    assert found.error == pytest.approx((2 * 0.45 + 0.2 + 2 * 0.1) / 5)
    assert (found.sure, found.sure_right) == (3, pytest.approx(2 / 3))
    assert metrics.calibration([0.5, 7.0], [True, True]) is None


def test_the_bootstrap_agrees_with_the_binomial_interval():
    # 1.96 * sqrt(.5 * .5 / 400) = .049
    found = mean([0, 1] * 200 + [math.nan])
    assert found.value == 0.5
    assert (found.low, found.high) == pytest.approx((0.451, 0.549), abs=0.006)


def test_differences_are_resampled_in_pairs():
    noisy = np.random.default_rng(0).random(50)
    gain = mean(noisy + 0.01) - mean(noisy)
    assert (gain.low, gain.value, gain.high) == pytest.approx((0.01, 0.01, 0.01))


def test_matching_and_grades():
    assert truth(["Dog"]).hits(["dogs", "DOG", "dog"]) == [False, True, False]
    assert truth(["Dog"], key=word_key).hits(["dogs", "DOG"]) == [True, False]
    graded = truth(["dog", "cat"], [("cat", 0), ("sea", 1), ("Sea", 0), ("sky", 0.49)])
    assert graded.right == {"dog", "sea"}


@pytest.mark.parametrize(
    ("simulation", "accepted", "rejected"),
    [
        (Simulation("first", 2, 1), "ac", "b"),
        (Simulation("last", 2, 2), "cf", "de"),
        (Simulation("last", 1, 0), "f", ""),
        (Simulation("first", 10, None), "acf", "bde"),
        (Simulation("all", None, 0), "acf", ""),
        (Simulation(), "acf", "bde"),
    ],
)
def test_the_simulated_user(simulation, accepted, rejected):
    said = simulation.judge([*"abcdef"], truth("acfz"), "seed")
    assert (said.accepted, said.rejected) == ([*accepted], [*rejected])


def test_random_feedback_is_seeded_and_graded_feedback_has_grades():
    user, known = Simulation("random", 1, 0), truth("ac", [("f", 0.6), ("b", 0.3)])
    picks = [user.judge([*"abcdef"], known, str(seed % 20)).accepted[0] for seed in range(40)]
    assert set(picks) == set("acf") and picks[:20] == picks[20:]
    assert Simulation(graded=True).judge([*"abf"], known, "").grades == {"a": 1, "f": 0.6, "b": 0}
    assert Simulation().judge([*"abf"], known, "").grades == {"a": 1, "f": 1, "b": 0}


def test_a_variant_of_a_ticked_word_is_not_struck_out():
    assert Simulation().judge(["dog", "dogs", "cat"], truth(["dog"]), "").rejected == ["cat"]


@pytest.mark.parametrize("fields", [("best",), ("first", -1), ("all", 3)])
def test_impossible_users_are_refused(fields):
    with pytest.raises(TagkinError):
        Simulation(*fields)


def test_the_control_fills_the_gaps_with_the_next_words():
    assert next_words([*"abcdefgh"], Feedback.of("c", ["a", "d"]), 4) == [*"cbef"]


def test_the_sweep_holds_every_value_of_table_one():
    sweep = table_one(refine="text-first")
    assert {one.positive for one in sweep} == {1, 2, 3, 5, 7, 10, None}
    assert {one.negative for one in sweep} == {0, 1, 2, 3, 5, 7, 10, None}
    assert {one.options.get("candidates") for one in sweep} == {100, 200, 500, 1000, 2000, None}
    assert {one.options.get("neighbours") for one in sweep} == {50, 70, 100, 150, 200, None}
    assert len({one.select for one in sweep}) == 4 and any(one.graded for one in sweep)


words = st.sets(st.sampled_from("abcdefghij"))


@given(words, words, words)
def test_precision_changes_by_what_was_gained_less_what_was_lost(before, after, right):
    found = metrics.feedback_measures(before, after, set(), right, 10)
    assert 10 * found["MP"] - len(before & right) == pytest.approx(
        found["RW-gained"] - found["RW-lost"]
    )
