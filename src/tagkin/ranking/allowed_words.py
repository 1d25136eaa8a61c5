"""Which of a lexicon's words a suggestion may draw on."""

import numpy as np

from tagkin.ranking.lexicon import Lexicon
from tagkin.records import Flags, Keyword
from tagkin.vocabulary import PRIVATE_REASONS, ControlledVocabulary, why_withheld
from tagkin.vocabulary.context import portable_path
from tagkin.vocabulary.junk import why_junk


class AllowedWords:
    """The words that may be offered, and the form that each is offered in."""

    def __init__(
        self,
        lexicon: Lexicon,
        vocabulary: str | ControlledVocabulary,
        block: tuple[str, ...] = (),
        allow: tuple[str, ...] = (),
    ) -> None:
        self._lexicon = lexicon
        self._listed: dict[int, tuple[str, ...]] = {}
        self._paths: dict[int, tuple[str, ...]] = {}
        self.offered: Flags = lexicon.counts > 0
        barred = lexicon.withheld.copy()
        stands_for = np.arange(len(lexicon))
        if isinstance(vocabulary, ControlledVocabulary):
            # Synonyms first, so that a word which is also an entry stands for itself.
            names = [(name, entry) for entry in vocabulary.words for name in entry.synonyms]
            names += [(entry.text, entry) for entry in vocabulary.words]
            for name, entry in names:
                if (word := lexicon.find(name)) is not None:
                    preferred = vocabulary.preferred(name) or entry
                    self._listed[word] = preferred.path
                    (stands_for[word],) = lexicon.find_all([preferred.text])
                    # A list from a catalogue has all that catalogue's names and camera tags.
                    if why_withheld(preferred) in PRIVATE_REASONS or why_junk(preferred.text):
                        barred[stands_for[word]] |= not lexicon.commonness[stands_for[word]]
            self.offered = np.isin(np.arange(len(lexicon)), [*self._listed])
        elif vocabulary == "open":
            self.offered |= lexicon.commonness > 0
        self.allowed = {*lexicon.find_all(allow).tolist()} - {-1}
        self._blocked = {*map(lexicon.key, block)}
        barred[[*self.allowed]] = False
        barred[[word for word in lexicon.find_all(block).tolist() if word >= 0]] = True
        self.offered &= ~(barred | barred[stands_for])
        # What may be offered once it is in use, although no photo of the library has it yet.
        self.admitted: Flags = self.offered if self._listed else ~barred

    def admits(self, text: str) -> bool:
        """Like `admitted`, for a word that the lexicon need not have."""
        if (word := self._lexicon.find(text)) is not None:
            return bool(self.admitted[word])
        if self._listed:
            return False
        return self._lexicon.key(text) not in self._blocked and not why_withheld(Keyword((text,)))

    def path(self, word: int) -> tuple[str, ...]:
        if word not in self._paths:
            self._paths[word] = self._listed.get(word) or portable_path(self._lexicon.paths[word])
        return self._paths[word]

    def spelling(self, word: int, typed: str) -> str:
        """A controlled vocabulary's entry for a word, and otherwise the word as it was typed."""
        return self._listed[word][-1] if word in self._listed else typed
