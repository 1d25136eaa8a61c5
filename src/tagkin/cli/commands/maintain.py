"""The commands that look after a library."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from tagkin.cli.common import LibraryOption, argument, flag, opened, option
from tagkin.cli.console import counted, finish, name_failures, say, warn
from tagkin.errors import TagkinError

if TYPE_CHECKING:
    from tagkin.library import JobReport


def remove(
    locations: Annotated[
        list[str] | None, argument("PHOTO", "Photos, folders or manifests.")
    ] = None,
    missing: Annotated[
        bool,
        flag("--missing", "Only those whose files are gone. If any have moved, relocate first."),
    ] = False,
    lists: Annotated[
        bool, flag("--lists", "Keyword lists instead: those of the files named, else all.")
    ] = False,
    library: LibraryOption = None,
) -> None:
    """Take photos out of the library. Their files stay as they are.

    Example: tagkin remove --missing
    Example: tagkin remove --lists agency-keywords.csv
    """
    if lists and missing:
        raise TagkinError("Keyword lists have no files to be missing. Give --lists or --missing.")
    with opened(library) as photos:
        if lists:
            removed = counted(photos.remove_lists(*locations or ()), "keyword list")
        else:
            removed = counted(photos.remove(*locations or (), missing=missing), "photo")
    say(f"Removed {removed} from the library.")


def relocate(
    old: Annotated[str, argument("OLD", "Where the folder or photo was.")],
    new: Annotated[str, argument("NEW", "Where it is now.")],
    library: LibraryOption = None,
) -> None:
    """Follow photos that you have moved. They keep everything, and are not encoded again.

    Example: tagkin relocate ~/Pictures/2019 /mnt/archive/2019
    Example: tagkin relocate D:/Photos /Volumes/Archive/Photos
    """
    with opened(library, may_be_new=False) as photos:
        report = photos.relocate(old, new)
    _name_failed(report)
    done = report.moved + report.merged
    merged = f", {report.merged:,} of them joined with their copies there" if report.merged else ""
    say(f"Relocated {counted(done, 'photo')}{merged}.")
    if report.pending:
        say("Past writes and unsaved reviews have followed.")
    finish(done + report.pending, report.failed)


def check(
    library: LibraryOption = None,
    encoder: Annotated[
        str | None, option("NAME", "The library's encoder, if damage has taken its name.")
    ] = None,
) -> None:
    """Look for damage in the library, and repair it. A sound library stays as it is.

    Example: tagkin check
    """
    with opened(library, encoder, may_be_new=False) as photos:
        report = photos.check()
    for damage in report.found:
        say(f"Found: {damage}")
    _name_failed(report)
    if report.encoded:
        say(f"Encoded {counted(report.encoded, 'photo')} again.")
    if report.tidied:
        say(f"Deleted {counted(report.tidied, 'leftover file')}.")
    verdict = "all repaired" if report.found else "no damage"
    if report.failed:
        verdict = f"{counted(report.failed, 'fault')} could not be repaired"
    say(f"Checked {counted(report.photos, 'photo')}: {verdict}.")
    finish(1, report.failed)


def dump(
    file: Annotated[Path, argument("FILE", "Ends in .jsonl or .parquet.")],
    library: LibraryOption = None,
) -> None:
    """Back the library up to one file, which `tagkin add` reads back whole.

    Example: tagkin dump backup.parquet
    Example: tagkin add backup.parquet --library restored
    """
    with opened(library, may_be_new=False) as photos:
        report = photos.dump(file)
    _name_failed(report)
    lists = f" and {counted(report.keyword_lists, 'keyword list')}" if report.keyword_lists else ""
    say(f"Dumped {counted(report.photos, 'photo')}{lists} to {file}.")
    finish(1, report.failed)


def reencode(
    encoder: Annotated[str, option("NAME", "siglip2, classic, a hub id or a folder.")],
    anyway: Annotated[
        bool,
        flag("--anyway", "Switch even if some files cannot be read. They keep their keywords."),
    ] = False,
    library: LibraryOption = None,
) -> None:
    """Change the library's encoder. It stays usable meanwhile, and a second run carries on.

    Example: tagkin reencode --encoder siglip2
    """
    with opened(library, may_be_new=False) as photos:
        report = photos.reencode(encoder, anyway=anyway)
        name = photos.encoder.name
    _name_failed(report)
    if not report.switched:
        raise TagkinError(
            f"{counted(report.failed, 'photo')} could not be encoded, so the library still uses "
            f"{name}. Plug in, relocate or remove them and run this again, or add --anyway."
        )
    say(f"Encoded {counted(report.encoded, 'photo')}. The library uses {name}.")
    if report.failed:
        say(f"Without a vector until `tagkin check` finds their files: {report.failed:,}.")
    finish(1, report.failed)


def _name_failed(report: JobReport) -> None:
    name_failures(report.failures)
    if unnamed := report.failed - len(report.failures):
        warn(f"... and {unnamed:,} more.")
