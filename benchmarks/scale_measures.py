"""What scale.py measures. Each function runs in a process of its own, and prints its rows."""

import os
import sys
import threading
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from time import perf_counter
from unittest.mock import patch
from zlib import crc32

import numpy as np

from tagkin import Library
from tagkin.cli import program
from tagkin.cli.common import opened
from tagkin.store.vectors import pack
from tagkin.vocabulary import builtin_words
from tagkin.workspace import refresh
from tagkin.workspace.word_embeddings import WordEmbeddings

RESULTS = 500
JUDGED = 100  # recall is the share of the true best 100 that are among the first 100 results


def row(name, figure, target=""):
    load = f"{os.getloadavg()[0]:.1f}" if hasattr(os, "getloadavg") else ""
    print(f"| {name} | {figure} | {target} | {load} |", flush=True)


def timed(work, *arguments, **options):
    started = perf_counter()
    result = work(*arguments, **options)
    return perf_counter() - started, result


def milliseconds(seconds):
    median, slow = 1000 * np.percentile(seconds, [50, 95])
    return f"median {median:.2f} ms, p95 {slow:.2f} ms"


def recall(found, true):
    shares = [np.isin(best, ids[:JUDGED]).mean() for ids, best in zip(found, true, strict=True)]
    return float(np.mean(shares))


@contextmanager
def peak_memory(name, target=""):
    """Apart from the page cache, which mapped files belong to. Only Linux says how much that is."""
    status, peaks, over = Path("/proc/self/status"), [], threading.Event()

    def watch():
        while status.exists() and not over.wait(0.25 if peaks else 0):
            peaks.append(int(status.read_text("ascii").split("RssAnon:")[1].split()[0]) * 1024)

    threading.Thread(target=watch, daemon=True).start()
    yield
    over.set()
    row(name, f"{max(peaks) / 1e9:.2f} GB" if peaks else "unmeasured", target)


def forget_pages(folder):
    """Drop the library from the system's page cache. False where that cannot be done."""
    if not hasattr(os, "posix_fadvise"):
        return False
    for path in filter(Path.is_file, folder.rglob("*")):
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    return True


def spare_the_text_tower():
    """A made-up word borrows a built-in word's vector, which costs as much to rank with."""

    def borrowed(self, words, progress):
        texts = [word.text for word in builtin_words()]
        return pack(self.encode([texts[crc32(w.encode()) % len(texts)] for w in words]))

    patch.object(WordEmbeddings, "encode_unshipped", borrowed).start()


def importing(folder, source, size):
    """A manifest goes through the command line. Progress appears on standard error."""
    apart = {"_encode_words": 0.0, "refit": 0.0}

    def add():
        if isinstance(source, Path):
            with patch.object(
                sys, "argv", ["tagkin", "add", str(source), "--library", str(folder)]
            ):
                assert program.run() == 0
        else:
            with opened(folder) as library:
                assert not library.add(source).failures

    def timed_apart(name):
        def work(*arguments, real=getattr(refresh, name)):  # noqa: B008
            apart[name] += timed(real, *arguments)[0]

        return patch.object(refresh, name, work)

    with peak_memory("Memory while importing"), timed_apart("_encode_words"), timed_apart("refit"):
        with redirect_stdout(sys.stderr):
            seconds, _ = timed(add)
        words, fitting = apart.values()
        way = "from Parquet" if isinstance(source, Path) else "streamed"
        figure = f"{size / (seconds - words):,.0f} a second"
        row(f"Import {way}, with indexing and the blend's fit", figure, ">= 10,000; half at 20M")
        row("The same without the fit", f"{size / (seconds - words - fitting):,.0f} a second")
        figure = f"{seconds:.1f} s; {words:.1f} s; {fitting:.1f} s"
        row("In all; words, without the text tower; the fit", figure)


def disk(folder, size):
    held = sum(path.stat().st_size for path in folder.rglob("*"))
    row("Disk", f"{held / size:,.0f} bytes a photo", "<= 1,500")


def suggesting(folder, vectors, words, cold):
    """No query is asked twice, so none finds what an earlier run of itself has read."""
    state = "cold" if cold else "warm"
    if cold and not forget_pages(folder):
        return row("Cold", "unmeasured")
    with peak_memory(f"Memory while suggesting, {state}", "<= 6 GB"):
        started = perf_counter()
        library = Library(folder)
        library.suggest(vectors[0])
        row(f"Opening and one suggestion, {state}", f"{perf_counter() - started:.2f} s", "<= 5 s")
        times, firsts = zip(*(timed(library.suggest, v) for v in vectors[1:]), strict=True)
        row(f"Suggest, {state}", milliseconds(times), "" if cold else "p95 <= 100 ms")
        row(f"Feedback, {state}", milliseconds(_rounds(firsts, words[1:])), "p95 <= 50 ms")
        firsts = [library.suggest(vector, refine="text-first") for vector in vectors[1:]]
        first, *times = _rounds(firsts, words[1:])
        figure = f"{milliseconds(times)}; first {first:.2f} s"
        row(f"Feedback with text-first, {state}", figure, "p95 <= 450 ms")
    return None


def _rounds(firsts, words):
    """Every word shown is judged: the record's own are accepted, or else the first three."""
    times = []
    for first, own in zip(firsts, words, strict=True):
        shown = [entry.keyword for entry in first.keywords]
        accepted = [word for word in shown if word in own] or shown[:3]
        times.append(timed(first.refine, accepted, reject_rest=True)[0])
    return times


def searching(folder, kinds):
    """`kinds` gives each kind's queries and their true ids. Returns the first one's figures."""
    snapshot = Library(folder).workspace.collection().snapshot
    figures = []
    for name, (queries, true) in kinds.items():
        search = snapshot.nearest_photos if figures else snapshot.nearest_voters
        # The first pass fills the caches, as LanceDB's side does.
        first = np.median([timed(search, query, RESULTS)[0] for query in queries])
        times, found = zip(*(timed(search, query, RESULTS) for query in queries), strict=True)
        share = recall([ids for ids, _ in found], true)
        target = "" if figures else "recall >= .95"
        figure = f"{milliseconds(times)}, recall {share:.3f}; first asked, {1000 * first:.2f} ms"
        row(f"{name}, {RESULTS} results", figure, target)
        figures.append((np.median(times), share))
    return figures[0]
