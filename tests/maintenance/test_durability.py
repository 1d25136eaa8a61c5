"""A few of the blows that benchmarks/durability.py deals."""

import random
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and resource limits")


def trial(job, tmp_path, tiny):
    from durability import Trial

    return Trial(job, tmp_path.resolve(), tmp_path, tiny)


@pytest.mark.parametrize("job", ["add vectors", "remove", "index", "review"])
def test_a_kill_loses_nothing(job, tmp_path, tiny):
    trial(job, tmp_path, tiny).kill(random.Random(1))


@pytest.mark.parametrize("job", ["add vectors", "dump"])
def test_a_full_disk_loses_nothing(job, tmp_path, tiny):
    trial(job, tmp_path, tiny).fill(random.Random(1), None)
