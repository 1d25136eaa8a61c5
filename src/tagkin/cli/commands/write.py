from dataclasses import replace
from typing import Annotated

import typer

from tagkin.cli.changes import print_changes
from tagkin.cli.common import LibraryOption, opened, word_option
from tagkin.cli.console import warn
from tagkin.errors import TagkinError


def command(
    photos: Annotated[
        list[str] | None, typer.Argument(metavar="PHOTO", help="Photos or folders.")
    ] = None,
    keyword: Annotated[list[str] | None, word_option("Add this word; A|B is a hierarchy.")] = None,
    remove: Annotated[list[str] | None, word_option("Take this word out of every field.")] = None,
    whole_list: Annotated[
        bool, typer.Option("--replace", help="The given words become the whole list, in order.")
    ] = False,
    title: Annotated[
        str | None, typer.Option(metavar="TEXT", help='Set the title; "" clears it.')
    ] = None,
    description: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Set the description.")
    ] = None,
    suggestions: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="FILE",
            help="Write the accepted words of `suggest --format jsonl`; - is standard input.",
        ),
    ] = None,
    min_score: Annotated[
        float | None,
        typer.Option(metavar="0..1", help="With --from: also words with this score, as guesses."),
    ] = None,
    top: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="With --from: also the first N, as guesses."),
    ] = None,
    embed: Annotated[bool, typer.Option("--embed", help="In the photo itself, or fail.")] = False,
    sidecar: Annotated[bool, typer.Option("--sidecar", help="Never in the photo itself.")] = False,
    keep_mtime: Annotated[
        bool, typer.Option("--keep-mtime", help="Keep each file's modification time.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the change.")] = False,
    library: LibraryOption = None,
) -> None:
    """Save keywords in photos or their sidecars. `tagkin undo` takes them back.

    Example: tagkin write shoot/ --keyword beach --keyword "Places|Spain|Cádiz"
    Example: tagkin write a.jpg --remove snow --title "Low tide" --dry-run
    Example: tagkin write --from words.jsonl --min-score 0.8
    """
    from tagkin.sources.saved_suggestions import read_suggestions
    from tagkin.writeback.write import Edit, Placement, Target

    edit = Edit(keyword or (), remove or (), whole_list, title, description)
    if embed and sidecar:
        raise TagkinError("Choose either --embed or --sidecar.")
    edits: list[tuple[Target, Edit]]
    if suggestions is None:
        if min_score is not None or top is not None:
            raise TagkinError("--min-score and --top choose among the words of --from.")
        if not photos:
            raise TagkinError("Name the photos to write to, or give --from FILE.")
        if whole_list and not edit.keywords:
            raise TagkinError("--replace needs the new list: give --keyword.")
        if not (edit.keywords or remove or title is not None or description is not None):
            raise TagkinError(
                "Nothing to write: give --keyword, --remove, --title or --description."
            )
        edits = [(photo, edit) for photo in photos]
    else:
        if photos or keyword:
            raise TagkinError("--from names the photos and their words, so give no others.")
        if min_score is not None and not 0 <= min_score <= 1:
            raise TagkinError(f"--min-score must be from 0 to 1, not {min_score:g}.")
        chosen = read_suggestions(suggestions, min_score=min_score, top=top)
        # A photo for which nothing was chosen keeps its list, even with --replace.
        edits = [
            (photo, replace(edit, add=words, replace=whole_list and bool(words)))
            for photo, words in chosen
        ]
        if chosen and not any(words for _, words in chosen):
            warn("No word is accepted or good enough. --min-score or --top writes guesses.")
    placement: Placement = "embed" if embed else "sidecar" if sidecar else "auto"
    with opened(library) as keyworded:
        try:
            results = keyworded.write(
                edits, placement=placement, dry_run=dry_run, keep_mtime=keep_mtime
            )
        except KeyboardInterrupt:
            if not dry_run:
                warn("Some photos may have been written. Run it again to finish.")
            raise
    if not results:
        raise TagkinError(f"Found no photos in {suggestions or ', '.join(photos or ())}.")
    print_changes(results, "Would change" if dry_run else "Changed")
