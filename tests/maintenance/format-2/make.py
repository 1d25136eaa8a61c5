"""Makes the library beside this file, in an empty /srv. It must never be run again for it."""

import json
import sqlite3
from dataclasses import asdict
from pathlib import Path

import numpy as np
from PIL import Image

from tagkin import Library
from tagkin.library import Feedback
from tagkin.metadata import Edit
from tagkin.records import Keyword, Origin
from tagkin.store.index.building import Builder
from tagkin.workspace.purge import purge_derived

ROOT = Path("/srv")
chance = np.random.RandomState(2)


def picture(name, size=48):
    exif = Image.Exif()
    exif[0x010F], exif[0x0110] = "Example", "One"
    exif.get_ifd(0x8769).update({0x9003: "2024:05:01 12:00:00", 0xA434: "35 mm"})
    noise = Image.fromarray(chance.randint(256, size=(size // 2, size // 2, 3)).astype("u1"))
    noise.resize((size, size)).save(file := ROOT / "photos" / name, exif=exif, quality=90)
    return file


(ROOT / "photos").mkdir()
files = [picture("0.jpg", 256), *map(picture, ["1.png", "2.tif", "3.webp", "4.jpg"])]
rows = "".join(f"photos/{file.name},sea;sand,Listed\n" for file in files)
(ROOT / "list.csv").write_text(f"file,keywords,title\n{rows}")

with Library(ROOT / "library", encoder="classic") as library:
    library.add(ROOT / "list.csv")
    Builder(library.store).force()
    library.confirm((library.look(files[4]), Feedback.of(["People|Ada Example"], ["snow"])))
    library.add(picture("4.jpg"))  # which sets the old photo aside
    with library.review(ROOT / "photos") as review:
        review.edit("1.png", accept=["skua"], title="Not saved")
    guess = Keyword(("egret",), Origin.GUESS)
    library.write({files[0]: Edit([guess], ["sand"], title="Undo me")})
    library.dump(ROOT / "dump.jsonl"), library.dump(ROOT / "dump.parquet")
    with library.store.writing() as transaction:  # megabytes that can be worked out again
        purge_derived(library.workspace, transaction)
    photos = [*map(asdict, library.photos())]
sqlite3.connect(ROOT / "library" / "library.sqlite").execute("VACUUM")
(ROOT / "expected.json").write_text(json.dumps(photos, default=bytes.hex) + "\n")
