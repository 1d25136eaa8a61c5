"""The score from which words are written unattended."""

import random

import pytest
from scenes import SCENES, record, vector

from tagkin import Library
from tagkin.evaluation import choose_threshold


def library_of(folder, words_of, each=20, **facts):
    library = Library(folder, encoder="vectors:768")
    library.add(
        record(f"/{scene}{n}.jpg", vector(scene, n, 1), words_of(scene, n), taken=n * 1e5, **facts)
        for scene in SCENES
        for n in range(1, each + 1)
    )
    return library


def guessed(library, precision):
    found = library.suggest(vector("beach", 0, 1), vocabulary="library")
    return {keyword.text for keyword in choose_threshold(library, precision).guesses(found)}


def test_only_what_the_owner_gives_often_enough_is_guessed(tmp_path):
    chance = random.Random(0).random

    def words_of(scene, n):
        return [scene, *[SCENES[scene][1]] * (chance() < 0.5)]

    with library_of(tmp_path, words_of, 30) as library:
        assert guessed(library, 0.85) == {"beach"}


def test_an_owner_whose_words_keep_changing_gets_no_guesses(tmp_path):
    fruit = ["apple", "pear", "plum", "cherry", "melon", "lemon"]
    with library_of(tmp_path, lambda scene, n: [fruit[(n - 1) // 4]]) as library:
        assert "by time" in choose_threshold(library, 0.9).summary
        assert guessed(library, 0.9) == set()


@pytest.mark.parametrize("facts", [{"each": 5}, {"borrowed": True}])
def test_too_few_photos_of_the_owners_give_no_threshold(tmp_path, facts):
    with library_of(tmp_path, lambda scene, n: SCENES[scene], **facts) as library:
        threshold = choose_threshold(library, 0.9)
    assert threshold.score is None and "25 or more" in threshold.summary
