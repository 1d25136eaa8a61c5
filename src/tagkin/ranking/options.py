"""The choices that shape a suggestion."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import isfinite
from numbers import Integral, Real
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from tagkin.errors import TagkinError
from tagkin.feedback import is_share

RelationSource = Literal["offline", "snippets", "text"]
Semantic = Literal["weighted", "sum"]
ClusterScore = Literal["size", "similarity"]
Text2VisMode = Literal["visual", "words", "average", "minimum", "maximum"]
WordMapping = Literal["network", "text"]

MAX_RELATED = 100
MAX_NEIGHBOURS = 5_000
MAX_CANDIDATES = 100_000

_CHOICES = {
    "relations": RelationSource,
    "semantic": Semantic,
    "clusters": ClusterScore,
    "text2vis": Text2VisMode,
    "mapping": WordMapping,
}
_WHOLE_NUMBERS = {
    "n": (1, None),
    "neighbours": (1, MAX_NEIGHBOURS),
    "candidates": (1, MAX_CANDIDATES),
    "expansion": (0, MAX_RELATED),
    "related": (0, MAX_RELATED),
}
_SHARES = {"min_score": "The lowest score", "floor": "floor", "restart": "restart"}
_MAY_BE_NONE = ("neighbours", "candidates", "min_score")


class Links(NamedTuple):
    """How much each kind of edge weighs in ConceptRank's walk."""

    hypernym: float = 1.0
    hyponym: float = 1.0
    holonym: float = 1.0
    meronym: float = 1.0
    cooccurrence: float = 1.0


@dataclass(frozen=True)
class Options:
    n: int = 30
    method: str = "blend"
    refine: str = "auto"
    vocabulary: str | Path = "open"  # "open", "library", or the path of a keyword list
    min_score: float | None = None
    ignore_existing: bool = False
    raw: bool = False  # no pooling of variants and no filters, as in the papers
    neighbours: int | None = None  # k_qn; each method has its own default
    block: tuple[str, ...] = ()
    allow: tuple[str, ...] = ()

    # Hsieh and Hsu
    expansion: int = 3  # N, the related words that each neighbour's word brings along
    related: int = 10  # r, the related words that rel_s adds up
    relations: RelationSource = "offline"
    semantic: Semantic = "weighted"  # "sum" is their equation 3 as it stands
    floor: float = 0.0  # words less alike than this are not related
    clusters: ClusterScore = "size"  # how AnnoSearch scores a cluster

    # Budikova, Batko and Zezula
    candidates: int | None = None  # k_cand; each way to refine has its own default
    text2vis: Text2VisMode = "visual"
    mapping: WordMapping = "network"
    restart: float = 0.85
    links: tuple[float, ...] = Links()
    wordnet: str | Path | None = None  # a folder with WordNet's database files

    def __post_init__(self) -> None:
        for name in ("block", "allow"):
            object.__setattr__(self, name, word_list(name, getattr(self, name)))
        for name, value in vars(self).items():
            if value is None and name in _MAY_BE_NONE:
                continue
            if name in _CHOICES and value not in (choices := get_args(_CHOICES[name])):
                raise TagkinError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")
            if name in _WHOLE_NUMBERS:
                _check_whole(name, value, *_WHOLE_NUMBERS[name])
            if name in _SHARES and not is_share(value):
                raise TagkinError(f"{_SHARES[name]} must be from 0 to 1, not {value!r}.")
        if not self.restart:
            raise TagkinError("restart must be above 0, or the walk forgets the photo.")
        _check_links(self.links)


def word_list(name: str, given: object) -> tuple[str, ...]:
    """One word must not be taken for a list of its letters."""
    words = [given] if isinstance(given, str) or not isinstance(given, Iterable) else [*given]
    if not all(isinstance(word, str) for word in words):
        raise TagkinError(f"{name} must be a word or a list of words, not {given!r}.")
    return tuple(map(str, words))


def _check_whole(name: str, value: object, least: int, most: int | None) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise TagkinError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    if most is not None and int(value) > most:
        raise TagkinError(f"{name} can be at most {most:,}, not {value:,}.")


def _check_links(links: object) -> None:
    weights = links if isinstance(links, tuple | list) else ()
    if len(weights) != len(Links._fields) or not all(
        isinstance(weight, Real) and isfinite(weight) and float(weight) >= 0 for weight in weights
    ):
        kinds = ", ".join(Links._fields)
        raise TagkinError(f"links must be five weights of 0 or more ({kinds}), not {links!r}.")
