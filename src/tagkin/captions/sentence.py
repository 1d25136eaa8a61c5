"""A title as a subject and the phrases around it."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from tagkin.captions.english import (
    filled,
    grammar,
    is_being,
    is_countable,
    kind_of,
    named,
    plural,
    with_article,
)

Match = Callable[[str], float]  # the log-odds that a text goes with the photo, plus a constant

SOME = "some"  # a number that goes unsaid
_LAST = ("place", "backdrop", "side", "sky", "time", "light", "style")
# A dog plays with a ball on the grass, but a castle stands on the coast with rocks.
_AFTER_BEING = ("feature", "clothes", "action", "with", "setting", *_LAST)
_AFTER_THING = ("setting", "with", *_LAST)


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

    @property
    def is_several(self) -> bool:
        return bool(self.number) or self.noun in grammar("several people")

    def plus(self, phrase: Phrase) -> Sentence:
        return replace(self, phrases=(*self.phrases, phrase))

    def get(self, slot: str) -> str:
        return next((phrase.text for phrase in self.phrases if phrase.slot == slot), "")

    def row_in(self, slot: str) -> int:
        return next((phrase.row for phrase in self.phrases if phrase.slot == slot), -1)

    def after(self) -> list[str]:
        """The phrases that follow the subject."""
        texts = {s: self.get(s) for s in (_AFTER_BEING if is_being(self.row) else _AFTER_THING)}
        things = " and ".join(filter(None, (self.get("with"), self.get("and"))))
        texts["with"] = things if self.get("action") == "eating" else things and f"with {things}"
        return [*filter(None, texts.values())]

    def statement(self) -> str:
        """The text, with "is" or "are" before an action."""
        text, action = self.text(), self.get("action")
        if not action or self.get("frame") or not action.split()[0].endswith("ing"):
            return text
        is_plural = self.number not in ("", "a group of") or not is_countable(self.noun)
        return text.replace(f" {action}", f" {'are' if is_plural else 'is'} {action}", 1)

    def text(self, *, article: bool = True) -> str:
        """In lower case and without a full stop. A title has no `article` at its start."""
        frame, view = self.get("frame"), self.get("view")
        number = "" if view else self.number
        noun = plural(self.noun) if number else filled(view or "_", self.noun)
        noun = f"{self.get('adjective')} {noun}".strip()
        if number not in ("", SOME):
            noun = f"{number if article or frame else number.removeprefix('a ')} {noun}"
        elif not number and (article or frame) and self.row >= 0:
            noun = named(noun) if kind_of(self.row) == "landmark" else with_article(noun)
        start = frame if article else re.sub("^an? ", "", frame)
        return " ".join([(start or "_").replace("_", noun), *self.after()])


def clear_winner(scores: dict[str, float], margin: float) -> str | None:
    """The best of several, if it is ahead of the next by `margin`."""
    ranked = sorted(scores, key=lambda name: -scores[name])
    is_clear = len(ranked) > 1 and scores[ranked[0]] > scores[ranked[1]] + margin
    return ranked[0] if is_clear else None
