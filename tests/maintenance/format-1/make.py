"""Makes the library beside this file. It is written against the release, 54d5dfc."""

import json
from dataclasses import asdict
from pathlib import Path

import numpy as np
from PIL import Image
from tagkin.relations.snippets.corpus import Corpus
from tiny_siglip import write_tiny_siglip
from web_servers import reviewing

from tagkin import Library
from tagkin.library import Ticks
from tagkin.metadata import Edit
from tagkin.records import Keyword, Metadata, Origin, Record
from tagkin.store.index.building import Builder

ROOT = Path("/srv")
WORDS = ["sea", "sky", "tree", "car", "quayside", "Straße", "東京"]
chance = np.random.RandomState(0)


def listed(number):
    keywords = [Keyword((str(word),), Origin.LISTING) for word in chance.choice(WORDS, 2, False)]
    facts = {}
    if number % 10 == 0:
        keywords += [
            Keyword(("People", "Ada Example"), Origin.LISTING, person=True),
            Keyword(("Clients", "Acme"), Origin.LISTING, private=True),
            Keyword(("Animals", "owl"), Origin.LISTING, synonyms=("hooter",)),
        ]
        facts = {"title": "Tenth", "owner": "Bo", "taken": 1.6e9, "place": (1.5, -2.5)}
        facts |= {"people": ("Cy Example",), "credit": "Bo", "licence": "CC0", "borrowed": True}
    name = f"/srv/listed/{number}{chr(0xDCE9) * (number == 1)}.jpg"  # one is not valid Unicode
    vector = chance.normal(size=24).astype("f4")
    return Record(name, name, "", Metadata(tuple(keywords), **facts), vector)


(ROOT / "photos").mkdir()
files = [ROOT / "photos" / f"{number}.jpg" for number in range(3)]
shoot = [ROOT / "shoot" / f"{name}.jpg" for name in ("saved", "unsaved")]
shoot[0].parent.mkdir()
for file in files + shoot:
    Image.fromarray(chance.randint(256, size=(4, 4, 3)).astype("u1")).resize((48, 48)).save(file)
(ROOT / "lists.csv").write_text("keywords\nsea; wharf\nwharf; jetty\n")
(ROOT / "corpus.txt").write_text("The sea meets the sky. A tree stands by the sea.")

with Library(ROOT / "library", encoder=str(write_tiny_siglip(ROOT / "model"))) as library:
    library.write({files[0]: Edit(["sea"]), files[1]: Edit([Keyword(("egret",), Origin.GUESS)])})
    library.add(files, [*map(listed, range(60))], ROOT / "lists.csv")
    Builder(library.store).force()
    library.confirm(Ticks(library.look(files[0]), ["gull"], ["snow"]))
    library.remove("/srv/listed/5.jpg")
    library.fetch_snippets(Corpus(ROOT / "corpus.txt"))
    with reviewing(library, shoot[0].parent) as review:
        review.edit("saved.jpg", accept=["tern"], reject=["sky"])
        review.save()
        review.edit("unsaved.jpg", accept=["skua"], title="Not saved")
    library.write({files[2]: Edit(["tree"], title="Undo me")})
    library.configure(blocked=["car"], allowed=["Acme"], sidecars="darktable")
    with library.store.reading() as reader:
        photos = [
            asdict(photo) | {"vector": reader.vector(photo.id).tolist()}
            for photo in library.photos()
        ]
    library.dump(ROOT / "dump.jsonl"), library.dump(ROOT / "dump.parquet")
    nearest = [match.file for match in library.search(like=np.ones(24), n=5)]
expected = {"photos": photos, "nearest": nearest}
(ROOT / "expected.json").write_text(json.dumps(expected, default=bytes.hex) + "\n")
