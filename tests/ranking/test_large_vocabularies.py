"""The short cuts that a large library takes, tried on a small one."""

import numpy as np
import pytest
from scenes import record, vector

from tagkin import Library
from tagkin.query import completion
from tagkin.query.search import looks
from tagkin.ranking.papers import consistency, statistics
from tagkin.relations import relatives
from tagkin.store.index.building import Builder
from tagkin.workspace import refit

CENTRES = np.random.default_rng(0).normal(size=(4, 32)).astype(np.float32)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Four subjects with forty words each. The first one's photos are "sinister" or "dexter"."""
    chance, records = np.random.default_rng(1), []
    for number in range(200):
        subject, look = number % 4, CENTRES[number % 4] + chance.normal(size=32) / 3
        own = [f"{subject} w{int(40**share)}" for share in chance.random(6)]
        side = ["sinister", "dexter"][number // 4 % 2] if subject == 0 else "other"
        records.append(record(f"/{number}.jpg", look.astype(np.float32), [*own, side]))
    with (
        pytest.MonkeyPatch.context() as patch,
        Library(tmp_path_factory.mktemp("large"), encoder="vectors:32") as library,
    ):
        patch.setattr(refit, "HELD_OUT_PHOTOS", 0)
        library.add(records)
    return library.path


def ranked(library, subject):
    found = library.suggest(CENTRES[subject], 5, method="consistency")
    return {entry.keyword: entry.score for entry in found}


def test_consistency_needs_only_the_strongest_words_relatives(folder, monkeypatch):
    exact = ranked(Library(folder), 0)
    monkeypatch.setattr(relatives, "FEW_WORDS", 0)
    monkeypatch.setattr(consistency, "LEADERS", 0)
    fresh, used = Library(folder), Library(folder)
    assert ranked(fresh, 0) == pytest.approx(exact)
    for subject in 1, 2, 3:
        ranked(used, subject)
    assert ranked(used, 0) == pytest.approx(ranked(fresh, 0))


def test_words_look_alike_by_the_profile_as_by_their_photos(folder, monkeypatch):
    def related():
        return {one.keyword: one.score for one in Library(folder).related("sinister", 40)}

    sampled = related()
    monkeypatch.setattr(statistics, "MOST_PHOTOS", 0)
    assert related()["dexter"] == pytest.approx(sampled["dexter"], abs=1e-3)
    assert sampled["dexter"] > 0.08


def test_completion_reads_on_past_the_first_page(folder, monkeypatch):
    whole = Library(folder).complete("w1", 50)
    monkeypatch.setattr(completion, "PAGE_WORDS", 7)
    assert Library(folder).complete("w1", 50) == whole
    assert len(whole) > 20


@pytest.mark.parametrize("indexed", [False, True])
def test_two_spellings_of_one_word_are_not_two_words_of_a_search(tmp_path, indexed):
    library = Library(tmp_path, encoder="vectors:32")
    library.add(record(f"/{n}.jpg", CENTRES[0], ["tree", "trees"]) for n in range(5))
    if indexed:
        Builder(library.store).force()
    library.add(record("/both.jpg", CENTRES[1], ["tree", "moss"]))
    library.remove("/0.jpg")
    found = [(match.file, match.score) for match in library.search("trees, moss", n=3, cutoff=0)]
    assert found == [("/both.jpg", 1), ("/1.jpg", 0.5), ("/2.jpg", 0.5)]
    assert library.search("unheard of") == []


@pytest.mark.parametrize("text", ["beach", "sea", "beach, sea"])
def test_the_best_carriers_are_found_among_more_than_are_read(library, monkeypatch, text):
    """The later a photo, the more it looks like a beach, and only early ones are tagged "sea"."""
    monkeypatch.setattr(refit, "HELD_OUT_PHOTOS", 0)
    (beach,) = library.workspace.words.encode(["beach"])
    library.add(
        record(f"/{n}.jpg", vector("any", n) + n / 99 * beach, ["beach", "sea"][: 1 + (n < 9)])
        for n in range(30)
    )
    exact = library.search(text, n=3)
    assert all({*text.split(", ")} <= {*match.keywords} for match in exact)
    Builder(library.store).force()
    monkeypatch.setattr(looks, "MOST_COMPARED", 5)
    found = library.search(text, n=3)
    assert [match.file for match in found] == [match.file for match in exact]
    assert [match.score for match in found] == pytest.approx([match.score for match in exact])
