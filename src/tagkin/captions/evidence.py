"""What a photo's title may say: the words that are given, likely, or barred."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from tagkin.captions.english import grammar, implied, is_among, kind_of, rows_of, text_of
from tagkin.export import brand_names
from tagkin.privacy import marked_on
from tagkin.privacy.tokens import is_place, tokenise
from tagkin.query.suggest import Result
from tagkin.ranking.facts.pixels import NO_COLOUR
from tagkin.ranking.recognition.words import recognition_of, verdicts_of
from tagkin.ranking.senses import EVERYDAY
from tagkin.records import Keyword, Metadata
from tagkin.store.vectors import unit
from tagkin.vocabulary import word_key
from tagkin.vocabulary.context import is_under_places
from tagkin.vocabulary.taxonomy import taxonomy

_LONGEST_PHRASE = 4  # words
_SAME_MEANING = 0.45  # a cosine between two words, measured from the centre of all words
_FEW = 5  # accepted words
_SURE = 0.9
_NAMES = ("breed", "landmark", "place")


def phrases_in(text: str) -> Iterator[tuple[int, int, str]]:
    """Each run of a few words in a text, with the positions of its first and last word."""
    tokens = tokenise(text)
    for first, token in enumerate(tokens):
        for last in range(first, min(first + _LONGEST_PHRASE, len(tokens))):
            yield first, last, text[token.start : tokens[last].end]


def _is_country(text: str) -> bool:
    parents = (int(taxonomy().parent[row]) for row in rows_of(text) if kind_of(row) == "place")
    return any(text_of(parent) in grammar("continents") for parent in parents)


class Evidence:
    """`chance` and `prominence` have a number from 0 to 1 for each row of the taxonomy."""

    def __init__(self, result: Result, metadata: Metadata, blocked: tuple[str, ...]) -> None:
        context, words = result.context, taxonomy()
        self.metadata, self.brands = metadata, brand_names()
        self.policy = result.policy.allowing(()).including(marked_on(metadata))
        self._lexicon = context.collection.lexicon
        self.is_english = self._lexicon.language == "en"
        barred = [*context.feedback.rejected, *blocked]
        if not self.is_english:
            barred += [text_of(row) for text in barred for row in self._senses_of(text)]
        self._barred = {*map(word_key, barred)}
        self.chance, self.prominence, self._unaided = np.zeros((3, len(words)), np.float32)
        self._senses, self.has_looked = None, bool(context.collection.encode_words)
        if self.has_looked:
            found = recognition_of(context)
            self._senses = found.senses
            self.chance[:] = found.after(verdicts_of(context))[: len(words)]
            self._unaided[:] = found.chance[: len(words)]
            self.prominence[:] = found.prominence[: len(words)]

        listed = {entry.keyword: entry for entry in result.keywords}
        ticked = [
            Keyword(listed[text].path if text in listed else context.feedback.path(text))
            for text in context.feedback.accepted
        ]
        withheld = self.policy.screen(
            Metadata((*metadata.keywords, *ticked), people=metadata.people)
        )
        # The accepted words that may leave, in their owner's order.
        self.accepted = [k for k in ticked if k not in withheld and not self.bars(k.text)]
        self._given = {
            word_key(phrase)
            for text in (*(level for k in self.accepted for level in k.path), *self._own_texts())
            for phrase in (text, *(run for _, _, run in phrases_in(text)))
        }
        # What look-alikes in the library carry is likely too, whatever the model sees.
        scores = {entry.keyword: entry.score for entry in result.keywords if not entry.accepted}
        for text, score in (scores | {k.text: 1.0 for k in self.accepted}).items():
            if (row := self.sense_of(text)) is not None:
                self.chance[row] = max(self.chance[row], score if score == 1 else min(score, 0.8))
        self.shot = "photograph"
        if seen := context.photo.appearance:
            shape = "horizontal" if seen.aspect > 1 else "vertical" if seen.aspect < 1 else "square"
            self.shot = f"{shape} shot"
            # The model takes the photo of a piebald dog for one in black and white.
            self.chance[[*rows_of("monochrome")]] = _SURE * (seen.chroma < NO_COLOUR)
        self.sure = {row for k in self.accepted if (row := self.sense_of(k.text)) is not None}

    def emphasis(self, row: int) -> float:
        """From 0 to 1. One of a few accepted words belongs in the title, one of thirty need not."""
        return min(1, _FEW / len(self.sure)) if row in self.sure else 0

    def sense_of(self, text: str) -> int | None:
        """The likeliest sense of a keyword, if the taxonomy has it."""
        return max(self._senses_of(text), key=lambda row: self.chance[row], default=None)

    def chance_of(self, word: str, kind: str = "") -> float:
        """The chance of a built-in word, in its likeliest sense of this `kind` or of any."""
        rows = (row for row in rows_of(word) if kind in ("", kind_of(row)))
        return max((float(self.chance[row]) for row in rows), default=0)

    def spelling(self, row: int) -> str:
        """A sense's word, or the synonym that the owner has accepted."""
        words = taxonomy()
        given = (sense for keyword in self.accepted for sense in words.find(keyword.text))
        return words.texts[next((sense for sense in given if words.main[sense] == row), row)]

    def are_alike(self, row: int, other: int) -> bool:
        """Whether two senses are likely to be two names for one thing in the picture."""
        if text_of(row) in implied(other) or text_of(other) in implied(row):
            return True
        pair, senses = np.array([row, other]), self._senses
        if not senses or not senses.has_vector(pair).all():
            return False
        one, two = unit(senses.vectors(pair) - senses.centre)
        if self.sure >= {row, other} and {text_of(row), text_of(other)} <= {*grammar("plain")}:
            return False  # a dog and a cat
        return bool(senses.rivals(pair).any() or one @ two > _SAME_MEANING)

    def is_given(self, text: str) -> bool:
        """Whether an accepted keyword, or a text that a person wrote for the photo, says this."""
        return word_key(text) in self._given

    def needs_giving(self, row: int) -> bool:
        """Whether a sense is a name, or otherwise more than a picture can establish."""
        kind = kind_of(row)
        is_rare = kind in ("species", "food", "person") and taxonomy().grade[row] < EVERYDAY
        is_name = kind in _NAMES or not taxonomy().texts[row].islower()
        return is_rare or is_name or is_among(row, "only if given")

    def bars(self, text: str) -> bool:
        """Whether a text holds a rejected, blocked or private word, or a name."""
        runs = (run for _, _, run in phrases_in(text))
        return bool(
            any(word_key(run) in self._barred for run in (text, *runs))
            or self.policy.names_in(text, self.metadata)
            or self.policy.possible_names_in(text)
        )

    def names_a_brand(self, text: str) -> bool:
        return not all(map(self.is_given, self.brands.within(text)))

    @property
    def shows_someone_large(self) -> bool:
        return any(kind_of(row) == "person" and self.prominence[row] > 0.5 for row in self.likely)

    @cached_property
    def likely(self) -> list[int]:
        """The senses that a title may name, the likeliest first."""
        words, never = taxonomy(), {*grammar("never")}
        (rows,) = np.nonzero((self.chance > 0.2) & (words.grade > 0))
        # Among accepted words, those that the model saw by itself are the easier to see.
        rank = self.chance + 0.2 * self.prominence + 0.1 * self._unaided
        first = np.argsort(-rank[rows], kind="stable")
        return [
            row
            for row in rows[first].tolist()
            if words.main[row] == row
            and (text := words.texts[row]) not in never
            and (row in self.sure or self.is_given(text) or not self.needs_giving(row))
            and not (self.bars(text) or self.names_a_brand(text))
        ]

    @cached_property
    def places(self) -> list[str]:
        """Accepted places and landmarks, and places in the photo's own texts, smallest first."""
        words = taxonomy()
        depths: dict[str, int] = {}
        named = [(k.text, k.path) for k in self.accepted]
        for text in self._own_texts():
            named += ((run, ()) for _, _, run in phrases_in(text) if run[0].isupper())
        for text, path in named:
            rows = words.find(text)
            kinds = {*map(kind_of, rows)}
            if rows and (kinds == {"place"} or (path and kinds == {"landmark"})):
                depths[words.texts[rows[0]]] = int(
                    (words.broader[:, 0] == words.main[rows[0]]).sum()
                )
            elif not rows and path and (is_under_places(path) or is_place(text)):
                depths[text.title() if text.islower() else text] = 10 + len(path)
        ordered = sorted(depths, key=lambda text: -depths[text])
        return [text for text in ordered if not self.bars(text)]

    def around(self, place: str) -> list[str]:
        """The next larger of the photo's places, if one is known to hold this one."""
        above = {text for row in taxonomy().find(place) for text in implied(taxonomy().main[row])}
        above.update(level for k in self.accepted if k.text == place for level in k.path)
        if above.isdisjoint(countries := {*filter(_is_country, self.places)}):
            above |= countries if len(countries) == 1 else set()  # the Himalayas span several
        above -= {place, *grammar("continents")}
        return [text for text in self.places if text in above][:1]

    def _senses_of(self, text: str) -> list[int]:
        word = None if self.is_english else self._lexicon.find(text)
        rows = taxonomy().find(text) if word is None else self._lexicon.senses(word).tolist()
        return [int(taxonomy().main[row]) for row in rows]

    def _own_texts(self) -> list[str]:
        own = self.metadata
        texts = (getattr(own, name) for name in ("title", "description") if name not in own.guessed)
        return [self.policy.masked(text[:2000], own) for text in texts if text]
