"""Where WordNet comes from: a folder, the system, or Princeton's server."""

import hashlib
import io
import logging
import os
import tarfile
from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from tagkin.arrayfiles import load_arrays, save_arrays
from tagkin.errors import TagkinError
from tagkin.folders import cache_folder
from tagkin.relations.wordnet.network import WordNet
from tagkin.relations.wordnet.parser import FILES, IRREGULAR_FILES, parse

SYSTEM_FOLDER = Path("/usr/share/wordnet")
URL = "https://wordnetcode.princeton.edu/wn3.1.dict.tar.gz"
SHA256 = "3f7d8be8ef6ecc7167d39b10d66954ec734280b5bdcd57f7d9eafe429d11c22a"

_LAYOUT = 1  # of the cached arrays
_ADVICE = "Name a folder with its database files in --wordnet or WNSEARCHDIR."
_log = logging.getLogger(__name__)


def open_wordnet(folder: str | Path | None = None) -> WordNet:
    """From `folder`, else WNSEARCHDIR, else the system's copy, else a download."""
    if named := folder or os.getenv("WNSEARCHDIR"):
        path = Path(os.path.expanduser(named)).absolute()
        return _open(path / "dict" if (path / "dict").is_dir() else path, cache_folder())
    return _open(SYSTEM_FOLDER if (SYSTEM_FOLDER / FILES[0]).is_file() else None, cache_folder())


@lru_cache(2)
def _open(folder: Path | None, cache: Path) -> WordNet:
    if folder is None:
        return _cached(cache, SHA256, _download)
    try:
        stats = [(folder / name).stat() for name in FILES]
        state = repr([str(folder), *((stat.st_size, stat.st_mtime_ns) for stat in stats)])
        return _cached(cache, state, partial(parse, partial(_read, folder)))
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}"
        raise TagkinError(f"Cannot read WordNet ({cause}). {_ADVICE}") from error
    except (LookupError, ValueError) as error:
        raise TagkinError(f"The WordNet files in {folder} are damaged. {_ADVICE}") from error


def _cached(cache: Path, state: str, build: Callable[[], dict[str, np.ndarray]]) -> WordNet:
    digest = hashlib.sha256(f"{_LAYOUT} {state}".encode()).hexdigest()[:16]
    file = cache / f"wordnet-{digest}.npz"
    if (arrays := load_arrays(file)) is None:
        save_arrays(file, arrays := build())
    return WordNet(arrays)


def _read(folder: Path, name: str) -> bytes:
    file = folder / name
    return b"" if name in IRREGULAR_FILES and not file.exists() else file.read_bytes()


def _download() -> dict[str, np.ndarray]:
    from tagkin.network import NetworkError, WebClient

    _log.warning("Downloading WordNet (16 MB) from %s. This happens once.", URL)
    try:
        content = WebClient("WordNet's server", attempts=3).get(URL).content
    except NetworkError as error:
        raise TagkinError(f"Cannot download WordNet: {error}. {_ADVICE}") from error
    if hashlib.sha256(content).hexdigest() != SHA256:
        raise TagkinError(f"The download of WordNet does not match its checksum. {_ADVICE}")
    with tarfile.open(fileobj=io.BytesIO(content)) as archive:
        files = {
            member.name.removeprefix("dict/"): file.read()
            for member in archive
            if (file := archive.extractfile(member))
        }
    return parse(lambda name: files.get(name, b""))
