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
    "title": "title objectname xptitle headline",
    "description": "description caption captionabstract imagedescription",
    "taken": "taken datetaken datetimeoriginal capturetime capturedate",
    "latitude": "latitude lat gpslatitude",
    "longitude": "longitude lon lng long gpslongitude",
    "north or south": "gpslatituderef",
    "east or west": "gpslongituderef",
    "people": "people personinimage regionname regionpersondisplayname",
    "credit": "credit copyright",
    "licence": "licence license",
    "borrowed": "borrowed",
    "vector": "vector embedding",
}
# ExifTool gives a column to each field, and a photo may have its text in any one of them.
_SEVERAL = ("title", "description", "owner", "people")
_SLASHED = ("tagslist", "lastkeywordxmp", "lastkeywordiptc")
# All columns of the first kind that a manifest has are read, numbered ones included.
_KEYWORD_NAMES = (
    re.compile(
        r"((xp)?keywords?|tags?|hierarchicalsubject|stichwo(e?)rte?r?|schlagwo(e?)rte?r?|motscles?"
        r"|palabrasclaves?|palavraschaves?|parolechiave|trefwoorden|etiquetas"
        r"|subjects?|tagslist|lastkeyword(xmp|iptc)|catalogsets|weightedflatsubject)\d*"
    ),
    re.compile(r"(labels?|words?|terms?)\d*"),
    re.compile(r".*(keywords|tags)|(keywords?|tags?)(list|text|en|english|commaseparated)"),
)


@dataclass(frozen=True, slots=True)
class Columns:
    """A manifest's own names for the columns that tagkin reads."""

    named: dict[str, str]  # by our name
    keywords: tuple[str, ...]
    further: tuple[tuple[str, str], ...] = ()  # our name and theirs, for a role's other columns
    slashed: tuple[str, ...] = ()  # those of `keywords` whose levels are parted by slashes

    @property
    def used(self) -> list[str]:
        return [*self.named.values(), *self.keywords, *(name for _, name in self.further)]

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
    further = tuple(
        (role, name)
        for role in _SEVERAL
        for usual in _NAMES[role].split()
        for name in names
        if plain[name] == usual and name != named[role]
    )
    slashed = tuple(name for name in keywords if plain[name] in _SLASHED)
    return Columns(named, keywords, further, slashed)


def _plain(name: str) -> str:
    name = re.sub(r"\(.*\)|^[\w-]+:(?=\w)", "", name[:200])  # a remark, or ExifTool's group
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))
