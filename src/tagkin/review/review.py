"""A folder being keyworded by hand. The review page calls nothing else."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from tagkin.errors import PhotoError, TagkinError
from tagkin.export import Export, Profile, find_profile
from tagkin.export.library_photos import Outgoing, export_outgoing, located
from tagkin.feedback import Feedback
from tagkin.ingest.photo import Photo
from tagkin.progress import OnProgress
from tagkin.query.suggest import Query
from tagkin.query.suggestions import Reviewed, Suggestions, shoot_of
from tagkin.ranking.methods import Options
from tagkin.records import Keyword, Origin, PathLike
from tagkin.review.background import BackgroundAnalysis
from tagkin.review.draft import BLANK, Change
from tagkin.review.draft_store import DraftStore
from tagkin.review.edits import Edits
from tagkin.review.folder import Folder
from tagkin.review.photos import ReviewPhoto
from tagkin.review.save import SaveReport, save, undo_save
from tagkin.review.sheet import Sheet, sheet_of
from tagkin.sources.files import Locator
from tagkin.workspace.workspace import Workspace
from tagkin.writeback.undo_log import has_batch

_COMPANIONS = 8  # edited photos whose ticks help the suggestions for another

OnePhoto = ReviewPhoto | PathLike
Photos = OnePhoto | Iterable[OnePhoto]


class Review:
    """Get one from `Library.review`, and close it. Threads may share it.

    Edits are on disk at once, but no photo file changes until `save`. A photo is given as an entry
    of `photos`, or by its name in the folder.
    """

    def __init__(self, workspace: Workspace, folder: PathLike, progress: OnProgress) -> None:
        if not os.path.isdir(folder):
            raise TagkinError(f"{os.fspath(folder)}: no such folder")
        self._workspace, self._progress = workspace, progress
        self._folder = Folder(workspace, folder, self._follow_move)
        self.folder, self.photos = self._folder.path, self._folder.photos
        self.left_out = self._folder.left_out  # links out of the folder, and unreadable subfolders
        self._by_id = {photo.id: photo for photo in self.photos}
        self._store = DraftStore(workspace.path)
        self._edits = Edits(self._store, self._folder)
        self._background = BackgroundAnalysis(
            workspace.encoder,
            len(self.photos),
            lambda indexes: self._folder.analyse([self.photos[index] for index in indexes]),
        )
        self._expects_words = False
        self._edits.catch_up()

    # Reading

    def photo(self, name: OnePhoto) -> ReviewPhoto:
        """The photo with this name in the folder, or this absolute one."""
        if isinstance(name, ReviewPhoto):
            return name
        if photo := self._folder.by_file.get(os.path.abspath(os.path.join(self.folder, name))):
            return photo
        raise TagkinError(f"{os.fspath(name)} is not among the photos of {self.folder}.")

    def find(self, photo_id: str) -> ReviewPhoto | None:
        """The photo with this id, if there is one."""
        return self._by_id.get(photo_id)

    def changed_since(self, revision: int) -> tuple[int, list[ReviewPhoto]]:
        """The present revision, and the photos that have changed since an earlier one, or 0."""
        self._edits.catch_up()
        return self._folder.changed_since(revision)

    def sheet(self, photos: Photos) -> Sheet:
        """The keywords, title and description of one photo or several, as they would be saved."""
        selection = self._selection(photos)
        with suppress(TagkinError):  # without the model, words can still be typed and kept
            self._analysed(selection[0])
        return sheet_of(self._workspace.policy().including(self._marked()), selection)

    def analysed(self, photo: OnePhoto) -> Photo:
        """The photo's embedding and metadata, as from `Library.look`."""
        photo = self.photo(photo)
        self._background.continue_from(photo.index)
        return self._analysed(photo)

    def suggest(
        self,
        photo: OnePhoto,
        n: int = Options.n,
        *,
        feedback: Feedback | None = None,
        shoot: Reviewed = (),
        without: Iterable[str] = (),
        earlier: Suggestions | None = None,
        ignore_existing: bool = False,
        **options: Any,
    ) -> Suggestions:
        """As `Library.suggest`, given the edits of this photo and of those most like it."""
        photo = self.photo(photo)
        analysed, draft = self.analysed(photo), photo.draft
        edited = [
            p.index for p in self.photos if p.draft is not BLANK and p.analysed and p != photo
        ]
        alike = self._folder.look_alikes.nearest(photo.index, edited, _COMPANIONS)
        companions = [
            (other.analysed, other.draft.feedback(other.saved))
            for other in map(self.photos.__getitem__, alike)
            if other.analysed
        ]
        known = Feedback() if ignore_existing else draft.feedback(photo.saved)
        query = Query(
            analysed,
            # The library would add the keywords of its own copy of the photo, removed ones too.
            Options(n=n, ignore_existing=True, **options),
            known.then(feedback or Feedback()),
            shoot_of(self._workspace, [*companions, *shoot], self._marked()),
            frozenset([*draft.without, *without]),
        )
        return Suggestions(self._workspace, query, earlier)

    # Editing

    def edit(self, photos: Photos, **change: Any) -> Sheet:
        """Change one photo or several, as one step. The arguments are the fields of `Change`."""
        selection = self._selection(photos)
        self._edits.edit(selection, Change(**change))
        return self.sheet(selection)

    def undo_edit(self) -> list[ReviewPhoto]:
        """Take back the last edit since the last save. Returns the photos that it had changed."""
        return self._edits.undo()

    @property
    def can_undo_edit(self) -> bool:
        return self._edits.can_undo

    # Saving and exporting

    def save(self, *, progress: OnProgress | None = None) -> SaveReport:
        """Write the unsaved photos as one batch, and add them to the library.

        A photo that fails is in the report, and keeps its edits.
        """
        return save(self._workspace, self._folder, self._edits, progress or self._progress)

    def undo_save(self, *, progress: OnProgress | None = None) -> SaveReport:
        """Put files and library back as before the last save, whose edits are then unsaved."""
        return undo_save(self._workspace, self._folder, self._edits, progress or self._progress)

    @property
    def can_undo_save(self) -> bool:
        return has_batch(self._workspace.path, self.folder)

    def export(self, agency: str | Profile, photos: Photos | None = None) -> Export:
        """As `Library.export` with the unsaved edits, by default of all photos with keywords."""
        profile = find_profile(agency) if isinstance(agency, str) else agency
        chosen = self.photos if photos is None else self._selection(photos)
        self._edits.catch_up()
        self._folder.analyse(chosen)
        locator, outgoing = Locator(), []
        for photo in chosen:
            ticks = [Keyword(keyword.path, Origin.TICK) for keyword in photo.keywords]
            if ticks or photos is not None:
                record = located(photo.file, photo.name, locator)
                record = replace(record, vector=photo.analysed.vector if photo.analysed else None)
                outgoing.append(Outgoing([record], ticks, True, *photo.draft.captions(photo.saved)))
        return export_outgoing(
            self._workspace, outgoing, [], profile, self._progress, self._marked()
        )

    # Working ahead of the user

    def analyse_in_background(self) -> None:
        """Analyse all photos until `close`, going on from the last one that was asked about."""
        self._background.start()

    @property
    def error(self) -> str:
        """Why the background cannot analyse photos. It tries again every 15 seconds."""
        return self._background.error

    def expect_new_words(self) -> None:
        """Start loading the text encoder, so that a first typed word need not wait for it."""

        def load() -> None:
            with suppress(TagkinError):  # the word's own request will report it
                self._workspace.words.load()

        if not self._expects_words:
            self._expects_words = True
            threading.Thread(target=load, daemon=True, name="tagkin-words").start()

    def close(self) -> None:
        """Stop the background, and let go of the drafts' database. The edits are kept."""
        self._background.stop()
        self._store.close()

    def __enter__(self) -> Review:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _marked(self) -> frozenset[Keyword]:
        """A name that one photo of the folder marks is private on all of them."""
        return frozenset[Keyword]().union(*(photo.marked for photo in self.photos))

    def _selection(self, photos: Photos) -> list[ReviewPhoto]:
        named = [photos] if isinstance(photos, ReviewPhoto | str | os.PathLike) else photos
        if not (selection := [*dict.fromkeys(map(self.photo, named))]):
            raise TagkinError("Name at least one photo.")
        return selection

    def _analysed(self, photo: ReviewPhoto) -> Photo:
        if photo.waiting and self.error:  # rather than wait for a download that keeps failing
            raise TagkinError("This photo cannot be analysed yet.")
        self._folder.analyse([photo])
        if photo.analysed is None:
            raise PhotoError(photo.problem)
        return photo.analysed

    def _follow_move(self, photo: ReviewPhoto, encoded: bool) -> None:
        with suppress(TagkinError):  # the next edit will say what is wrong with the database
            self._edits.follow_move(photo, encoded)
