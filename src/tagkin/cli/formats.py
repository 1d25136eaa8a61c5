"""Suggestions as a table, as JSON Lines and as CSV."""

import csv
import io
import json
import os
from collections.abc import Callable

from rich.cells import cell_len

from tagkin.cli.console import printable, say
from tagkin.library import Suggestion, Suggestions
from tagkin.textfiles import as_text


def print_table(result: Suggestions, explain: bool, first: bool) -> None:
    say(*[""] * (not first), result.photo.name)
    if (caption := result.caption) and caption.title:
        say(f"  Title: {caption.title}", f"  Description: {caption.description}")
    if caption and caption.keywords:
        say(f"  Proposed: {', '.join(caption.keywords)}")
    width = max((cell_len(entry.keyword) for entry in result.keywords), default=0)
    for entry in result.keywords:
        line = f"  {'   ✓' if entry.accepted else f'{entry.score:4.2f}'}  {entry.keyword}"
        if explain:
            line += " " * (width - cell_len(entry.keyword)) + f"  {_parts(entry)}"
            if voters := result.voters(entry.keyword):
                names = ", ".join(os.path.basename(voter.file) for voter in voters[:3])
                line += f"  from {names}" + (f" and {len(voters) - 3} more" * (len(voters) > 3))
        say(line.rstrip())
    if explain and result.withheld:
        say("  Withheld:")
        for word in result.withheld:
            say(f"        {word.keyword}: {word.why}")
    if explain and result.neighbours:
        say("  Nearest photos:")
        for neighbour in result.neighbours[:5]:
            say(f"  {neighbour.similarity:4.2f}  {neighbour.file}: {', '.join(neighbour.keywords)}")


def print_jsonl(result: Suggestions, explain: bool, first: bool) -> None:
    say(json.dumps(result.as_dict(explain)))


def print_csv(result: Suggestions, explain: bool, first: bool) -> None:
    """A row a keyword, which sorts and filters well in a spreadsheet."""
    writer = csv.writer(text := io.StringIO())
    caption = result.caption
    texts = {"title": caption.title, "description": caption.description} if caption else {}
    if first:
        further = [
            *["parts", "neighbours", "withheld"] * explain,
            *(f"drafted {name}" for name in texts),
        ]
        writer.writerow(["file", "keyword", "score", "accepted", *further])
    withheld = "; ".join(f"{word.keyword}: {word.why}" for word in result.withheld if explain)
    for entry in result.keywords:
        row = [_cell(result.photo.name), _cell(entry.keyword), f"{entry.score:.4f}"]
        row.append(str(entry.accepted).lower())
        if explain:
            voters = "; ".join(voter.file for voter in result.voters(entry.keyword)[:5])
            row += [_parts(entry), _cell(voters), _cell(withheld)]
        writer.writerow([*row, *map(_cell, texts.values())])
    for line in text.getvalue().splitlines():
        say(line)


def _parts(entry: Suggestion) -> str:
    return "  ".join(f"{name} {part:+.2f}" for name, part in entry.parts.items())


def _cell(text: str) -> str:
    return as_text(printable(text))


PRINTERS: dict[str, Callable[[Suggestions, bool, bool], None]] = {
    "table": print_table,
    "jsonl": print_jsonl,
    "csv": print_csv,
}
