"""Photo managers' databases, which are only ever read. A new one is a line in `_PROGRAMS`."""

import os
import sqlite3
from collections.abc import Mapping

from tagkin.errors import TagkinError
from tagkin.foreign_databases import copy_out
from tagkin.metadata.darktable import TAGS_FILE
from tagkin.sources.catalogues.catalogue import Catalogue
from tagkin.sources.catalogues.darktable import Darktable
from tagkin.sources.catalogues.digikam import Digikam
from tagkin.sources.catalogues.lightroom import Lightroom
from tagkin.sources.catalogues.program import Program, tables_of

_PROGRAMS: tuple[Program, ...] = (Lightroom(), Digikam(), Darktable())


def open_catalogue(path: str, reroot: Mapping[str, str] | None = None) -> Catalogue:
    beside = os.path.join(os.path.dirname(path), "library.db")
    if os.path.basename(path) == TAGS_FILE and os.path.isfile(beside):  # darktable's other half
        path = beside
    program, database = copy_out(path, _extract)
    if program is None:
        database.close()
        raise TagkinError(f"{path}: neither {' nor '.join(one.name for one in _PROGRAMS)}")
    return Catalogue(path, program, database, reroot)


def _extract(database: sqlite3.Connection) -> Program | None:
    tables = tables_of(database)
    program = next((program for program in _PROGRAMS if program.own_table in tables), None)
    if program:
        program.extract(database)
    return program
