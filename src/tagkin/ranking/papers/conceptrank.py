"""ConceptRank (Budikova, Batko and Zezula), a random walk over WordNet: a reconstruction."""

from dataclasses import dataclass
from math import isfinite
from numbers import Real
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from tagkin.errors import TagkinError
from tagkin.ranking.collection import Neighbours
from tagkin.ranking.context import RankingContext, Scores
from tagkin.ranking.lexicon import Lexicon
from tagkin.ranking.options import CommonOptions, check_share, checked
from tagkin.ranking.papers.frequency import scores, visual_similarity
from tagkin.records import Floats, Ints
from tagkin.relations.wordnet import WordNet, open_wordnet
from tagkin.store.nearest import best

SEEDS = 200
_LEVELS = 2  # of hypernyms and holonyms above the seeds that join the walk
_CONVERGED = 1e-7
_MOST_STEPS = 2000


class Links(NamedTuple):
    """How much each kind of edge weighs in ConceptRank's walk."""

    hypernym: float = 1.0
    hyponym: float = 1.0
    holonym: float = 1.0
    meronym: float = 1.0
    cooccurrence: float = 1.0


def _check_restart(name: str, restart: object) -> None:
    check_share(name, restart)
    if not restart:
        raise TagkinError("restart must be above 0, or the walk forgets the photo.")


def _check_links(name: str, links: object) -> None:
    weights = links if isinstance(links, tuple | list) else ()
    if len(weights) != len(Links._fields) or not all(
        isinstance(weight, Real) and isfinite(weight) and float(weight) >= 0 for weight in weights
    ):
        kinds = ", ".join(Links._fields)
        raise TagkinError(f"{name} must be five weights of 0 or more ({kinds}), not {links!r}.")


@dataclass(frozen=True, kw_only=True)
class ConceptRankOptions(CommonOptions):
    restart: float = checked(0.85, _check_restart)
    links: tuple[float, ...] = checked(Links(), _check_links)
    wordnet: str | Path | None = None  # a folder with WordNet's database files


def conceptrank(context: RankingContext, neighbours: Neighbours) -> Scores:
    lexicon, options = context.collection.lexicon, context.options.part(ConceptRankOptions)
    wordnet = open_wordnet(options.wordnet)
    frequency = visual_similarity(neighbours) @ neighbours.words
    words = neighbours.carried()
    words = words[frequency[words] > 0]
    if not len(words):
        return Scores(words, frequency[words], {})
    frequency = frequency[words] / frequency[words].sum()

    synsets, senses = _senses(wordnet, lexicon, words)
    strength = frequency @ senses
    chosen = best(strength, SEEDS)
    seeds, senses = synsets[chosen], senses[:, chosen]
    nodes = _with_ancestors(wordnet, seeds)
    start = np.pad(strength[chosen], (0, len(nodes) - len(seeds)))

    links = Links(*options.links)
    edges = _wordnet_edges(wordnet, nodes, links)
    in_photos = (neighbours.words[:, words] @ senses).toarray()
    edges[: len(seeds), : len(seeds)] += links.cooccurrence * _cooccurrence(in_photos, senses)
    gain = walk(edges, start, options.restart) - options.restart * start

    # A seed hands what it gained to its words as they gave to it; an ancestor, to its own name.
    walked = np.zeros(len(lexicon))
    walked[words] = frequency * (senses @ (gain / np.maximum(start, 1e-30))[: len(seeds)])
    for synset, share in zip(nodes[len(seeds) :].tolist(), gain[len(seeds) :], strict=True):
        name = wordnet.name(synset)
        if wordnet.senses(name)[:1] == (synset,) and (word := lexicon.find(name)) is not None:
            walked[word] += share
    given = np.zeros(len(lexicon))
    given[words] = options.restart * frequency
    found = np.flatnonzero(given + walked > 0)
    seed, gained = given[found].astype(np.float32), walked[found].astype(np.float32)
    return scores(found, seed + gained, {"seed": seed, "walk": gained})


def walk(edges: Floats, start: Floats, restart: float) -> Floats:
    """Iterate p = r p0 + (1 - r) M p. `edges[a, b]` leads from a to b; a dead end starts afresh."""
    leaving = edges.sum(axis=1, keepdims=True)
    moves = edges / np.where(leaving > 0, leaving, 1)
    moves[leaving[:, 0] == 0] = start / start.sum()
    chances = start
    for _ in range(_MOST_STEPS):
        chances, before = restart * start + (1 - restart) * (chances @ moves), chances
        if np.abs(chances - before).max() < _CONVERGED:
            break
    return chances


def _senses(wordnet: WordNet, lexicon: Lexicon, words: Ints) -> tuple[Ints, csr_array]:
    """Synsets, and words x synsets: each word's shares, falling as 1, 1/2, 1/3 and so on.

    A word that WordNet lacks gets a synset of its own, numbered past WordNet's.
    """
    listed = [wordnet.senses(lexicon.texts[w]) or (wordnet.size + w,) for w in words.tolist()]
    counts = [*map(len, listed)]
    starts = np.cumsum([0, *counts])
    synsets, columns = np.unique([s for senses in listed for s in senses], return_inverse=True)
    shares = 1 / (np.arange(starts[-1]) - np.repeat(starts[:-1], counts) + 1)
    shares /= np.repeat(np.add.reduceat(shares, starts[:-1]), counts)
    return synsets, csr_array((shares.astype(np.float32), columns, starts))


def _with_ancestors(wordnet: WordNet, seeds: Ints) -> Ints:
    nodes, level = seeds, seeds[seeds < wordnet.size]
    for _ in range(_LEVELS):
        above = np.union1d(wordnet.hypernyms[level].indices, wordnet.holonyms[level].indices)
        level = np.setdiff1d(above, nodes)
        nodes = np.concatenate([nodes, level])
    return nodes


def _wordnet_edges(wordnet: WordNet, nodes: Ints, links: Links) -> Floats:
    """Nodes x nodes. A link's weight is split among all the links of its kind that a synset has."""
    edges = np.zeros((len(nodes), len(nodes)), np.float32)
    real = np.flatnonzero(nodes < wordnet.size)
    synsets = nodes[real]
    for upwards, below, up, down in (
        (wordnet.hypernyms, wordnet.hyponym_counts, links.hypernym, links.hyponym),
        (wordnet.holonyms, wordnet.meronym_counts, links.holonym, links.meronym),
    ):
        rows = upwards[synsets]
        lower, upper = rows[:, synsets].nonzero()
        edges[real[lower], real[upper]] += up / np.diff(rows.indptr)[lower]
        edges[real[upper], real[lower]] += down / below[synsets[upper]]
    return edges


def _cooccurrence(in_photos: Floats, senses: csr_array) -> Floats:
    """Seeds x seeds: how the photos that show one are shared out among the others."""
    together: Floats = in_photos.T @ in_photos
    together[(senses.T @ senses).nonzero()] = 0  # the senses of one word are no evidence
    together /= np.maximum(together.sum(axis=1, keepdims=True), 1e-30)
    return together
