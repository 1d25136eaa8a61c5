"""Photos that ExifTool keyworded, and the CSV that an agency would get for them."""

import csv
import json
import subprocess
from pathlib import Path

import pytest
from scenes import sample

from tagkin.export import ExportRow, assemble, brand_names, find_profile, fit

SEVEN = ["cat", "pet", "fur", "whiskers", "tabby", "animal", "indoors"]
TITLE = "A tabby cat looks at the camera"


@pytest.fixture(autouse=True)
def config(tmp_path, monkeypatch):
    """An empty config folder in place of the user's."""
    (tmp_path / "config" / "agencies").mkdir(parents=True)
    monkeypatch.setenv("TAGKIN_CONFIG", str(tmp_path / "config"))
    return tmp_path / "config"


def exiftool(*arguments):
    command = ["exiftool", "-q", "-overwrite_original", *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout


def tags(path):
    return json.loads(exiftool("-json", "-G1", "-a", path))[0]


def keyworded(path, keywords=SEVEN, title=TITLE, *more, picture="chelsea"):
    path.parent.mkdir(parents=True, exist_ok=True)
    sample(picture).save(path)
    if keywords or title or more:
        words = (f"-XMP-dc:Subject={word}" for word in keywords)
        exiftool(*words, f"-XMP-dc:Title={title}", *more, path)
    return path


def rows(sheet, **dialect):
    text = sheet.read_bytes().decode() if isinstance(sheet, Path) else sheet
    return [*csv.DictReader(text.splitlines(keepends=True), **dialect)]


def entry(name="cat.jpg", keywords=SEVEN, title=TITLE, **facts):
    return ExportRow(name, Path(name).name, f"/shoot/{name}", tuple(keywords), title, **facts)


def exported(agency, *entries):
    profile = find_profile(agency) if isinstance(agency, str) else agency
    brands = brand_names()
    return assemble([fit(one, profile, brands) for one in entries], profile)


def causes(result, severity):
    return [problem.cause for problem in result.problems if problem.severity == severity]
