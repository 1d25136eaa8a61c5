"""A stored library of format 2 opens whole, and its fingerprints and vectors mean what they did."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest
from kept_libraries import assert_sound, knowledge

from tagkin import Library
from tagkin.fingerprints import fingerprint
from tagkin.store.vectors import row_type, unpack

STORED = Path(__file__).with_name("format-2")


@pytest.fixture
def old(tmp_path):
    shutil.copytree(STORED, tmp_path / "old")
    with Library(tmp_path / "old" / "library") as library:
        yield library


def includes(now, then):
    """Later formats may have further fields."""
    if isinstance(then, dict):
        return all(includes(now[name], value) for name, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(includes, now, then))
    return now == then


def test_it_and_its_dumps_hold_all_that_they_did(old, tmp_path):
    photos = json.loads(json.dumps([*map(asdict, old.photos())], default=bytes.hex))
    assert includes(photos, json.loads((STORED / "expected.json").read_text()))
    assert_sound(old)
    for name in "dump.jsonl", "dump.parquet":
        with Library(tmp_path / name) as restored:
            assert not restored.add(STORED / name).failures
            assert knowledge(restored) == knowledge(old)


def test_files_have_the_fingerprints_that_were_stored(old):
    for file in (STORED / "photos").iterdir():
        assert old.photo(f"/srv/photos/{file.name}").fingerprint.startswith(fingerprint(file))


def test_its_write_can_be_undone_and_its_review_goes_on(old):
    photos = old.path.with_name("photos")
    assert not old.relocate("/srv/photos", photos).failed
    assert [written.before.title for written in old.undo()] == ["Undo me"]
    metadata = old.photo(photos / "0.jpg").metadata
    assert (metadata.title, [k.text for k in metadata.keywords]) == ("Listed", ["sea", "sand"])
    with old.review(photos) as review:
        assert review.sheet("1.png").title == "Not saved"


def test_a_negative_scale_enlarges_two_numbers():
    rows = np.zeros(2, row_type(768))
    rows["codes"], rows["scale"] = 1, [0.5, -0.5]
    expected = np.full((2, 768), 0.5)
    expected[1, [215, 242]] = 2
    assert np.array_equal(unpack(rows), expected)
