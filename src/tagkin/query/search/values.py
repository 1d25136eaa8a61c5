"""The dates, ratings and positions that filters take."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from math import inf

from dateutil.relativedelta import relativedelta

from tagkin.query.search.syntax import Filter

Span = tuple[float, float]  # its end is outside it

_DATE = re.compile(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?")
_NUMBER = r"([-+]?\d+(?:\.\d+)?)"
_CIRCLE = re.compile(rf"{_NUMBER}\s*,\s*{_NUMBER}(?:\s*,\s*(\d+(?:\.\d+)?)\s*(km|mi|m))?")
_KILOMETRES = {"km": 1, "mi": 1.609344, "m": 0.001}


def dates(asked: Filter) -> Span:
    """In the seconds of `Metadata.taken`."""
    return _range(asked, _period, "a date such as 2019, 2019-05 or 2019-05-31, or 2019..2021")


def ratings(asked: Filter) -> Span:
    return _range(asked, _stars, "a rating from 0 to 5, a range such as 3..5, or rejected")


def circle(asked: Filter) -> tuple[tuple[float, float], float]:
    """A latitude and longitude, and a radius in kilometres."""
    found = _CIRCLE.fullmatch(asked.value)
    if not found or abs(float(found[1])) > 90 or abs(float(found[2])) > 180:
        raise asked.mistake("needs a latitude, a longitude and a distance: near:48.86,2.35,5km")
    return (float(found[1]), float(found[2])), float(found[3] or 1) * _KILOMETRES[found[4] or "km"]


def _range(asked: Filter, span_of: Callable[[str], Span], wanted: str) -> Span:
    """One value, `A..B` with either end left open, or a value after a comparison."""
    text = asked.value.lstrip("<>=")
    sign, (first, dots, last) = asked.value.removesuffix(text), text.partition("..")
    try:
        if not dots or sign or not (first or last):
            start, end = span_of(text)
            below = {"<": (-inf, start), "<=": (-inf, end)}
            return (below | {"": (start, end), ">": (end, inf), ">=": (start, inf)})[sign]
        start, end = span_of(first)[0] if first else -inf, span_of(last)[1] if last else inf
    except (ValueError, KeyError):
        raise asked.mistake(f"needs {wanted}") from None
    if start >= end:
        raise asked.mistake("ends before it starts")
    return start, end


def _period(text: str) -> Span:
    if not (found := _DATE.fullmatch(text)):
        raise ValueError
    year, month, day = (int(part or 1) for part in found.groups())
    start = datetime(year, month, day, tzinfo=UTC)
    length = relativedelta(years=not found[2], months=bool(found[2]) and not found[3])
    return start.timestamp(), (start + length).timestamp() + 86400 * bool(found[3])


def _stars(text: str) -> Span:
    stars = ("rejected", *"012345").index(text.lower()) - 1
    return stars, stars + 1
