"""Text as an agency's CSV can hold it.

The usual guard against formulas, a leading apostrophe, would be published as part of the title or
keyword. So the sign that starts a formula goes instead.
"""

import re
import unicodedata

UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_NEGATIVE_NUMBER = re.compile(r"^-(?=\d)")
_LEADING_SIGNS = re.compile(r"^[=+\-@\s]+")
# Where the decimal mark is a comma, spreadsheets start a new cell after each semicolon.
_SEMICOLONS = re.compile(r';[;\s"]*')


def one_line(text: str) -> str:
    return " ".join(UNPRINTABLE.sub(" ", unicodedata.normalize("NFC", text)).split())


def starts_formula(text: str) -> bool:
    return text.lstrip().startswith(("=", "+", "-", "@"))


def holds_formula(text: str) -> bool:
    return any(map(starts_formula, _SEMICOLONS.split(text)))


def without_formula(text: str) -> str:
    """A negative number keeps its meaning, with a true minus sign."""
    if not holds_formula(text):
        return text
    parts = _SEMICOLONS.split(text)
    harmless = (_LEADING_SIGNS.sub("", _NEGATIVE_NUMBER.sub("\u2212", part)) for part in parts)
    return without_formula(" ".join(harmless).strip())


def shortened(text: str, limit: int) -> str:
    """Cut at the end of a sentence if that keeps half the room, else between words."""
    if not limit or len(text) <= limit:
        return text
    head = text[: limit + 1]
    for ending in (". ", " "):
        if (end := head.rfind(ending)) >= limit // 2:
            return head[: end + len(ending)].rstrip(" ,;:-")
    return text[:limit]
