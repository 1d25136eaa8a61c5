from pathlib import Path
from typing import Annotated

import typer

from tagkin.cli.common import LibraryOption, opened
from tagkin.cli.console import counted, finish, name_failures, say, warn


def command(
    wikipedia: Annotated[
        str | None,
        typer.Option(metavar="LANGUAGE|URL", help="Ask this Wikipedia (en, de, ...) or api.php."),
    ] = None,
    searxng: Annotated[
        str | None, typer.Option(metavar="URL", help="Ask this SearXNG server.")
    ] = None,
    corpus: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="Search this text file or folder. Nothing is sent."),
    ] = None,
    contact: Annotated[
        str,
        typer.Option(
            metavar="ADDRESS",
            help="Your email or web address. With it, Wikipedia allows 200 words a minute, not 10.",
            show_default=False,
        ),
    ] = "",
    most: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Only the N commonest words.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List the words that would be sent, and send nothing.")
    ] = False,
    library: LibraryOption = None,
) -> None:
    """Fetch search snippets for the library's keywords, for --relations snippets.

    This sends the keywords to the service that you name, less private, withheld and blocked ones.
    Run it again to resume.

    Example: tagkin snippets --wikipedia en --contact me@example.org
    Example: tagkin snippets --corpus notes/
    """
    from tagkin.library.snippets import snippet_source

    source = snippet_source(wikipedia=wikipedia, searxng=searxng, corpus=corpus, contact=contact)
    with opened(library) as photos:
        if dry_run:
            for query in photos.snippet_queries(source, most):
                say(query)
            return
        if wikipedia and not contact:
            warn("Without --contact, Wikipedia allows 10 words a minute.")
        report = photos.fetch_snippets(source, most)
    name_failures(report.failures)
    say(f"Searched for {counted(report.fetched, 'word')}; {report.empty:,} had no snippets.")
    finish(report.fetched, len(report.failures))
