import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tagkin.cli.common import LibraryOption, argument, flag, opened, option, with_piped
from tagkin.cli.console import counted, finish, say, warn
from tagkin.errors import TagkinError

if TYPE_CHECKING:
    from tagkin.export import Export, Profile
    from tagkin.progress import OnProgress

_LABELS = {"note": "", "refused": "would be refused: ", "omitted": "left out: "}


def _agency_names() -> list[str]:
    from tagkin.export import profiles

    return [profile.name for profile in profiles()]


def export(
    photos: Annotated[
        list[str] | None, argument("PHOTO", "Photos, folders or a manifest; - reads names.")
    ] = None,
    agency: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="See --agencies. Or a profile's TOML file. Repeat it for several.",
            autocompletion=_agency_names,
        ),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="FILE.csv", help="The CSV to write.")
    ] = None,
    copies: Annotated[
        Path | None, option("DIR", "Make upload copies here, without names, faces or GPS.")
    ] = None,
    accepted: Annotated[
        Path | None,
        typer.Option("--from", metavar="FILE.jsonl", help="Add the words accepted in `suggest`."),
    ] = None,
    agencies: Annotated[bool, flag("--agencies", "List the agencies and their limits.")] = False,
    library: LibraryOption = None,
) -> None:
    """Make a stock agency's CSV and upload copies from saved or accepted keywords.

    Example: tagkin export shoot/ --agency adobe -o adobe.csv --copies upload/
    Example: tagkin export shoot/ --agency adobe --agency shutterstock -o stock.csv
    Example: tagkin export --agencies
    """
    from tagkin.export import find_profile, profiles
    from tagkin.library.uploads import check_csv_path

    if agencies:
        for profile in profiles():
            say(_summary(profile))
        return
    if not agency:
        raise TagkinError(f"Give --agency: {', '.join(profile.name for profile in profiles())}.")
    chosen = [*{profile.name: profile for profile in map(find_profile, agency)}.values()]
    if not ((photos := with_piped(photos)) or accepted):
        raise TagkinError("Name the photos to export, or give --from FILE.")
    _check_outputs(chosen, output, copies)
    if output:
        check_csv_path(output, [*(photos or ()), accepted or ""] if len(chosen) == 1 else ())
    places = [(output, copies)]
    if len(chosen) > 1:
        places = [
            (output and output.with_stem(f"{output.stem}-{p.name}"), copies and copies / p.name)
            for p in chosen
        ]
        for path in filter(None, (csv for csv, _ in places)):
            check_csv_path(path, [*(photos or ()), accepted or ""])

    written = failed = 0
    with opened(library) as keyworded:
        # All are read first, or one agency's copies could be taken for photos of the next.
        results = [keyworded.export(*photos or (), agency=p, accepted=accepted) for p in chosen]
        if not (results[0].entries or results[0].problems):
            raise TagkinError(f"Found no photos in {', '.join(photos or [str(accepted)])}.")
        for result, (csv, folder) in zip(results, places, strict=True):
            files, faults = _write(result, csv, folder, keyworded.progress)
            written, failed = written + files, failed + faults
    finish(written, failed)


def _write(
    result: "Export", output: Path | None, copies: Path | None, progress: "OnProgress"
) -> tuple[int, int]:
    """Returns how many files were written, and how many problems are worse than a note."""
    from tagkin.library.uploads import make_copies, save_csv, stale_parts

    profile = result.profile
    files = save_csv(result, output) if output else []
    copied = make_copies(result, copies, progress) if copies and result.entries else None
    problems = [*result.problems, *(copied.problems if copied else ())]
    for problem in problems:
        warn(f"{problem.file}: {_LABELS[problem.severity]}{problem.cause}")
    if files:
        rows = counted(len(result.entries), "photo")
        say(f"Wrote {rows} for {profile.title} to {', '.join(map(str, files))}.")
        for stale in stale_parts(result, files[0]):
            warn(f"{stale} is left from an earlier export.")
    elif output and profile.columns:
        warn(f"No photo could be exported, so {output} was not written.")
    if copied and copied.made:
        say(f"Copied {counted(len(copied.made), 'photo')} for upload to {copies}.")
    for caution in result.cautions(copied=bool(copies)):
        warn(caution)
    failed = sum(problem.severity != "note" for problem in problems)
    return len(files) + len(copied.made if copied else ()), failed


def _check_outputs(chosen: list["Profile"], output: Path | None, copies: Path | None) -> None:
    for profile in (profile for profile in chosen if not profile.columns):
        if not copies:
            raise TagkinError(
                f"{profile.title} takes no CSV and reads the files: give --copies DIR."
            )
        if output and len(chosen) == 1:
            warn(f"{profile.title} takes no CSV, so {output} is not written.")
    if not (output or copies):
        raise TagkinError("Give -o FILE.csv, --copies DIR or both.")
    if copies and os.path.isfile(copies):
        raise TagkinError(f"--copies needs a folder, and {copies} is a file.")


def _summary(profile: "Profile") -> str:
    facts = [f"{profile.min_keywords} to {profile.max_keywords or 'any number of'} keywords"]
    facts += ["no CSV"] * (not profile.columns) + ["unconfirmed"] * (not profile.confirmed)
    return f"{profile.name:<14}{profile.title:<24}{', '.join(facts)}"
