"""Camera and lens words, for an owner who gives them, on a photo whose EXIF agrees."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from tagkin.privacy import why_withheld
from tagkin.ranking.cache import cached
from tagkin.ranking.collection import Collection
from tagkin.ranking.context import Fact, RankingContext
from tagkin.ranking.facts.common import recent
from tagkin.records import Ints, Keyword
from tagkin.vocabulary import word_key

_RECENT = 30  # photos that show the habit
_FEW = 3  # photos that show it for one camera
_HABIT = 0.25  # the share of them from which it is one
_UNTESTED = 0.5  # for a word of the library's that fits the EXIF, if no photo there has any
_FOCAL_LENGTH = re.compile(r"\d[\d.]*(?:-\d[\d.]*)?(?= ?mm)")


def from_gear(context: RankingContext) -> Iterator[Fact]:
    metadata, collection = context.photo.metadata, context.collection
    if not metadata.camera:
        return
    lexicon, timeline = collection.lexicon, collection.snapshot.timeline

    # Whatever the owner calls this very camera and lens, or else this camera with any lens.
    same_camera = timeline.cameras == metadata.camera
    in_name = word_key(metadata.camera)
    for same_lens in (timeline.lenses == metadata.lens, None):
        among = same_camera if same_lens is None else same_camera & same_lens
        photos = _gear_words(collection, recent(context, among, _RECENT))
        for path, count in Counter(path for photo in photos for path in photo).items():
            agrees = same_lens is not None or word_key(path[-1]) in in_name
            if agrees and (chance := count / (len(photos) + 1)) >= _HABIT:
                yield Fact(path, None, chance, "camera")
        if same_lens is not None and len(photos) >= _RECENT / 3:
            return

    # For new gear: an owner who has named each make, model or lens will name this one too.
    is_known = np.count_nonzero(same_camera) >= _FEW
    positions = recent(context, same_camera if is_known else timeline.cameras != "", _RECENT)
    keys = [{word_key(p[-1]) for p in photo} for photo in _gear_words(collection, positions)]
    theirs = [*map(_names, timeline.cameras[positions], timeline.lenses[positions])]
    for kind, text in _names(metadata.camera, metadata.lens).items():
        named = [word_key(n[kind]) in own for n, own in zip(theirs, keys, strict=True) if kind in n]
        word = lexicon.find(text)
        used = word is not None and lexicon.counts[word] > 0
        # Thirty photos from one camera are a single case of naming a camera.
        cases = len(named) if used else len({names[kind] for names in theirs if kind in names})
        chance = sum(named) / len(named) * cases / (cases + 1) if named else _UNTESTED * used
        if chance >= _HABIT and why_withheld(Keyword((text,))) == "camera":
            yield Fact((text if word is None else lexicon.texts[word],), None, chance, "camera")


def _names(camera: str, lens: str) -> dict[str, str]:
    make, _, model = camera.partition(" ")
    length = f"{found[0]}mm" if (found := _FOCAL_LENGTH.search(lens)) else ""
    lens = "" if lens == length else lens  # it has no name
    length = "" if re.match(r"\d(?!\d)", length) else length  # nobody thinks of a phone's as 4mm
    names = {"camera": camera, "make": make, "model": model, "lens": lens, "length": length}
    return {kind: text for kind, text in names.items() if text}


def _gear_words(collection: Collection, positions: Ints) -> list[set[tuple[str, ...]]]:
    """The camera tags of each of these photos of the timeline."""
    return [_of_photo(collection, position) for position in positions.tolist()]


@cached
def _of_photo(collection: Collection, position: int) -> set[tuple[str, ...]]:
    snapshot = collection.snapshot
    carried = snapshot.rows(snapshot.timeline.ids[[position]]).keywords.indices
    withheld = np.append(collection.lexicon.withheld, True)[
        collection.lexicon.word_of_keyword[carried]
    ]
    entries = snapshot.keywords_by_id(carried[withheld])
    return {entry.keyword.path for entry in entries if entry.withheld == "camera"}
