"""Write docs/guide/gallery.md: what an empty library suggests for scikit-image's sample photos.

python scripts/make_gallery.py

A vision-language model judged the words. After a change, check the new ones and update `wrong`.
"""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from PIL import Image
from skimage import data

from tagkin import Library

PAGE = Path(__file__).parents[1] / "docs/guide/gallery.md"
SHOWN, SIDE = 20, 240
INTRODUCTION = f"""\
# What the words look like

These are the first {SHOWN} words that tagkin gives each photo with an empty library, in order.
Words in **bold** score .8 or more. Those ~~struck out~~ are wrong, as a vision-language model
judged them. The photos are the samples of [scikit-image](https://scikit-image.org).
[The benchmarks](../reference/benchmarks.md#with-no-library) have figures for more photos.
"""


class Sample(NamedTuple):
    name: str  # of its function in `skimage.data`
    shows: str
    credit: str
    wrong: str = ""


NASA = "NASA, public domain"
SECTIONS = {
    "Where it does well": (
        Sample("chelsea", "A tabby cat's face", "Stefan van der Walt, CC0", "day"),
        Sample("coffee", "An espresso on a wooden table", "Rachel Michetti, CC0", "mug"),
        Sample("coins", "Greek coins", "Brooklyn Museum, no known copyright restrictions",
               "day, background, backdrop"),
        Sample("rocket", "A rocket on its pad at dusk", "SpaceX, public domain",
               "aviation, outer space, astronomy"),
        Sample("hubble_deep_field", "Distant galaxies", NASA,
               "outdoors, milky way, nebula, pattern"),
        Sample("astronaut", "An astronaut's portrait", NASA, "outer space, astronomy"),
    ),
    "Where it fails": (
        Sample("camera", "A man in a coat, whom it takes for a businessman", "Lav Varshney, CC0",
               "businessman, business person, looking at camera, suit"),
        Sample("brick", "Bricks at a slant, which it sees as both a wall and a pavement",
               "CC0Textures, CC0", "tile, stone, sidewalk, street, floor, white, pavement"),
        Sample("clock", "A blurred wall clock, which it misses",
               "Stefan van der Walt, public domain",
               "sphere, ball, face, bokeh, selective focus, bubble, macro, light"),
        Sample("retina", "The back of an eye, which it places outdoors",
               "Mikael Häggström, CC0",
               "face, day, sky, outdoors, light, background, daytime, outside, pupil, hdr"),
    ),
}  # fmt: skip


def row(library: Library, sample: Sample) -> str:
    """Save the sample's thumbnail, and return its row of the table."""
    photo = Image.fromarray(getattr(data, sample.name)())
    words = []
    for entry in library.suggest(photo, SHOWN):
        word = f"**{entry.keyword}**" if entry.score >= 0.8 else entry.keyword
        words.append(f"~~{word}~~" if entry.keyword in sample.wrong.split(", ") else word)
    photo.thumbnail((SIDE, SIDE))
    photo.save(PAGE.parent / (file := f"gallery/{sample.name}.jpg"), quality=80)
    return f"| ![{sample.shows}]({file}) | {sample.shows} ({sample.credit})<br>{', '.join(words)} |"


def main() -> None:
    PAGE.with_suffix("").mkdir(exist_ok=True)
    lines = [INTRODUCTION]
    with TemporaryDirectory() as folder, Library(folder) as library:
        for heading, samples in SECTIONS.items():
            rows = (row(library, sample) for sample in samples)
            lines += [f"## {heading}", "", "| Photo | Words |", "|---|---|", *rows, ""]
    PAGE.write_text("\n".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
