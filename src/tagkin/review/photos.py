"""One photo under review."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from tagkin.feedback import Feedback
from tagkin.ingest.photo import Photo
from tagkin.photos import is_raw
from tagkin.privacy import Policy
from tagkin.records import Caption, Fingerprint, Keyword, Metadata
from tagkin.review.draft import BLANK, Draft, Saved, key_of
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

    twin: ReviewPhoto | None = field(default=None, repr=False)  # of a RAW file and its JPEG

    # From reading the file, which needs no model
    fingerprint: Fingerprint | None = field(default=None, repr=False)
    saved: Saved = field(default_factory=Saved, repr=False)
    stamp: str | None = field(default=None, repr=False)  # of the file and its sidecars, when read
    generation: int | None = field(default=None, repr=False)  # the library's, when read

    # From analysing it
    embedding: Photo | None = field(default=None, repr=False)
    analysed_stamp: str = field(default="", repr=False)

    # For proposals, until the review is closed
    drafted: Caption | None = field(default=None, repr=False)
    drafted_from: frozenset[str] = field(default=frozenset(), repr=False)  # public words then
    wants_drafts: bool = field(default=False, repr=False)  # the user has asked for them
    proposed: frozenset[str] = field(default=frozenset(), repr=False)  # words, at any time
    declined: frozenset[str] = field(default=frozenset(), repr=False)  # words, by `key_of`
    declined_captions: frozenset[str] = field(default=frozenset(), repr=False)

    @property
    def raw(self) -> ReviewPhoto | None:
        """Its RAW file, whose words it shows as its own, and which gets all its edits."""
        return self._readable_twin() if not is_raw(self.file) else None

    @property
    def jpeg(self) -> ReviewPhoto | None:
        """The photo that stands for this RAW file."""
        return self._readable_twin() if is_raw(self.file) else None

    @property
    def files(self) -> list[ReviewPhoto]:
        """Itself, and any RAW file of its."""
        return [self, raw] if self.twin and (raw := self.raw) else [self]

    @property
    def keywords(self) -> list[Keyword]:
        """As they would be saved."""
        own = self.draft.keywords(self.saved)
        if not (self.twin and (raw := self.raw)):
            return own
        paths, words = {keyword.path for keyword in own}, {key_of(k.text) for k in own}
        own += (
            keyword
            for keyword in raw.keywords
            if keyword.path not in paths and (keyword.path[1:] or key_of(keyword.text) not in words)
        )
        places = {key_of(word): place for place, word in enumerate(self.draft.order)}
        return sorted(own, key=lambda keyword: places.get(key_of(keyword.text), len(places)))

    @property
    def feedback(self) -> Feedback:
        """Its keywords and rejections, with those of its RAW file."""
        own = self.draft.feedback(self.saved)
        return raw.feedback.then(own) if (raw := self.raw) else own

    @property
    def metadata(self) -> Metadata:
        """All that is known of it, with both its saved keywords and its unsaved ones."""
        saved = self.saved.metadata
        return replace(saved, keywords=(*saved.keywords, *self.keywords))

    @property
    def keyword_count(self) -> int:
        return len({identity(keyword.text) for keyword in self.keywords})

    @property
    def title(self) -> str:
        return self._caption("title")

    @property
    def description(self) -> str:
        return self._caption("description")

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

    def public_words(self, policy: Policy) -> list[str]:
        """Its keywords, less those that are withheld."""
        withheld = policy.screen(self.metadata)
        return [keyword.text for keyword in self.keywords if keyword not in withheld]

    def _caption(self, name: str) -> str:
        return next(filter(None, (p.draft.caption(name, p.saved) for p in self.files)), "")

    def _readable_twin(self) -> ReviewPhoto | None:
        twin = self.twin
        return twin if twin and not (twin.problem or self.problem) else None
