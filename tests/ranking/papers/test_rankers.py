"""Each ranker's formula against an example worked out on paper."""

from math import log, sqrt

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from paper_cases import library_of, ranked, write_wordnet
from pytest import approx

from tagkin.ranking.papers.annosearch import annosearch, features, find_phrases
from tagkin.ranking.papers.conceptrank import conceptrank, walk
from tagkin.ranking.papers.consistency import consistency
from tagkin.ranking.papers.frequency import if_ikf, prominence

# Of 6 photos, sea and sky are on 3, sand and road on 2, and ocean on 1.
PHOTOS = ["sea sand", "sea sky sand", "sky", "sky road", "road", "ocean sea"]
SIMILARITY = [0.8, 0.6, 0.5]
SEA, SAND, SKY = 1.4 * log(6 / 3), 1.4 * log(6 / 2), 1.1 * log(6 / 3)  # equation 2


class Glossary:
    """Snippets with these cosines: sea-ocean 2/√5, sea-sand 1/√10, and no others."""

    name = "glossary"

    def search(self, word):
        texts = {"sea": "water water coast", "ocean": "water", "sand": "coast grain"}
        return [texts.get(word, word)]


@pytest.fixture(scope="module")
def six(tmp_path_factory):
    with library_of(tmp_path_factory.mktemp("six"), PHOTOS) as library:
        library.fetch_snippets(Glossary())
        yield library


def test_prominence_shares_each_similarity_among_the_photos_keywords(six):
    found = ranked(prominence, six, SIMILARITY)
    assert found["prominence"] == approx({"sea": 0.4 + 0.2, "sand": 0.4 + 0.2, "sky": 0.2 + 0.5})
    assert found["score"] == approx({"sea": 6 / 7, "sand": 6 / 7, "sky": 1})


def test_if_ikf_divides_by_the_log_of_the_words_frequency(six):
    top = 1.4 / log(3)
    wanted = {"sand": 1, "sea": 1.4 / log(4) / top, "sky": 1.1 / log(4) / top}
    assert ranked(if_ikf, six, SIMILARITY)["score"] == approx(wanted)


def test_a_neighbour_that_points_away_has_no_vote(six):
    assert ranked(prominence, six, [0.8, -0.6])["prominence"] == approx(
        {"sea": 0.4, "sand": 0.4, "sky": 0}
    )


def test_consistency_as_published(six):
    found = ranked(consistency, six, SIMILARITY, relations="snippets", semantic="sum", floor=0)
    assert found["rel_v"] == approx({"sea": SEA, "sand": SAND, "sky": SKY, "ocean": 0})
    assert found["rel_s"] == approx({"sea": SAND, "sand": SEA, "sky": 0, "ocean": SEA})
    top = SEA + SAND
    assert found["score"] == approx({"sea": 1, "sand": 1, "sky": SKY / top, "ocean": SEA / top})


def test_consistency_weighted_by_similarity(six):
    found = ranked(consistency, six, SIMILARITY, relations="snippets", related=2, floor=0)
    near, far = 2 / sqrt(5) / 2, 1 / sqrt(10) / 2
    wanted = {"sea": far * SAND, "sand": far * SEA, "sky": 0, "ocean": near * SEA}
    assert found["rel_s"] == approx(wanted, abs=1e-5)


@pytest.mark.parametrize(
    ("options", "wanted"),
    [
        ({"expansion": 0}, {"sea": SAND, "sand": SEA, "sky": 0}),
        ({"related": 0}, {"sea": 0, "sand": 0, "sky": 0, "ocean": 0}),
        ({"related": 1}, {"sea": 0, "sand": SEA, "sky": 0, "ocean": SEA}),
        ({"related": 100}, {"sea": SAND, "sand": SEA, "sky": 0, "ocean": SEA}),
        ({"floor": 0.5}, {"sea": 0, "sand": 0, "sky": 0, "ocean": SEA}),
    ],
)
def test_consistency_settings(six, options, wanted):
    options = {"relations": "snippets", "semantic": "sum", "floor": 0} | options
    assert ranked(consistency, six, SIMILARITY, **options)["rel_s"] == approx(wanted)


