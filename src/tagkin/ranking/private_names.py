"""The private names of a library, which other keywords can give away: `Anna's birthday`."""

from __future__ import annotations

import numpy as np

from tagkin.ranking.cache import cached
from tagkin.ranking.collection import Collection
from tagkin.vocabulary.context import is_landmark
from tagkin.vocabulary.junk import why_junk
from tagkin.vocabulary.withheld import mentions, private_names


class PrivateNames:
    """Get one from `names_of`. Words are judged as they come up, since there may be millions."""

    def __init__(self, collection: Collection) -> None:
        self._lexicon = lexicon = collection.lexicon
        self._keys: set[str] = set()
        self._judged: dict[int, bool] = {}
        private = (lexicon.texts[word] for word in np.flatnonzero(lexicon.private).tolist())
        if not all(map(why_junk, private)):  # "me" alone is not worth reading every machine tag
            stored = collection.snapshot.withheld_keywords()
            self._keys = private_names(one.keyword for one in stored)

    def are_in(self, text: str) -> bool:
        return bool(self._keys) and mentions(text, self._keys) and not is_landmark(text)

    def hide(self, word: int) -> bool:
        """Whether a word of the lexicon is private, or holds a private name."""
        if word not in self._judged:
            lexicon = self._lexicon
            self._judged[word] = bool(lexicon.private[word]) or (
                not lexicon.commonness[word] and self.are_in(lexicon.texts[word])
            )
        return self._judged[word]

    def discreet(self, path: tuple[str, ...]) -> tuple[str, ...]:
        """The path, or its last level alone if an ancestor holds a name."""
        return path[-1:] if any(map(self.are_in, path[:-1])) else path


names_of = cached(PrivateNames)
