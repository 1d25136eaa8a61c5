"""A title as a subject and the phrases around it."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from tagkin.captions.english import plural, with_article

Match = Callable[[str], float]  # the log-odds that a text goes with the photo, plus a constant

SOME = "some"  # a number that goes unsaid
_AFTER = ("clothes", "action", "with", "setting", "side", "sky", "time", "light", "place", "style")


@dataclass(frozen=True)
class Phrase:
    slot: str
    text: str
    row: int = -1  # the sense of its word, in the taxonomy
    worth: float = 0  # to a reader, where not every phrase fits


@dataclass(frozen=True)
class Sentence:
    noun: str
    row: int = -1  # -1 for a word of the user's own
    number: str = ""  # empty for one; else SOME, or what goes before the plural
    phrases: tuple[Phrase, ...] = ()

    def plus(self, phrase: Phrase) -> Sentence:
        return replace(self, phrases=(*self.phrases, phrase))

    def get(self, slot: str) -> str:
        return next((phrase.text for phrase in self.phrases if phrase.slot == slot), "")

    def row_in(self, slot: str) -> int:
        return next((phrase.row for phrase in self.phrases if phrase.slot == slot), -1)

    def text(self, *, article: bool = True) -> str:
        """In lower case and without a full stop. A title has no `article` at its start."""
        frame = self.get("frame")
        noun = f"{self.get('adjective')} {plural(self.noun) if self.number else self.noun}".strip()
        if self.number not in ("", SOME):
            noun = f"{self.number if article or frame else self.number.removeprefix('a ')} {noun}"
        elif not self.number and (article or frame) and self.row >= 0 and self.noun.islower():
            noun = with_article(noun)
        after = {slot: self.get(slot) for slot in _AFTER}
        things = " and ".join(filter(None, (self.get("with"), self.get("and"))))
        after["with"] = things and f"with {things}"
        start = frame if article else re.sub("^an? ", "", frame)
        return " ".join(filter(None, ((start or "_").replace("_", noun), *after.values())))
