"""Which of a lexicon's words a suggestion may draw on."""

import numpy as np

from tagkin.privacy import PRIVATE_REASONS, Policy, why_withheld
from tagkin.ranking.lexicon import Lexicon
from tagkin.records import Flags
from tagkin.vocabulary import ControlledVocabulary
from tagkin.vocabulary.context import portable_path


class AllowedWords:
    """The words of the chosen vocabulary, the form that each is offered in, and what bars one."""

    def __init__(
        self,
        lexicon: Lexicon,
        policy: Policy,
        vocabulary: str | ControlledVocabulary,
        block: tuple[str, ...] = (),
        allow: tuple[str, ...] = (),
    ) -> None:
        self._lexicon, self.policy = lexicon, policy.allowing(allow)
        self._listed: dict[int, tuple[str, ...]] = {}
        self._paths: dict[int, tuple[str, ...]] = {}
        self.offered: Flags = lexicon.counts > 0
        in_taxonomy = np.isin(np.arange(len(lexicon)), lexicon.taxonomy_words, kind="table")
        if isinstance(vocabulary, ControlledVocabulary):
            # Synonyms first, so that a word which is also an entry stands for itself.
            names = [(name, entry) for entry in vocabulary.words for name in entry.synonyms]
            names += [(entry.text, entry) for entry in vocabulary.words]
            for name, entry in names:
                if (word := lexicon.find(name)) is not None:
                    self._listed[word] = (vocabulary.preferred(name) or entry).path
            self.offered = np.isin(np.arange(len(lexicon)), [*self._listed])
            # A list from a catalogue has all that catalogue's names.
            private = (e for e in vocabulary.words if why_withheld(e) in PRIVATE_REASONS)
            self.policy = self.policy.including(private)
        elif vocabulary == "open":
            self.offered |= (lexicon.commonness > 0) | in_taxonomy
        self.allowed = {*lexicon.find_all(allow).tolist()} - {-1}
        self._blocked = {*map(lexicon.key, block)}
        self._built_in = np.zeros(len(lexicon), bool)
        self._built_in[lexicon.builtin] = True
        self._only_in_taxonomy = in_taxonomy & (lexicon.counts == 0) & ~lexicon.withheld
        self._only_in_taxonomy[lexicon.muted[:, 1]] = False

    def could_offer(self, word: int | None) -> bool:
        """Whether a word, or None for a new one, is in the vocabulary once a photo has it."""
        return not self._listed or word in self._listed

    def why_not(self, word: int | str, policy: Policy) -> str | None:
        """What bars a word, or a text that is none. `policy` is `self.policy`, or a wider one."""
        lexicon = self._lexicon
        if isinstance(word, str):
            return "blocked" if lexicon.key(word) in self._blocked else policy.why(word)
        path, listed = lexicon.path(word), self._listed.get(word, ())[-1:]
        if self._blocked and any(lexicon.key(t) in self._blocked for t in (path[-1], *listed)):
            return "blocked"
        if lexicon.raw:
            return None
        renamed = policy.why(listed) if listed not in ((), path[-1:]) else None
        if lexicon.commonness[word] or (self._built_in[word] and not lexicon.counts[word]):
            return renamed  # every library has these words, so they give nothing away
        if self._only_in_taxonomy[word] and not policy.names_in(path[-1]):
            return renamed  # `Eiffel Tower` only looks like a name
        reason = policy.why(path)
        return renamed if reason == "possible name" and self._built_in[word] else reason or renamed

    def path(self, word: int) -> tuple[str, ...]:
        if word not in self._paths:
            self._paths[word] = self._listed.get(word) or portable_path(self._lexicon.path(word))
        return self._paths[word]

    def spelling(self, word: int, typed: str) -> str:
        """A controlled vocabulary's entry for a word, and otherwise the word as it was typed."""
        return self._listed[word][-1] if word in self._listed else typed
