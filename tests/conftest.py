import math
import os
import shutil
from contextlib import suppress

import pytest
from hypothesis import settings

from tagkin import Library
from tagkin.folders import cache_folder

settings.register_profile("tagkin", derandomize=True, deadline=None, database=None)
settings.load_profile("tagkin")


@pytest.fixture(scope="session", autouse=True)
def _never_the_users_cache(tmp_path_factory):
    """Only the real model's graphs are shared with it, since they take long to build."""
    users, own = cache_folder() / "towers", tmp_path_factory.mktemp("cache") / "towers"
    own.mkdir()
    for tower in filter(_is_real_model, users.glob("*")):
        with suppress(OSError):  # Windows may refuse links
            (own / tower.name).symlink_to(tower)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TAGKIN_CACHE", str(own.parent))
        yield
    for tower in filter(_is_real_model, own.glob("*")):
        if not (users / tower.name).exists() and not tower.is_symlink():
            users.mkdir(parents=True, exist_ok=True)
            shutil.move(tower, users)


def _is_real_model(tower):
    return not tower.suffix and sum(file.stat().st_size for file in tower.glob("*")) > 2**24


@pytest.fixture(autouse=True)
def _never_the_users_library_or_settings(tmp_path, monkeypatch):
    monkeypatch.setenv("TAGKIN_CONFIG", str(tmp_path / "config"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "other programs"))
    monkeypatch.delenv("TAGKIN_ENCODING", raising=False)
    monkeypatch.setenv("TAGKIN_LIBRARY", str(tmp_path / "library"))


@pytest.fixture
def library(tmp_path):
    """An empty library with the default encoder, which the command line also opens."""
    with Library(tmp_path / "library") as opened:
        yield opened


@pytest.fixture
def tagkin(capsys, monkeypatch):
    """Run the command line in this process. Returns the exit status, stdout and stderr."""
    from tagkin.cli import program

    # On a busy machine, progress would otherwise turn up in standard error now and then.
    monkeypatch.setattr("tagkin.cli.console.QUIET_START", math.inf)

    def run(*arguments):
        capsys.readouterr()
        monkeypatch.setattr("sys.argv", ["tagkin", *map(str, arguments)])
        status, (out, errors) = program.run(), capsys.readouterr()
        assert "Traceback" not in errors, errors
        return status, out, errors

    return run


@pytest.hookimpl(wrapper=True, specname="pytest_runtest_setup")
def pytest_setup_without_exiftool():
    return (yield from _skip_without_exiftool())


@pytest.hookimpl(wrapper=True, specname="pytest_runtest_call")
def pytest_call_without_exiftool():
    return (yield from _skip_without_exiftool())


def _skip_without_exiftool():
    """uv cannot install the tests' judge. In CI it has to be there."""
    try:
        return (yield)
    except FileNotFoundError as error:
        if error.filename == "exiftool" and not os.getenv("CI"):
            pytest.skip("needs ExifTool")
        raise
