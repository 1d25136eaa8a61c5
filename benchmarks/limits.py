"""Measure what input costs at and beyond the limits, each job in a child under a memory cap.

    python benchmarks/limits.py [--only refusals|frames|growth] [--megapixels 100 200]

Needs Linux. Times are CPU seconds, and memory is the child's peak resident size.
"""

import argparse
import multiprocessing
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import oversized
import pillow_heif
from oversized import CASES, decode, embed, read, read_terms, retag
from PIL import Image

from tagkin.errors import TagkinError

FRAMES = {
    "baseline.jpg": {},
    "progressive.jpg": {"progressive": True, "subsampling": 0},
    "frame.png": {"compress_level": 1},
    "frame.tif": {"compression": "tiff_lzw"},
    "frame.webp": {"lossless": True, "method": 0, "quality": 0},
    "frame.avif": {"speed": 10},
    "frame.heic": {"enc_params": {"preset": "ultrafast"}, "tile_size": 512},
}
# A file of any size, the job to do with it, and the usual size of a large one.
GROWING = {
    "keywords.xmp": (oversized.words, retag, 1000),
    "ancestors.xmp": (partial(oversized.words, name="dc:source"), retag, 20_000),
    "iptc.jpg": (
        lambda n: oversized.iptc(b"".join(b"\x1c\2\x19\0\6%6d" % i for i in range(n))),
        read,
        1000,
    ),
    "chunks.png": (lambda n: oversized.png(oversized.png_chunk(b"prVt", b"") * n), embed, 20_000),
    "terms.txt": (
        lambda n: b"".join(b"a%d\n\tb%d\n" % (i, i) for i in range(n // 2)),
        read_terms,
        5000,
    ),
    "terms.csv": (
        lambda n: b"id,Keyword\n" + b"".join(b'1,"a%d"\n' % i for i in range(n)),
        read_terms,
        5000,
    ),
}


def capped(
    gigabytes: float, job: Callable[..., object], *arguments: object
) -> tuple[str, float, int]:
    """Any refusal, the seconds and the megabytes."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as child:
        return child.submit(_measured, gigabytes, job, *arguments).result()


def _measured(
    gigabytes: float, job: Callable[..., object], *arguments: object
) -> tuple[str, float, int]:
    """The cap comes on top of the address space that the imports took."""
    taken = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (taken + int(gigabytes * 1e9),) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (120, 120))
    started, refusal = time.process_time(), ""
    try:
        job(*arguments)
    except TagkinError as error:
        refusal = str(error)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1000
    return refusal, time.process_time() - started, peak


def refusals(folder: Path) -> bool:
    met = True
    for case in CASES:
        file = oversized.save(case, folder)
        cause, seconds, megabytes = capped(0.5, case.use, file)
        file.unlink()
        print(f"{case.name:20}{seconds:5.2f} s {megabytes:5} MB  {cause or 'NOT REFUSED'}")
        met &= case.cause in cause
    return met


def _save_frame(file: Path, megapixels: int) -> None:
    """4:3 where WebP's 16,383 pixels allow it. A gradient keeps the encoders quick."""
    width = min(round((megapixels * 4e6 / 3) ** 0.5), 16_382) // 2 * 2
    size = width, megapixels * 10**6 // width // 2 * 2
    pillow_heif.register_heif_opener()
    Image.linear_gradient("L").convert("RGB").resize(size, 0).save(file, **FRAMES[file.name])


def _decode_at_once(file: Path, count: int) -> None:
    with ThreadPoolExecutor(count) as pool:
        list(pool.map(decode, [file] * count))


def frames(folder: Path, sizes: list[int]) -> bool:
    met = True
    for megapixels in sizes:
        for name in FRAMES:
            capped(16, _save_frame, folder / name, megapixels)
            for count in (1, 8) if name == "frame.png" else (1,):
                cause, seconds, megabytes = capped(4, _decode_at_once, folder / name, count)
                print(
                    f"{count} x {megapixels} MP {name:16}{seconds:6.2f} s {megabytes:5} MB {cause}"
                )
                met &= not cause
    return met


def growth(folder: Path) -> bool:
    met = True
    for name, (make, job, usual) in GROWING.items():
        costs = []
        for size in (usual, 10 * usual):
            (folder / name).write_bytes(make(size))
            costs.append(capped(1, job, folder / name))
        (_, small, _), (cause, large, megabytes) = costs
        print(f"{name:14}{usual:7,}: {small:.3f} s; x 10: {large:.3f} s {megabytes:5} MB {cause}")
        met &= not cause and large < 15 * small
    return met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["refusals", "frames", "growth"])
    parser.add_argument("--megapixels", type=int, nargs="+", default=[100, 200])
    given = parser.parse_args()
    checks = {
        "refusals": refusals,
        "frames": partial(frames, sizes=given.megapixels),
        "growth": growth,
    }
    with TemporaryDirectory() as folder:
        met = [checks[name](Path(folder)) for name in ([given.only] if given.only else checks)]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
