"""What a write or an undo changed, photo by photo."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from tagkin.cli.console import counted, finish, name_failures, say, warn
from tagkin.records import Failure, Keyword, Origin

if TYPE_CHECKING:
    from tagkin.writeback.results import Written


def print_changes(results: Sequence[Written | Failure], verb: str) -> None:
    """Print each change and a tally, and exit as the failures demand."""
    failures = [result for result in results if isinstance(result, Failure)]
    done = [result for result in results if not isinstance(result, Failure)]
    changed = [result for result in done if result.changed]
    for result in changed:
        say(f"{result.file} -> {', '.join(path.name for path in result.changed)}")
        for line in [*_lines(result)] or ["the same keywords and texts, in other fields"]:
            say(f"  {line}")
        if result.note:
            warn(f"{result.file}: {result.note}")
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
        if getattr(before, name) != getattr(after, name):
            yield f"{name}: {getattr(before, name)!r} -> {getattr(after, name)!r}"


def _mark(keyword: Keyword, was_there: bool) -> str:
    return " (guess)" if keyword.origin == Origin.GUESS else " (confirmed)" * was_there
