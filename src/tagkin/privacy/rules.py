"""What a keyword says about itself, by its flags, its branch and its text."""

import re
from collections.abc import Iterator

from tagkin.privacy.branches import why_branch_withholds
from tagkin.privacy.junk import why_junk
from tagkin.records import Keyword

# Libraries store the result of `why_withheld`, and judge their keywords again when this rises.
POLICY_VERSION = 4

EXPLANATIONS = {
    "person": "a person's name",
    "private": "marked as private",
    "position": "a GPS position",
    "holds a name": "holds a private name",
    "possible name": "looks like a person's name",
    "housekeeping": "a housekeeping tag",
    "camera": "a camera tag",
    "award": "an award tag",
    "machine": "a machine tag",
    "blocked": "on your blocked list",
    "time or place": "belongs to another time or place",
    "heading": "a heading of your keyword list",
}
# The reasons that keep a secret. The others keep out clutter, or are a guess.
PRIVATE_REASONS = frozenset({"person", "private", "position", "holds a name"})
PRIVATE_OR_NAME = PRIVATE_REASONS | {"possible name"}  # for what reaches other photos or people

_LEVEL_MARKS = re.compile(r"[/>\\|]|:(?! )")


def why_withheld(keyword: Keyword) -> str | None:
    """A key of `EXPLANATIONS`, or None. Only a `Policy` also knows the library's names."""
    if keyword.person:
        return "person"
    if keyword.private:
        return "private"
    if len(keyword.path) > 1:
        own, branch = why_junk(keyword.text), why_branch_withholds(keyword.path)
        return own if own == "position" else branch or own
    path = path_of(keyword)
    if len(path) > 1 and (reason := why_branch_withholds(path)) in PRIVATE_REASONS:
        return reason
    return why_junk(keyword.text)


def path_of(keyword: Keyword) -> tuple[str, ...]:
    """Some programs put a whole path in the flat list: "People/Family/Anna"."""
    if len(keyword.path) > 1 or not _LEVEL_MARKS.search(keyword.text):
        return keyword.path
    return tuple(filter(None, map(str.strip, _LEVEL_MARKS.split(keyword.text)))) or keyword.path


def private_branches(keyword: Keyword) -> Iterator[tuple[str, str]]:
    """The ancestors that are private themselves, with why: `Smiths` of `People|Smiths|Anna`."""
    path = path_of(keyword)
    for depth in range(2, len(path)):
        if (reason := why_branch_withholds(path[:depth])) in ("person", "private"):
            yield path[depth - 1], reason


def clutter_branches(keyword: Keyword) -> tuple[str, ...]:
    """The ancestors that only sort clutter, such as `darktable` and `format`."""
    path = keyword.path
    if len(path) > 1 and why_branch_withholds(path) not in (None, *PRIVATE_REASONS):
        for depth in range(1, len(path)):
            if why_branch_withholds((*path[:depth], path[-1])):
                return path[depth - 1 : -1]
    return ()
