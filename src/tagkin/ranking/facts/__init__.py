"""What is known about a photo apart from what the model sees in it, and how that moves scores.

To add a source, write a function that yields `Fact`s and list it in `SOURCES`.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from tagkin.ranking.cache import cached
from tagkin.ranking.context import Fact, RankingContext, Scores
from tagkin.ranking.facts.captions import from_captions
from tagkin.ranking.facts.gear import from_gear
from tagkin.ranking.facts.pixels import from_pixels
from tagkin.ranking.facts.places import from_gps
from tagkin.ranking.facts.trips import from_nearby, from_trip
from tagkin.ranking.matrices import log_odds_of
from tagkin.records import Floats

SOURCES: tuple[Callable[[RankingContext], Iterable[Fact]], ...] = (
    from_pixels,
    from_gps,
    from_gear,
    from_trip,
    from_nearby,
    from_captions,
)


def with_facts(context: RankingContext, scores: Scores) -> Scores:
    """The scores once each word's strongest fact has had its say. `scores.words` must ascend."""
    if context.options.raw or not (
        facts := _strongest(context, context.options.vocabulary == "open")
    ):
        return scores
    numbered = {fact.word: fact for fact in facts.values() if fact.word is not None}
    raised = np.array([word for word, fact in numbered.items() if fact.effect != "at most"], int)
    new = np.setdiff1d(raised, scores.words)
    kept = ~np.isin(scores.words, [word for word, fact in numbered.items() if fact.rules_out])
    at = np.searchsorted(scores.words[kept], new)

    def widened(values: Floats) -> Floats:
        return np.insert(values[kept], at, 0)

    words, before = np.insert(scores.words[kept], at, new), widened(scores.score)
    parts = {name: widened(part) for name, part in scores.parts.items()}
    (positions,) = np.nonzero(np.isin(words, [*numbered]))
    found, after = [numbered[word] for word in words[positions].tolist()], before.copy()
    after[positions] = [*map(Fact.applied_to, found, before[positions].tolist())]
    changes = log_odds_of(after[positions])
    changes -= log_odds_of(before[positions]) * ~np.isin(words[positions], new)
    for position, fact, change in zip(positions, found, changes, strict=True):
        if fact.source not in parts:
            parts[fact.source] = np.zeros_like(after)
        parts[fact.source][position] = change

    typed = {fact.path[-1]: fact.chance for fact in facts.values() if fact.word is None}
    precedence = None if scores.precedence is None else widened(scores.precedence)
    return replace(
        scores,
        words=words,
        score=after,
        parts=parts,
        typed=typed,
        precedence=precedence,
        facts=facts,
    )


@cached
def _strongest(context: RankingContext, is_open: bool) -> dict[str, Fact]:
    """By the word's key. Sources overlap too much for their chances to add up."""
    lexicon = context.collection.lexicon
    facts: dict[str, Fact] = {}
    for fact in (fact for source in SOURCES for fact in source(context)):
        word = lexicon.find(fact.path[-1])
        if is_open or fact.word is not None or (word is not None and lexicon.counts[word]):
            other = facts.get(name := lexicon.key(fact.path[-1]), fact)
            stronger = fact if fact.chance > other.chance else other
            facts[name] = stronger._replace(place=fact.place or other.place)
    return facts
