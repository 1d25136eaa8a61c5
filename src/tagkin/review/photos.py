"""The photos under review, and finding them in a folder."""

import hashlib
import os
from dataclasses import dataclass, field, replace

from tagkin.errors import TagkinError
from tagkin.folders import is_inside
from tagkin.ingest.photo import Photo
from tagkin.photos import walk
from tagkin.privacy import marked_on
from tagkin.records import Failure, Keyword, Metadata
from tagkin.review.draft import BLANK, Draft

MAX_PHOTOS = 100_000
OUTSIDE = "it is a link that leads out of the folder"

_UNREAD = Metadata()


@dataclass(eq=False, slots=True)
class ReviewPhoto:
    """One photo of a review. Read it freely, and change it with `Review.edit`."""

    id: str  # the same after a restart
    index: int  # in `Review.photos`
    file: str  # absolute
    name: str  # relative to the folder
    group: int  # the index of the first photo that looks like it
    problem: str = ""  # why it cannot be analysed
    draft: Draft = field(default=BLANK, repr=False)
    analysed: Photo | None = field(default=None, repr=False)
    stamp: str = field(default="", repr=False)  # of the file when it was last read
    revision: int = field(default=1, repr=False)  # the review's, when this last changed
    _marked: tuple[Draft, Metadata, frozenset[Keyword]] | None = field(default=None, repr=False)

    @property
    def saved(self) -> Metadata:
        """What its file and the library say."""
        return self.analysed.metadata if self.analysed else _UNREAD

    @property
    def keywords(self) -> list[Keyword]:
        """As they would be saved."""
        return self.draft.keywords(self.saved)

    @property
    def marked(self) -> frozenset[Keyword]:
        """Its names and private keywords, saved or not. Every tick asks this of every photo."""
        draft, saved, known = self.draft, self.saved, self._marked
        if known is None or known[0] is not draft or known[1] is not saved:
            everything = replace(saved, keywords=(*saved.keywords, *self.keywords))
            known = self._marked = draft, saved, marked_on(everything)
        return known[2]

    @property
    def keyword_count(self) -> int:
        return len(self.keywords)

    @property
    def waiting(self) -> bool:
        """Whether it has yet to be analysed."""
        return not (self.analysed or self.problem)

    @property
    def done(self) -> bool:
        return self.draft.done

    @property
    def unsaved(self) -> bool:
        return self.draft.is_unsaved(self.saved)


def find_photos(root: str) -> tuple[list[ReviewPhoto], list[Failure]]:
    """The photos under a folder given by its real path, and what had to be left out."""
    photos: list[ReviewPhoto] = []
    left_out = []
    for folder in walk(root):
        if folder.error:
            left_out.append(Failure(folder.relative or root, f"cannot be read: {folder.error}"))
        elif folder.photos and not is_inside(folder.path, root):
            left_out.append(Failure(folder.relative, OUTSIDE))
            continue
        for entry in folder.photos:
            file, name = os.path.join(folder.path, entry), os.path.join(folder.relative, entry)
            if os.path.islink(file) and not is_inside(file, root):
                left_out.append(Failure(name, OUTSIDE))
            else:
                digest = hashlib.sha256(ascii(file).encode()).hexdigest()[:16]
                photos.append(ReviewPhoto(digest, len(photos), file, name, len(photos)))
        if len(photos) > MAX_PHOTOS:
            raise TagkinError(f"{root} has over {MAX_PHOTOS:,} photos. Review one part at a time.")
    return photos, left_out
