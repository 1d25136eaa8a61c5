"""A photo to be keyworded, with its answers kept where the ranker cannot reach them."""

from __future__ import annotations

from dataclasses import dataclass

from tagkin.library import Photo
from tagkin.ranking.lexicon import Lexicon
from tagkin.records import Metadata, Origin
from tagkin.vocabulary import PRIVATE_REASONS, exportable, why_withheld


@dataclass(frozen=True, eq=False)
class Query:
    blind: Photo  # all that a ranker gets: the vector, the time and the place
    name: str
    file: str
    keywords: tuple[str, ...]

    @classmethod
    def of(cls, photo: Photo, lexicon: Lexicon) -> Query:
        """Names and private words are no answers: they are never suggested, nor put in a report."""
        known = photo.metadata
        public = set(exportable(known.keywords, known.people))
        texts = (
            keyword.text
            for keyword in known.keywords
            if keyword.origin != Origin.GUESS
            # Camera and award tags do count, since a raw method may offer them.
            and (keyword in public or why_withheld(keyword) not in (None, *PRIVATE_REASONS))
            and ((word := lexicon.find(keyword.text)) is None or not lexicon.private[word])
        )
        blind = Photo(photo.vector, Metadata(taken=known.taken, place=known.place))
        return cls(blind, photo.name, photo.file, tuple(dict.fromkeys(texts)))
