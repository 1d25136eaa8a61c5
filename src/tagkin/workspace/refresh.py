"""The work that follows a change of photos: the index, spellings, word vectors and the fit."""

from __future__ import annotations

from collections import Counter, defaultdict
from functools import partial

import numpy as np

from tagkin.gc_pause import gc_paused
from tagkin.privacy import PRIVATE_REASONS
from tagkin.progress import OnProgress, Progress
from tagkin.store import Reader, StoredKeyword
from tagkin.store.index.background import Indexer
from tagkin.store.nearest import commonest
from tagkin.store.store import REFRESHED
from tagkin.store.vectors import pack
from tagkin.vocabulary import pool_variants
from tagkin.workspace import lexicon_cache
from tagkin.workspace.purge import erase_removed
from tagkin.workspace.refit import refit
from tagkin.workspace.workspace import Workspace

INDEXED = "photos indexed"  # a unit of progress
MAX_ENCODED_WORDS = 10_000  # the commonest of a library's words; the rest rank without a text score

# A change of a few photos leaves work that takes seconds to a larger one, until it is long overdue.
SMALL_CHANGE = 500
_SLACK = 5
# A large vocabulary is pooled again once there has been a change for every so many of its keywords.
_KEYWORDS_A_CHANGE = 20


def refresh(workspace: Workspace, progress: OnProgress) -> None:
    """Do what is due, now or in the background. It picks up where an interrupted one left off."""
    workspace.scheduler.run(partial(_refresh, workspace), progress)


def _refresh(workspace: Workspace, progress: OnProgress) -> None:
    erase_removed(workspace)
    with workspace.store.reading() as reader:
        changes = reader.meta("changes", 0)
        pending = changes - reader.meta(REFRESHED, 0)
        slack = _SLACK if 0 < pending < SMALL_CHANGE else 1
        pooling = _is_pooling_due(reader, pending, slack)
    with Indexer(workspace.store) as indexer:
        indexer.update(slack)
        if pooling:
            _pool_words(workspace, changes)
        indexer.finish(lambda done: progress(Progress(INDEXED, done, None)))
    if workspace.encoder.reads_words and (pooling or (pending and slack == 1)):
        _encode_words(workspace, progress)
    refit(workspace, progress)
    if pending:
        with workspace.writing() as transaction:
            transaction.put_meta(REFRESHED, changes)


def _is_pooling_due(reader: Reader, pending: int, slack: int) -> bool:
    keywords = reader.keyword_count()
    if keywords <= lexicon_cache.MOST_KEYWORDS_UNSAVED:
        return pending > 0
    then = lexicon_cache.saved_at(reader)
    return (
        then is None or (reader.meta("changes", 0) - then) * _KEYWORDS_A_CHANGE >= keywords * slack
    )


@gc_paused()
def _pool_words(workspace: Workspace, changes: int) -> None:
    with workspace.store.reading() as reader:
        keywords = reader.keywords()
    spellings = _respellings(keywords)
    for keyword_id, spelling in spellings.items():
        keywords[keyword_id] = keywords[keyword_id]._replace(spelling=spelling)
    made = lexicon_cache.made_from(keywords)
    if spellings or made:
        with workspace.writing() as transaction:
            transaction.put_spellings(spellings)
            lexicon_cache.save(transaction, made, changes)


def _respellings(keywords: list[StoredKeyword]) -> dict[int, str]:
    """The keywords whose best spelling has changed. The user's own outrank borrowed ones."""
    texts = [entry.keyword.text for entry in keywords]
    counts: dict[str, int] = {}
    borrowed: Counter[str] = Counter()
    for entry, text in zip(keywords, texts, strict=True):
        if entry.photos and entry.withheld not in PRIVATE_REASONS:
            counts[text] = counts.get(text, 0) + entry.photos
            if entry.borrowed:
                borrowed[text] += entry.borrowed
    spelling_of = {text: best for text, best in pool_variants(counts).items() if best != text}
    pools = defaultdict(list)
    for text, spelling in spelling_of.items():
        pools[spelling].append(text)
    for spelling, others in pools.items():
        own = {text: counts[text] - borrowed[text] for text in sorted((spelling, *others))}
        if not own[spelling] and own[favourite := max(own, key=own.__getitem__)]:
            spelling_of.update(dict.fromkeys(own, favourite))
    wanted = zip(keywords, map(spelling_of.get, texts, texts), strict=True)
    return {entry.id: spelling for entry, spelling in wanted if spelling != entry.spelling}


def _encode_words(workspace: Workspace, progress: OnProgress) -> None:
    collection = workspace.collection()
    lexicon = collection.lexicon
    counts = np.where(lexicon.private, 0, lexicon.counts)
    texts = [
        lexicon.texts[word]
        for word in commonest(counts, MAX_ENCODED_WORDS)
        if not (lexicon.commonness[word] and workspace.words.is_shipped(lexicon.texts[word]))
    ]
    stored = collection.snapshot.derived("words")
    have = dict(zip(stored["texts"].tolist(), stored["vectors"], strict=True)) if stored else {}
    if have.keys() != set(texts):
        new = [text for text in texts if text not in have]
        packed = pack(workspace.words.encode(new, progress))
        have.update(zip(new, packed, strict=True))
        vectors = np.array([have[text] for text in texts], packed.dtype)
        with workspace.writing() as transaction:
            transaction.put_derived("words", {"texts": np.array(texts, str), "vectors": vectors})
