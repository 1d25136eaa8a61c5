"""A photo that a server's client has sent. What it marks as private never comes back."""

import logging
from collections.abc import Iterable
from dataclasses import replace

from tagkin.errors import PhotoError
from tagkin.feedback import Feedback
from tagkin.ingest.photo import look
from tagkin.metadata import read_metadata
from tagkin.photos import load_photo
from tagkin.privacy import MASK, PRIVATE_OR_NAME
from tagkin.query.suggestions import Suggestions, Withheld
from tagkin.records import MAX_KEYWORDS
from tagkin.workspace.workspace import Workspace

log = logging.getLogger("tagkin")


class Upload:
    """Get one from `Library.upload`. It keeps the `photo`'s vector and metadata, but no pixels."""

    def __init__(self, workspace: Workspace, content: bytes, max_pixels: int) -> None:
        self._workspace = workspace
        picture = load_photo(content, workspace.encoder.side, max_pixels=max_pixels)
        self.photo = replace(look(workspace, picture, "all"), size=len(content))
        try:
            self.photo = replace(self.photo, metadata=read_metadata(content))
        except PhotoError as error:
            log.warning("An upload's metadata is left out: %s", error)
        if len(self.photo.metadata.keywords) > MAX_KEYWORDS:
            raise PhotoError(f"too large: it has more than {MAX_KEYWORDS:,} keywords")

    def accepted(self) -> Feedback:
        """Its own keywords as verdicts, less its names. Suggest with these and `ignore_existing`.

        Otherwise the library would add the keywords of its own copy of the photo, private ones too.
        """
        own = self._workspace.policy().allowing(()).public(self.photo.metadata, PRIVATE_OR_NAME)
        return Feedback({keyword.text: 1.0 for keyword in own})

    def withheld(self, suggestions: Suggestions) -> list[Withheld]:
        """The reasons why words were held back from it, without the words."""
        return [*dict.fromkeys(replace(word, keyword=MASK) for word in suggestions.withheld)]

    def without_names(self, keywords: Iterable[str]) -> list[str]:
        """Another photo's keywords, less the names that only this one marks."""
        policy = self._workspace.policy()
        return [text for text in keywords if not policy.names_in(text, self.photo.metadata)]
