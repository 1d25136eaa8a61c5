"""The commands that change photos' files."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from tagkin.cli.common import (
    DryRunOption,
    KeepMtimeOption,
    LibraryOption,
    argument,
    flag,
    opened,
    option,
    with_piped,
    word_option,
)
from tagkin.cli.console import counted, finish, name_failures, say, warn
from tagkin.errors import TagkinError
from tagkin.records import Failure, Keyword, Origin, Record

if TYPE_CHECKING:
    from tagkin.library import Batch, Written
    from tagkin.metadata import Edit


def write(
    photos: Annotated[
        list[str] | None, argument("PHOTO", "Photos or folders; - reads names.")
    ] = None,
    keyword: Annotated[list[str] | None, word_option("Add this word; A|B is a hierarchy.")] = None,
    remove: Annotated[list[str] | None, word_option("Take this word out of every field.")] = None,
    whole_list: Annotated[
        bool, flag("--replace", "The given words become the whole list, in order.")
    ] = False,
    title: Annotated[str | None, option("TEXT", 'Set the title; "" clears it.')] = None,
    description: Annotated[str | None, option("TEXT", "Set the description.")] = None,
    suggestions: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="FILE",
            help="The accepted words and drafts of `suggest --format jsonl`; - is standard input.",
        ),
    ] = None,
    min_score: Annotated[
        float | None, option("0..1", "With --from: also words with this score, as guesses.")
    ] = None,
    top: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="With --from: also the first N, as guesses."),
    ] = None,
    embed: Annotated[bool, flag("--embed", "In the photo itself, or fail.")] = False,
    sidecar: Annotated[bool, flag("--sidecar", "Never in the photo itself.")] = False,
    keep_mtime: KeepMtimeOption = False,
    dry_run: DryRunOption = False,
    library: LibraryOption = None,
) -> None:
    """Save keywords in photos or their sidecars. `tagkin undo` takes them back.

    Example: tagkin write shoot/ --keyword beach --keyword "Places|Spain|Cádiz"
    Example: tagkin write a.jpg --remove snow --title "Low tide" --dry-run
    Example: tagkin write --from words.jsonl --min-score 0.8
    """
    from tagkin.library import Target, read_suggestions
    from tagkin.metadata import Edit, Placement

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
        edits = [(photo, edit) for photo in with_piped(photos)]
    else:
        if photos or keyword:
            raise TagkinError("--from names the photos and their words, so give no others.")
        if min_score is not None and not 0 <= min_score <= 1:
            raise TagkinError(f"--min-score must be from 0 to 1, not {min_score:g}.")
        chosen = read_suggestions(suggestions, min_score=min_score, top=top)
        # A photo for which nothing was chosen keeps its list, even with --replace.
        edits = [
            (photo, _drafted(replace(edit, add=words, replace=whole_list and bool(words)), photo))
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


def _drafted(edit: Edit, photo: Record | Failure) -> Edit:
    """With the photo's drafted texts, for the fields that the command line does not set."""
    if isinstance(photo, Failure) or not (drafts := photo.listed):
        return edit
    names = [name for name in drafts.guessed if getattr(edit, name) is None]
    return replace(edit, guessed=names, **{name: getattr(drafts, name) for name in names})


def confirm(
    photos: Annotated[list[str], argument("PHOTO", "Photos or folders; - reads names.")],
    keep_mtime: KeepMtimeOption = False,
    dry_run: DryRunOption = False,
    library: LibraryOption = None,
) -> None:
    """Make guessed keywords and drafted titles your own. `tagkin undo` takes it back.

    Example: tagkin confirm shoot/ --dry-run
    Example: tagkin confirm shoot/a.jpg shoot/b.jpg
    """
    named = with_piped(photos)
    with opened(library) as keyworded:
        results = keyworded.confirm_guesses(*named, dry_run=dry_run, keep_mtime=keep_mtime)
    if not results:
        raise TagkinError(f"Found no photos in {', '.join(photos)}.")
    print_changes(results, "Would change" if dry_run else "Changed")


def undo(
    give_up: Annotated[
        bool, flag("--give-up", "Drop the photos that fail, to reach earlier writes.")
    ] = False,
    library: LibraryOption = None,
) -> None:
    """Take back the latest write. Run it again for the one before.

    Example: tagkin undo
    """

    with opened(library) as photos:
        results = photos.undo(give_up=give_up)
    if not (results or results.notes):
        raise TagkinError("There is nothing to undo.")
    if not give_up and results.failures:
        warn("Photos that fail are kept for a later undo, until you --give-up.")
    print_changes(results, "Restored")


def print_changes(results: Batch, verb: str) -> None:
    """Print each change and a tally, and exit as the failures demand."""
    done, failures = results.written, results.failures
    changed = [result for result in done if result.changed or result.in_library]
    for result in changed:
        files = ", ".join(path.name for path in result.changed)
        say(f"{result.file} -> {files or 'the library'}")
        same = "the same keywords and texts, in other fields" if files else "its verdicts"
        for line in [*_lines(result)] or [same]:
            say(f"  {line}")
        if result.note:
            warn(f"{result.file}: {result.note}")
    for note in results.notes:
        say(note)
    name_failures(failures)
    others = {"unchanged": len(done) - len(changed), "failed": len(failures)}
    tally = "".join(f", {number:,} {name}" for name, number in others.items() if number)
    say(f"{verb} {counted(len(changed), 'photo')}{tally}.")
    finish(len(done), len(failures))


def _lines(result: Written) -> Iterator[str]:
    before, after = result.before, result.after
    old = [keyword.path for keyword in before.keywords]
    yield from (f"- {'|'.join(keyword.path)}" for keyword in result.removed)
    for keyword in result.added:
        yield f"+ {'|'.join(keyword.path)}{_mark(keyword, keyword.path in old)}"
    new = [keyword.path for keyword in after.keywords]
    if [path for path in new if path in old] != [path for path in old if path in new]:
        yield f"order: {', '.join(path[-1] for path in new)}"
    for name in ("title", "description"):
        was, text, is_guess = getattr(before, name), getattr(after, name), name in after.guessed
        if was != text:
            yield f"{name}: {was!r} -> {text!r}{' (guess)' * is_guess}"
        elif is_guess != (name in before.guessed):
            yield f"{name}: {text!r} ({'guess' if is_guess else 'confirmed'})"


def _mark(keyword: Keyword, was_there: bool) -> str:
    if keyword.private and not was_there:
        return " (private)"
    return " (guess)" if keyword.origin == Origin.GUESS else " (confirmed)" * was_there
