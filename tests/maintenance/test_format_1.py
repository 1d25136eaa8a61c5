"""A library that an earlier release saved opens whole, and can be worked on."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest
from kept_libraries import assert_sound, knowledge
from scenes import words

from tagkin import Library
from tagkin.metadata import read_metadata
from tagkin.workspace.settings import Settings

STORED = Path(__file__).with_name("format-1")
EXPECTED = json.loads((STORED / "expected.json").read_text().replace('"pixels"', '"pixel_digest"'))


@pytest.fixture
def old(tmp_path, tiny):
    shutil.copytree(STORED, tmp_path / "old")
    with Library(tmp_path / "old" / "library", encoder=tiny[0]) as library:
        yield library


def test_it_holds_all_that_it_did(old):
    with old.store.reading() as reader:
        photos = [asdict(p) | {"vector": reader.vector(p.id).tolist()} for p in old.photos()]
    assert json.loads(json.dumps(photos, default=bytes.hex)) == EXPECTED["photos"]
    assert old.settings == Settings(sidecars="darktable", blocked=["car"], allowed=["Acme"])
    assert [match.file for match in old.search(like=np.ones(24), n=5)] == EXPECTED["nearest"]
    suggested = words(old.suggest(np.ones(24), vocabulary="library"))
    assert "quayside" in suggested and not {"car", "Ada Example"} & {*suggested}


def test_it_is_sound_and_can_be_backed_up(old, tmp_path, tiny):
    assert_sound(old)
    assert old.dump(tmp_path / "backup.parquet").keyword_lists == 2
    with Library(tmp_path / "restored", encoder=tiny[0]) as restored:
        restored.add(tmp_path / "backup.parquet")
        assert knowledge(restored) == knowledge(old)


def test_it_takes_changes_and_its_last_write_can_be_undone(old):
    photos = old.path.with_name("photos")
    assert old.relocate("/srv/photos", photos).moved == 3
    assert old.add(photos).encoded == 0
    assert [written.before.title for written in old.undo()] == ["Undo me"]
    assert not read_metadata(photos / "2.jpg").keywords
    assert old.remove("/srv/listed/0.jpg") == 1
    assert "gull" in words(old.suggest(np.ones(24), vocabulary="library"))
    assert_sound(old)
