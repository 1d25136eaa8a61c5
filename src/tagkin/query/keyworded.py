"""A read-only view of a library's keyworded photos, for evaluation and other analysis."""

from tagkin.ingest.photo import Photo, same_photos
from tagkin.records import Floats, Ints
from tagkin.store import StoredPhoto
from tagkin.workspace.workspace import Workspace

_SAME_PHOTO = 0.999  # centred cosine


class KeywordedPhotos:
    """The photos that have keywords to give, as they were when the view was made."""

    def __init__(self, workspace: Workspace) -> None:
        collection = workspace.collection()
        self._workspace, self.policy = workspace, workspace.policy()
        self._snapshot, self._lexicon = collection.snapshot, collection.lexicon

    def __len__(self) -> int:
        return self._snapshot.voters

    @property
    def ids(self) -> Ints:
        """Of all the photos, ascending."""
        return self._snapshot.voter_ids

    def photos(self, ids: Ints) -> list[StoredPhoto]:
        """The stored records of these photos, in the order of their ids."""
        found = self._workspace.store.photos_by_id(ids.tolist())
        return [photo for _, photo in sorted(found.items())]

    def vectors(self, ids: Ints) -> Floats:
        """A row for each of these photos."""
        return self._snapshot.vectors(ids)

    def centred(self, vectors: Floats) -> Floats:
        """Unit vectors from the library's mean, whose dot products are what neighbours go by."""
        return self._snapshot.centred(vectors)

    def copies_of(self, photo: Photo) -> list[int]:
        """The ids of those that are this very photo, under any name."""
        ids, similarity = self._snapshot.nearest_voters(photo.vector, 1)
        with self._workspace.store.reading() as reader:
            same = same_photos(self._workspace, reader, self._snapshot, photo)
        keyworded = [other.id for other in same if other.metadata.keywords]
        return [*keyworded, *ids[similarity >= _SAME_PHOTO].tolist()]

    def word_key(self, keyword: str) -> str:
        """What all the library's spellings of one word share, mistyped ones included."""
        return self._lexicon.key(keyword)
