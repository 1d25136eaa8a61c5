"""What a stranger may learn of the library's photos: no private keywords."""

from collections.abc import Sequence
from dataclasses import dataclass

from tagkin.ranking.private_names import names_of
from tagkin.vocabulary import exportable
from tagkin.workspace.workspace import Workspace

_LONGEST_PHRASE = 5


@dataclass(frozen=True)
class PublicPhoto:
    id: int
    file: str
    keywords: list[str]


def public_photos(workspace: Workspace, files: Sequence[str], query: str) -> list[PublicPhoto]:
    """These photos in this order, less any that the query asks for by a private keyword."""
    with workspace.store.reading() as reader:
        photos = reader.photos(files)
    collection = workspace.collection()
    lexicon, names = collection.lexicon, names_of(collection)
    asked = {*map(lexicon.key, _phrases(query))}
    found = []
    for photo in (photos[file] for file in files if file in photos):
        metadata = photo.metadata
        public = dict.fromkeys(
            keyword.text
            for keyword in exportable(metadata.keywords, metadata.people)
            # A name is private even on a photo that does not mark it as one.
            if ((word := lexicon.find(keyword.text)) is None or not lexicon.private[word])
            and not names.are_in(keyword.text)
        )
        hidden = (keyword.text for keyword in metadata.keywords if keyword.text not in public)
        if asked.isdisjoint(map(lexicon.key, hidden)):
            found.append(PublicPhoto(photo.id, photo.file, [*public]))
    return found


def _phrases(query: str) -> set[str]:
    words = query.replace(",", " ").split()
    return {
        " ".join(words[start : start + length])
        for start in range(len(words))
        for length in range(1, _LONGEST_PHRASE + 1)
    }
