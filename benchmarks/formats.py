"""Time each kind of input on a small and a large file, in CPU seconds. Takes about two minutes.

python benchmarks/formats.py
"""

import json
import sqlite3
import struct
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import imagecodecs
import numpy as np
import tifffile
from PIL import Image
from skimage import data

from tagkin.photos import load_frames
from tagkin.sources import open_source
from tagkin.takeout import read_takeout


def picture(width):
    return np.asarray(Image.fromarray(data.chelsea()).resize((width, width * 2 // 3)))


def psd(path, width):
    planes = np.moveaxis(picture(width), 2, 0).astype(">u2") * 257
    header = struct.pack(">4sH6xHIIHH", b"8BPS", 1, *planes.shape, 16, 3)
    path.write_bytes(header + bytes(14) + planes.astype(">u2").tobytes())


def video(path, size):
    width, seconds = size
    frame = av.VideoFrame.from_ndarray(picture(width)[: width * 9 // 16], "rgb24")
    frame = frame.reformat(format="yuv420p")
    with av.open(str(path), "w") as container:
        track = container.add_stream("libx264", 25, {"preset": "ultrafast", "g": "25"})
        track.width, track.height = frame.width, frame.height
        for frame.pts in range(25 * seconds):
            container.mux(track.encode(frame))
        container.mux(track.encode())


def rows(count):
    return [{"file": f"{n}.jpg", "keywords": "北京; 风景; 长城"} for n in range(count)]


def code_page(path, count):
    lines = (f"{row['file']},{row['keywords']}\n" for row in rows(count))
    path.write_text("file,keywords\n" + "".join(lines), "gbk")


def darktable(path, count):
    with closing(sqlite3.connect(path.with_name("data.db"))) as tags, tags:
        tags.execute("CREATE TABLE tags (id, name, synonyms, flags)")
        tags.executemany("INSERT INTO tags VALUES (?1, 'a|' || ?1, '', 0)", zip(range(1000)))
    with closing(sqlite3.connect(path)) as library, library:
        library.executescript("""
            CREATE TABLE film_rolls (id, folder);
            CREATE TABLE images (id INTEGER PRIMARY KEY, film_id, filename, version, flags,
                datetime_taken, latitude, longitude);
            CREATE TABLE tagged_images (imgid INTEGER, tagid INTEGER, PRIMARY KEY (imgid, tagid));
            CREATE TABLE meta_data (id INTEGER, key INTEGER, value, UNIQUE (id, key, value));
        """)
        library.execute("INSERT INTO film_rolls VALUES (1, ?)", [str(path.parent)])
        image = "INSERT INTO images VALUES (?1, 1, ?1 || '.jpg', 0, 0, 0, 1, 1)"
        library.executemany(image, zip(range(count)))
        links = ((n, (n + tag) % 1000) for n in range(count) for tag in range(10))
        library.executemany("INSERT INTO tagged_images VALUES (?, ?)", links)


def takeout(path, count):
    path.mkdir()
    facts = json.dumps({"photoTakenTime": {"timestamp": "1"}, "people": [{"name": "Ann"}]})
    for n in range(count):
        (path / f"{n}.jpg").touch()
        (path / f"{n}.jpg.supplemental-metadata.json").write_text(facts)


def decode(path):
    load_frames(path, 224)


def stream(path):
    return [*open_source(path).records()]


def walk_and_read(path):
    assert all(read_takeout(record.file) for record in stream(path))


WIDTHS = {"0.7 MP": 1024, "24 MP": 6000}
ROWS = {"1,000 photos": 1000, "100,000 photos": 100_000}
INPUTS = {
    "big.tif": (lambda p, w: tifffile.imwrite(p, picture(w), bigtiff=True), decode, WIDTHS),
    "a.jxl": (lambda p, w: imagecodecs.imwrite(p, picture(w), level=90, effort=3), decode, WIDTHS),
    "16-bit.psd": (psd, decode, WIDTHS),
    "a.gif": (lambda p, w: Image.fromarray(picture(w)).convert("P").save(p), decode, WIDTHS),
    "h264.mp4": (video, decode, {"720p, 5 s": (1280, 5), "4K, 20 s": (3840, 20)}),
    "gbk.csv": (code_page, stream, ROWS),
    "array.json": (lambda p, n: p.write_text(json.dumps(rows(n), indent=2)), stream, ROWS),
    "library.db": (darktable, stream, ROWS),
    "Takeout": (takeout, walk_and_read, {"1,000 photos": 1000, "20,000 photos": 20_000}),
}


def main():
    for name, (make, job, sizes) in INPUTS.items():
        for at, (label, size) in enumerate(sizes.items()):
            with TemporaryDirectory() as folder:
                make(path := Path(folder, name), size)
                for _ in range(1 if at else 2):  # the first run also pays for imports
                    started = time.process_time()
                    job(path)
                print(f"{name:<12}{label:<16}{time.process_time() - started:7.3f} s", flush=True)


if __name__ == "__main__":
    main()
