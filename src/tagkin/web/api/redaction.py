"""What a client may learn of the library's photos: no folders, and no private keywords."""

from collections.abc import Mapping, Sequence

from tagkin.library import Library
from tagkin.ranking.private_names import names_of
from tagkin.vocabulary import exportable
from tagkin.web.api.schemas import Match
from tagkin.web.names import shown_name

_LONGEST_PHRASE = 5


def files_of(library: Library, ids: Sequence[int]) -> dict[int, str]:
    with library.store.reading() as reader:
        return {number: photo.file for number, photo in reader.photos_by_id(ids).items()}


def ids_of(library: Library, files: Sequence[str]) -> dict[str, int]:
    with library.store.reading() as reader:
        return {file: photo.id for file, photo in reader.photos(files).items()}


def matches(library: Library, scores: Mapping[str, float], query: str = "") -> list[Match]:
    """These photos in this order, less any that the query asks for by a private keyword."""
    with library.store.reading() as reader:
        photos = reader.photos([*scores])
    collection = library.workspace.collection()
    lexicon, names = collection.lexicon, names_of(collection)
    asked = {*map(lexicon.key, _phrases(query))}
    found = []
    for photo in (photos[file] for file in scores if file in photos):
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
            name, score = shown_name(photo.file), round(scores[photo.file], 4)
            found.append(Match(id=photo.id, name=name, score=score, keywords=[*public]))
    return found


def _phrases(query: str) -> set[str]:
    words = query.replace(",", " ").split()
    return {
        " ".join(words[start : start + length])
        for start in range(len(words))
        for length in range(1, _LONGEST_PHRASE + 1)
    }
