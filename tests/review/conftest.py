import pytest
from web_servers import open_library, put_photo


@pytest.fixture
def library(tmp_path, monkeypatch):
    monkeypatch.setenv("TAGKIN_CACHE", str(tmp_path / "cache"))
    with open_library(tmp_path / "library", "classic") as opened:
        yield opened


@pytest.fixture
def folder(tmp_path):
    put_photo(tmp_path / "shoot/a.jpg", "chelsea")
    put_photo(tmp_path / "shoot/b.jpg", "coffee")
    return tmp_path / "shoot"
