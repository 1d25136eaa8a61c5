"""Fetching search snippets for a library's words, which happens only when the user asks."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from tagkin.errors import TagkinError
from tagkin.progress import Progress
from tagkin.query.public_words import Public
from tagkin.ranking.papers.statistics import uses
from tagkin.records import Failure
from tagkin.relations.snippets import SnippetCache, SnippetSource, Unanswered
from tagkin.relations.snippets.corpus import Corpus
from tagkin.store.nearest import commonest

if TYPE_CHECKING:
    from tagkin.library.library import Library

_MOST_UNANSWERED = 20  # in a row; then the server is down, and not merely short of results


@dataclass
class SnippetReport:
    fetched: int  # words searched for this time
    empty: int  # of those, how many have no snippets
    failures: list[Failure]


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
    from tagkin.relations.snippets.services import Searxng, Wikipedia

    return Wikipedia(wikipedia, contact) if wikipedia else Searxng(str(searxng))


def snippet_queries(library: Library, source: SnippetSource, most: int | None = None) -> list[str]:
    """What `fetch_snippets` would search for: those of the `most` commonest words not yet done."""
    if most is not None and most < 1:
        raise TagkinError(f"most must be at least 1, not {most}.")
    collection = library.collection(raw=True)
    counts, public = uses(collection), Public.of(library, collection)
    words = islice(filter(public.admits, map(int, commonest(counts, len(counts)))), most)
    return SnippetCache(library.path).missing((collection.lexicon.texts[w] for w in words), source)


def fetch_snippets(
    library: Library, source: SnippetSource, most: int | None = None
) -> SnippetReport:
    """Search `source` for the library's public words. A second call does only what is left."""
    queries, cache = snippet_queries(library, source, most), SnippetCache(library.path)
    report, unanswered = SnippetReport(0, 0, []), 0
    for done, query in enumerate(queries, 1):
        try:
            report.empty += not cache.fetch(query, source)
            report.fetched += 1
            unanswered = 0
        except TagkinError as error:
            unanswered += 1
            if not isinstance(error, Unanswered) or unanswered == _MOST_UNANSWERED:
                left = f"{len(queries) - report.fetched:,} of {len(queries):,} words are left"
                raise TagkinError(f"{str(error).rstrip('.')}. {left}: run this again.") from error
            report.failures.append(Failure(query, str(error)))
        library.progress(Progress("words", done, len(queries)))
    return report
