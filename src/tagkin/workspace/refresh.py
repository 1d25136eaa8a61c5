"""The work that follows a change of photos: the index, spellings, word vectors and the fit."""

from __future__ import annotations

from collections import Counter, defaultdict
from functools import partial

import numpy as np

from tagkin.collector import collector_paused
from tagkin.progress import OnProgress, Progress
from tagkin.store import Reader, Term
from tagkin.store.index.background import Indexer
from tagkin.store.nearest import commonest
from tagkin.store.vectors import pack
from tagkin.vocabulary import PRIVATE_REASONS, pool_variants
from tagkin.workspace import lexicon_cache
from tagkin.workspace.purge import erase_removed
from tagkin.workspace.refit import refit
from tagkin.workspace.workspace import Workspace

INDEXED = "photos indexed"  # a unit of progress
MAX_ENCODED_WORDS = 10_000  # the commonest of a library's words; the rest rank without a text score

# A change of a few photos leaves work that takes seconds to a larger one, until it is long overdue.
_SMALL_CHANGE = 500
_SLACK = 5
_TERMS_A_CHANGE = 20  # a large vocabulary is pooled again after one change for so many of its terms


def refresh(workspace: Workspace, progress: OnProgress) -> None:
    """Do what is due, now or in the background. It picks up where an interrupted one left off."""
    workspace.scheduler.run(partial(_refresh, workspace), progress)


def _refresh(workspace: Workspace, progress: OnProgress) -> None:
    erase_removed(workspace)
    with workspace.store.reading() as reader:
        changes = reader.meta("changes", 0)
        pending = changes - reader.meta("settled", 0)
        slack = _SLACK if 0 < pending < _SMALL_CHANGE else 1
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
            transaction.put_meta("settled", changes)


def _is_pooling_due(reader: Reader, pending: int, slack: int) -> bool:
    terms = reader.term_count()
    if terms <= lexicon_cache.MOST_TERMS_UNSAVED:
        return pending > 0
    then = lexicon_cache.saved_at(reader)
    return then is None or (reader.meta("changes", 0) - then) * _TERMS_A_CHANGE >= terms * slack


@collector_paused()
def _pool_words(workspace: Workspace, changes: int) -> None:
    with workspace.store.reading() as reader:
        terms = reader.terms()
    spellings = _respellings(terms)
    for term_id, spelling in spellings.items():
        terms[term_id] = terms[term_id]._replace(spelling=spelling)
    made = lexicon_cache.made_from(terms)
    if spellings or made:
        with workspace.writing() as transaction:
            transaction.put_spellings(spellings)
            lexicon_cache.save(transaction, made, changes)


def _respellings(terms: list[Term]) -> dict[int, str]:
    """The terms whose best spelling has changed. The user's own outrank borrowed ones."""
    texts = [term.keyword.text for term in terms]
    counts: dict[str, int] = {}
    borrowed: Counter[str] = Counter()
    for term, text in zip(terms, texts, strict=True):
        if term.photos and term.withheld not in PRIVATE_REASONS:
            counts[text] = counts.get(text, 0) + term.photos
            if term.borrowed:
                borrowed[text] += term.borrowed
    spelling_of = {text: best for text, best in pool_variants(counts).items() if best != text}
    pools = defaultdict(list)
    for text, spelling in spelling_of.items():
        pools[spelling].append(text)
    for spelling, others in pools.items():
        own = {text: counts[text] - borrowed[text] for text in sorted((spelling, *others))}
        if not own[spelling] and own[favourite := max(own, key=own.__getitem__)]:
            spelling_of.update(dict.fromkeys(own, favourite))
    wanted = zip(terms, map(spelling_of.get, texts, texts), strict=True)
    return {term.id: spelling for term, spelling in wanted if spelling != term.spelling}


def _encode_words(workspace: Workspace, progress: OnProgress) -> None:
    collection = workspace.collection()
    lexicon = collection.lexicon
    counts = np.where(lexicon.private, 0, lexicon.counts)
    wanted = (lexicon.texts[word] for word in commonest(counts, MAX_ENCODED_WORDS))
    texts = [text for text in wanted if not workspace.words.is_shipped(text)]
    stored = collection.snapshot.derived("words")
    have = dict(zip(stored["texts"].tolist(), stored["vectors"], strict=True)) if stored else {}
    if have.keys() != set(texts):
        new = [text for text in texts if text not in have]
        packed = pack(workspace.words.encode(new, progress))
        have.update(zip(new, packed, strict=True))
        vectors = np.array([have[text] for text in texts], packed.dtype)
        with workspace.writing() as transaction:
            transaction.put_derived("words", {"texts": np.array(texts, str), "vectors": vectors})
