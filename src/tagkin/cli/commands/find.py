"""The commands that find photos and related words."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from tagkin.cli.common import FormatOption, LibraryOption, argument, flag, opened, option
from tagkin.cli.console import counted, finish, name_failures, say, warn


def search(
    words: Annotated[
        list[str] | None, argument("WORD", "Keywords, or what the photo shows.")
    ] = None,
    like: Annotated[Path | None, option("PHOTO", "Search by this photo instead.")] = None,
    n: Annotated[int, typer.Option("-n", help="How many photos.")] = 20,
    format: FormatOption = "table",
    library: LibraryOption = None,
) -> None:
    """Find photos of the library by words or by likeness.

    Example: tagkin search red boat at dusk
    Example: tagkin search --like boat.jpg -n 5
    """
    with opened(library) as photos:
        matches = photos.search(" ".join(words or ()), like=like, n=n)
    for match in matches:
        if format == "jsonl":
            say(
                json.dumps(
                    {"file": match.file, "score": round(match.score, 4), "keywords": match.keywords}
                )
            )
        else:
            say(f"{match.score:5.2f}  {match.file}  {', '.join(match.keywords)}".rstrip())
    if not matches:
        warn(f"Found no photos in the library in {photos.path}.")


def related(
    word: Annotated[list[str], argument("WORD", "A keyword, of one word or more.")],
    n: Annotated[int, typer.Option("-n", help="How many words.")] = 15,
    relations: Annotated[
        Literal["offline", "snippets", "text"],
        typer.Option(help="The library's own statistics, fetched snippets, or the text tower."),
    ] = "offline",
    format: FormatOption = "table",
    library: LibraryOption = None,
) -> None:
    """List the library's keywords that go with a word, misspellings included.

    Example: tagkin related sanfrancisco
    """

    with opened(library) as photos:
        found = photos.related(" ".join(word), n, relations)
    for entry in found:
        if format == "jsonl":
            say(json.dumps({"keyword": entry.keyword, "score": round(entry.score, 4)}))
        else:
            say(f"{entry.score:4.2f}  {entry.keyword}")
    if not found:
        warn(f"No keyword in {photos.path} is related to that word.")


def snippets(
    wikipedia: Annotated[
        str | None, option("LANGUAGE|URL", "Ask this Wikipedia (en, de, ...) or api.php.")
    ] = None,
    searxng: Annotated[str | None, option("URL", "Ask this SearXNG server.")] = None,
    corpus: Annotated[
        Path | None, option("PATH", "Search this text file or folder. Nothing is sent.")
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
        bool, flag("--dry-run", "List the words that would be sent, and send nothing.")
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
