"""One method on one trial: from its answers to its figures."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tagkin.evaluation import metrics
from tagkin.evaluation.judgements import Judgements
from tagkin.evaluation.metrics import Calibration, Estimate, mean
from tagkin.evaluation.simulation import Answer, Simulation, ask, commonest
from tagkin.evaluation.trial import Trial
from tagkin.evaluation.truth import Query, Truth, key_for
from tagkin.library import Options, Progress

Figures = dict[str, Estimate]
COMMONEST = "commonest"  # the baseline's name, taken wherever a method's is
_KEYWORDS = 7  # in the breakdown
_FEWEST_CARRIERS = 5

Marked = Sequence[tuple[Answer, Truth]]


@dataclass(frozen=True)
class Times:
    """Milliseconds from having the vector to having the words."""

    median: float
    p95: float


@dataclass(frozen=True)
class FeedbackResult:
    """MP, MP-new, RW-lost and RW-gained. With judgements, each also as "MP upper" and so on."""

    simulation: Simulation
    refined: Figures
    control: Figures  # the same for just showing the next words
    gain: Estimate  # of MP over the control
    milliseconds: Times


@dataclass(frozen=True)
class KeywordResult:
    """How the queries that carry one keyword fared."""

    keyword: str
    queries: int
    ranking: dict[str, float]  # S@1 and P@5


@dataclass(frozen=True)
class Result:
    method: str
    ranking: Figures  # MRR, S@1 and P@k
    corel: Figures  # precision, recall, F1 and N+
    calibration: Calibration | None
    keywords: list[KeywordResult]
    feedback: list[FeedbackResult]
    milliseconds: Times
    unjudged: list[tuple[str, str]] = field(repr=False)  # file and keyword


def measure(
    trial: Trial,
    method: str = Options.method,
    *,
    feedback: Sequence[Simulation] = (),
    matching: str = "exact",
    judgements: Judgements | None = None,
    **options: Any,
) -> Result:
    """`options` are those of `Library.suggest`. The baseline takes no feedback."""
    key = key_for(trial.library, matching)
    simulations = () if method == COMMONEST else feedback
    options |= {"method": method}
    chosen = Options(**options)
    marked: list[tuple[Answer, Truth]] = []
    warm = set()
    for library, query in trial.cases:
        truth = Truth(query, (judgements or {}).get(query, []), key)
        # A library's first answer also pays for loading, so it is given twice and timed once.
        for _ in range(1 if library in warm else 2):
            answer = (
                commonest(library, chosen)
                if method == COMMONEST
                else ask(library, query.blind, options, simulations, truth, str(len(marked)))
            )
        warm.add(library)
        marked.append((answer, truth))
        trial.library.progress(Progress(f"queries to {method}", len(marked), len(trial.cases)))

    hits = [truth.hits(answer.words) for answer, truth in marked]
    ranking = _ranking(hits, chosen.n)
    if judgements:
        upper = _ranking([truth.hits(answer.words, True) for answer, truth in marked], chosen.n)
        ranking |= {f"{name} upper": figure for name, figure in upper.items()}
    bounds = {"": False} | ({" upper": True} if judgements else {})
    return Result(
        method,
        ranking,
        metrics.corel(
            [truth.keys(answer.words[: metrics.COREL_WORDS]) for answer, truth in marked],
            [truth.right for _, truth in marked],
        ),
        metrics.calibration(
            [score for answer, _ in marked for score in answer.scores],
            [hit for some in hits for hit in some],
        ),
        _by_keyword(trial.queries, marked, hits),
        [_feedback(one, at, marked, bounds, chosen.n) for at, one in enumerate(simulations)],
        _times([answer.seconds for answer, _ in marked]),
        _unjudged(trial.queries, marked),
    )


def _ranking(hits: list[list[bool]], n: int) -> Figures:
    depths = {"S@1": 1} | {f"P@{k}": k for k in (5, 10, n) if k <= n}
    return {"MRR": mean([*map(metrics.reciprocal_rank, hits)])} | {
        name: mean([metrics.precision_at(some, k) for some in hits]) for name, k in depths.items()
    }


def _feedback(
    simulation: Simulation, at: int, marked: Marked, bounds: dict[str, bool], n: int
) -> FeedbackResult:
    def figures(lists: list[list[str]]) -> Figures:
        values = defaultdict(list)
        for (answer, truth), words in zip(marked, lists, strict=True):
            before, after = truth.keys(answer.words), truth.keys(words)
            accepted = truth.keys(answer.rounds[at].accepted)
            for suffix, upper in bounds.items():
                right = truth.right_among(before | after, upper)
                found = metrics.feedback_measures(before, after, accepted, right, n)
                for name, value in found.items():
                    values[name + suffix].append(value)
        return {name: mean(each) for name, each in values.items()}

    rounds = [answer.rounds[at] for answer, _ in marked]
    refined = figures([one.words for one in rounds])
    control = figures([one.control for one in rounds])
    times = _times([one.seconds for one in rounds])
    return FeedbackResult(simulation, refined, control, refined["MP"] - control["MP"], times)


def _by_keyword(
    queries: list[Query], marked: Marked, hits: list[list[bool]]
) -> list[KeywordResult]:
    """Keywords at even steps from the commonest to the rarest that enough queries carry."""
    carriers = defaultdict(list)
    spelling: dict[str, str] = {}
    for query, (_, truth), some in zip(queries, marked, hits, strict=True):
        for word, text in {truth.key(text): text for text in query.keywords}.items():
            carriers[word].append(some)
            spelling.setdefault(word, text)
    words = [word for word in carriers if len(carriers[word]) >= _FEWEST_CARRIERS]
    words.sort(key=lambda word: (-len(carriers[word]), word))
    steps = np.linspace(0, len(words) - 1, min(_KEYWORDS, len(words))).round().astype(int)
    return [
        KeywordResult(
            spelling[word],
            len(carriers[word]),
            {
                name: float(np.mean([metrics.precision_at(some, k) for some in carriers[word]]))
                for name, k in (("S@1", 1), ("P@5", 5))
            },
        )
        for word in (words[step] for step in steps)
    ]


def _unjudged(queries: list[Query], marked: Marked) -> list[tuple[str, str]]:
    pairs = (
        (query.name, text)
        for query, (answer, truth) in zip(queries, marked, strict=True)
        for words in (answer.words, *(w for r in answer.rounds for w in (r.words, r.control)))
        for text in words
        if truth.key(text) not in truth.grades
    )
    return [*dict.fromkeys(pairs)]


def _times(seconds: list[float]) -> Times:
    return Times(*(1000 * np.percentile(seconds, [50, 95])).tolist())
