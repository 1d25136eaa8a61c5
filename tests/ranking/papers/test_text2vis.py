import numpy as np
import pytest
from paper_cases import library_of
from pytest import approx
from scenes import record
from scipy.sparse import csr_array

from tagkin import Library, TagkinError
from tagkin.ranking.papers import text2vis
from tagkin.ranking.papers.training import Adam, activations, gradients, train

OPTIONS = {"method": "votes", "refine": "text2vis", "accept": "sea"}
PHOTO = np.ones(32)


def test_gradients_agree_with_finite_differences():
    random = np.random.default_rng(0)
    given, wanted = random.random((4, 3)), random.normal(size=(4, 2))
    arrays = [random.normal(size=shape) for shape in [(3, 5), 5, (5, 2), 2]]

    def loss():
        output = np.maximum(given @ arrays[0] + arrays[1], 0) @ arrays[2] + arrays[3]
        return ((output - wanted) ** 2).sum() / 2 / 4

    for array, slope in zip(arrays, gradients(given, wanted, arrays[:2], arrays[2:]), strict=True):
        for at in np.ndindex(array.shape):
            before = loss()
            array[at] += 1e-7
            assert slope[at] == approx((loss() - before) / 1e-7, abs=1e-4)
            array[at] -= 1e-7


def test_two_steps_of_adam():
    rows, bias = np.zeros((2, 1)), np.zeros(1)
    adam = Adam([rows, bias])
    for slope in 2.0, -1.0:
        adam.step([np.array([[slope]]), np.array([slope])], np.array([1]))
    mean = (0.9 * 0.1 * 2 + 0.1 * -1) / (1 - 0.9**2)
    square = (0.999 * 0.001 * 4 + 0.001 * 1) / (1 - 0.999**2)
    moved = -0.001 - 0.001 * mean / square**0.5
    assert (rows[0, 0], rows[1, 0], bias[0]) == approx((0, moved, moved), rel=1e-5)


def test_training_learns_what_each_word_looks_like():
    random = np.random.default_rng(0)
    looks = np.eye(6, 16, dtype=np.float32)
    bags = np.zeros((400, 6), np.float32)
    for bag in bags:
        bag[random.choice(6, 2, replace=False)] = 1
    hidden, head = train(csr_array(bags), bags @ looks / np.float32(2**0.5))
    output = activations(np.eye(6), hidden) @ head[0] + head[1]
    assert output.argmax(axis=1).tolist() == [0, 1, 2, 3, 4, 5]
    again, _ = train(csr_array(bags), bags @ looks / np.float32(2**0.5))
    assert np.array_equal(hidden[0], again[0])


def test_the_network_is_kept_until_the_library_has_changed_much(tmp_path, caplog):
    def trains(more=0):
        caplog.clear()
        with Library(tmp_path / "l") as library:
            library.add(
                [record(f"/q/{n}.jpg", PHOTO + np.eye(32)[n], ["sky"]) for n in range(more)]
            )
            assert library.suggest(PHOTO, **OPTIONS).neighbours
        return "Training" in caplog.text

    library_of(tmp_path / "l", ["sea", "road"] * 10).close()
    assert [trains(), trains(), trains(more=2), trains(more=8), trains()] == [1, 0, 0, 1, 0]
    (tmp_path / "l" / "text2vis.npz").write_bytes(b"PK\x03\x04 cut short")
    assert [trains(), trains()] == [1, 0]


def test_vocabulary_and_sample_are_capped(tmp_path, monkeypatch):
    monkeypatch.setattr(text2vis, "MAX_WORDS", 2)
    monkeypatch.setattr(text2vis, "MAX_PHOTOS", 4)
    shapes = []
    monkeypatch.setattr(text2vis, "train", lambda b, t: shapes.append(b.shape) or train(b, t))
    with library_of(tmp_path / "l", ["road sky"] * 8 + ["road sea"]) as library:
        assert library.suggest(PHOTO, **OPTIONS).neighbours
    assert shapes == [(4, 2)]


def test_the_text_mapping_needs_a_text_tower(tmp_path):
    with library_of(tmp_path / "l", ["sea"]) as library:
        for options in {"mapping": "text"}, {"method": "consistency", "relations": "text"}:
            with pytest.raises(TagkinError, match="reads words"):
                library.suggest(PHOTO, **OPTIONS | options)
