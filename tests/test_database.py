import _thread
import signal
import sqlite3
from contextlib import closing

import pytest

from tagkin.database import connect, open_database
from tagkin.errors import TagkinError

FIRST = ["CREATE TABLE notes (text)", "INSERT INTO notes VALUES ('kept')"]
SECOND = ["ALTER TABLE notes ADD COLUMN size", lambda db: db.execute("UPDATE notes SET size = 4")]


def rows(file, *migrations):
    with closing(open_database(file, migrations)) as database:
        return database.execute("SELECT * FROM notes").fetchall()


def test_migrations_run_once_and_together_and_a_newer_file_is_refused(tmp_path):
    file = tmp_path / "notes.sqlite"
    assert rows(file, FIRST) == [("kept",)]
    with pytest.raises(sqlite3.OperationalError):
        rows(file, FIRST, SECOND, ["DROP TABLE nothing_like_it"])
    assert rows(file, FIRST) == [("kept",)]
    assert rows(file, FIRST, SECOND) == rows(file, FIRST, SECOND) == [("kept", 4)]
    before = file.read_bytes()
    with pytest.raises(TagkinError, match="Upgrade tagkin"):
        rows(file, FIRST)
    assert file.read_bytes() == before


def test_an_interrupt_during_a_query_reaches_its_caller():
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with closing(connect(":memory:")) as database, pytest.raises(KeyboardInterrupt):
            database.create_function("press_ctrl_c", 0, _thread.interrupt_main)
            database.execute("SELECT 1 UNION ALL SELECT press_ctrl_c()").fetchall()
    finally:
        signal.signal(signal.SIGINT, before)
