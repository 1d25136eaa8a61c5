"""Fetching search snippets for a library's words, which happens only when the user asks."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import islice

from tagkin.errors import TagkinError
from tagkin.progress import OnProgress, Progress
from tagkin.query.public import public_words
from tagkin.ranking.papers.statistics import uses
from tagkin.records import Failure
from tagkin.relations.snippets import SnippetCache, SnippetSource, Unanswered
from tagkin.store.nearest import commonest
from tagkin.workspace.workspace import Workspace

_MOST_UNANSWERED = 20  # in a row; then the server is down, and not merely short of results


@dataclass
class SnippetReport:
    fetched: int  # words searched for this time
    empty: int  # of those, how many have no snippets
    failures: list[Failure]


def snippet_queries(
    workspace: Workspace, source: SnippetSource, most: int | None = None
) -> list[str]:
    """What `fetch_snippets` would search for: those of the `most` commonest words not yet done."""
    if most is not None and most < 1:
        raise TagkinError(f"most must be at least 1, not {most}.")
    collection = workspace.collection(raw=True)
    counts, public = uses(collection), public_words(workspace)
    words = islice(filter(public, map(int, commonest(counts, len(counts)))), most)
    return SnippetCache(workspace.path).missing(
        (collection.lexicon.texts[w] for w in words), source
    )


def fetch_snippets(
    workspace: Workspace, source: SnippetSource, most: int | None, progress: OnProgress
) -> SnippetReport:
    """Search `source` for the library's public words. A second call does only what is left."""
    queries, cache = snippet_queries(workspace, source, most), SnippetCache(workspace.path)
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
        progress(Progress("words", done, len(queries)))
    return report
