"""One search from top to bottom: the photos that match, in order, and what is said of each."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from tagkin.errors import TagkinError
from tagkin.ingest.identify import Identifier
from tagkin.privacy import PRIVATE_REASONS
from tagkin.query.search.index import SearchIndex, search_index
from tagkin.query.search.looks import Looks
from tagkin.query.search.matching import FILTERS, Matcher, wanted_looks
from tagkin.query.search.syntax import Words, parse
from tagkin.ranking.methods import Options
from tagkin.records import Flags, Floats, Ints, Origin
from tagkin.store.nearest import best
from tagkin.store.vectors import unit
from tagkin.workspace.workspace import Workspace


@dataclass(frozen=True)
class Match:
    file: str
    score: float
    keywords: tuple[str, ...]  # less the private ones
    guesses: tuple[str, ...] = ()  # likewise
    title: str = ""  # with a mask for each private name
    by_looks: bool = False  # nothing that is written of it would have matched
    id: int = field(default=-1, compare=False, repr=False)  # in the library
    fingerprint: str = field(default="", compare=False, repr=False)  # to know it after a rename


class Matches(list[Match]):
    """The best photos of a search, in order."""

    total = 0  # how many match in all
    is_exact = True  # otherwise there may be more: a large library's looks were not all compared


def search(
    workspace: Workspace,
    query: str,
    like: Floats | None,
    n: int | None,
    cutoff: float | None,
    exact: bool,
    public: bool,
) -> Matches:
    """The arguments are those of `Library.search`, with `like` as a vector."""
    if n is not None:
        Options(n=n)
    if cutoff is not None and not 0 <= cutoff <= 1:
        raise TagkinError(f"The cut-off must be from 0 to 1, not {cutoff:g}.")
    collection, policy = workspace.collection(), workspace.policy()
    index = search_index(collection, workspace.store)
    matcher = Matcher(index, policy.allowing(()) if public else None)
    tree = parse(query, FILTERS.keys() - {""}, matcher.finds)
    wanted = [*wanted_looks(tree)]
    for part in wanted if not collection.encode_words else ():
        if not isinstance(part, Words):
            raise part.mistake(
                f"needs an encoder that reads words, unlike {workspace.encoder.name}"
            )
    looks = Looks(collection, policy, cutoff, n)
    found = written = matcher.photos(tree, index.present, None)

    vector, terms = like, [t for w in wanted if isinstance(w, Words) for t in matcher.terms(w.text)]
    if wanted and not exact and collection.encode_words and index.present.any():
        if n and np.count_nonzero(written) >= n and looks.are_many(index.present):
            looks.is_complete = False  # what is found by looks would come after these
        else:
            found = matcher.photos(tree, index.present, looks)
        if like is None and found.any():
            texts = (part.text if isinstance(part, Words) else part.value for part in wanted)
            vector = unit(np.sum([*map(looks.vector, texts)], axis=0))
    elif cutoff == 0 and terms:  # with no looks to go by, any one of the words will do
        found = matcher.photos(tree, index.present, looks) & (_halves(matcher, terms) > 0)

    if vector is None and not terms:
        ids = _latest(index, found, n)
        scores = np.ones(len(ids), np.float32)
    else:
        ids, scores = _ranked(matcher, looks, found, terms if like is None else [], vector, n)
    if like is not None and cutoff:
        ids, scores = ids[scores >= cutoff], scores[scores >= cutoff]
        found, looks.is_complete = index.flags(ids), len(ids) != n
    matches = _matches(workspace, ids, scores, written)
    matches.total, matches.is_exact = int(np.count_nonzero(found)), looks.is_complete
    return matches


def _halves(matcher: Matcher, terms: list[str]) -> np.ndarray:
    """Twice the number of terms that each photo has. A guess counts half."""
    halves = np.zeros(len(matcher.index.present), np.uint16)
    for term in terms:
        halves += matcher.written(term)
        halves += matcher.written(term) | matcher.guessed(term)
    return halves


def _latest(index: SearchIndex, found: Flags, n: int | None) -> Ints:
    """Those without a date come last, in the order in which they were added."""
    ids = np.flatnonzero(found)
    taken = index.numbers("taken")[ids]
    undated = np.isnan(taken)
    dated = ids[~undated][best(taken[~undated], n or len(ids))]
    return np.concatenate([dated, ids[undated][:n]])[:n]


def _ranked(
    matcher: Matcher,
    looks: Looks,
    found: Flags,
    terms: list[str],
    vector: Floats | None,
    n: int | None,
) -> tuple[Ints, Floats]:
    """Photos with more of the terms come first, and among them those most like `vector`."""
    index, snapshot = matcher.index, matcher.index.collection.snapshot
    halves, left = _halves(matcher, terms), n or len(found)
    ids, scores = [np.empty(0, np.int64)], [np.empty(0, np.float32)]
    while left > 0 and found.any():
        most = (halves * found).max()
        tier = found & (halves == most)
        if vector is None:
            some = _latest(index, tier, left)
            cosines = np.zeros(len(some), np.float32)
        elif n and (looks.are_many(tier) or not terms):
            some, cosines = snapshot.nearest_among(tier, vector, left)
        else:
            cosines = snapshot.cosines(some := np.flatnonzero(tier), vector)
            order = best(cosines, left)
            some, cosines = some[order], cosines[order]
        ids.append(some)
        scores.append(cosines + np.float32(most / max(2 * len(terms), 1)))
        found, left = found & ~tier, left - len(some)
    order = np.argsort(-np.concatenate(scores), kind="stable")
    return np.concatenate(ids)[order], np.concatenate(scores)[order]


def _matches(workspace: Workspace, ids: Ints, scores: Floats, written: Flags) -> Matches:
    photos = workspace.store.photos_by_id(ids.tolist())
    matches, policy, identifier = Matches(), workspace.policy(), Identifier(workspace)
    for photo_id, score in zip(ids.tolist(), scores.tolist(), strict=True):
        if photo := photos.get(photo_id):
            known, reasons = photo.metadata, policy.screen(photo.metadata)
            shown = [k for k in known.keywords if reasons.get(k) not in PRIVATE_REASONS]
            sure = dict.fromkeys(k.text for k in shown if k.origin != Origin.GUESS)
            guesses = dict.fromkeys(k.text for k in shown if k.text not in sure)
            said = (*sure,), (*guesses,), policy.masked(known.title, known), not written[photo_id]
            picture = (photo.fingerprint or b"").hex()
            matches.append(Match(identifier.file_of(photo), score, *said, photo.id, picture))
    return matches
