"""What the routes of one server share."""

from __future__ import annotations

import logging
import os
import secrets
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from starlette.exceptions import HTTPException

from tagkin.errors import PhotoError, TagkinError
from tagkin.library import Feedback, Library, Photo, Suggestions
from tagkin.metadata import read_metadata
from tagkin.photos import load_photo
from tagkin.records import MAX_KEYWORDS, Origin
from tagkin.web import limits
from tagkin.web.previews import Previews
from tagkin.web.recent import Recent
from tagkin.web.subject import Subject
from tagkin.web.work_queues import WorkQueue

if TYPE_CHECKING:
    from tagkin.web.review.shoot import Shoot

log = logging.getLogger("tagkin")


class Service:
    def __init__(self, library: Library, roots: Sequence[Path], shoot: Shoot | None = None) -> None:
        self.library = library
        self.roots = [os.path.realpath(root) for root in roots]
        self.previews = Previews()
        self.rounds = Recent[tuple[str, ...], Suggestions](16)  # their neighbours are used again
        # More threads than the encoder has streams, so that decoding overlaps with inference.
        self.encoding = WorkQueue("photos", library.encoder.streams + 1)
        self.asking = WorkQueue("questions", 2)
        self.changing = WorkQueue("changes", 1)
        self.lengthy = WorkQueue("folders and exports", 1)
        self._shoot = shoot
        self._has_typed = False
        self._uploads = Recent[str, Photo](limits.REMEMBERED_UPLOADS)

    def expect_new_words(self) -> None:
        """Load the text tower while the page's user is typing a first word."""

        def load() -> None:
            with suppress(TagkinError):  # the word's own request will report it
                self.library.workspace.words.load()

        if self._shoot and not self._has_typed:
            self._has_typed = True
            threading.Thread(target=load, daemon=True, name="tagkin-words").start()

    def take_upload(self, content: bytes) -> str:
        """Encode a photo and remember the result. The picture itself is not kept."""
        picture = load_photo(content, self.library.encoder.side, max_pixels=limits.UPLOAD_PIXELS)
        photo = replace(self.library.look(picture), size=len(content))
        try:
            photo = replace(photo, metadata=read_metadata(content))
        except PhotoError as error:
            log.warning("An upload's metadata is left out: %s", error)
        if len(photo.metadata.keywords) > MAX_KEYWORDS:
            raise PhotoError(f"too large: it has more than {MAX_KEYWORDS:,} keywords")
        self._uploads.put(photo_id := secrets.token_urlsafe(16), photo)
        return photo_id

    def upload(self, photo_id: str) -> Photo:
        if photo := self._uploads.get(photo_id):
            return photo
        raise HTTPException(404, "That photo is not known, or no longer. Upload it again.")

    def queue_for(self, photo_id: str) -> WorkQueue:
        """A question about a photo that has yet to be encoded must not hold up the others."""
        shot = self._shoot.find(photo_id) if self._shoot else None
        return self.encoding if shot and not shot.photo else self.asking

    def subject(self, photo_id: str) -> Subject:
        if self._shoot and (shot := self._shoot.find(photo_id)):
            return self._shoot.subject(shot)
        photo = self.upload(photo_id)
        carried = (word.text for word in photo.metadata.keywords if word.origin != Origin.GUESS)
        return Subject(photo, Feedback(dict.fromkeys(carried, 1.0)))
