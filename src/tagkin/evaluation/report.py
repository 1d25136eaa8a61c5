"""The whole job: several methods on the same queries."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass
from typing import Any

from tagkin.errors import TagkinError
from tagkin.evaluation.judgements import read_judgements, write_unjudged
from tagkin.evaluation.measurement import COMMONEST, Result, measure
from tagkin.evaluation.metrics import COREL_WORDS
from tagkin.evaluation.simulation import Simulation
from tagkin.evaluation.trial import Queries, open_trial
from tagkin.evaluation.truth import key_for
from tagkin.library import Library, Options
from tagkin.records import Failure, PathLike


@dataclass(frozen=True)
class Report:
    encoder: str
    photos: int  # with keywords, in the library
    queries: int
    matching: str
    options: Mapping[str, Any]
    notes: list[str]
    failures: list[Failure]
    methods: dict[str, Result]

    def as_dict(self) -> dict[str, Any]:
        """What `tagkin evaluate --format json` prints."""
        return dict(_plain(self))

    def write_unjudged(self, path: PathLike) -> int:
        """Export the words that some method showed and nobody has graded. Returns how many."""
        pairs = sorted({pair for result in self.methods.values() for pair in result.unjudged})
        write_unjudged(path, pairs)
        return len(pairs)


def evaluate(
    library: Library,
    queries: Queries | None = None,
    *,
    methods: Sequence[str] = (),
    feedback: Sequence[Simulation] = (Simulation(),),
    matching: str = "exact",
    judgements: Iterable[PathLike] = (),
    sample: int | None = None,
    seed: int = 0,
    split: str = "auto",
    **options: Any,
) -> Report:
    """Measure `methods` on photos held out of the library, or on the photos of `queries`.

    Without `methods`, the default one is set beside the plain ones. The commonest words are
    always measured too. `split` is as in `open_trial`, and `options` as in `Library.suggest`.
    """
    methods = methods or [Options.method, "votes", *["zero-shot"] * library.encoder.reads_words]
    methods = [method for method in dict.fromkeys(methods) if method != COMMONEST]
    # Mistakes are refused now, and not after minutes of work.
    key_for(library, matching)
    if Options(**options).n < COREL_WORDS:
        raise TagkinError(f"Evaluation needs at least {COREL_WORDS} keywords a photo.")
    for method in methods:
        for changed in ({}, *(simulation.options for simulation in feedback)):
            Options(**{**options, "method": method, **changed})

    with open_trial(library, queries, sample=sample, seed=seed, split=split) as trial:
        graded = read_judgements(judgements, trial.queries)
        results = {
            method: measure(
                trial, method, feedback=feedback, matching=matching, judgements=graded, **options
            )
            for method in (*methods, COMMONEST)
        }
    return Report(
        library.encoder.identity,
        len(library.keyworded()),
        len(trial.cases),
        matching,
        {"n": Options.n} | options,
        trial.notes,
        trial.failures,
        results,
    )


def _plain(value: object) -> Any:
    """As JSON has it, less the fields that are too bulky to print."""
    if is_dataclass(value):
        return {one.name: _plain(getattr(value, one.name)) for one in fields(value) if one.repr}
    if isinstance(value, Mapping):
        return {name: _plain(entry) for name, entry in value.items()}
    if isinstance(value, list | tuple):
        return [*map(_plain, value)]
    if isinstance(value, float):
        return None if math.isnan(value) else round(value, 4)
    return value if value is None or isinstance(value, int) else str(value)
