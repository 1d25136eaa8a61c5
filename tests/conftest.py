import math
import os

import pytest
from hypothesis import settings

from tagkin import Library

settings.register_profile("tagkin", derandomize=True, deadline=None, database=None)
settings.load_profile("tagkin")


@pytest.fixture(autouse=True)
def _never_the_users_library_or_settings(tmp_path, monkeypatch):
    monkeypatch.setenv("TAGKIN_CONFIG", str(tmp_path / "config"))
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
