"""Keywords, times and places, as people and programs write them in listings.

A value that cannot be understood raises ValueError, with a message for the user.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from itertools import chain
from operator import attrgetter

from tagkin.records import (
    MAX_KEYWORD_LENGTH,
    MAX_KEYWORDS,
    Keyword,
    Origin,
    is_machine_guess,
    levels,
)

_BLANKS = frozenset({"", "-", "n/a", "#n/a", "na", "nan", "nat", "null", "none", "\\n"})
_NUMBER = re.compile(r"-?\d+([.,]\d+)?")
_YEAR_FIRST = re.compile(r"(\d{4})[-:/.](\d\d?)[-:/.](\d\d?)")
_DAY_AND_MONTH = re.compile(r"(\d\d?)([-/])(\d\d?)\2\d\d")
_ANGLE = re.compile(
    r"([NSEW-])?\s*\+?([\d.]+)\s*(?:°|DEG)?\s*(?:([\d.]+)\s*['′]\s*)?(?:([\d.]+)\s*\"\s*)?([NSEW])?"
)
_MOST_REMEMBERED = 30_000_000  # characters: about a million keywords
_EXCEL_DAYS_BEFORE_1970 = 25569
_MOST_SECONDS = 1e10  # from 1970, either way: the years 1653 to 2286
_path_of = attrgetter("path")


def is_blank(value: object) -> bool:
    if isinstance(value, str):
        return value.strip().lower() in _BLANKS
    return value is None or value != value


def listed_keyword(text: str) -> Keyword | None:
    """The keyword that a text spells, with `|` between its levels; None if it is empty."""
    text.encode()  # JSON can spell half a character, which no library could store
    path = levels(text.replace("\0", ""))
    origin = Origin.GUESS if is_machine_guess(path) else Origin.LISTING
    return Keyword(path, origin) if path else None


class KeywordCache(dict[str, Keyword | None]):
    """`listed_keyword`, remembered for one pass over a long listing."""

    _characters = 0

    def __missing__(self, text: str) -> Keyword | None:
        keyword = listed_keyword(text)
        if self._characters > _MOST_REMEMBERED:
            self.clear()
            self._characters = 0
        self._characters += len(text) + 20  # an entry weighs something by itself
        self[text] = keyword
        return keyword


def listed_keywords(
    texts: Iterable[str], spelt: Callable[[str], Keyword | None] = listed_keyword
) -> tuple[Keyword, ...]:
    return tuple(filter(None, map(spelt, dict.fromkeys(texts))))


def check_limits(keywords: Sequence[Keyword]) -> None:
    """Of one photo, or of one keyword list."""
    if len(keywords) > MAX_KEYWORDS:
        raise ValueError(f"it has {len(keywords):,} keywords, and the limit is {MAX_KEYWORDS:,}")
    paths = [*map(_path_of, keywords)]
    in_all = sum(map(len, chain.from_iterable(paths)))  # quick, and nearly always short enough
    if in_all > MAX_KEYWORD_LENGTH and max(map(len, map("".join, paths))) > MAX_KEYWORD_LENGTH:
        raise ValueError(
            f"it has a keyword longer than the limit of {MAX_KEYWORD_LENGTH} characters"
        )


def parse_time(value: object, day_first: Callable[[], bool | None] = lambda: None) -> float | None:
    """Seconds since 1970 on the camera's clock: a time zone is dropped, not applied.

    `day_first` is asked only about a date such as 01/02/2024.
    """
    if is_blank(value):
        return None
    if isinstance(value, float):
        return _unix_seconds(value)
    if isinstance(value, datetime):
        return value.replace(tzinfo=UTC).timestamp()
    if isinstance(value, date):
        return datetime(value.year, value.month, value.day, tzinfo=UTC).timestamp()
    text = str(value).strip()
    if text.startswith("0000"):  # a camera whose clock was never set
        return None
    if re.fullmatch(r"(18|19|20)\d\d", text):
        return parse_time(date(int(text), 1, 1))
    if _NUMBER.fullmatch(text) and not re.fullmatch(r"(18|19|20)\d{6}(\d{6})?", text):
        number = float(text.replace(",", "."))
        if 0 < number < 1e5:
            return round((number - _EXCEL_DAYS_BEFORE_1970) * 86400, 0)
        return _unix_seconds(number)
    if match := _YEAR_FIRST.match(text):
        text = "{}-{:0>2}-{:0>2}".format(*match.groups()) + text[match.end() :]
        with suppress(ValueError):
            return parse_time(datetime.fromisoformat(text))
    return parse_time(_spelt_time(text, day_first))


def shows_day_first(value: object) -> bool | None:
    """Which way round a date such as 25/12/2024 must be; None if it does not show."""
    match = _DAY_AND_MONTH.match(str(value).strip())
    if match and max(int(match[1]), int(match[3])) > 12:
        return int(match[1]) > 12
    return None


def parse_place(
    latitude: object, longitude: object, sides: tuple[object, object] = ("", "")
) -> tuple[float, float] | None:
    """Signed degrees. `sides` are the hemispheres, where they stand apart as EXIF has them."""
    if is_blank(latitude) or is_blank(longitude):
        return None
    north, east = _angle(latitude, "latitude", 90), _angle(longitude, "longitude", 180)
    is_south, is_west = (str(side).strip().upper().startswith(("S", "W")) for side in sides)
    return -abs(north) if is_south else north, -abs(east) if is_west else east


def recorded_time(value: object) -> float | None:
    """A time that a program stored, where a bad one is no reason to leave out the photo."""
    try:
        return parse_time(value)
    except ValueError:
        return None


def recorded_place(latitude: object, longitude: object) -> tuple[float, float] | None:
    """A place that a program stored. Such programs write 0, 0 for "nowhere"."""
    try:
        place = parse_place(latitude, longitude)
    except ValueError:
        return None
    return None if place == (0, 0) else place


def _unix_seconds(number: float) -> float:
    """pandas and JavaScript count in milliseconds, and some programs in smaller units still."""
    for unit in (1, 1e3, 1e6, 1e9):
        if abs(number / unit) < _MOST_SECONDS:
            return number / unit
    raise ValueError(f"{number:g} is not a time; write it as 2024-12-31")


def _spelt_time(text: str, day_first: Callable[[], bool | None]) -> datetime:
    from dateutil import parser

    order: bool | None = bool(re.match(r"\d\d?\.", text))  # dots always put the day first
    if (match := _DAY_AND_MONTH.match(text)) and int(match[1]) != int(match[3]):
        order = shows_day_first(text)
        order = day_first() if order is None else order
        if order is None:
            raise ValueError(f"{text!r} could be day first or month first; write it as 2024-12-31")
    try:
        moment = parser.parse(text[:100], default=datetime.min, ignoretz=True, dayfirst=bool(order))
    except (ValueError, ArithmeticError):
        moment = datetime.min
    if moment.year == datetime.min.year:
        raise ValueError(f"{text[:100]!r} is not a date; write it as 2024-12-31")
    return moment


def _angle(value: object, name: str, limit: int) -> float:
    text = str(value).strip()[:100]
    plain = (
        unicodedata.normalize("NFKC", text.replace("″", '"'))
        .upper()
        .replace(",", ".")
        .replace("−", "-")
    )
    degrees = float("nan")
    with suppress(ValueError):
        if match := _ANGLE.fullmatch(plain):
            degrees = float(match[2]) + float(match[3] or 0) / 60 + float(match[4] or 0) / 3600
            degrees *= -1 if {match[1], match[5]} & {"S", "W", "-"} else 1
        else:
            degrees = float(plain)
    if not abs(degrees) <= limit:
        raise ValueError(f"the {name} must be degrees from -{limit} to {limit}, not {text!r}")
    return degrees
