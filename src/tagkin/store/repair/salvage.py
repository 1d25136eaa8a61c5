"""Copying whatever can still be read of a damaged SQLite file into a new one."""

import shutil
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from tagkin.atomic_write import atomic_write, sync_file
from tagkin.database import connect, is_corrupt, migrate, retry_while_busy
from tagkin.errors import TagkinError
from tagkin.store.schema import MIGRATIONS

_PAGE = 4096  # bytes, as SQLite has them unless it is told otherwise
_PROBES = 256


def is_whole(file: Path, on_step: Callable[[], None]) -> bool:
    """SQLite's integrity check. `on_step` is called all through, which also lets Ctrl-C in."""
    with _unless_corrupt(), closing(connect(file)) as database:
        # Writers are kept out, since one that waited to commit would hold readers up.
        retry_while_busy(lambda: database.execute("BEGIN IMMEDIATE"))
        database.set_progress_handler(on_step, 1_000_000)
        try:
            return bool(database.execute("PRAGMA integrity_check(1)").fetchone() == ("ok",))
        except sqlite3.OperationalError as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_INTERRUPT:
                raise KeyboardInterrupt from None
            raise
    return False


def salvage(file: Path, review: Callable[[sqlite3.Connection], None] | None = None) -> Path:
    """Put a sound copy in the file's place, and return where the damaged one is kept.

    The library's own database is the one with a `review`, which may repair the copy or refuse it.
    The damaged tables are then in the schema `old`.
    """
    kept = file.with_name(f"{file.name}.{time.strftime('%Y%m%d-%H%M%S')}.damaged")
    # No lock would do: copying a file ends this program's locks on it.
    written = file.stat().st_mtime_ns
    with atomic_write(file) as temporary:
        source = temporary.with_suffix(".old.part")
        try:
            shutil.copyfile(file, source)
            with closing(sqlite3.connect(temporary, isolation_level=None)) as new:
                new.executescript("PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY")
                if review:
                    migrate(new, MIGRATIONS)
                    _restore_schema_page(temporary, source)
                _copy_tables(new, source, with_schema=not review)
                if review:
                    review(new)
        finally:
            source.unlink(missing_ok=True)
        with atomic_write(kept) as copy:
            shutil.copyfile(file, copy)
            for slow in copy, temporary:
                sync_file(slow)
            if file.stat().st_mtime_ns != written:
                raise TagkinError(f"Another program is writing to {file}. Close it, and try again.")
    return kept


def lost_keys(new: sqlite3.Connection, table: str, column: str) -> Iterator[str]:
    """For a `review`: the keys of lost rows, as far as their unique index still has them."""
    old = f"old.{table} AS was INDEXED BY sqlite_autoindex_{table}_1"
    kept = f"SELECT 1 FROM main.{table} WHERE {column} = was.{column}"
    with _unless_corrupt():
        query = f"SELECT CAST({column} AS BLOB) FROM {old} WHERE NOT EXISTS ({kept})"
        for (key,) in new.execute(f"{query} ORDER BY {column}"):
            yield (key or b"").decode(errors="backslashreplace")


@contextmanager
def _unless_corrupt() -> Iterator[None]:
    try:
        yield
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        if not is_corrupt(error):
            raise


def _restore_schema_page(blank: Path, damaged: Path) -> None:
    """Copy a blank library's first page, which holds only the schema, over the damaged one's."""
    with blank.open("rb") as file:
        page = bytearray(file.read(_PAGE))
    page[28:32] = bytes(4)  # the count of pages, which SQLite then takes from the file's size
    with damaged.open("r+b") as file:
        file.write(page)


def _copy_tables(new: sqlite3.Connection, source: Path, *, with_schema: bool) -> None:
    with _unless_corrupt():
        new.execute("PRAGMA writable_schema = ON")  # or a file that is cut short is refused whole
        new.execute("ATTACH ? AS old", (str(source),))
        if with_schema:
            for (sql,) in new.execute(
                "SELECT sql FROM old.sqlite_master WHERE sql > ''"
            ).fetchall():
                new.execute(sql)
        tables = new.execute("SELECT name FROM main.sqlite_master WHERE type = 'table'").fetchall()
        for (table,) in tables:
            for bits in range(63):
                _copy_rows(new, table, 2**bits - 1, 2 ** (bits + 1) - 2)


def _copy_rows(new: sqlite3.Connection, table: str, first: int, last: int) -> None:
    """Halve a range that cannot be read, down to single rows, unless it is bad all through."""
    select = f'SELECT * FROM old."{table}" NOT INDEXED WHERE rowid'
    among = f"= {first}" if first == last else f"BETWEEN {first} AND {last}"
    if _runs(new, f'INSERT OR IGNORE INTO main."{table}" {select} {among}') or first == last:
        return
    probes = range(first, last + 1, (last - first) // _PROBES + 1)
    if any(_runs(new, f"SELECT count(*) FROM ({select} = {rowid})") for rowid in probes):
        middle = (first + last) // 2
        _copy_rows(new, table, first, middle)
        _copy_rows(new, table, middle + 1, last)


def _runs(database: sqlite3.Connection, statement: str) -> bool:
    with _unless_corrupt():
        database.execute(statement).fetchall()
        return True
    return False
