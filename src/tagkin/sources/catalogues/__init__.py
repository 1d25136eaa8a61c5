"""The databases of Lightroom Classic and digiKam, which are only ever read."""

from collections.abc import Mapping

from tagkin.errors import TagkinError
from tagkin.sources.catalogues.catalogue import Catalogue
from tagkin.sources.catalogues.digikam import Digikam
from tagkin.sources.catalogues.lightroom import Lightroom
from tagkin.sources.catalogues.program import take_snapshot


def open_catalogue(path: str, reroot: Mapping[str, str] | None = None) -> Catalogue:
    programs = (Lightroom(), Digikam())
    found = take_snapshot(path, programs)
    if found is None:
        raise TagkinError(
            f"{path}: neither a Lightroom Classic catalogue nor digiKam's digikam4.db"
        )
    return Catalogue(path, *found, reroot)
