"""One photo under review."""

from dataclasses import dataclass, field, replace

from tagkin.ingest.photo import Photo
from tagkin.privacy import marked_on
from tagkin.records import Fingerprint, Keyword, Metadata
from tagkin.review.draft import BLANK, Draft, Saved
from tagkin.vocabulary import identity


@dataclass(eq=False, slots=True)
class ReviewPhoto:
    """It stays with its picture when files are renamed. Change it only with `Review.edit`."""

    id: str  # the same after a restart, unless it has been renamed
    index: int  # in `Review.photos`
    file: str  # absolute
    name: str  # relative to the folder
    group: int  # the index of the first photo that looks like it
    missing: str = ""  # why its file cannot be read at all
    damage: str = ""  # why its picture cannot be analysed
    draft: Draft = field(default=BLANK, repr=False)
    revision: int = field(default=1, repr=False)  # the review's, when this last changed

    # From reading the file, which needs no model
    fingerprint: Fingerprint | None = field(default=None, repr=False)
    saved: Saved = field(default_factory=Saved, repr=False)
    stamp: str | None = field(default=None, repr=False)  # of the file and its sidecars, when read
    generation: int | None = field(default=None, repr=False)  # the library's, when read

    # From analysing it
    embedding: Photo | None = field(default=None, repr=False)
    analysed_stamp: str = field(default="", repr=False)

    _marked: tuple[Draft, Saved, frozenset[Keyword]] | None = field(default=None, repr=False)

    @property
    def keywords(self) -> list[Keyword]:
        """As they would be saved."""
        return self.draft.keywords(self.saved)

    @property
    def metadata(self) -> Metadata:
        """All that is known of it, with both its saved keywords and its unsaved ones."""
        saved = self.saved.metadata
        return replace(saved, keywords=(*saved.keywords, *self.keywords))

    @property
    def marked(self) -> frozenset[Keyword]:
        """Its names and private keywords, saved or not. Every tick asks this of every photo."""
        draft, saved, known = self.draft, self.saved, self._marked
        if known is None or known[0] is not draft or known[1] is not saved:
            known = self._marked = draft, saved, marked_on(self.metadata)
        return known[2]

    @property
    def keyword_count(self) -> int:
        return len({identity(keyword.text) for keyword in self.keywords})

    @property
    def title(self) -> str:
        return self.draft.caption("title", self.saved)

    @property
    def description(self) -> str:
        return self.draft.caption("description", self.saved)

    @property
    def problem(self) -> str:
        return self.missing or self.damage

    @property
    def waiting(self) -> bool:
        """Whether it has yet to be analysed."""
        return not (self.embedding or self.problem)

    @property
    def done(self) -> bool:
        return self.draft.done

    @property
    def unsaved(self) -> bool:
        return self.draft.is_unsaved(self.saved)

    @property
    def conflict(self) -> bool:
        """Whether its title or description has changed both here and in the file."""
        return bool(self.draft.conflicts(self.saved))
