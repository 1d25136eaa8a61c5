"""Neither evaluation nor a benchmark may see the keywords of its queries."""

import argparse
from dataclasses import replace

import datasets
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from query_sets import make_set
from scenes import record, scene_records, vector

from tagkin import Library
from tagkin.evaluation import evaluate, measure, open_trial
from tagkin.evaluation.trial import hold_out
from tagkin.evaluation.truth import Query


@pytest.fixture
def heard(monkeypatch):
    """Every first round that any library gives: its words and scores."""
    rounds = []
    suggest = Library.suggest

    def listening(self, *arguments, **options):
        found = suggest(self, *arguments, **options)
        rounds.append([(entry.keyword, round(entry.score, 5)) for entry in found])
        return found

    monkeypatch.setattr(Library, "suggest", listening)
    return rounds


@pytest.fixture(scope="module")
def sets(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sets")
    make_set(folder / "true", 0)
    make_set(folder / "scrambled", 1)
    return argparse.Namespace(data=folder, work=folder / "work", queries=None)


def through_the_benchmarks(sets, name):
    with datasets.trial_of(sets, name, "classic") as trial:
        return measure(trial).ranking["S@1"].value


def through_evaluate(sets, name):
    with datasets.opened(sets, name, "classic") as (library, _):
        report = evaluate(library, sets.data / name / "queries.csv", feedback=())
    return report.methods["blend"].ranking["S@1"].value


@pytest.mark.parametrize("run", [through_the_benchmarks, through_evaluate])
@pytest.mark.parametrize("leaky", [False, True])
def test_scrambling_the_queries_keywords_changes_no_suggestion(
    sets, heard, monkeypatch, run, leaky
):
    if leaky:  # shows that this test can fail
        honest = Query.of
        monkeypatch.setattr(
            Query, "of", lambda photo, words: replace(honest(photo, words), blind=photo)
        )
    assert run(sets, "true") == 1
    with_true_keywords = heard.copy()
    heard.clear()
    assert run(sets, "scrambled") == (1 if leaky else 0)
    assert heard and (heard == with_true_keywords) != leaky


def test_held_out_photos_keywords_change_no_suggestion(tmp_path, heard):
    """Not through counts, spellings or the blend's fit either."""
    records = scene_records()
    with Library(tmp_path / "true", encoder="vectors:768") as library:
        library.add(records)
        with open_trial(library, sample=6) as trial:
            held = {query.file for query in trial.queries}
            measure(trial)
            measure(trial, "commonest")
    with_true_keywords = heard.copy()
    heard.clear()
    with Library(tmp_path / "scrambled", encoder="vectors:768") as library:
        library.add(
            record(one.file, one.vector, ["Beaches", "zebra"]) if one.file in held else one
            for one in records
        )
        evaluate(library, methods=["blend"], sample=6, feedback=())
    assert len(held) == 6 and heard == with_true_keywords


@pytest.fixture
def vectors(tmp_path):
    with Library(tmp_path / "vectors", encoder="vectors:768") as library:
        yield library


def test_twins_never_vouch_for_each_other(vectors):
    """Each word is on one set of twins alone, so any hit would be a leak."""
    noon = 1_700_000_000.0
    for number in range(6):
        a, b, c = (f"{kind}{'xyzuvw'[number] * 4}" for kind in ("copy", "pair", "burst"))
        vectors.add(
            [record(f"/{a}-{i}.jpg", vector(a, i, 0.1), [a]) for i in (1, 2)],
            [record(f"/{b}.{end}", vector(b, len(end)), [b]) for end in ("CR2", "jpeg")],
            [record(f"/{c}-{i}.jpg", vector(c, i, 0.6), [c], taken=noon + i) for i in (1, 2, 3)],
        )
    report = evaluate(vectors, methods=["votes"], feedback=())
    assert report.queries == 18
    assert report.methods["votes"].ranking["MRR"].value == 0


class Line(list):
    """Photos on a line, where neighbours are twins and so form chains."""

    def duplicates(self, position):
        return {other for other, place in enumerate(self) if abs(place - self[position]) <= 1}


@given(st.lists(st.integers(0, 60), min_size=1).map(Line), st.none() | st.integers(1, 30))
def test_no_twin_of_a_query_stays_in_its_library(pool, most):
    turns = hold_out(pool, range(len(pool)), most)
    assert all(pool.duplicates(at) <= turn.positions for turn in turns for at in turn.asked)
    asked = sorted(at for turn in turns for at in turn.asked)
    if most is None:
        assert asked == [*range(len(pool))]
    else:
        assert 0 < len(asked) <= most
        assert all(pool.duplicates(at) & set(asked) == {at} for at in asked)


def test_photos_that_only_look_alike_do_vouch(vectors):
    vectors.add(scene_records())
    report = evaluate(vectors, methods=["votes"], feedback=())
    assert report.queries == 48 and "in 5 turns" in report.notes[0]
    assert report.methods["votes"].ranking["S@1"].value == 1


def test_a_query_that_is_in_the_library_does_not_vote_for_itself(vectors):
    vectors.add(scene_records(), record("/odd.jpg", vector("odd"), ["unicorn"]))
    vectors.add(record("/edited.jpg", vector("before"), ["dragon"]))
    queries = [
        record("/odd.jpg", vector("odd"), ["unicorn"]),
        record("/renamed.jpg", vector("odd"), ["unicorn"]),
        record("/edited.jpg", vector("before", 1), ["dragon"]),
    ]
    report = evaluate(vectors, queries, methods=["votes", "blend"], feedback=(), n=100)
    assert report.queries == 3 and report.notes[0].endswith(": 3.")
    assert [result.ranking["MRR"].value for result in report.methods.values()] == [0, 0, 0]


def test_the_ranker_gets_the_vector_time_place_and_photographer_and_nothing_else(vectors):
    vectors.add(scene_records())
    facts = {"taken": 5.0, "place": (1.0, 2.0), "owner": "Ida"}
    asked = record("/beach.jpg", vector("beach"), ["sea"], title="sea", credit="Sea", **facts)
    with open_trial(vectors, [asked]) as trial:
        blind = trial.queries[0].blind
    assert blind.metadata == type(blind.metadata)(**facts)
    assert (blind.name, blind.file, blind.pixel_digest) == ("", "", None)
    assert np.dot(blind.vector, vector("beach")) > 0.999
