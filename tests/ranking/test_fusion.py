import numpy as np
import pytest
from scenes import record

from tagkin import Library
from tagkin.encoders.classic.layout import join
from tagkin.ranking.fusion import fuse


def test_fusion_worked_by_hand():
    # Normalised, the first list is 1, .75, 0 and the second 1, .5, 0.
    first = np.array([7, 8, 9]), np.array([1.0, 2.0, 5.0])
    second = np.array([8, 4, 7]), np.array([100.0, 200.0, 300.0])
    ids, scores = fuse([first, second])
    assert dict(zip(ids.tolist(), scores.tolist(), strict=True)) == pytest.approx(
        {7: 0.5, 8: 0.875, 9: 0, 4: 0.25}
    )


def photo(colour, texture, word):
    return join(np.full(225, colour), np.full(48, texture), np.eye(1, 3500, word)[0])


def test_two_modalities_outvote_one_however_large_its_distances(tmp_path):
    with Library(tmp_path / "classic", encoder="classic") as library:
        query = photo(0.5, 0.5, 0)
        assert not library.suggest(query, method="votes").neighbours
        library.add(record("/colour.jpg", photo(0.5, 0.4, 1), ["a"]))
        assert len(library.suggest(query, method="votes").neighbours) == 1
        assert not library.suggest(query, method="votes", without=["/colour.jpg"]).neighbours
        library.add(record("/texture-and-words.jpg", photo(-0.5, 0.5, 0), ["b"]))
        first, second = library.suggest(query, method="votes").neighbours
        assert first.file == "/texture-and-words.jpg"
        assert first.similarity < second.similarity
