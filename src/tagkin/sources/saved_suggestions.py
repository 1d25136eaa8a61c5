"""The JSON Lines of `tagkin suggest`, read back as the keywords to write."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from tagkin.fingerprints import find_photos
from tagkin.records import Failure, Fingerprint, Keyword, Metadata, Origin, Record, levels
from tagkin.textfiles import fields_of, is_file_name, read_lines

_SHAPE = 'expected {"file": ..., "keywords": [{"keyword": ..., "accepted": true}, ...]}'


def read_suggestions(
    path: str | os.PathLike[str], *, min_score: float | None = None, top: int | None = None
) -> list[tuple[Record | Failure, list[Keyword]]]:
    """Each photo with its accepted keywords. `path` may be "-" for standard input.

    With `min_score` or `top`, the other keywords that reach the score and stand among the first
    `top` come too, as guesses, except for places. A drafted title and description are in the
    record's `listed`. One bad line refuses the whole file.

    A photo that has been renamed since comes with its new name. One whose name another picture has
    taken, and that is not found, is a failure.
    """

    def parse(fields: dict[str, Any]) -> tuple[Record, Fingerprint, list[Keyword]]:
        record = _record(fields, Path(path).parent)
        return record, fingerprint_of(fields), _keywords(fields, min_score, top)

    rows = read_lines(os.fspath(path), parse, "make it with `tagkin suggest --format jsonl`")
    photos = followed([row[:2] for row in rows])
    return [(photo, row[2]) for photo, row in zip(photos, rows, strict=True)]


def followed(rows: Sequence[tuple[Record, Fingerprint]]) -> list[Record | Failure]:
    """Each photo under the name that its picture has now. An empty fingerprint goes by name."""
    known = {n: (os.path.abspath(row[0].file), row[1]) for n, row in enumerate(rows) if row[1]}
    files = find_photos(known)
    photos: list[Record | Failure] = [record for record, _ in rows]
    for n, (file, _) in known.items():
        if files.get(n, file) != file:
            photos[n] = replace(rows[n][0], file=files[n], name=files[n])
        elif n not in files and os.path.exists(file):
            cause = "another picture has this name now, and the one that was meant is not found"
            photos[n] = Failure(rows[n][0].name, cause)
    return photos


def fingerprint_of(fields: dict[str, Any]) -> Fingerprint:
    try:
        return Fingerprint.fromhex(fields.get("fingerprint") or "")
    except (TypeError, ValueError):
        raise ValueError('"fingerprint" is not as tagkin wrote it') from None


def _record(fields: dict[str, Any], folder: Path) -> Record:
    file = fields.get("location") or fields.get("file")
    if not isinstance(file, str) or not file:
        raise ValueError(_SHAPE)
    if not is_file_name(file):
        raise ValueError("no file can have this name")
    name = str(fields.get("file") or file)
    texts = {key: fields[key] for key in ("title", "description") if fields.get(key) is not None}
    if not all(isinstance(text, str) for text in texts.values()):
        raise ValueError('"title" and "description" must be texts')
    drafted = Metadata(guessed=tuple(texts), **texts) if any(texts.values()) else None
    return Record(file if os.path.lexists(file) else str(folder / file), name, listed=drafted)


def _keywords(fields: dict[str, Any], min_score: float | None, top: int | None) -> list[Keyword]:
    if not isinstance(entries := fields.get("keywords"), list):
        raise ValueError(_SHAPE)
    keywords = []
    for rank, given in enumerate(entries):
        entry = {"keyword": given, "accepted": True} if isinstance(given, str) else fields_of(given)
        word, path = entry.get("keyword"), entry.get("path") or []
        accepted, score = entry.get("accepted", False), entry.get("score", 0)
        if not (isinstance(path, list) and all(isinstance(text, str) for text in (word, *path))):
            raise ValueError(_SHAPE)
        if not isinstance(accepted, bool) or not isinstance(score, int | float):
            raise ValueError('"accepted" must be true or false, and "score" a number')
        asked = min_score is not None or top is not None
        good = (min_score is None or score >= min_score) and (top is None or rank < top)
        good = good and not entry.get("place")  # one can give away a home
        # A blank is no choice: with --replace it would stand for an empty list.
        if levels(str(word)) and (accepted or (asked and good)):
            keywords.append(
                Keyword((*path[:-1], str(word)), Origin.TICK if accepted else Origin.GUESS)
            )
    return keywords
