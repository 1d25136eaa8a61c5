"""The README and the pages under docs/, taken apart."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
_FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def text(name):
    return next(page for page in PAGES if page.name == name).read_text("utf-8")


def blocks(name):
    """Each fenced block as its language and its text, with continued lines joined."""
    return [(kind, body.replace("\\\n", "")) for kind, body in _FENCE.findall(text(name))]


def spans(markdown):
    """What stands between backticks in prose and tables."""
    found = re.findall("`([^`]+)`", _FENCE.sub("", markdown))
    return [" ".join(span.replace(r"\|", "|").split()) for span in found]


def section(name, heading):
    return text(name).partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
