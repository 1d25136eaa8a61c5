"""Finding brand names inside a title, a description or a keyword."""

import re
from collections.abc import Iterable, Iterator

from tagkin.vocabulary import identity
from tagkin.vocabulary.keys import unaccented

# Scripts without spaces count a character as a word, so that a name is found inside a sentence.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"[{_UNSPACED}]|(?:[^\W_{_UNSPACED}]|[\u0300-\u036f])+")


def phrase_key(text: str) -> str:
    return " ".join(map(_word_key, _WORD.findall(text)))


class Phrases:
    """Letter case, accents, the marks between words and a final "s" do not count."""

    def __init__(self, names: Iterable[str]) -> None:
        keys = {key for key in map(phrase_key, names) if len(key.encode()) > 1}
        self._most_words = max((key.count(" ") + 1 for key in keys), default=0)
        keys |= {key.replace(" ", "") for key in keys}
        self._keys = keys | {f"{key}s" for key in keys if len(key) > 2}

    def within(self, text: str) -> Iterator[str]:
        """Each listed name in the text, as the text spells it."""
        words = [*_WORD.finditer(text)]
        keys = [_word_key(word[0]) for word in words]
        for first, start in enumerate(words):
            for last in range(first, min(len(words), first + self._most_words)):
                if " ".join(keys[first : last + 1]) in self._keys:
                    yield text[start.start() : words[last].end()]


def _word_key(word: str) -> str:
    return unaccented(identity(word))
