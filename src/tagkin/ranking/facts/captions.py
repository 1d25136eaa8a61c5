"""Words from a photo's title and description, which come with names masked."""

import re
from collections.abc import Iterator

from tagkin.privacy.tokens import fold, name_list
from tagkin.ranking.context import Fact, RankingContext
from tagkin.ranking.facts.common import words_meaning
from tagkin.ranking.lexicon import Lexicon
from tagkin.vocabulary.keys import identity
from tagkin.vocabulary.language import listed_form
from tagkin.vocabulary.taxonomy import taxonomy
from tagkin.vocabulary.wordlists import sections

# By themselves: a word in a sentence may have another sense, so the model's view is added.
_CHANCES = {"title": 0.6, "description": 0.45}
_LONGEST_PHRASE = 4  # words
_WORD = r"[^\W_]+(?:['’-][^\W_]+)*"
_CLAUSE = re.compile(rf"{_WORD}(?: {_WORD})*")


def from_captions(context: RankingContext) -> Iterator[Fact]:
    lexicon = context.collection.lexicon
    for field, chance in _CHANCES.items():
        for clause in _CLAUSE.findall(getattr(context.photo.metadata, field)):
            for found in _words_in(lexicon, clause.split()):
                senses = {*taxonomy().main[lexicon.senses(found)].tolist()}
                implied = words_meaning(lexicon, senses.pop()) if len(senses) == 1 else ()
                for word in {found, *implied}:
                    yield Fact((lexicon.texts[word],), word, chance, field, "adds")


def _words_in(lexicon: Lexicon, parts: list[str]) -> Iterator[int]:
    """The longest phrases that are keywords: "hot dog" gives no `dog`."""
    lists, at = sections("lists/captions"), 0
    while at < len(parts):
        length = 1
        for length in range(min(_LONGEST_PHRASE, len(parts) - at), 0, -1):
            if (word := _find(lexicon, " ".join(parts[at : at + length]))) is None:
                continue
            before = {*map(identity, parts[max(at - 2, 0) : at])}
            small = all(identity(part) in lists["small words"] for part in parts[at : at + length])
            is_name = length == 1 and _may_be_name(parts, at)
            if not (small or is_name) and before.isdisjoint(lists["negations"]):
                yield word
            break
        at += length


def _find(lexicon: Lexicon, text: str) -> int | None:
    word = lexicon.find(text)
    if word is None and lexicon.language != "en" and (form := listed_form(text, lexicon.language)):
        word = lexicon.find(form)
    known = word is not None and (lexicon.counts[word] or len(lexicon.senses(word)))
    return word if known and len(text) > 2 and not lexicon.withheld[word] else None


def _may_be_name(parts: list[str], at: int) -> bool:
    """Nobody has marked the Rose of "Rose on the beach", but she is no flower."""
    stem = re.sub("['’]s$", "", parts[at])
    return not stem.islower() and fold(stem) in name_list("given names and words")
