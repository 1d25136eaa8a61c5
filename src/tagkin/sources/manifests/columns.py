"""Which column of a manifest holds what, under the names that people and programs give them."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

# Best first, in lower case and without spaces, accents or punctuation.
_NAMES = {
    "file": "file sourcefile path filepath fullpath imagepath photopath filename files imagefile "
    "imagename originalfilename oldfilename image photo picture "
    "datei dateiname fichier archivo bestand",
    "owner": "owner photographer author creator artist byline",
    "title": "title objectname headline",
    "description": "description caption captionabstract imagedescription",
    "taken": "taken datetaken datetimeoriginal capturetime capturedate",
    "latitude": "latitude lat gpslatitude",
    "longitude": "longitude lon lng long gpslongitude",
    "people": "people personinimage",
    "credit": "credit copyright",
    "licence": "licence license",
    "borrowed": "borrowed",
    "vector": "vector embedding",
}
# All columns of the first kind that a manifest has are read, numbered ones included.
_KEYWORD_NAMES = (
    re.compile(
        r"((xp)?keywords?|tags?|hierarchicalsubject|stichwo(e?)rte?r?|schlagwo(e?)rte?r?|motscles?"
        r"|palabrasclaves?|palavraschaves?|parolechiave|trefwoorden|etiquetas)\d*"
    ),
    re.compile(r"(subjects?|labels?|words?|terms?)\d*"),
    re.compile(r".*(keywords|tags)|(keywords?|tags?)(list|text|en|english|commaseparated)"),
)


@dataclass(frozen=True, slots=True)
class Columns:
    """A manifest's own names for the columns that tagkin reads."""

    named: dict[str, str]  # by our name
    keywords: tuple[str, ...]

    @property
    def used(self) -> list[str]:
        return [*self.named.values(), *self.keywords]

    @property
    def one_keyword_a_row(self) -> bool:
        return [_plain(name) for name in self.keywords] in (["keyword"], ["tag"], ["label"])


@lru_cache(maxsize=64)
def find_columns(names: tuple[str, ...]) -> Columns:
    plain = {name: _plain(name) for name in names}
    spelling = {plain[name]: name for name in reversed(names)}
    named = {}
    for role, usual in _NAMES.items():
        if found := next((name for name in usual.split() if name in spelling), None):
            named[role] = spelling[found]
    for pattern in _KEYWORD_NAMES:
        if keywords := tuple(name for name in names if pattern.fullmatch(plain[name])):
            break
    return Columns(named, keywords)


def _plain(name: str) -> str:
    name = re.sub(r"\(.*\)|^[\w-]+:(?=\w)", "", name[:200])  # a remark, or ExifTool's group
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))
