"""What the routes of one server share."""

import os
import secrets
import threading
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from cachetools import LRUCache
from starlette.exceptions import HTTPException

from tagkin.library import Library, Photo, Review, Suggestions, Upload
from tagkin.records import levels
from tagkin.review import Voter
from tagkin.web import limits
from tagkin.web.api import schemas
from tagkin.web.api.schemas import Answer, Match, Question, Suggested, Withheld
from tagkin.web.names import shown_name
from tagkin.web.previews import Previews
from tagkin.web.work_queues import WorkQueue

_MOST_VOTERS = 24


class Service:
    """A photo's id is that of an upload or, if there is a `review`, of one of its photos."""

    def __init__(self, library: Library, roots: Sequence[Path], review: Review | None) -> None:
        self.library, self.review = library, review
        self.roots = [os.path.realpath(root) for root in roots]
        self.previews = Previews()
        # More threads than the encoder has streams, so that decoding overlaps with inference.
        self.encoding = WorkQueue("photos", library.encoder.streams + 1)
        self.questions = WorkQueue("questions", 2, review.answering if review else nullcontext)
        self.captions = WorkQueue("drafts", 1)  # each takes a core for a while
        self.changes = WorkQueue("changes", 1)
        self.long_jobs = WorkQueue("folders and exports", 1)
        self._uploads = LRUCache[str, Upload](limits.REMEMBERED_UPLOADS)
        self._rounds = LRUCache[tuple[str, ...], Suggestions](16)  # their searches are reused
        self._lock = threading.Lock()  # for both caches

    def take_upload(self, content: bytes) -> str:
        """Encode a photo and return its id. The picture itself is not kept."""
        upload = self.library.upload(content, max_pixels=limits.UPLOAD_PIXELS)
        with self._lock:
            self._uploads[photo_id := secrets.token_urlsafe(16)] = upload
        return photo_id

    def upload(self, photo_id: str) -> Upload:
        with self._lock:
            if upload := self._uploads.get(photo_id):
                return upload
        raise HTTPException(404, "That photo is not known, or no longer. Upload it again.")

    def photo(self, photo_id: str) -> Photo:
        if self.review and (photo := self.review.find(photo_id)):
            return self.review.analysed(photo)
        return self.upload(photo_id).photo

    def queue_for(self, photo_id: str, *, describe: bool = False) -> WorkQueue:
        """Neither a draft nor a photo that has yet to be encoded may hold up the others."""
        photo = self.review and self.review.find(photo_id)
        if describe:
            return self.captions
        return self.encoding if photo and photo.waiting else self.questions

    def answer(self, photo_id: str, question: Question, picture: bytes | None = None) -> Answer:
        """One round of suggestions. A caption server is shown the `picture` of a new upload."""
        key = (photo_id, question.method, question.refine, question.vocabulary)
        with self._lock:
            earlier = self._rounds.get(key)
        feedback = question.feedback()
        arguments: dict[str, Any] = question.model_dump(
            include={"n", "method", "refine", "vocabulary"}
        ) | {
            "shoot": [(self.upload(one.photo).photo, one.feedback()) for one in question.shoot],
            "without": self.files_of(question.without),
            "earlier": earlier,
        }
        word = question.why and levels(question.why)[-1]
        voters, struck, likely = [], [], set()
        if self.review and (reviewed := self.review.find(photo_id)):
            suggestions = self.review.suggest(
                reviewed, feedback=feedback, ignore_existing=question.ignore_existing, **arguments
            )
            withheld = suggestions.withheld
            likely = {entry.keyword for entry in self.review.likely(reviewed, suggestions)}
            found = self.review.voters(reviewed, word, suggestions) if word else []
            voters = [self._shown(voter) for voter in found[:_MOST_VOTERS] if not voter.struck]
            struck = [self._shown(voter) for voter in found if voter.struck]
        else:
            upload = self.upload(photo_id)
            if not question.ignore_existing:
                feedback = upload.accepted().then(feedback)
            suggestions = self.library.suggest(
                upload.photo, feedback=feedback, ignore_existing=True, **arguments
            )
            withheld = upload.withheld(suggestions)
            neighbours = suggestions.voters(word)[:_MOST_VOTERS] if word else []
            matches = self.matches({other.file: other.similarity for other in neighbours})
            voters = [*map(schemas.Voter.model_validate, matches)]
            for voter in voters:
                voter.keywords = upload.without_names(voter.keywords)
        with self._lock:
            self._rounds[key] = suggestions
        answer = Answer(
            photo=photo_id,
            keywords=[
                Suggested(**vars(entry), proposed=entry.keyword in likely) for entry in suggestions
            ],
            withheld=[*map(Withheld.model_validate, withheld)],
            voters=voters,
            struck=struck,
        )
        if question.describe:
            caption = self.library.describe(suggestions, avoid=question.avoid, picture=picture)
            answer.title, answer.description = caption.title, caption.description
            answer.proposed, answer.note = [*caption.keywords], caption.note
        return answer

    def matches(self, scores: Mapping[str, float], query: str = "") -> list[Match]:
        """The library's photos with these files, without their folders and private keywords."""
        return [
            Match(id=p.id, name=p.name, score=scores[p.file], keywords=p.keywords)
            for p in self.library.public_photos([*scores], query, shown_name)
        ]

    def files_of(self, ids: Sequence[int | str]) -> list[str]:
        """For those that are numbers of the library's photos, or ids of the review's."""
        stored = self.library.photos_by_id([one for one in ids if isinstance(one, int)]).values()
        reviewed = (self.review.find(one) for one in ids if self.review and isinstance(one, str))
        return [*(photo.file for photo in stored), *(photo.file for photo in reviewed if photo)]

    def _shown(self, voter: Voter) -> schemas.Voter:
        stored = next(iter(self.library.public_photos([voter.file], "", shown_name)), None)
        return schemas.Voter(
            id=stored.id if stored else None,
            photo=voter.photo.id if voter.photo else None,
            name=voter.photo.name if voter.photo else stored.name if stored else "",
            score=voter.similarity,
            keywords=[*voter.keywords] if voter.photo or not stored else stored.keywords,
        )
