"""Which of a library's stored spellings may be listed, or sent to a search engine."""

from __future__ import annotations

from tagkin.ranking.cache import cached
from tagkin.ranking.collection import Collection
from tagkin.ranking.papers.statistics import uses
from tagkin.vocabulary import PRIVATE_REASONS
from tagkin.vocabulary.builtin import builtin_by_key
from tagkin.vocabulary.keys import list_key
from tagkin.vocabulary.withheld import mentions, withheld_ancestors
from tagkin.workspace.workspace import Workspace


class Public:
    """Get one from `Public.of`. Words are judged as they come up, since there may be millions."""

    def __init__(self, raw: Collection, workspace: Workspace) -> None:
        self._raw, self._pooled = raw, workspace.collection().lexicon
        self._barred, self._names = _barred(raw)
        blocked = workspace.settings.blocked
        self._barred.update(map(list_key, blocked))
        self._blocked = {*self._pooled.find_all(blocked).tolist()}

    def admits(self, word: int) -> bool:
        """Whether a word is in use, not held back or blocked in any spelling, and names nobody."""
        if not uses(self._raw)[word]:
            return False
        text = self._raw.lexicon.texts[word]
        pooled = self._pooled.find(text)
        if pooled is None or self._pooled.withheld[pooled] or pooled in self._blocked:
            return False
        return not (list_key(text) in self._barred or (self._names and mentions(text, self._names)))


public_words = cached(Public)


def _barred(raw: Collection) -> tuple[set[str], set[str]]:
    """The keys of all withheld keywords, and of those that must not be part of a keyword either.

    Programs write a hierarchy a second time as flat keywords, so withheld ancestors count too.
    """
    barred, names = set(), set()
    for stored in raw.snapshot.withheld_keywords():
        if stored.withheld:
            keyword = stored.keyword
            texts = (keyword.text, stored.spelling, *keyword.synonyms, *withheld_ancestors(keyword))
            keys = {*map(list_key, texts)}
            barred |= keys
            if stored.withheld in PRIVATE_REASONS:
                names |= keys
    return barred, names - builtin_by_key().keys()
