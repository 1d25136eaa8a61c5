"""English phrases for the taxonomy's words, by the rules in `lists/grammar.txt`."""

import re
from functools import cache

from tagkin.vocabulary.keys import singular
from tagkin.vocabulary.taxonomy import KINDS, taxonomy
from tagkin.vocabulary.wordlists import sections

_LIST = "lists/grammar"
_AN = re.compile(r"(?i)(?!uni|eu|uk|u[st][aeiu]|one\b)[aeiou]|hour|suv\b")
_PLURAL_IN_FORM = {"people", "jeans", "shorts", "pants", "glasses", "goggles", "overalls", "fries"}
_PLURAL_IN_FORM |= {"plains", "rapids", "tights", "trunks", "chips", "blinds", "dice"}


def grammar(section: str) -> list[str]:
    return sections(_LIST)[section]


@cache
def rows_of(text: str) -> tuple[int, ...]:
    """The main senses of a word as it is spelt in the taxonomy, be it a heading."""
    words = taxonomy()
    return tuple(int(words.main[row]) for row in _rows_by_text().get(text, ()))


@cache
def _rows_by_text() -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for row, text in enumerate(taxonomy().texts):
        found.setdefault(text, []).append(row)
    return found


def text_of(row: int) -> str:
    return taxonomy().texts[row]


def kind_of(row: int) -> str:
    """Here and below, a row of -1 is a word that the taxonomy lacks."""
    return KINDS[taxonomy().kind[row]] if row >= 0 else ""


def is_noun(row: int) -> bool:
    return kind_of(row) in ("object", "species", "breed", "food", "person", "scene", "landmark")


def is_being(row: int) -> bool:
    return kind_of(row) == "person" or is_a(row, "animal")


def is_a(row: int, *broader: str) -> bool:
    return not implied(row).isdisjoint(broader)


@cache
def lineage(row: int) -> tuple[int, ...]:
    """A sense, its parent, and so on up."""
    return (row, *lineage(int(taxonomy().parent[row]))) if row >= 0 else ()


@cache
def implied(row: int) -> frozenset[str]:
    """The texts of a sense and of all that are broader."""
    words = taxonomy()
    broader = words.broader[words.broader[:, 0] == row, 1]
    return frozenset(words.texts[above] for above in (*lineage(row), *broader.tolist()))


def is_among(row: int, section: str) -> bool:
    """Whether a section lists this sense or one of its ancestors."""
    return any(text_of(above) in grammar(section) for above in lineage(row))


@cache
def pattern_of(row: int, slot: str) -> str | None:
    """How a sense fills a slot, as its nearest listed ancestor does."""
    listed = _patterns(slot)
    for above in lineage(row):
        if pattern := listed.get(text_of(above)):
            # A bare or a fixed phrase would not suit a narrower word.
            is_open = "_" in pattern and pattern != "_" and text_of(above) not in grammar("alone")
            return pattern if above == row or is_open else None
    return None


@cache
def _patterns(slot: str) -> dict[str, str]:
    return {text: pattern for pattern, texts in headed(slot).items() for text in texts}


def headed(slot: str) -> dict[str, list[str]]:
    """The sections whose headings start with this word and a colon, by the rest of the heading."""
    parted = ((heading.partition(": "), texts) for heading, texts in sections(_LIST).items())
    return {rest: texts for (start, _, rest), texts in parted if start == slot}


def filled(pattern: str, text: str) -> str:
    """A pattern's phrase for a word."""
    pattern = pattern.replace("_s", plural(text.removesuffix(" range")))
    return pattern.replace("a _", with_article(text)).replace("_", text)


def is_countable(text: str) -> bool:
    """Whether a noun takes "a" and can be put in the plural."""
    last = _head(text)
    is_plural = last in _PLURAL_IN_FORM or singular(last, last) != last
    return not (is_plural or last in grammar("uncountable") or text in grammar("uncountable"))


def with_article(text: str) -> str:
    if text in grammar("only one"):
        return f"the {text}"
    return f"{'an' if _AN.match(text) else 'a'} {text}" if is_countable(text) else text


def named(name: str) -> str:
    """A place's or a landmark's name, with "the" if it takes one."""
    words = name.split()
    takes = {name, words[-1]} & {*grammar("names with the")} or "of" in words
    return f"the {name}" if takes and words[0] != "The" else name


def located(name: str) -> str:
    """As in "in the Alps", "on the Isle of Skye" or "at Stonehenge"."""
    row, words = next(iter(rows_of(name)), -1), {*name.split()}
    if is_a(row, "island") or words & {"Isle", "Island"}:
        return f"on {named(name)}"
    if is_a(row, "waters") or (
        words & {"Lake", "Loch", "Sea"} and not words & {"District", "City"}
    ):
        return f"by {named(name)}"
    is_area = is_a(row, "mountain range", "highlands", "valley", "desert", "settlements")
    return f"{'at' if kind_of(row) == 'landmark' and not is_area else 'in'} {named(name)}"


def plural(text: str) -> str:
    last = _head(text)
    if not is_countable(text) or last in grammar("same in the plural"):
        return text
    if not (form := _irregular_plurals().get(last)):
        form = re.sub("(?<=[^aeiou])y$", "ie", last)
        form += "es" if re.search("(s|x|z|ch|sh)$", form) else "s"
    before, of, after = text.partition(" of ")
    return before[: -len(last)] + form + of + after


def _head(text: str) -> str:
    return text.partition(" of ")[0].rpartition(" ")[2].lower()


@cache
def _irregular_plurals() -> dict[str, str]:
    lists = sections("lists/spelling")
    pairs = map(str.split, reversed([*lists["irregular words"], *lists["irregular endings"]]))
    return {one: many for many, one in pairs} | {"person": "people"}


def capitalised(text: str) -> str:
    """With a capital at its start, and on words such as Christmas."""
    proper = {word.lower(): word for word in grammar("capitals")}
    text = " ".join(proper.get(word, word) for word in text.split(" "))
    return text[:1].upper() + text[1:]
