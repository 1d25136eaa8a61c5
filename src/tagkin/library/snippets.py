"""Choosing where `Library.fetch_snippets` searches."""

from pathlib import Path

from tagkin.errors import TagkinError
from tagkin.relations.snippet_corpus import Corpus
from tagkin.relations.snippets import SnippetSource


def snippet_source(
    *,
    wikipedia: str | None = None,
    searxng: str | None = None,
    corpus: str | Path | None = None,
    contact: str = "",
) -> SnippetSource:
    """The one source that is named. `contact` is for Wikipedia, which is faster with it."""
    if sum(map(bool, (wikipedia, searxng, corpus))) != 1:
        raise TagkinError("Name one source of snippets: --wikipedia, --searxng or --corpus.")
    if corpus:
        return Corpus(Path(corpus))
    from tagkin.relations.snippet_services import Searxng, Wikipedia

    return Wikipedia(wikipedia, contact) if wikipedia else Searxng(str(searxng))
