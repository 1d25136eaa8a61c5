import pytest
from kept_libraries import of_files, of_vectors
from tiny_siglip import write_tiny_siglip


@pytest.fixture(autouse=True)
def _quick_fit(monkeypatch):
    monkeypatch.setattr("tagkin.workspace.refit.HELD_OUT_PHOTOS", 3)


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """Two models that are quick to run, and whose vectors are equally long."""
    return [str(write_tiny_siglip(tmp_path_factory.mktemp("model"), seed)) for seed in (0, 1)]


@pytest.fixture
def vectors(tmp_path):
    with of_vectors(tmp_path / "library") as library:
        yield library


@pytest.fixture
def pictures(tmp_path):
    return tmp_path.resolve() / "pictures"


@pytest.fixture
def files(tmp_path, pictures, tiny):
    with of_files(tmp_path / "library", pictures, tiny[0]) as library:
        yield library
