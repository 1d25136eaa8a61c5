"""How fast `add` turns files into stored vectors beside the peer, and how close they come.

uv run benchmarks/encoding.py DATA [--photos 200]
"""

import argparse
import csv
import random
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from datasets import SETS
from encoding_peer import Peer
from PIL import Image, JpegImagePlugin

from tagkin import Library
from tagkin.encoders import open_encoder

ROUNDS = 5


def copy_small_photos(data, folder, count):
    """Query photos, an equal share from each set. The encoder was calibrated on none of them."""
    for offset, name in enumerate(SETS):
        with (data / name / "queries.csv").open(encoding="utf-8", newline="") as manifest:
            files = [row["file"] for row in csv.DictReader(manifest)]
        numbers = range(offset, count, len(SETS))
        for number, file in zip(numbers, random.Random(0).sample(files, len(numbers)), strict=True):
            shutil.copyfile(data / name / file, folder / f"{number}.jpg")


def crop_camera_photos(data, folder, count, quality):
    """Crops that keep 80 to 100% of each edge, at full resolution."""
    originals = [Image.open(path) for path in sorted((data / "camera").glob("*.jpg"))]
    chance = random.Random(1)
    for number in range(count):
        photo = originals[number % len(originals)]
        near = [chance.uniform(0, 0.1) * extent for extent in photo.size]
        far = [chance.uniform(0.9, 1) * extent for extent in photo.size]
        photo.crop((*near, *far)).save(
            folder / f"{number}.jpg",
            subsampling=JpegImagePlugin.get_sampling(photo),
            **({"quality": quality} if quality else {"qtables": photo.quantization}),
        )


def rate(job, files):
    started = time.perf_counter()
    result = job()
    return len(files) / (time.perf_counter() - started), result


def one_round(folder, share, plain, threaded, pool):
    """The rates of `add` on the whole folder and of both peers on a share, and the vectors."""
    files = sorted(folder.glob("*.jpg"))
    with TemporaryDirectory() as scratch, Library(scratch) as library:
        library.encoder.load()
        fastest, _ = rate(lambda: [*pool.map(threaded.encode_file, share)], share)
        ours, report = rate(lambda: library.add(folder), files)
        usual, _ = rate(lambda: [*map(plain.encode_file, share)], share)
        if report.encoded != len(files):
            raise SystemExit(f"Only {report.encoded} of {len(files)} files were encoded: {report}")
        return (ours, usual, fastest), [library.look(file).vector for file in files]


def compare(kind, folder, scratch):
    """Every model is loaded, and every file has been read, before the clock starts.

    The contestants take turns, since a shared machine's speed drifts.
    """
    files, cores = sorted(folder.glob("*.jpg")), open_encoder().streams
    plain, threaded = Peer(scratch, cores), Peer(scratch)
    with ThreadPoolExecutor(cores) as pool:
        exact = [*pool.map(partial(threaded.encode_file, draft=False), files)]
        rounds = [one_round(folder, files[n::ROUNDS], plain, threaded, pool) for n in range(ROUNDS)]
    ours, usual, fastest = np.median([rates for rates, _ in rounds], axis=0)
    stored = rounds[0][1]
    cosines = np.einsum("nd,nd->n", stored, exact)
    print(
        f"| {kind} | {ours:.1f} | {usual:.1f} ({ours / usual:.2f}x) "
        f"| {fastest:.1f} ({ours / fastest:.2f}x) | {cosines.mean():.4f} | {cosines.min():.4f} |",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds camera/ and the three sets")
    parser.add_argument("--photos", type=int, default=200, help="files of each kind")
    parser.add_argument("--quality", type=int, help="of the crops; by default the camera's own")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        small, camera = Path(scratch, "small"), Path(scratch, "camera")
        small.mkdir()
        camera.mkdir()
        copy_small_photos(options.data, small, options.photos)
        crop_camera_photos(options.data, camera, options.photos, options.quality)
        print("| Files | add, photos/s | Peer | Peer, a photo to a core | Mean cosine | Worst |")
        print("|---|---|---|---|---|---|")
        compare("small photos", small, Path(scratch))
        compare("camera JPEGs", camera, Path(scratch))


if __name__ == "__main__":
    main()
