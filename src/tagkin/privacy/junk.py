"""Keywords whose text alone shows that they are not about what a photo shows."""

import re
from collections.abc import Sequence
from functools import cache

from tagkin.privacy.branches import is_marked
from tagkin.vocabulary.keys import key_of_words, listed, unaccented, words_of
from tagkin.vocabulary.taxonomy import taxonomy
from tagkin.vocabulary.wordlists import sections

_LONGEST_HEADING = 4  # words

LONGEST_MATCHED = 100  # characters; this bounds the patterns' work on a pasted paragraph

# Private wherever they occur, in a keyword or in a sentence.
_DEGREES = r"[-+−]?\d{1,3}[.,]\d{3,}"
PRIVATE_DETAILS = re.compile(
    rf"""(?P<private> (?<![\w.+-])[\w.+-]{{1,64}}@[\w.-]{{1,100}}\.[a-z]{{2,}} )
      | (?P<position> (?<![\d.,])
          (?: {_DEGREES}\s?°?\s?[NS]?[\s,;/_]{{1,3}}
              (?:[EW]|lo?ng?\w{{0,6}}[:=]?)?\s?{_DEGREES}°?[EW]?
            | \d{{1,3}}[.,]\d{{2,}}\s?°?\s?[NS][\s,;/]{{0,3}}\d{{1,3}}[.,]\d+\s?°?\s?[EW]\b
            | \d{{1,3}}\s?(?:°|º|deg)\s?\d\d?(?:[.,]\d+)?\s?['′’]
              (?:\s?[\d.,]+\s?["″”'′]*)?\s?[NSEW]?
            | \b(?:lat|lon|lng|gps)\w{{0,6}}[\s:=]{{1,3}}{_DEGREES}
            | \b[2-9CFGHJMPQRVWX]{{4,8}}\+[2-9CFGHJMPQRVWX]{{2,3}}\b  # a plus code
            | \bgeo:(?:l(?:at|on|ng)\w{{0,6}}=)?[-+]?\d[-\d.,]*  # Flickr's tags, and RFC 5870
            | ///\w+\.\w+\.\w+ ) )  # what3words""",
    re.VERBOSE | re.IGNORECASE,
)
# Half of a position, as a list that is parted by commas leaves it.
_COORDINATE = re.compile(
    rf"[NSEW]\s?{_DEGREES}°?|{_DEGREES}\s?°?\s?[NSEW]|[-+−]?\d{{1,3}}[.,]\d{{4,}}°?", re.IGNORECASE
)

# Matched against the keyword as it was written.
_WRITTEN = re.compile(
    r"""(?P<machine>
          [a-z][\w-]*:[\w-]+=.* | (?:geo|exif|dc|xmp|uploaded|foursquare|taxonomy):\S.*
        | https?://.* | www\..* | [0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}
        | (?:img|dsc[fn]?|pxl|dji|gopr)[_-]?\d{4,}.* | .+\.(?:jpe?g|tiff?|png|dng|nef|cr[23]|arw) )
      | (?P<camera> [fƒ]\s?(?:/\s?\d\d?(?:[.,]\d)?|\d[.,]\d) | 1/\d{2,4}\s?(?:s|sec)? )
      | (?P<housekeeping> [*★]+ | ©.* | \(c\).* )""",
    re.VERBOSE | re.IGNORECASE,
)

# Matched against its words run together, where · stands for a separator between digits.
_JOINED = r"""(?P<camera>
      (?:{makes})(?:{lines}|{makes})*(?:[a-z]{{0,4}}\d.*)?
    | (?:{makes_in_need_of_a_model})(?:{lines})*[a-z]{{0,3}}\d.*
    | (?:shot|taken|made)(?:on|with)(?:an?|my)?(?:{makes}).*
    | (?:[a-z]{{0,3}}|zoom)\d[\d·]{{1,6}}mm(?:film|lens|prime|macro|f?/?\d.*)?
    | d\d{{2,4}}[ehsx]? | d[1-6][hsx]? | (?:[15-7]|[1-9]0|\d{{2,3}}0)d(?:(?:mark|mk)\w+)?
    | k\d{{2,3}}d | e[3-6]\d0 | sb[6-9]00 | (?:fz|lx|gh|rx|nex|dsc[a-z]|dmc[a-z]{{2}})\d+\w*
    | iso\d{{2,6}} | \d{{2,4}}(?:iso|asa) | f(?:28|56) | (?:120|135)film )
  | (?P<award>
      .*flickr.* | interestingness\d* | [\d·]+fav(?:e|orite)?s? | fave?s?\d+ | fv\d+ | top[vfc]\d+
    | \d+v\d+f | \d+views | views\d+ | (?:save|delete)(?:me)?\d+ | explored?\#?\d+ | savedbythe.*
    | (?:photo|gold|star|heart|platinum|diamond|excellen|elite|crystal)[a-z]+awards? )
  | (?P<housekeeping>
      [0-5]stars? | rating[0-5] | (?:project)?(?:365|366)(?:days?|project)? | 52weeks
    | copyright.* | import(?:ed)?(?:on)?\d.* | (?:photoshop|lightroom)(?:cs|cc)?\d*
    | (?:to|needs?)(?:be)?(?:edit|print|upload|delete|process|keyword|retouch|review|export|sort)
      (?:e?d|ing|s)? )"""


def why_junk(text: str) -> str | None:
    """The kind of tag that this is, or None if it reads as an ordinary keyword."""
    if is_marked(text):
        return "housekeeping"
    text = text.strip()[:LONGEST_MATCHED]
    words = words_of(text)
    if reason := _listed_reasons().get(unaccented(key_of_words(words))):
        return reason
    if _is_heading(words):
        return "heading"
    match = None
    if not text.isalpha():
        match = PRIVATE_DETAILS.search(text) or _WRITTEN.fullmatch(text)
        if not match and _COORDINATE.fullmatch(text):
            return "position"
    match = match or _joined().fullmatch("".join(words))
    return match.lastgroup if match else None


@cache
def _listed_reasons() -> dict[str, str]:
    return {key: reason for reason in sections("lists/junk") for key in listed("junk", reason)}


@cache
def _joined() -> re.Pattern[str]:
    names = {
        section.replace(" ", "_"): "|".join(entries)
        for section, entries in sections("lists/cameras").items()
    }
    return re.compile(_JOINED.format(**names), re.VERBOSE)


def _is_heading(words: Sequence[str]) -> bool:
    """Whether a keyword's words name a class of keywords, and so nothing in a photo.

    Either its last word does, as in `scene descriptors`, or all its words are about filing, as in
    `subject matter` and `02 where`. Whatever tagkin can recognise in a photo is no heading.
    """
    if words[-1] not in _list("classes") and words[-1] not in _list("filing"):
        return False
    named = [word for word in words if not word.isdigit() and word not in _list("joining")]
    is_filing = _list("filing").issuperset(named)
    if len(words) > _LONGEST_HEADING or not (is_filing or words[-1] in _list("classes")):
        return False
    return not taxonomy().find(key_of_words(words)) and [*words] not in (["matter"], ["type"])


@cache
def _list(section: str) -> frozenset[str]:
    return frozenset(entry.casefold() for entry in sections("lists/filing")[section])
