import numpy as np
import pytest

from tagkin.encoders.siglip.graph import Graph
from tagkin.encoders.siglip.linear import Linear
from tagkin.encoders.siglip.quantisation import Grid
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
