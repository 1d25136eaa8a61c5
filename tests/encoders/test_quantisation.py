import numpy as np
import pytest

from tagkin.encoders.siglip.graph import Graph
from tagkin.encoders.siglip.linear import Linear
from tagkin.encoders.siglip.quantisation import Grid, apply_to_pixels, cosines
from tagkin.encoders.siglip.sessions import open_session


def through_bytes(folder, grid, layer, x):
    graph = Graph(folder / "layer.onnx")
    steps = graph.op("Sub", graph.input("x", np.float32, x.shape), grid.centre)
    codes = grid.mix_and_round(graph, graph.op("Div", steps, grid.step))
    graph.save(grid.apply(graph, layer, codes))
    return open_session(folder / "layer.onnx").run(None, {"x": x})[0]


@pytest.mark.parametrize("seed", range(3))
def test_a_mixed_layer_stays_close_with_channels_of_any_size(tmp_path, seed):
    chance = np.random.default_rng(seed)
    spread, mean = np.exp(chance.normal(0, 2, 96), dtype="f4"), chance.normal(0, 9, 96).astype("f4")
    layer = Linear(chance.standard_normal((40, 96), "f4") / spread, np.ones(40, "f4"))
    x = mean + spread * chance.standard_normal((50, 96), "f4")
    result = through_bytes(tmp_path, Grid(spread / 25, mean, centred=True, mixed=True), layer, x)
    exact = x @ layer.weight.T + layer.bias
    assert np.std(result - exact) < 0.025 * np.std(exact - exact.mean(0))


def test_the_largest_bytes_and_weights_do_not_overflow(tmp_path):
    """Full 8-bit weights would come out at about half the size on x86 without VNNI."""
    grid = Grid(np.ones(64, "f4"), np.zeros(64, "f4"), centred=False, mixed=False)
    layer = Linear(np.repeat([[1], [-1]] * 8, 64, axis=1).astype("f4"), np.zeros(16, "f4"))
    x = np.full((8, 64), 255 - grid.zero, "f4")
    assert through_bytes(tmp_path, grid, layer, x) == pytest.approx(x @ layer.weight.T, rel=0.01)


def run(folder, build, x):
    graph = Graph(folder / "part.onnx")
    graph.save(build(graph, graph.input("x", x.dtype.type, x.shape)))
    return open_session(folder / "part.onnx").run(None, {"x": x})[0]


def test_rounding_errors_cancel_over_a_smooth_patch(tmp_path):
    kernel = np.random.default_rng(0).standard_normal((64, 16, 16, 3), "f4")
    slope = np.add.outer(np.arange(16), np.arange(16))[..., None]
    patches = np.array([225 + slope * [1, 1, 1], 255 - slope * [8, 2, 0]], np.uint8).reshape(2, -1)
    found = run(tmp_path, lambda graph, x: apply_to_pixels(graph, kernel, x), patches)
    exact = patches @ kernel.reshape(64, -1).T
    assert np.std(found - exact) < 0.002 * np.std(exact)  # plain rounding gives 0.01


def test_cosines_hold_for_rows_with_all_their_length_in_one_pair(tmp_path):
    rows = np.random.default_rng(0).standard_normal((6, 768), "f4")
    rows[:3, :2] = [[1e4, 1e4], [1e4, 0], [-1e4, -1e4]]
    units = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    found = run(tmp_path, lambda graph, x: cosines(graph, x, 768, -2), units * np.float32(768**0.5))
    assert found == pytest.approx(-2 * units @ units.T, abs=0.03)
