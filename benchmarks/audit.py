"""How many planted mistakes an audit finds, and how long it takes on a large library.

200 photos of a set's library get one of its 60 commonest words that they lack, and 200 others lose
one. The plain scores are those of `suggest` for every library photo, with its own keywords hidden.
"""

import resource
import sys
import time
from collections import Counter
from dataclasses import replace
from tempfile import TemporaryDirectory

import numpy as np
from datasets import parser, print_table
from synthetic import Synthetic, real_vectors

from tagkin import Library
from tagkin.library import Photo
from tagkin.ranking.blend import blend
from tagkin.records import Keyword, Origin, Record
from tagkin.sources import locate

CHANGED, COMMONEST, FIRST = 200, 60, 100


def plant(photos, seed):
    """Each file's words after the changes, and the pairs of file and word added and taken."""
    random = np.random.default_rng(seed)
    words = {photo.file: [keyword.text for keyword in photo.metadata.keywords] for photo in photos}
    counts = Counter(word for own in words.values() for word in own)
    common = [word for word, _ in counts.most_common(COMMONEST)]
    added, taken = set(), set()
    for file in random.permutation([*words]).tolist():
        own = words[file]
        if len(added) < CHANGED:
            own.append(word := str(random.choice([word for word in common if word not in own])))
            added.add((file, word))
        elif len(taken) < CHANGED and len(own) > 1 and {*own} & {*common}:
            own.remove(word := str(random.choice([word for word in common if word in own])))
            taken.add((file, word))
    return words, added, taken


def plain_scores(library, words):
    """The pairs with the lowest scores among those given, and the highest among the others."""
    given, others, keyworded = [], [], library.keyworded()
    for stored in keyworded.photos(keyworded.ids):
        photo = Photo(keyworded.vectors(np.array([stored.id]))[0], file=stored.file)
        result = library.suggest(photo, 1, ignore_existing=True).result
        scores, lexicon = (
            blend(result.context, result.neighbours),
            result.context.collection.lexicon,
        )
        own = np.isin(scores.words, lexicon.find_all(words[stored.file]))
        likely = ~own & (scores.score > 0.3) & (lexicon.counts[scores.words] > 0)
        for pairs, chosen, sign in (given, own, 1), (others, likely, -1):
            for word, score in zip(scores.words[chosen], scores.score[chosen], strict=True):
                pairs.append((sign * score, stored.file, lexicon.texts[word]))
    return ([pair[1:] for pair in sorted(pairs)[:FIRST]] for pairs in (given, others))


def planted_row(source, seed, plain):
    keyworded = source.keyworded()
    photos = keyworded.photos(keyworded.ids)
    words, added, taken = plant(photos, seed)
    with TemporaryDirectory() as folder, Library(folder) as library:
        # With the pixel digests, which a manifest with vectors could not give.
        with library.workspace.writing() as transaction:
            for photo, vector in zip(photos, keyworded.vectors(keyworded.ids), strict=True):
                keywords = tuple(Keyword((word,), Origin.LISTING) for word in words[photo.file])
                metadata = replace(photo.metadata, keywords=keywords)
                transaction.put(replace(photo, id=-1, stable_id=-1, metadata=metadata), vector)
        library.add(Record(photos[0].file, "", locate(photos[0].file)[1]))  # which refreshes it
        doubtful, missing = (
            [(one.file, one.keyword) for one in library.audit(kind, FIRST)]
            for kind in ("doubtful", "missing")
        )
        row = [len(added & {*doubtful}), "", len(taken & {*missing}), ""]
        if plain:
            lowest, highest = plain_scores(library, words)
            row[1], row[3] = len(added & {*lowest}), len(taken & {*highest})
    return row


def timed_rows(folder):
    with Library(folder) as library:
        for kind in "missing", "doubtful":
            started, used = time.monotonic(), time.process_time()
            library.audit(kind, FIRST)
            seconds = time.monotonic() - started, time.process_time() - used
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
            megabytes = peak / (1e6 if sys.platform == "darwin" else 1e3)
            yield [f"{len(library.keyworded()):,}", kind, *map(round, (*seconds, megabytes))]


def main():
    options = parser(__doc__)
    options.add_argument("--seeds", nargs="*", type=int, default=[0])
    options.add_argument("--plain", action="store_true", help="also try the plain scores")
    options.add_argument("--size", type=int, help="only time an audit of so many made-up photos")
    arguments = options.parse_args()
    if arguments.size:
        with Library(folder := arguments.work / f"synthetic-{arguments.size}") as library:
            if not library.exists():
                real = real_vectors(arguments.work / name for name in arguments.sets)
                library.add(Synthetic(real, arguments.size))
                sys.exit("The library is built. Run this again, so that memory is the audit's own.")
        print_table("Time", ["Photos", "Kind", "Seconds", "CPU", "Peak MB"], timed_rows(folder))
        return
    rows = []
    for name in arguments.sets:
        with Library(arguments.work / name) as source:
            source.add(arguments.data / name / "library.csv")
            rows += [[name, s, *planted_row(source, s, arguments.plain)] for s in arguments.seeds]
    header = ["Set", "Seed", "Doubtful", "Lowest scores", "Missing", "Highest scores"]
    print_table(f"Planted among the first {FIRST}", header, rows)


if __name__ == "__main__":
    main()
