"""A folder being keyworded by hand. The review page calls nothing else."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from cachetools import LRUCache

from tagkin.batches import in_batches
from tagkin.errors import TagkinError
from tagkin.export import Export, Profile, find_profile
from tagkin.export.copies import copy_for_each
from tagkin.export.library_photos import export_outgoing
from tagkin.feedback import Feedback
from tagkin.folders import is_inside
from tagkin.ingest.photo import Photo
from tagkin.privacy import Policy
from tagkin.progress import OnProgress
from tagkin.query.public import public_photos
from tagkin.query.search.results import search
from tagkin.query.suggest import Query, Suggestion
from tagkin.query.suggestions import Reviewed, Suggestions, shoot_of
from tagkin.ranking.lexicon import Lexicon
from tagkin.ranking.methods import Options
from tagkin.records import Caption, Failure, Keyword, PathLike
from tagkin.review import proposals
from tagkin.review.analysis import Analysis, as_query
from tagkin.review.background import BackgroundAnalysis
from tagkin.review.change import Change
from tagkin.review.client import Client
from tagkin.review.draft_store import DraftStore
from tagkin.review.drafts import Drafts
from tagkin.review.folder import Folder
from tagkin.review.library_photos import Found, LibraryPhotos
from tagkin.review.outgoing import needs_analysis, outgoing_of
from tagkin.review.photos import ReviewPhoto
from tagkin.review.proposals import Proposal, Proposer
from tagkin.review.save import Saver, SaveReport
from tagkin.review.sheet import Sheet, sheet_of
from tagkin.workspace.workspace import Workspace
from tagkin.writeback.undo_log import has_batch

_CLIENTS = 64  # whose edits can be undone
_READ_AT_ONCE = 8  # photos, in the background

OnePhoto = ReviewPhoto | PathLike
Photos = OnePhoto | Iterable[OnePhoto]


@dataclass(frozen=True)
class Voter:
    """A photo of the library or of the review that has a word."""

    file: str
    similarity: float | None  # None for one of the library that is struck out
    keywords: Sequence[str]  # less the private ones
    photo: ReviewPhoto | None  # if it is in the review
    struck: bool


class Review:
    """Get one from `Library.review`, and close it. Threads may share it.

    Edits are on disk at once, but no photo file changes until `save`. A photo is given as an entry
    of `photos`, or by its name in the folder. Each `client`, such as a browser tab, has its own
    steps to undo, and its edits count against the sheets that it was last given.
    """

    def __init__(self, workspace: Workspace, folder: PathLike | None, progress: OnProgress) -> None:
        if folder is not None and not os.path.isdir(folder):
            raise TagkinError(f"{os.fspath(folder)}: no such folder")
        self._workspace, self._progress = workspace, progress
        self._store = DraftStore(workspace.path)
        if folder is None:
            self._folder: Folder = LibraryPhotos(workspace)
            edited = (row.file for row in self._store.under("") if row.draft.touched)
            self._folder.include(filter(workspace.photo, edited))
        else:
            self._folder = Folder(workspace, os.fspath(folder))
        self._drafts = Drafts(self._store, self._folder)
        self._analysis = Analysis(workspace, self._folder, self._drafts)
        self._saver = Saver(workspace, self._folder, self._drafts, self._analysis)
        self._proposer = Proposer(
            workspace,
            self._folder.photos,
            self._analysis,
            self.analysed,
            self.suggest,
            self._policy,
        )
        self._background = BackgroundAnalysis(
            workspace.encoder, self._folder.photos, self._work_ahead
        )
        self._clients = LRUCache[str, Client](_CLIENTS)
        self._expects_words = self._works_ahead = False
        self.folder = self._folder.path
        self._drafts.refresh()
        self._drafts.adopt_old(self._analysis.pixel_digest)

    # Reading

    @property
    def photos(self) -> list[ReviewPhoto]:
        """The folder's photos, with what their files held when they were last read."""
        self._analysis.read_all()
        return [*self._folder.photos]

    @property
    def left_out(self) -> list[Failure]:
        """Links that lead out of the folder, and subfolders that cannot be read."""
        return self._folder.left_out

    def photo(self, name: OnePhoto) -> ReviewPhoto:
        """The photo with this name in the folder, or this absolute one, read afresh."""
        (photo,) = self._selection(name)
        self._drafts.refresh(photo.files)
        return photo

    def find(self, photo_id: str) -> ReviewPhoto | None:
        """The photo with this id, if there is one."""
        return self._folder.by_id.get(photo_id)

    def search(
        self, words: str = "", *, like: Photo | None = None, n: int = 200, exact: bool = False
    ) -> Found:
        """In a review without a folder, add the photos that `Library.search` finds, or the latest.

        Those of earlier searches stay, with their edits.
        """
        if not isinstance(self._folder, LibraryPhotos):
            raise TagkinError("Only a review without a folder can search the library.")
        vector = like.vector if like else None
        matches = search(self._workspace, words, vector, n, None, exact, public=False)
        with self._folder.lock:
            return self._folder.take(matches)

    def changed_since(self, revision: int) -> tuple[int, list[ReviewPhoto]]:
        """The present revision, and the photos that have changed since an earlier one, or 0."""
        with self._folder.lock:
            self._drafts.refresh()
            return self._folder.revision, [p for p in self._folder.photos if p.revision > revision]

    @property
    def marks(self) -> int:
        """How many names and private keywords the photos that have been read so far carry."""
        with self._folder.lock:
            return len(self._folder.marked())

    def sheet(self, photos: Photos, *, client: str = "") -> Sheet:
        """The keywords, title and description of one photo or several, as they would be saved."""
        selection = self._selection(photos)
        self._drafts.refresh(_files(selection))
        return self._sheet(selection, client)

    def analysed(self, photo: OnePhoto) -> Photo:
        """The photo's embedding and metadata, as from `Library.look`."""
        (photo,) = self._selection(photo)
        self._background.continue_from(photo.index)
        if photo.waiting and self.error:  # rather than wait for a download that keeps failing
            raise TagkinError("This photo cannot be analysed yet.")
        self._analysis.analyse([photo])
        return as_query(photo)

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
        (photo,) = self._selection(photo)
        analysed = self._analysis.regions.added_to(self.analysed(photo))
        struck = frozenset([*photo.draft.without, *without])
        alike = self._analysis.most_alike(photo, struck)
        companions = [(as_query(other), other.feedback) for other in alike]
        known = Feedback() if ignore_existing else photo.feedback
        query = Query(
            analysed,
            # The library would add the keywords of its own copy of the photo, removed ones too.
            Options(n=n, ignore_existing=True, **options),
            known.then(feedback or Feedback()),
            shoot_of(self._workspace, [*companions, *shoot], self._marked()),
            struck,
        )
        return Suggestions(self._workspace, query, earlier)

    def voters(self, photo: OnePhoto, word: str, suggestions: Suggestions) -> list[Voter]:
        """The photos behind a word of its `suggestions`, best first, and those struck out."""
        (photo,) = self._selection(photo)
        struck, by_file = photo.draft.without, self._folder.by_file
        found: dict[str, tuple[float | None, Sequence[str]]] = {
            other.file: (None, other.keywords)
            for other in public_photos(self._workspace, struck, "", os.path.basename)
        }
        found |= {v.file: (v.similarity, v.keywords) for v in suggestions.voters(word)}
        alike = self._analysis.most_alike(photo, struck) | self._analysis.most_alike(photo, ())
        for other, similarity in alike.items():
            if other.draft.touched or other.file not in found:
                found[other.file] = (similarity, other.public_words(self._policy()))
        key = self._lexicon().key
        voters = [
            Voter(file, similarity, keywords, by_file.get(file), file in struck)
            for file, (similarity, keywords) in found.items()
            if key(word) in map(key, keywords)
        ]
        return sorted(voters, key=lambda voter: -(voter.similarity or 0))

    # Proposing. None of this is stored, saved, exported or learnt from until `edit` confirms it.

    def propose(self, photo: OnePhoto) -> Proposal:
        """Its `likely` words and the texts from `describe`, for a person to prune and confirm."""
        return self._proposer.propose(self.photo(photo))

    def likely(self, photo: OnePhoto, suggestions: Suggestions | None = None) -> list[Suggestion]:
        """Those of its suggestions that start as proposed, best first. No place is among them."""
        (photo,) = self._selection(photo)
        return self._proposer.likely(photo, suggestions)

    def filling(self, photo: OnePhoto, agency: str | Profile) -> list[str]:
        """The best words that would bring the photo up to the agency's limit, and no place."""
        return self._proposer.filling(self.photo(photo), find_profile(agency))

    def describe(self, photo: OnePhoto, *, again: bool = False) -> Caption:
        """A draft of each text that the photo lacks, unlike those of the photos around it.

        It stays the same until one of its words is rejected, removed or marked as a name, or it is
        asked for `again`. Only then does a photo with a title get a description, or a deleted draft
        a successor.
        """
        return self._proposer.describe(self.photo(photo), again)

    def categories(
        self, photo: OnePhoto, agency: str | Profile, proposed: Sequence[str] = ()
    ) -> list[str]:
        """The categories that an export gives it if the user chooses none, with these words too."""
        return self._proposer.categories(self.photo(photo), find_profile(agency), proposed)

    # Editing

    def edit(
        self, photos: Photos, *, client: str = "", confirm: Proposal | None = None, **change: Any
    ) -> Sheet:
        """Change one photo or several, as one step. The arguments are the fields of `Change`.

        `confirm` makes a proposal one photo's own, less any word that is rejected and any text
        that a person has written by now. A photo whose whole draft is overruled is not `done`.
        """
        selection = self._selection(photos)
        if confirm and len(selection) > 1:
            raise TagkinError("A proposal is confirmed for one photo at a time.")
        cleaned, skipped = Change(**change).cleaned()
        with self._folder.lock:
            editor = self._client(client)
            for photo in selection[0].files if len(selection) == 1 else ():
                if photo.stamp is not None:
                    editor.seen.setdefault(photo, photo.saved)
        self._drafts.refresh(_files(selection))
        if confirm:
            lexicon, policy = self._lexicon(), self._policy()  # too slow to get within the lock
        with self._folder.lock:
            if confirm:
                cleaned = proposals.with_confirmed(cleaned, confirm, selection[0], lexicon, policy)
            editor.edit(selection, cleaned)
            if len(selection) == 1:
                proposals.note_refusals(selection[0], cleaned)
        skipped += [Failure(p.name, p.problem) for p in selection if not p.fingerprint]
        return replace(self._sheet(selection, client), skipped=skipped)

    def undo_edit(self, *, client: str = "") -> list[ReviewPhoto]:
        """Take back the client's last edit since the last save. Returns its photos."""
        with self._folder.lock:
            return self._client(client).undo()

    def redo_edit(self, *, client: str = "") -> list[ReviewPhoto]:
        """Make the edit again that was last taken back. Returns the photos that it changed."""
        with self._folder.lock:
            return self._client(client).redo()

    def steps(self, *, client: str = "") -> tuple[int, int]:
        """How many edits can be undone, and how many redone."""
        with self._folder.lock:
            editor = self._client(client)
            return len(editor.undo_steps), len(editor.redo_steps)

    # Saving and exporting

    def save(self, *, progress: OnProgress | None = None) -> SaveReport:
        """Write the unsaved photos as one batch, and add them to the library.

        A photo that fails is in the report, and keeps its edits. So does one with a conflict, whose
        keywords are written all the same.
        """
        report, written = self._saver.save(progress or self._progress)
        with self._folder.lock:
            for editor in self._clients.values() if report.photos else ():
                editor.forget_steps()
                for photo in written.keys() & editor.seen.keys():
                    editor.seen[photo] = written[photo].applied_to(editor.seen[photo])
        return report

    def undo_save(self, *, progress: OnProgress | None = None) -> SaveReport:
        """Put files and library back as before the last save, whose edits are then unsaved."""
        report = self._saver.undo(progress or self._progress)
        with self._folder.lock:
            self._clients.clear()
        return report

    @property
    def can_undo_save(self) -> bool:
        """Whether `undo_save` has a save of this review to take back."""
        return has_batch(self._workspace.path, self.folder)

    def export(self, agency: str | Profile, photos: Photos | None = None) -> Export:
        """As `Library.export` with the unsaved edits, by default of all photos with keywords.

        A photo that cannot be read is among the export's problems, since it may have some.
        """
        everything = self.photos  # all are read, since any may mark a name that the others carry
        chosen = everything if photos is None else _files(self._selection(photos))
        whole = photos is None
        self._drafts.refresh(chosen)
        if not self.error:  # keywording goes on without the model
            self._analysis.encode([photo for photo in chosen if needs_analysis(photo, whole)])
        return self._export(find_profile(agency), chosen, whole)

    def make_copies(
        self,
        agencies: str | Profile | Sequence[str | Profile],
        folder: PathLike,
        photos: Photos | None = None,
        *,
        progress: OnProgress | None = None,
    ) -> SaveReport:
        """Make each `export`'s upload copies, in a subfolder for its agency, and count them."""
        agencies = [agencies] if isinstance(agencies, str | Profile) else agencies
        self.check_copy_folder(agencies, folder := Path(folder).expanduser())
        chosen = None if photos is None else self._selection(photos)
        exports = (self.export(agency, chosen) for agency in agencies)
        copies = copy_for_each(exports, folder, progress or self._progress)
        failures = [Failure(p.file, p.cause) for p in copies.problems if p.severity != "note"]
        notes = [Failure(p.file, p.cause) for p in copies.problems if p.severity == "note"]
        return SaveReport(len(copies.made), failures, notes)

    def check_copy_folder(self, agencies: Sequence[str | Profile], folder: PathLike) -> None:
        """Raise TagkinError if `make_copies` would put its copies among the review's photos."""
        places = (os.path.join(folder, find_profile(agency).name) for agency in agencies)
        if self.folder and any(is_inside(place, self.folder) for place in places):
            raise TagkinError(
                "Copies among the photos would be reviewed too. Choose another folder."
            )

    def refused(self, agency: str | Profile) -> dict[ReviewPhoto, str]:
        """The photos with keywords that the agency would refuse or never get, each with why."""
        photos = [photo for photo in self.photos if photo.keywords and not photo.problem]
        self._drafts.refresh(photos)
        export = self._export(replace(find_profile(agency), categories=()), photos, False)
        by_name = {photo.name: photo for photo in photos}
        grave = (problem for problem in reversed(export.problems) if problem.severity != "note")
        return {
            by_name[problem.file]: problem.cause for problem in grave if problem.file in by_name
        }

    # Working ahead of the user

    def answering(self) -> AbstractContextManager[None]:
        """Put it around work that the user is waiting for, and the background gives way."""
        return self._background.giving_way()

    def analyse_in_background(self) -> None:
        """Analyse all photos until `close`, going on from the last one that was asked about."""
        self._works_ahead = True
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

    def _work_ahead(self, photos: Sequence[ReviewPhoto]) -> None:
        self._analysis.analyse(photos)
        # All are read first: that takes a small part of the time, and any may mark a name.
        for batch in in_batches(self._drafts.unread(), _READ_AT_ONCE):
            self._background.wait_for_answers()
            self._drafts.refresh(batch)
            self._analysis.analyse(self._background.needed_soon())

    def _selection(self, photos: Photos) -> list[ReviewPhoto]:
        named = [photos] if isinstance(photos, ReviewPhoto | str | os.PathLike) else photos
        selection = [one if isinstance(one, ReviewPhoto) else self._named(one) for one in named]
        if not selection:
            raise TagkinError("Name at least one photo.")
        return [*dict.fromkeys(selection)]

    def _named(self, name: PathLike) -> ReviewPhoto:
        """The photo that has this name now."""
        file, folder = os.path.abspath(os.path.join(self.folder, name)), self._folder
        with folder.lock:
            if photo := folder.by_file.get(file):
                folder.identify([photo])
            else:
                folder.scan()
            if photo := folder.by_file.get(file):
                return photo
        raise TagkinError(
            f"{os.fspath(name)} is not among the photos of {self.folder or 'the review'}."
        )

    def _export(self, profile: Profile, photos: Sequence[ReviewPhoto], whole: bool) -> Export:
        outgoing, failures = outgoing_of(photos, whole)
        if whole:
            failures = [*self.left_out, *failures]
        marked, by_looks = self._marked(), not self.error
        return export_outgoing(
            self._workspace, outgoing, failures, profile, self._progress, marked, by_looks
        )

    def _marked(self) -> frozenset[Keyword]:
        """A name that one photo of the folder marks is private on all of them."""
        if not self._works_ahead:  # which reads them all while the user goes on
            self._drafts.read_all()
        with self._folder.lock:
            return self._folder.marked()

    def _lexicon(self) -> Lexicon:
        return self._workspace.collection().lexicon

    def _policy(self) -> Policy:
        return self._workspace.policy().including(self._marked())

    def _client(self, name: str) -> Client:
        return self._clients.get(name) or self._clients.setdefault(name, Client(self._drafts))

    def _sheet(self, photos: Sequence[ReviewPhoto], client: str) -> Sheet:
        with self._folder.lock:
            self._client(client).seen |= {photo: photo.saved for photo in _files(photos)}
            shown = [replace(photo) for photo in photos]
        return sheet_of(self._policy(), shown)


def _files(photos: Iterable[ReviewPhoto]) -> list[ReviewPhoto]:
    return [*dict.fromkeys(file for photo in photos for file in photo.files)]
