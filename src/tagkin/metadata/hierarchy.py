"""Keywords as paths, and the ways that programs spell them."""

from collections.abc import Iterable, Sequence

from tagkin.metadata.text import fold
from tagkin.records import MAX_KEYWORD_LENGTH, Keyword, levels

KeywordPath = tuple[str, ...]

LIGHTROOM_TREE = "lr:hierarchicalSubject"
TREE_FIELDS = {
    LIGHTROOM_TREE: "|",
    "mediapro:CatalogSets": "|",
    "expressionmedia:CatalogSets": "|",
    "acdsee:keywords": "|",
    "digiKam:TagsList": "/",
    "MicrosoftPhoto:LastKeywordXMP": "/",
}


def path_key(path: KeywordPath) -> KeywordPath:
    return tuple(map(fold, path))


def ancestors(paths: Iterable[KeywordPath]) -> set[str]:
    """Every level but the last of each path, folded."""
    return {fold(level) for path in paths for level in path[:-1]}


def split_slashes(texts: list[str], known: list[KeywordPath]) -> list[KeywordPath]:
    """A slash parts levels, except in a word that another field shows whole, such as AC/DC.
    A bar parts them here too."""
    endings = {path_key(levels("/".join(path), "/")): path for path in known}
    longest = min(max(map(len, endings), default=0), MAX_KEYWORD_LENGTH)
    paths = []
    for text in texts:
        path = levels(text.replace("|", "/"), "/")
        key = path_key(path)
        for start in range(max(len(path) - longest, 0), len(path)):
            if key[start:] in endings:
                path = path[:start] + endings[key[start:]]
                break
        paths.append(path)
    return paths


def merge_paths(paths: Iterable[KeywordPath]) -> list[KeywordPath]:
    """Each keyword once, where its last level first appears. A flat word gives way to a path."""
    by_leaf: dict[str, dict[KeywordPath, KeywordPath]] = {}
    for path in paths:
        key = path_key(path)
        by_leaf.setdefault(key[-1], {}).setdefault(key, path)
    return [
        path
        for group in by_leaf.values()
        for path in group.values()
        if len(path) > 1 or len(group) == 1
    ]


def merge_keywords(keywords: Sequence[Keyword]) -> list[Keyword]:
    """Like `merge_paths`. Of keywords with the same path, the first counts."""
    first = {keyword.path: keyword for keyword in reversed(keywords)}
    return [first[path] for path in merge_paths(keyword.path for keyword in keywords)]
