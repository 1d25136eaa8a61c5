"""Small libraries that have a little of everything, and ways to compare them."""

import json
from dataclasses import replace

import numpy as np
from PIL import Image
from scenes import record

from tagkin import Library
from tagkin.library import Feedback, Photo
from tagkin.metadata import Edit
from tagkin.records import Keyword, Origin

WORDS = ["sea", "sky", "tree", "car", "Animals|owl", "quayside"]
ANNA = Keyword(("People", "Annabel Quist"), Origin.LISTING, person=True)


def direction(number, dimensions=8):
    return np.random.default_rng(number).normal(size=dimensions).astype(np.float32)


def put_picture(path, number):
    """A JPEG of coloured noise, a different one for each number."""
    path.parent.mkdir(parents=True, exist_ok=True)
    noise = np.random.default_rng(number).integers(256, size=(4, 4, 3), dtype=np.uint8)
    Image.fromarray(noise).resize((48, 48)).save(path)
    return path


def of_vectors(folder, photos=40):
    """Photos that are only vectors."""
    library = Library(folder, encoder="vectors:8")
    library.add(
        record(f"/photos/{n:05}.jpg", direction(n), WORDS[n % 5 : n % 5 + 2], title=f"No. {n}")
        for n in range(photos)
    )
    library.confirm(
        (Photo(direction(0), file="/photos/00000.jpg"), Feedback.of(["gull"], ["snow"]))
    )
    return library


def of_files(folder, pictures, encoder, photos=4):
    """Each has a keyword from its file and one from a manifest, and the first has verdicts."""
    library = Library(folder, encoder=str(encoder))
    files = [put_picture(pictures / f"{n}.jpg", n) for n in range(photos)]
    library.write({file: Edit([WORDS[n % 4]]) for n, file in enumerate(files)})
    manifest = pictures / "list.jsonl"
    manifest.write_text(
        "".join(json.dumps({"file": file.name, "keywords": ["sand"]}) + "\n" for file in files)
    )
    library.add(manifest)
    library.confirm((library.look(files[0]), Feedback.of(["gull"], ["snow"])))
    return library


def knowledge(library, but=()):
    """All that a library holds of each photo, by name, less the fields in `but`."""
    blank = {"id": -1} | dict.fromkeys(but)
    with library.store.reading() as reader:
        return {
            photo.file: (
                replace(photo, **{name: blank[name] for name in blank.keys() - {"vector"}}),
                None if "vector" in but else reader.vector(photo.id).tolist(),
            )
            for photo in library.photos()
        }


def bytes_of(folder):
    files = (file for file in sorted(folder.rglob("*")) if file.is_file())
    return {
        str(file.relative_to(folder)): file.read_bytes() for file in files if file.stat().st_size
    }


def assert_sound(library):
    report = library.check()
    assert (report.found, report.failures) == ([], [])
