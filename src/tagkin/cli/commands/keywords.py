"""The command that lists and mends the library's keywords."""

from __future__ import annotations

import json
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from tagkin.cli.commands.write import print_changes
from tagkin.cli.common import (
    DryRunOption,
    KeepMtimeOption,
    LibraryOption,
    argument,
    flag,
    opened,
    option,
)
from tagkin.cli.console import counted, name_failures, say, warn
from tagkin.errors import TagkinError

if TYPE_CHECKING:
    from tagkin.library import KeywordCount, Library

_CHANGING = {"--dry-run", "--keep-mtime", "--public"}
_TAKES = {
    "list": {"-n", "--private", "--format", "--output"},
    "rename": _CHANGING,
    "merge": {*_CHANGING, "--into", "--proposed", "--private", "--format"},
    "move": {*_CHANGING, "--under", "--top"},
}


def keywords(
    action: Annotated[
        Literal["list", "rename", "merge", "move"],
        argument("ACTION", "list, rename, merge or move."),
    ] = "list",
    words: Annotated[list[str] | None, argument("WORD", "A keyword; A|B is a hierarchy.")] = None,
    into: Annotated[str | None, option("WORD", "merge: the keyword that stays.")] = None,
    proposed: Annotated[bool, flag("--proposed", "merge: make all the proposed merges.")] = False,
    under: Annotated[str | None, option("WORD", "move: the new parent.")] = None,
    top: Annotated[bool, flag("--top", "move: out of any parent.")] = False,
    dry_run: DryRunOption = False,
    keep_mtime: KeepMtimeOption = False,
    public: Annotated[bool, flag("--public", "Let a private keyword stop being so.")] = False,
    private: Annotated[bool, flag("--private", "List private keywords too.")] = False,
    n: Annotated[
        int | None, typer.Option("-n", metavar="N", min=1, help="Only the N commonest.")
    ] = None,
    format: Annotated[
        Literal["table", "jsonl", "lightroom"],
        typer.Option(help="lightroom is a keyword list that Lightroom imports."),
    ] = "table",
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="FILE.txt", help="Save a Lightroom keyword list."),
    ] = None,
    library: LibraryOption = None,
) -> None:
    """List the library's keywords, or rename, merge and move them everywhere.

    A change reaches the library and the photos' files, and `tagkin undo` takes it back.
    With no words, merge proposes merges of variants and typing mistakes.

    Example: tagkin keywords list -n 50
    Example: tagkin keywords rename Cadiz Cádiz --dry-run
    Example: tagkin keywords merge
    Example: tagkin keywords merge ocan oceans --into ocean
    Example: tagkin keywords move dog cat --under Animals
    Example: tagkin keywords list -o lightroom.txt
    """
    given = {"--into": into, "--proposed": proposed, "--under": under, "--top": top, "-n": n}
    given |= {"--dry-run": dry_run, "--keep-mtime": keep_mtime, "--public": public}
    given |= {"--private": private, "--format": format != "table", "--output": bool(output)}
    for name in (name for name, value in given.items() if value and name not in _TAKES[action]):
        raise TagkinError(f"`keywords {action}` does not take {name}.")
    words = words or []
    changes = _changes(action, words, into, proposed, under, top)
    with opened(library) as photos:
        if action == "list":
            return _list(photos, " ".join(words), n, private, format, output)
        if not (changes or proposed):
            return _propose(photos, private, format == "jsonl")
        changes = changes or dict(merge.change for merge in photos.proposed_merges(private=private))
        if not changes:
            return warn("No merge is proposed.")
        try:
            results = photos.rename_keywords(
                changes, action, dry_run=dry_run, keep_mtime=keep_mtime, public=public
            )
        except KeyboardInterrupt:
            if not dry_run:
                warn("Some photos may have changed. Run it again to finish, or `tagkin undo`.")
            raise
    return print_changes(results, "Would change" if dry_run else "Changed")


def _changes(
    action: str, words: list[str], into: str | None, proposed: bool, under: str | None, top: bool
) -> dict[str, str]:
    if action == "rename":
        if len(words) != 2:
            raise TagkinError(
                'Give the old name and the new: keywords rename "old twon" "old town"'
            )
        return {words[0]: words[1]}
    if action == "move" and (not words or bool(under) == top):
        raise TagkinError("Name the keywords to move, and give either --under PARENT or --top.")
    if action == "merge" and (bool(words) != bool(into) or (proposed and words)):
        raise TagkinError("Name the keywords to merge and give --into WORD, or give neither.")
    return dict.fromkeys(words, into or under or "")


def _list(
    library: Library, words: str, n: int | None, private: bool, format: str, output: Path | None
) -> None:
    from tagkin.atomic_write import atomic_write
    from tagkin.library import lightroom_list

    found = library.keywords(words, n=n, private=private)
    if output and (format == "jsonl" or output.suffix.lower() != ".txt"):
        raise TagkinError("-o saves a keyword list for Lightroom, whose name has to end in .txt.")
    if not found:
        wanted = f" with {words!r}" if words else ""
        return warn(f"Found no keywords{wanted} in the library in {library.path}.")
    if output or format == "lightroom":
        text, left_out = lightroom_list(found)
        name_failures(left_out)
        if not output:
            return say(*text.splitlines())
        with atomic_write(output) as temporary:
            temporary.write_text(text, "utf-8", "replace")
        return say(f"Wrote {counted(text.count(chr(10)), 'line')} to {output}.")
    return say(*map(_json if format == "jsonl" else _row, found))


def _row(entry: KeywordCount) -> str:
    notes = [f"{entry.guesses:,} more guessed"] if entry.guesses else []
    if entry.withheld:
        from tagkin.privacy import EXPLANATIONS

        notes.append(EXPLANATIONS[entry.withheld])
    return f"{entry.photos:7,}  {entry.keyword}" + f"  ({'; '.join(notes)})" * bool(notes)


def _json(entry: KeywordCount) -> str:
    return json.dumps({"keyword": entry.path[-1], **vars(entry)})


def _propose(library: Library, private: bool, as_json: bool) -> None:
    merges = library.proposed_merges(private=private)
    for merge in merges:
        old, new = merge.keyword, merge.into
        if as_json:
            fields = {"keyword": old.keyword, "photos": old.photos, "into": new.keyword}
            say(json.dumps(fields | {"reason": merge.reason}))
        else:
            say(f"{old.keyword} ({old.photos:,}) -> {new.keyword} ({new.photos:,})  {merge.reason}")
    if not merges:
        return warn("No merge is proposed.")
    one = f"{shlex.quote(merges[0].keyword.keyword)} --into {shlex.quote(merges[0].into.keyword)}"
    return warn(f"Nothing has changed. Make one with `merge {one}`, or all with --proposed.")
