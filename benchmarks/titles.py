"""Drafted titles with an empty library, beside a plain vision-language model's captions.

    python benchmarks/titles.py DATA --work DIR --list > photos.txt
    python benchmarks/titles_peer.py photos.txt DIR/peer.jsonl       # where PyTorch is installed
    python benchmarks/titles.py DATA --work DIR

It prints CIDEr-D on flickr8k, the time and memory of a draft, and a tick's time during drafts.
For counting false statements, `blind.txt` has both texts for 60 varied photos in a random order,
and `key.json` says which are tagkin's. No photo's own keywords or texts are used.
"""

import csv
import json
import math
import random
import re
import resource
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from statistics import mean, median, quantiles

from datasets import evenly, parser, print_table

from tagkin import Library
from tagkin.records import Metadata


def queries(folder):
    with open(folder / "queries.csv", encoding="utf-8") as file:
        return [folder / row["file"] for row in csv.DictReader(file)]


def varied(data):
    def between(photos, count):
        return evenly(photos, 2 * count)[1::2]

    return [
        *between(sorted((data / "gallery").glob("*.jpg")), 24),
        *between(queries(data / "ade20k"), 21),
        *sorted((data / "camera").glob("*.jpg")),
        *between(queries(data / "mirflickr"), 10),
    ]


def cider(texts, references):
    """CIDEr-D (Vedantam et al. 2015), with the rarity of n-grams taken from `references`."""

    def grams(text, n):
        words = re.findall(r"[a-z0-9]+(?:-[a-z0-9]+)*", text.lower())
        return Counter(zip(*(words[start:] for start in range(n)), strict=False))

    sizes = range(1, 5)
    photos_with = Counter(
        gram
        for some in references
        for gram in {g for r in some for n in sizes for g in grams(r, n)}
    )

    def weighted(text, n):
        rarity = {g: math.log(len(references) / max(photos_with[g], 1)) for g in grams(text, n)}
        return {gram: count * rarity[gram] for gram, count in grams(text, n).items()}

    def likeness(text, reference, n):
        own, other = weighted(text, n), weighted(reference, n)
        shared = sum(min(own[gram], other[gram]) * other[gram] for gram in own.keys() & other)
        longer = grams(text, 1).total() - grams(reference, 1).total()
        lengths = math.hypot(*own.values()) * math.hypot(*other.values())
        return shared and shared / lengths * math.exp(-(longer**2) / 72)

    pairs = zip(texts, references, strict=True)
    return 10 * mean(mean(likeness(t, r, n) for r in some for n in sizes) for t, some in pairs)


def timed(work):
    """The result, and the seconds on the clock and of the processor."""
    clock, processor = time.perf_counter(), time.process_time()
    return work(), time.perf_counter() - clock, time.process_time() - processor


def bare(library, file):
    return replace(library.look(file), metadata=Metadata(), file="")


def tick_times(library, results):
    """Milliseconds of each tick, while another thread drafts as a server's does."""
    times = []
    with ThreadPoolExecutor(1) as pool:
        drafting = pool.submit(lambda: [*map(library.describe, results)])
        while not drafting.done():
            result = results[len(times) % len(results)]
            times.append(1000 * timed(lambda r=result: r.refine([r.keywords[0].keyword]))[1])
            time.sleep(0.05)
    return times


def write_blind(work, photos, drafts, peer):
    chance, lines, key = random.Random(), [], []
    for number, photo in enumerate(photos):
        key.append(chance.choice("AB"))
        texts = [drafts[photo].description, peer[photo]["text"]]
        first, second = texts if key[-1] == "A" else reversed(texts)
        lines.append(f"{number} {photo}\n  A: {first}\n  B: {second}\n")
    (work / "blind.txt").write_text("".join(lines), "utf-8")
    (work / "key.json").write_text(json.dumps(key))


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--list", action="store_true", help="only print the photos' files")
    arguments = arguments.parse_args()
    folder, work = arguments.data.resolve() / "flickr8k", arguments.work
    captioned, others = evenly(queries(folder), arguments.queries or 100), varied(folder.parent)
    if arguments.list:
        print(*captioned, *others, sep="\n")
        return
    with open(folder / "captions.jsonl", encoding="utf-8") as file:
        written = {folder / row["file"]: row["captions"] for row in map(json.loads, file)}
    references = [written[photo] for photo in captioned]

    with Library(work / "empty") as library:
        library.describe(bare(library, others[0]))  # loads the model
        runs = {
            photo: timed(lambda photo=photo: library.describe(bare(library, photo)))
            for photo in (*captioned, *others)
        }
        ticks = tick_times(library, [library.suggest(bare(library, p)) for p in captioned[:20]])
    drafts = {photo: run[0] for photo, run in runs.items()}
    cost = [f"{median(run[column] for run in runs.values()):.2f}" for column in (1, 2)]
    cost.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024)
    rows = [
        (name, f"{cider([getattr(drafts[p], name) for p in captioned], references):.2f}", *cost)
        for name in ("description", "title")
    ]
    if (work / "peer.jsonl").exists():
        lines = map(json.loads, (work / "peer.jsonl").read_text("utf-8").splitlines())
        peer = {folder / line["file"]: line for line in lines}
        alone = [line for line in peer.values() if line.get("n", 1) == 1]
        score = cider([peer[photo]["text"] for photo in captioned], references)
        times = (f"{median(line[name] for line in alone):.2f}" for name in ("wall", "cpu"))
        rows.append(("peer", f"{score:.2f}", *times, max(line["rss"] for line in alone) // 1024))
        write_blind(work, others, drafts, peer)
    print_table("Drafts", ("Text", "CIDEr-D", "Seconds", "CPU seconds", "Peak MB"), rows)
    print(f"\nA tick during drafts: p95 {quantiles(ticks, n=20)[-1]:.0f} ms over {len(ticks)}.")


if __name__ == "__main__":
    main()
