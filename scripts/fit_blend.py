"""Fit the weights that the blend starts from, before it has been fitted to a library.

    python scripts/fit_blend.py LIBRARY...

Each library is used whole and in cuts of several sizes. Only their own photos take part.
"""

import json
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from tagkin import Library
from tagkin.feedback import Feedback
from tagkin.ranking.blend import fit
from tagkin.ranking.blend.feedback_features import feedback_features
from tagkin.ranking.blend.fit import Examples, HeldOutPhoto
from tagkin.ranking.blend.model import SHIPPED, model_of
from tagkin.ranking.blend.region_features import region_features
from tagkin.ranking.blend.signals import Evidence, columns
from tagkin.ranking.collection import Collection
from tagkin.ranking.context import RankingContext
from tagkin.ranking.matrices import logistic
from tagkin.ranking.methods import Options
from tagkin.ranking.recognition.words import verdicts_of
from tagkin.records import Keyword, Metadata, Record
from tagkin.store.nearest import best
from tagkin.vocabulary import builtin_words
from tagkin.workspace import refit

# Size, whether in groups, and what the text tower makes of the words.
CUTS = [
    *((size, in_shoots, "read") for size in (15, 15, 40, 120) for in_shoots in (False, True)),
    (400, False, "read"),
    (20, True, "scrambled"),
    (60, True, "scrambled"),
    (40, True, "unread"),
    (600, False, "unread"),
]
PHOTOS = 600
random = np.random.default_rng(0)


def held_out_photos(library: Library, most: int) -> Iterator[tuple[Collection, HeldOutPhoto]]:
    collection = library.workspace.collection()
    ids = random.permutation(collection.snapshot.voter_ids)[:most]
    return ((collection, held_out) for held_out in fit.leave_one_out(collection, ids))


def cut_records(library: Library, size: int, in_shoots: bool, scrambled: bool) -> list[Record]:
    """Some of the photos: at random or in look-alike groups, perhaps under meaningless words."""
    collection = library.workspace.collection()
    snapshot = collection.snapshot
    ids = random.choice(snapshot.voter_ids, size, replace=False)
    if in_shoots:
        seeds = snapshot.vectors(ids[: size // 5])
        ids = np.unique([snapshot.nearest_voters(seed, 5)[0] for seed in seeds])
    texts = collection.lexicon.texts
    if scrambled:
        texts = np.resize(random.permutation([word.text for word in builtin_words()]), len(texts))
    carried = collection.lexicon.pool(snapshot.rows(ids).keywords).tolil().rows
    listed = (Metadata(tuple(Keyword((str(texts[word]),)) for word in row)) for row in carried)
    photos = zip(map(str, ids), listed, snapshot.vectors(ids), strict=True)
    return [Record(name, name, listed=said, vector=vector) for name, said, vector in photos]


def evidence_examples(library: Library) -> Iterator[Examples]:
    yield from (fit.examples_of(*pair) for pair in held_out_photos(library, PHOTOS))
    for size, in_shoots, words in CUTS:
        encoder = f"vectors:{library.encoder.dimensions}" if words == "unread" else None
        with TemporaryDirectory() as folder, Library(folder, encoder=encoder) as cut:
            cut.add(cut_records(library, size, in_shoots, words == "scrambled"))
            yield from (fit.examples_of(*pair) for pair in held_out_photos(cut, 150))


def tick_examples(
    library: Library, weights: np.ndarray
) -> Iterator[tuple[Examples, np.ndarray, list[str]]]:
    """Users judge a whole list, tick a few of it, or type a word: a known or a new one."""
    for collection, held_out in held_out_photos(library, PHOTOS):
        evidence = Evidence(collection, held_out.photo, held_out.neighbours)
        right = np.isin(evidence.words, held_out.own)
        used = (evidence.counts > 0) & ~collection.lexicon.withheld[evidence.words]
        log_odds = np.where(used, sum(evidence.parts(weights).values()), -12).astype(np.float32)
        shown = best(log_odds, 30)
        missed = np.setdiff1d(np.flatnonzero(right), shown)
        typed = random.permutation(missed)[:1]
        texts = [collection.lexicon.texts[word] for word in evidence.words]
        some = random.permutation(shown[right[shown]])[:2]
        for places, is_new in (shown, False), (some, False), (typed, False), (typed, True):
            if not len(places):
                continue
            feedback = Feedback({texts[place]: float(right[place]) for place in places})
            context = RankingContext(collection, held_out.photo, Options(), feedback)
            if is_new:  # as if the library had never seen the word
                vars(context).update(judged=(typed[:0], log_odds[:0]), unknown=feedback.grades)
            named = feedback_features(context, evidence, log_odds, verdicts_of(context))
            features = np.array([*named.values()], np.float32)
            unjudged = used & ~np.isin(np.arange(len(used)), places)
            chosen, weight = fit.sampled(logistic(log_odds + features[1:].sum(0)), unjudged, right)
            yield Examples(features[:, chosen].T, right[chosen], weight), log_odds[chosen], [*named]


def region_examples(library: Library) -> Iterator[tuple[Examples, np.ndarray, list[str]]]:
    """The library's own weights come first, and the regions explain what they leave over."""
    for collection, held_out in held_out_photos(library, PHOTOS):
        (file,) = collection.snapshot.rows(np.array([held_out.id])).files
        photo = replace(held_out.photo, regions=library.look(file).regions)
        evidence = Evidence(collection, photo, held_out.neighbours)
        log_odds = sum(evidence.parts(model_of(collection).weights(columns())).values())
        chosen = best(np.where(evidence.counts > 0, log_odds, -np.inf), 60)
        named = region_features(RankingContext(collection, photo, Options()), evidence, log_odds)
        right = np.isin(evidence.words[chosen], held_out.own)
        features = np.array([*named.values()], np.float32)[:, chosen].T
        yield Examples(features, right, np.ones(len(right))), log_odds[chosen], [*named]


def fit_stage(cases: list[tuple[Examples, np.ndarray, list[str]]]) -> tuple[list[str], np.ndarray]:
    """The names and weights of features that add to given log-odds."""
    examples, offsets, names = zip(*cases, strict=True)
    start = np.zeros(len(names[0]), np.float32)
    return names[0], fit.fit(Examples.joined([*examples]), start, 3, np.concatenate(offsets))


def main(folders: list[str]) -> None:
    refit.HELD_OUT_PHOTOS = 0  # the cuts need no weights of their own
    libraries = [*map(Library, folders)]
    examples = [[*evidence_examples(library)] for library in libraries]
    start = np.zeros(len(columns()), np.float32)
    weights = fit.fit(Examples.joined([one for some in examples for one in some]), start, 3)

    ticks = []
    for library, own in zip(libraries, examples, strict=True):
        adapted = fit.fit(Examples.joined(own[:PHOTOS]), weights, refit.REGULARISATION)
        ticks += tick_examples(library, adapted)
    regions = [case for library in libraries for case in region_examples(library)]

    stages = {
        "evidence": (columns(), weights),
        "ticks": fit_stage(ticks),
        "regions": fit_stage(regions),
    }
    named = {
        stage: {name: round(float(weight), 4) for name, weight in zip(*pair, strict=True)}
        for stage, pair in stages.items()
    }
    Path(str(SHIPPED)).write_text(json.dumps(named, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
