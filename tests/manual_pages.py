"""The README and the pages under docs/, taken apart. A page goes by its file name."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = {page.name: page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*/*.md")))}
_FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def text(name):
    return PAGES[name].read_text("utf-8")


def blocks(name):
    """Each fenced block as its language and its text, with continued lines joined."""
    return [(kind, body.replace("\\\n", "")) for kind, body in _FENCE.findall(text(name))]


def spans(markdown):
    """What stands between backticks in prose and tables."""
    found = re.findall("`([^`]+)`", _FENCE.sub("", markdown))
    return [" ".join(span.replace(r"\|", "|").split()) for span in found]


def section(name, heading):
    return text(name).partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
