"""Made the library and the photos beside this file, with the `src` and `tests` of commit 54d5dfc.

It must never be run with a later one. Both folders were then copied from /srv/reviewed.
"""

import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
from PIL import Image
from web_servers import reviewing

from tagkin import Library
from tagkin.metadata import Edit

(shoot := Path("/srv/reviewed/shoot")).mkdir(parents=True)
chance = np.random.RandomState(0)
for number in range(6):
    noise = Image.fromarray(chance.randint(256, size=(4, 4, 3)).astype("u1"))
    noise.resize((48, 48)).save(shoot / f"{number}.jpg")

with Library(shoot.with_name("library"), encoder="classic") as library:
    library.write({shoot / "2.jpg": Edit(["sea", "sky", "gull"], title="Old title")})
    with reviewing(library, shoot) as review:
        review.encoded().edit("0.jpg", accept=["first"], reject=["wrong"])
        review.save()
        review.edit("1.jpg", accept=["Animals|second"], title="Second", done=True)
        review.save()
        review.edit("2.jpg", accept=["dune"], remove=["sky"], reject=["snow"], title="New title")
        review.edit("2.jpg", order=["dune", "gull", "sea"])
        review.edit("3.jpg", accept=["three"])
        review.edit("4.jpg", accept=["four"], done=True)

# The built-in words' arrays take megabytes, and are worked out again when they are missing.
with closing(sqlite3.connect(shoot.with_name("library") / "library.sqlite")) as database:
    database.executescript("DELETE FROM derived; DELETE FROM facts WHERE name = 'lexicons'; VACUUM")
