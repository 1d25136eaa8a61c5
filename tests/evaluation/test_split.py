"""Holding photos out by time."""

import pytest
from scenes import record, scene_records, vector

from tagkin.errors import TagkinError
from tagkin.evaluation import evaluate, open_trial

START, DAY = 1_557_050_400, 86_400


@pytest.fixture
def shoots(library):
    """Ten shoots of five photos, each with a look and a word of its own."""
    library.add(
        record(
            f"/{s}-{n}.jpg", vector(f"s{s}", n), [f"word{s}"], taken=START + s * 40 * DAY + n * 60
        )
        for s in range(10)
        for n in range(5)
    )
    return library


def test_each_query_is_keyworded_from_earlier_photos_alone(shoots):
    with open_trial(shoots) as trial:
        assert len(trial.cases) == 30 and "by time" in trial.notes[0]
        for library, query in trial.cases:
            keyworded = library.keyworded()
            times = [photo.metadata.taken for photo in keyworded.photos(keyworded.ids)]
            assert len(times) in (20, 30, 40) and max(times) < query.blind.metadata.taken - DAY


def test_a_split_by_time_does_not_flatter(shoots):
    def first_right(split):
        report = evaluate(shoots, methods=["votes"], feedback=(), sample=8, split=split)
        assert report.queries == 8
        return report.methods["votes"].ranking["S@1"].value

    assert first_right("auto") == 0 and first_right("random") == 1


def test_without_times_the_split_is_random(library):
    library.add(scene_records(8))
    with open_trial(library, sample=3) as trial:
        assert "at random" in trial.notes[0]
    with pytest.raises(TagkinError, match="needs capture times"):
        evaluate(library, split="time")


def test_a_query_keeps_its_photographer(library):
    library.add(
        record(f"/{n}.jpg", vector("a", n, 3), ["word"], taken=START + n * DAY, owner="ab"[n % 2])
        for n in range(30)
    )
    with open_trial(library) as trial:
        assert {query.blind.metadata.owner for query in trial.queries} == {"a", "b"}
