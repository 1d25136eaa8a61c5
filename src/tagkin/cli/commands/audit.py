import json
from typing import Annotated

import typer

from tagkin.cli.commands.write import print_changes
from tagkin.cli.common import FormatOption, LibraryOption, flag, opened, option
from tagkin.cli.console import counted, finish, name_failures, say, warn
from tagkin.errors import TagkinError


def audit(
    missing: Annotated[bool, flag("--missing", "Words that photos probably lack.")] = False,
    doubtful: Annotated[bool, flag("--doubtful", "Keywords that are probably wrong.")] = False,
    keyword: Annotated[str | None, option("WORD", "Look at this keyword alone.")] = None,
    n: Annotated[int, typer.Option("-n", help="How many findings.")] = 100,
    format: FormatOption = "table",
    accept: Annotated[
        str | None, option("FILE", "Write these jsonl findings to the photos; - is standard input.")
    ] = None,
    dismiss: Annotated[str | None, option("FILE", "Never list these findings again.")] = None,
    reopen: Annotated[str | None, option("FILE", "List these dismissed findings again.")] = None,
    library: LibraryOption = None,
) -> None:
    """Find missing and wrong keywords in the library, the surest first.

    Example: tagkin audit --doubtful -n 20
    Example: tagkin audit --missing --keyword dog --format jsonl > dogs.jsonl
    Example: tagkin audit --accept dogs.jsonl
    """
    from tagkin.library import read_findings

    files = {"accept": accept, "dismiss": dismiss, "reopen": reopen}
    if missing + doubtful + sum(map(bool, files.values())) != 1:
        raise TagkinError("Give one of --missing, --doubtful, --accept, --dismiss and --reopen.")
    with opened(library, may_be_new=False) as photos:
        if missing or doubtful:
            findings = photos.audit("missing" if missing else "doubtful", n, keyword=keyword)
            for one in findings:
                row = f"{one.score:4.2f}  {'+' if missing else '-'} {one.keyword}  {one.file}"
                say(json.dumps(one.as_dict()) if format == "jsonl" else row)
            if not findings:
                warn(f"Found no {'missing' if missing else 'doubtful'} keywords.")
            return
        if keyword is not None:
            raise TagkinError("--keyword goes with --missing or --doubtful.")
        ((verdict, file),) = ((verdict, file) for verdict, file in files.items() if file)
        findings = read_findings(file)
        results = photos.resolve(findings, verdict)  # type: ignore[arg-type]
    if accept:
        print_changes(results, "Changed")
    else:
        name_failures(results.failures)
        done = len(findings) - len(results)
        say(f"{'Dismissed' if dismiss else 'Reopened'} {counted(done, 'finding')}.")
        finish(done, len(results))
