"""Acting on an audit's findings."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache, partial
from typing import Any, Literal, get_args

from tagkin.audit.findings import Finding
from tagkin.errors import TagkinError
from tagkin.ingest.identify import Identifier
from tagkin.metadata import Edit
from tagkin.progress import OnProgress
from tagkin.ranking.methods import Options
from tagkin.records import Failure, Fingerprint, Keyword, PathLike, levels
from tagkin.store import StoredPhoto
from tagkin.textfiles import is_file_name, read_lines
from tagkin.vocabulary import identity
from tagkin.workspace.workspace import Workspace
from tagkin.writeback.results import Batch
from tagkin.writeback.write import write

Verdict = Literal["accept", "dismiss", "reopen"]


def resolve(
    workspace: Workspace, findings: Iterable[Finding], verdict: Verdict, progress: OnProgress
) -> Batch:
    """Accepting is one write. The other verdicts change no file, and return only failures."""
    if verdict not in get_args(Verdict):
        raise TagkinError(f"A verdict is accept, dismiss or reopen, not {verdict!r}.")
    by_photo: dict[StoredPhoto, list[Finding]] = {}
    batch, failures = Batch(), []
    path_of = cache(partial(_path, workspace))
    for finding in findings:
        if verdict == "accept" and finding.kind == "missing" and not path_of(finding.keyword):
            cause = f"{finding.keyword!r} is not one of your public keywords now: audit again"
            failures.append(Failure(finding.file, cause))
        elif photo := _photo_of(workspace, finding):
            by_photo.setdefault(photo, []).append(finding)
        else:
            failures.append(Failure(finding.file, "the library does not have this photo"))
    if verdict == "accept":
        file_of = Identifier(workspace).file_of
        edits = [(file_of(p), _edit(workspace, p, found, path_of)) for p, found in by_photo.items()]
        batch = write(workspace, edits, progress)
    elif by_photo:
        with workspace.writing() as transaction:
            for photo, found in by_photo.items():
                if now := transaction.photo(photo.file):
                    transaction.put(_with_dismissed(now, found, verdict == "dismiss"))
    batch += failures
    return batch


def read_findings(path: PathLike) -> list[Finding]:
    """The lines of `tagkin audit --format jsonl`. `path` may be "-" for standard input."""

    def parse(fields: dict[str, Any]) -> Finding:
        file, keyword, kind = map(fields.get, ("file", "keyword", "kind"))
        named = is_file_name(file) and isinstance(keyword, str) and levels(keyword)
        if not named or kind not in ("missing", "doubtful"):
            raise ValueError('expected {"file": ..., "keyword": ..., "kind": "missing"}')
        fingerprint = Fingerprint.fromhex(str(fields.get("fingerprint") or ""))
        return Finding(str(file), str(keyword), 0, kind, fingerprint=fingerprint or None)

    return read_lines(os.fspath(path), parse, "make it with `tagkin audit --format jsonl`")


def _photo_of(workspace: Workspace, finding: Finding) -> StoredPhoto | None:
    """Since the audit, the photo may have been renamed, and another have taken its name."""
    named, wanted = workspace.photo(finding.file), finding.fingerprint
    if not wanted or (named and named.fingerprint and named.fingerprint.digest == wanted.digest):
        return named
    with workspace.store.reading() as reader:
        copies = reader.photos_with_fingerprint(wanted)
    return copies[0] if len(copies) == 1 else None


def _path(workspace: Workspace, keyword: str) -> tuple[str, ...]:
    """Where the library files the word. Since the audit it may have been renamed or hidden."""
    collection, allowed = workspace.collections.for_options(Options())
    lexicon = collection.lexicon
    word = lexicon.find(keyword)
    if word is None or not lexicon.counts[word] or lexicon.withheld[word]:
        return ()
    return allowed.policy.public_path(allowed.path(word))


def _edit(
    workspace: Workspace,
    photo: StoredPhoto,
    findings: list[Finding],
    path_of: Callable[[str], tuple[str, ...]],
) -> Edit:
    """A word is added where the library files it, and removed in all its spellings."""
    lexicon = workspace.collections.for_options(Options())[0].lexicon
    added = [Keyword(path_of(one.keyword)) for one in findings if one.kind == "missing"]
    wrong = {lexicon.key(finding.keyword) for finding in findings if finding.kind == "doubtful"}
    removed = [k.text for k in photo.metadata.keywords if lexicon.key(k.text) in wrong]
    return Edit(added, removed, fingerprint=photo.fingerprint)


def _with_dismissed(photo: StoredPhoto, findings: list[Finding], dismissed: bool) -> StoredPhoto:
    words = {identity(finding.keyword): finding.keyword for finding in findings}
    others = [word for word in photo.dismissed if identity(word) not in words]
    return replace(photo, dismissed=(*others, *(words.values() if dismissed else ())))
