"""Snippets from the user's own text files, without any network."""

import hashlib
import sqlite3
import weakref
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from pathlib import Path

from tagkin.errors import TagkinError
from tagkin.relations.snippets import SNIPPETS_A_WORD, plain_words
from tagkin.textfiles import open_text

_SUFFIXES = (".txt", ".md")
_WORDS_A_SNIPPET = 40


class Corpus:
    """A text file, or a folder of them. Each line is a snippet, or several if it is long."""

    def __init__(self, path: Path) -> None:
        found = (file for file in path.rglob("*") if file.suffix.lower() in _SUFFIXES)
        files = [path] if path.is_file() else [f for f in found if not f.name.startswith(".")]
        self._files = sorted(file.absolute() for file in files if file.is_file())
        if not self._files:
            raise TagkinError(f"{path} is neither a text file nor a folder with .txt or .md files.")
        state = [(file, file.stat().st_size, file.stat().st_mtime_ns) for file in self._files]
        self.name = f"corpus {hashlib.sha256(ascii(state).encode()).hexdigest()[:16]}"

    def search(self, word: str) -> list[str]:
        """By BM25. Adjacent words are also indexed as one, so `sanfrancisco` finds the city."""
        words = plain_words(word)
        match = f'"{" ".join(words)}" OR "{"".join(words)}"'
        query = "SELECT text FROM snippets WHERE snippets MATCH ? ORDER BY rank LIMIT ?"
        try:
            return [text for (text,) in self._index.execute(query, (match, SNIPPETS_A_WORD))]
        except sqlite3.OperationalError as error:
            raise TagkinError(f"Cannot index the corpus in a temporary file: {error}") from error

    @cached_property
    def _index(self) -> sqlite3.Connection:
        index = sqlite3.connect("", check_same_thread=False)  # on disk, and gone when closed
        weakref.finalize(self, index.close)
        index.execute("CREATE VIRTUAL TABLE snippets USING fts5(text, pairs, tokenize = porter)")
        with index:
            index.executemany("INSERT INTO snippets VALUES (?, ?)", self._snippets())
        return index

    def _snippets(self) -> Iterator[tuple[str, str]]:
        for file in self._files:
            with open_text(file) as lines:
                for words in map(plain_words, lines):
                    for at in range(0, len(words), _WORDS_A_SNIPPET):
                        some = words[at : at + _WORDS_A_SNIPPET]
                        yield " ".join(some), " ".join(map("".join, pairwise(some)))
