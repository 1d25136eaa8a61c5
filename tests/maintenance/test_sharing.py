"""Several programs, and several releases, on one library."""

import sqlite3
import threading
from contextlib import closing

import pytest
from kept_libraries import bytes_of, direction, put_picture
from scenes import record

from tagkin import Library, TagkinError
from tagkin import database as connection
from tagkin.cli.program import COMMANDS
from tagkin.writeback.undo_log import open_undo_log

ARGUMENTS = {
    "audit": ["--missing"],
    "confirm": ["a.jpg"],
    "keywords": ["list"],
    "watch": ["."],
    "add": ["a.jpg"],
    "dump": ["backup.jsonl"],
    "export": ["a.jpg", "--agency", "adobe", "-o", "out.csv"],
    "reencode": ["--encoder", "classic"],
    "related": ["sea"],
    "relocate": ["/photos", "/new"],
    "remove": ["/photos"],
    "review": [".", "--no-browser"],
    "search": ["sea"],
    "serve": ["--port", "0"],
    "snippets": ["--corpus", "a.txt"],
    "suggest": ["a.jpg"],
    "write": ["a.jpg", "--keyword", "sea"],
}


@pytest.fixture
def impatient(monkeypatch):
    for module in connection.__name__, "tagkin.writeback.undo_log":
        monkeypatch.setattr(f"{module}.BUSY_ATTEMPT", 0.01)
    monkeypatch.setattr(connection, "SILENT_WAIT", 0)


def test_every_command_refuses_a_newer_format(vectors, tagkin, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    put_picture(tmp_path / "a.jpg", 0)
    (tmp_path / "a.txt").write_text("The sea is wet.")
    with closing(sqlite3.connect(vectors.path / "library.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    before = bytes_of(tmp_path)
    for command in COMMANDS:
        status, _, said = tagkin(command, *ARGUMENTS.get(command, ()))
        assert status == 2 and "Upgrade tagkin" in said, command
    for opened_before in vectors.info, lambda: vectors.configure(blocked=["sea"]):
        with pytest.raises(TagkinError, match="Upgrade tagkin"):
            opened_before()
    assert bytes_of(tmp_path) == before


def test_readers_go_on_and_a_second_writer_says_that_it_waits(impatient, vectors, caplog):
    other = Library(vectors.path)
    writer = threading.Thread(target=other.add, args=[record("/new.jpg", direction(50), ["sea"])])
    with vectors.workspace.writing() as transaction:
        transaction.delete(0)
        assert other.info()["photos"] == 40 and other.suggest(direction(1)).keywords
        writer.start()
        while "Waiting for another program" not in caplog.text:
            writer.join(0.01)
            assert writer.is_alive()
    writer.join()
    assert vectors.photo("/new.jpg") and not other.photo("/photos/00000.jpg")


def test_waiting_has_an_end(impatient, vectors, monkeypatch, caplog):
    monkeypatch.setattr(connection, "BUSY_TIMEOUT", 0.05)
    with (
        vectors.workspace.writing(),
        pytest.raises(TagkinError, match="another program is using it"),
    ):
        Library(vectors.path).remove("/photos")
    caplog.clear()
    with open_undo_log(vectors.path), pytest.raises(TagkinError, match="Another write or undo"):
        vectors.undo()
    assert "Waiting for another program" in caplog.text
