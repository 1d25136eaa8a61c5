"""Princeton's WordNet as arrays, which load in milliseconds.

Its files are read as the manual page wndb(5) lays them out.
"""

import hashlib
import io
import logging
import os
import tarfile
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache, partial
from itertools import chain
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from tagkin.arrayfiles import load_arrays, save_arrays
from tagkin.errors import TagkinError
from tagkin.folders import cache_folder
from tagkin.records import Ints
from tagkin.vocabulary.keys import unaccented, words_of

KEY_BYTES = 32
MAX_SENSES = 7

# The regular endings of nouns, adjectives and verbs, with what each replaces.
_PLURALS = [("s", ""), ("ies", "y"), *((f"{end}es", end) for end in ("s", "x", "z", "ch", "sh"))]
_ENDINGS = (
    [*_PLURALS, ("men", "man")],
    [("er", "e"), ("er", ""), ("est", "e"), ("est", "")],
    [*_PLURALS, ("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", "")],
)
PARTS_OF_SPEECH = ("noun", "adj", "verb")
FILES = [name for part in PARTS_OF_SPEECH for name in (f"data.{part}", f"index.{part}")]
IRREGULAR_FILES = [f"{part}.exc" for part in PARTS_OF_SPEECH]  # some releases have none

_LINKS = {
    "@": "hypernyms",
    "@i": "hypernyms",
    "#m": "holonyms",
    "#p": "holonyms",
    "#s": "holonyms",
}
SYSTEM_FOLDER = Path("/usr/share/wordnet")
URL = "https://wordnetcode.princeton.edu/wn3.1.dict.tar.gz"
SHA256 = "3f7d8be8ef6ecc7167d39b10d66954ec734280b5bdcd57f7d9eafe429d11c22a"

_LAYOUT = 1  # of the cached arrays
_ADVICE = "Name a folder with its database files in --wordnet or WNSEARCHDIR."
_log = logging.getLogger(__name__)


def lemma_key(text: str) -> bytes:
    """Without spaces, since tags often have none: `sanfrancisco` finds San Francisco."""
    return unaccented("".join(words_of(text))).encode(errors="replace")[:KEY_BYTES]


class WordNet:
    """Synsets are numbered from 0: nouns, then adjectives, then verbs."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._keys, self._senses = arrays["keys"], arrays["senses"]
        self._names, self._ends = arrays["names"], arrays["ends"]
        self.size = len(self._names)
        # Row a has column b if a is a kind of b, or a part of b.
        self.hypernyms = _links(arrays["hypernyms"], self.size)
        self.holonyms = _links(arrays["holonyms"], self.size)
        self.hyponym_counts: Ints = np.bincount(self.hypernyms.indices, minlength=self.size)
        self.meronym_counts: Ints = np.bincount(self.holonyms.indices, minlength=self.size)
        self.senses = lru_cache(100_000)(self._find_senses)

    def name(self, synset: int) -> str:
        """The usual word for a synset."""
        return str(self._names[synset].decode(errors="replace")).replace("_", " ")

    def _find_senses(self, text: str) -> tuple[int, ...]:
        """The synsets that a keyword can stand for, the likeliest first."""
        key = lemma_key(text)
        singular, *others = (self._uninflected(key, kind) for kind in range(len(_ENDINGS)))
        # Arms are limbs before they are anything that "arms" itself may mean.
        found = [*singular, *self._listed(key)] or [*chain(*others)]
        return tuple(dict.fromkeys(found))[:MAX_SENSES]

    def _uninflected(self, key: bytes, kind: int) -> list[int]:
        first, last = self._ends[kind : kind + 2]
        for ending, stem in _ENDINGS[kind]:
            if key.endswith(ending.encode()) and not key.endswith(b"ss"):
                base = key[: -len(ending)] + stem.encode()
                found = [synset for synset in self._listed(base) if first <= synset < last]
                if found and len(base) > 2:
                    return found
        return []

    def _listed(self, key: bytes) -> list[int]:
        wanted = np.array(key, self._keys.dtype)
        start, end = (self._keys.searchsorted(wanted, side) for side in ("left", "right"))
        return list(self._senses[start:end].tolist())


def _links(pairs: np.ndarray, size: int) -> csr_array:
    return csr_array((np.ones(len(pairs), np.float32), tuple(pairs.T)), (size, size))


def parse(read: Callable[[str], bytes]) -> dict[str, np.ndarray]:
    """The arrays of a `WordNet`, given a way to read each file by name."""
    names: list[bytes] = []
    ends = [0]
    links: dict[str, list[tuple[int, int]]] = {"hypernyms": [], "holonyms": []}
    senses: list[tuple[bytes, int, int, int]] = []
    for part in PARTS_OF_SPEECH:
        synsets = [*_lines(read(f"data.{part}"))]
        number = {fields[0]: len(names) + at for at, fields in enumerate(synsets)}
        for fields in synsets:
            first = 5 + 2 * int(fields[3], 16)
            for at in range(first, first + 4 * int(fields[first - 1]), 4):
                if kind := _LINKS.get(fields[at]):
                    links[kind].append((len(names), number[fields[at + 1]]))
            names.append(fields[4].partition("(")[0].encode())
        ends.append(len(names))

        # A lemma's senses are listed from the commonest down; the first few were seen in texts.
        listed = {}
        for fields in _lines(read(f"index.{part}")):
            offsets = fields[-int(fields[2]) :]
            seen = int(fields[-len(offsets) - 1])
            listed[fields[0]] = [(at >= seen, at, number[o]) for at, o in enumerate(offsets)]
        forms = [(lemma, lemma) for lemma in listed]
        forms += [(form, base) for form, *bases in _lines(read(f"{part}.exc")) for base in bases]
        for form, base in forms:
            key = lemma_key(form)
            senses += [(key, *sense) for sense in listed.get(base, ())]
    if not senses:
        raise ValueError("no word is listed")
    senses.sort()
    return {
        "keys": np.array([sense[0] for sense in senses], f"S{KEY_BYTES}"),
        "senses": np.array([sense[-1] for sense in senses], np.int32),
        "names": np.array(names, f"S{KEY_BYTES}"),
        "ends": np.array(ends),
        **{kind: np.array(pairs, np.int32).reshape(-1, 2) for kind, pairs in links.items()},
    }


def _lines(content: bytes) -> Iterator[list[str]]:
    """Each line's fields, without the licence at the top or the glosses."""
    for line in content.decode("latin-1").split("\n"):
        if line.strip() and not line.startswith(" "):
            yield line.partition("|")[0].split()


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