def test_phrases_and_their_salience():
    texts = np.array([[1, 1, 0], [1, 1, 1], [1, 0, 0], [0, 0, 1]], np.float32)
    phrases, members = find_phrases(texts)
    assert phrases == [(0,), (1,), (2,), (0, 1)]
    assert members.tolist() == [[1, 1, 1, 0], [1, 1, 0, 0], [0, 1, 0, 1], [1, 1, 0, 0]]

    found = features(phrases, members, texts, np.array([1, 3, 5], np.float32))
    assert found["tf-idf"].tolist() == [3, 6, 10, 4]
    assert found["length"].tolist() == [1, 1, 1, 2]
    # The two texts of word 2 have a cosine of 1/√3, and each is half that angle from the centroid.
    assert found["tightness"][2] == approx(sqrt((1 + 1 / sqrt(3)) / 2))
    # Half of its texts are also in each of the three other clusters.
    assert found["entropy"][2] == approx(3 * -0.5 * log(0.5))
    # Beside word 0 stand word 1 twice and word 2 once.
    assert found["independence"][0] == approx(-2 / 3 * log(2 / 3) - 1 / 3 * log(1 / 3))


@pytest.mark.parametrize(
    ("clusters", "wanted"),
    [
        ("size", {"sea": 3 / 6, "sand": 3 / 6, "cat": 2 / 6, "sofa": 2 / 6, "owl": 0}),
        ("similarity", {"sea": 0.3, "sand": 0.3, "cat": 0.8, "sofa": 0.8, "owl": 0}),
    ],
)
def test_annosearch_scores_the_names_of_clusters(tmp_path, clusters, wanted):
    with library_of(tmp_path / "l", ["sea sand"] * 3 + ["cat sofa"] * 2 + ["owl"]) as library:
        found = ranked(annosearch, library, [0.2, 0.3, 0.4, 0.7, 0.9, 1], clusters=clusters)
    assert found["cluster"] == approx(wanted)
    assert min(found["score"], key=found["score"].get) == "owl"


@pytest.fixture
def concepts(tmp_path, monkeypatch):
    monkeypatch.setenv("TAGKIN_CACHE", str(tmp_path / "cache"))
    wordnet = write_wordnet(tmp_path / "wordnet")

    def rank(photos, similarities, links):
        with library_of(tmp_path / "l", photos) as library:
            options = {"restart": 0.5, "links": links, "wordnet": wordnet}
            found = ranked(conceptrank, library, similarities, **options)
        return {word: seed + found["walk"][word] for word, seed in found["seed"].items()}

    return rank


def test_conceptrank_finds_what_the_words_have_in_common(concepts):
    # dog = 3/8 + animal/4, cat = 1/8 + animal/4 and animal = (dog + cat)/2
    found = concepts(["dog", "cat"], [0.75, 0.25], (1, 1, 0, 0, 0))
    assert found == approx({"dog": 11 / 24, "cat": 5 / 24, "animal": 1 / 3}, abs=1e-5)


def test_conceptrank_weighs_the_kinds_of_link(concepts):
    # From dog, 3/4 goes to animal and 1/4 to tail, and both return all that they have:
    # tail = 1/2 + dog/8, animal = 3 dog/8 and dog = (tail + animal)/2
    found = concepts(["tail"], [1], (3, 1, 1, 1, 0))
    assert found == approx({"tail": 13 / 24, "dog": 1 / 3, "animal": 1 / 8}, abs=1e-5)


def test_conceptrank_keeps_words_that_wordnet_lacks(concepts):
    # The seeds are 1/3 each, and only the first two co-occur. The third is a dead end:
    # zzc = 1/6 + zzc/6, and zza = zzb = 1/6 + zza/2 + zzc/6
    found = concepts(["zza zzb", "zzc"], [1, 1], (0, 0, 0, 0, 1))
    assert found == approx({"zza": 0.4, "zzb": 0.4, "zzc": 0.2}, abs=1e-5)


def test_conceptrank_splits_a_word_among_its_senses(concepts):
    # Banger gives 2/3 to sausage, a dead end, and 1/3 to cat, which leads to animal and back:
    # sausage = 1/3 + sausage/3, cat = 1/6 + sausage/6 + animal/2 and animal = cat/2
    found = concepts(["banger"], [1], (1, 1, 0, 0, 0))
    assert found == approx({"banger": 1 / 2 + 1 / 3, "animal": 1 / 6}, abs=1e-5)


@given(st.integers(0, 1000), st.integers(1, 12), st.floats(0.05, 1))
def test_the_walk_ends_where_the_linear_system_does(seed, nodes, restart):
    random = np.random.default_rng(seed)
    edges = random.random((nodes, nodes)) + 0.01
    start = random.dirichlet(np.ones(nodes))
    moves = (edges / edges.sum(axis=1, keepdims=True)).T
    wanted = np.linalg.solve(np.eye(nodes) - (1 - restart) * moves, restart * start)
    assert walk(edges, start, restart) == approx(wanted, abs=1e-5)
