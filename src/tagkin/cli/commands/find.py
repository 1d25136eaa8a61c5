"""The commands that find photos and related words."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from tagkin.cli.common import FormatOption, LibraryOption, argument, flag, opened, option
from tagkin.cli.console import counted, finish, name_failures, say, warn
from tagkin.errors import TagkinError

if TYPE_CHECKING:
    from tagkin.library import Match

_UNQUOTED = re.compile(r"(-?(?:(?!date|rating|near|has|no|only)[a-z]+:)?)(.*)", re.DOTALL)
_SYNTAX = re.compile(
    r'["“„]|^[\'‘‚«»].*[\'‘’«»]$|^[\s(]|\s[-(]|\s[‐‑‒–—−]\S|\b(OR|AND|NOT)\b|\b[a-z]+:\S'
)


def search(
    words: Annotated[
        list[str] | None, argument("WORD", "Words, -words, and filters such as date:2019.")
    ] = None,
    like: Annotated[Path | None, option("PHOTO", "Order by likeness to this photo.")] = None,
    n: Annotated[int | None, typer.Option("-n", help="How many photos.  [default: 20]")] = None,
    everything: Annotated[bool, flag("--all", "Every photo that matches.")] = False,
    exact: Annotated[bool, flag("--exact", "Match no word by looks.")] = False,
    cutoff: Annotated[
        float | None, option("0..1", "The least likeness that counts. 0 lets every photo in.")
    ] = None,
    format: Annotated[
        Literal["table", "jsonl", "paths"],
        typer.Option(help="paths names all that match, for - in write, confirm and export."),
    ] = "table",
    library: LibraryOption = None,
) -> None:
    """Find photos of the library by keywords, titles, looks, dates, places and more.

    A photo has to match every word and filter. OR, NOT, a minus sign and brackets change that.

    Filters: keyword:dog, guess:dog, under:Places|Spain, title:tide, description:, looks:,
    date:2019-05, date:2019..2021, place:Nepal, near:48.86,2.35,5km, rating:4.., camera:, lens:,
    creator:, folder:, file:, has:title, no:keywords, only:guesses.

    Example: tagkin search red boat at dusk
    Example: tagkin search nepal -annapurna date:2017 rating:4..
    Example: tagkin search --like boat.jpg -n 5
    Example: tagkin search only:guesses guess:dog --format paths | tagkin confirm -
    """
    if everything and n is not None:
        raise TagkinError("Choose either -n or --all.")
    if n is None and not everything and (format != "paths" or like):
        n = 20
    with opened(library) as photos:
        matches = photos.search(_query(words or []), like=like, n=n, exact=exact, cutoff=cutoff)
    for match in matches:
        say(_LINES[format](match))
    if not matches:
        warn(f"Found no photos in the library in {photos.path}.")
        if {"or", "not"} & {*" ".join(words or []).split()}:
            warn("OR and NOT are written in capitals. Otherwise they are words to find.")
    elif len(matches) == n and not like and (matches.total > n or not matches.is_exact):
        total = f"{'at least ' * (not matches.is_exact)}{matches.total:,}"
        warn(f"These are the first {n:,} of {total}. --all lists every one.")
    if format == "paths" and (seen := sum(match.by_looks for match in matches)):
        warn(f"{counted(seen, 'photo')} matched by looks alone. --exact leaves those out.")


def _query(arguments: list[str]) -> str:
    """The shell takes the quotation marks off `place:"New York"`. They are put back."""

    def as_typed(argument: str) -> str:
        start, value = _UNQUOTED.findall(argument := argument.strip())[0]
        if " " not in value or _SYNTAX.search(value):
            return argument
        if "|" in value and ":" not in start:
            return f'{start}under:"{value}"'
        is_phrase = ":" in start or (start and len(arguments) > 1)
        return f'{start}"{value}"' if is_phrase else argument

    return " ".join(map(as_typed, arguments))


def _row(match: Match) -> str:
    words = ", ".join([*match.keywords, *(f"{word} (guess)" for word in match.guesses)])
    cells = f"{match.score:5.2f}", match.file, "(by looks)" * match.by_looks, words
    return "  ".join(filter(None, cells))


def _json(match: Match) -> str:
    fields = vars(match) | {"score": round(match.score, 4)}
    return json.dumps({name: value for name, value in fields.items() if name != "id"})


def _path(match: Match) -> str:
    """A name that cannot be printed as it is goes as JSON, which `-` reads too."""
    return match.file if match.file.isprintable() else json.dumps({"file": match.file})


_LINES = {"table": _row, "jsonl": _json, "paths": _path}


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
