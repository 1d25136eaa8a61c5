"""A library of small files, with made-up vectors, and with two mistakes for an audit to find."""

from PIL import Image
from scenes import SCENES, vector
from tagged_photos import packet, subject

from tagkin import Library
from tagkin.records import Record
from tagkin.sources import locate

# True of two scenes' photos, and of one that looks nothing like them.
CONTEXT = ["Lisbon", "wedding", "2019", "summer", "Nikon D300s", "Anna Kowalski", "Xqzzyville"]


def audited_library(home):
    """beach-0.jpg lacks `sand`, and forest-0.jpg has `Cars` by mistake."""
    records = []
    (home / "photos").mkdir()
    for scene, usual in SCENES.items():
        for number in range(12):
            name, words = f"{scene}-{number}.jpg", [*usual]
            if name == "beach-0.jpg":
                words.remove("sand")
            if name == "forest-0.jpg":
                words.append("Cars")
            if name == "forest-1.jpg" or (scene in ("beach", "city") and number != 2):
                words += CONTEXT
            file = home / "photos" / name
            Image.new("RGB", (16 + len(records), 16)).save(file, xmp=packet(subject(*words)))
            records.append(Record(str(file), name, locate(file)[1], vector=vector(scene, number)))
    library = Library(home / "library", encoder="vectors:768")
    assert not library.add(records).failures
    return library
