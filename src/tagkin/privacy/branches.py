"""What a keyword's place in its hierarchy says about it."""

from collections.abc import Sequence

from tagkin.vocabulary.builtin import builtin_by_key
from tagkin.vocabulary.keys import branch_key, list_key, listed

# The groups of built-in words that can describe someone. Daisy, Robin and Amber name them.
_DESCRIBING_GROUPS = {"people", "clothing", "activities", "work", "composition", "concepts"}


def why_branch_withholds(path: Sequence[str]) -> str | None:
    """Why a keyword at this path may not be suggested, judging by its ancestors."""
    *ancestors, _ = path
    keys = [branch_key(name) for name in ancestors]
    if not listed("branches", "private").isdisjoint(keys):
        return "private"
    for depth, key in enumerate(keys):
        if key in listed("branches", "people") or (
            depth == 0 and key in listed("branches", "people at the top")
        ):
            if not _describes_people(path[depth + 1 :]):
                return "person"
            break
    for reason in ("housekeeping", "camera", "award"):
        if keys[0] in listed("branches", reason) and not _is_pictured(path, reason):
            return reason
    for name, key in zip(ancestors, keys, strict=True):
        if is_marked(name) and _is_note_to_self(key):
            return "housekeeping"
    return None


def is_marked(name: str) -> bool:
    """Whether a name is set off as a heading or a note to self: `[Status]`, `_todo`, `~print`."""
    name = name.strip()
    return name.startswith(("_", "~")) or (name.startswith("[") and name.endswith("]"))


def _describes_people(names: Sequence[str]) -> bool:
    """Whether every level below a people branch is a general word, as in `Age|Adult`."""
    under_trait = False
    for key in map(list_key, names):
        word = builtin_by_key().get(key)
        if key in listed("branches", "traits"):
            under_trait = True
        elif word is None or not under_trait:
            general = key in listed("branches", "general words for people") or (
                word is not None and word.group in _DESCRIBING_GROUPS
            )
            if not general or key in listed("branches", "also names"):
                return False
    return True


def _is_pictured(path: Sequence[str], reason: str) -> bool:
    """`Equipment|tripod` and `Awards|trophy` file what a photo shows, not how it was made."""
    return reason != "housekeeping" and list_key(path[-1]) in builtin_by_key()


def _is_note_to_self(key: str) -> bool:
    """`[Status]` and `_todo` are. Most marked branches, such as `~5~ENTITIES`, file subjects."""
    lists = (("branches", "housekeeping"), ("branches", "when marked"), ("junk", "housekeeping"))
    return any(key in listed(*section) for section in lists)
