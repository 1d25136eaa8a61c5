"""Public photos found by Flickr's search, with the user's own API key."""

import logging
import os
from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any
from urllib.parse import urlsplit

from tagkin.errors import PhotoError, TagkinError
from tagkin.network import NetworkError, TemporaryError, WebClient
from tagkin.records import Failure, Metadata, Record
from tagkin.sources.values import listed_keywords

MAX_RESULTS = 4000  # Flickr gives no more for one query: later pages repeat earlier ones

_log = logging.getLogger(__name__)
_KEY_VARIABLE = "FLICKR_API_KEY"
_PAGE_SIZE = 500
_SERVICE_DOWN = (10, 105, 0, 201)  # the last two are not documented, but seen in outages
_BAD_KEY = 100
_ALL_RIGHTS_RESERVED = "0"


class FlickrSearch:
    """The tagged, openly licensed photos that Flickr finds most relevant to some words."""

    def __init__(
        self,
        words: str,
        *,
        endpoint: str = "https://api.flickr.com/services/rest/",
        api: WebClient | None = None,
        pictures: WebClient | None = None,
    ) -> None:
        self._words = words.strip()
        if not self._words:
            raise TagkinError("say what to search Flickr for, as in flickr:lighthouse")
        self._key = os.environ.get(_KEY_VARIABLE, "").strip()
        if not self._key:
            raise TagkinError(f"searching Flickr needs your own API key in {_KEY_VARIABLE}")
        self._endpoint = endpoint
        self._api = api or WebClient("Flickr", interval=1)  # its limit is 3,600 calls an hour
        self._pictures = pictures or WebClient("Flickr", interval=0.1)

    def records(self) -> Iterator[Record | Failure]:
        return iter(self._found)

    def count(self) -> int:
        return len(self._found)

    @cached_property
    def _found(self) -> list[Record | Failure]:
        """All pages at once, before the ranking has time to shift between them."""
        found: dict[str, Record | Failure] = {}
        try:
            licences = self._licences()
            for photo in self._photos(licences):
                if photo.get("tags") and photo.get("url_m") and str(photo["license"]) in licences:
                    found.setdefault(photo["id"], self._record(photo, licences))
        except (NetworkError, LookupError, TypeError, ValueError, AttributeError) as error:
            cause = str(error) if isinstance(error, NetworkError) else "Flickr's answer is garbled"
            if not found:
                raise NetworkError(cause) from None
            found[""] = Failure(f"flickr:{self._words}", f"{cause}; add it again for the rest")
        return list(found.values())

    def _licences(self) -> dict[str, str]:
        known = self._call("flickr.photos.licenses.getInfo")["licenses"]["license"]
        licences = {str(each["id"]): each.get("url") or each["name"] for each in known}
        licences.pop(_ALL_RIGHTS_RESERVED, None)
        return licences

    def _photos(self, licences: dict[str, str]) -> Iterator[dict[str, Any]]:
        seen = 0
        for page in range(1, MAX_RESULTS + 1):
            answer = self._call(
                "flickr.photos.search",
                text=self._words,
                license=",".join(licences),
                sort="relevance",
                media="photos",
                safe_search=1,
                extras="tags,license,owner_name,url_m",
                per_page=_PAGE_SIZE,
                page=page,
            )["photos"]
            yield from answer["photo"]
            seen += int(answer["perpage"])
            if not answer["photo"] or page >= int(answer["pages"]):
                return
            if seen >= MAX_RESULTS:
                _log.warning(
                    "Flickr gives only the first %d of %s photos; add narrower searches for more",
                    *(MAX_RESULTS, answer["total"]),
                )
                return

    def _call(self, method: str, **arguments: str | int) -> Any:
        form = {"method": method, "format": "json", "nojsoncallback": 1, **arguments}

        def attempt() -> Any:
            answer = self._api.send(self._endpoint, form={**form, "api_key": self._key}).json()
            if answer["stat"] == "ok":
                return answer
            if answer["code"] == _BAD_KEY:
                raise NetworkError(f"Flickr does not accept the key in {_KEY_VARIABLE}")
            message = str(answer["message"]).replace(self._key, "...")[:200]
            kind = TemporaryError if answer["code"] in _SERVICE_DOWN else NetworkError
            raise kind(f"Flickr says: {message}")

        return self._api.retry(attempt)

    def _record(self, photo: dict[str, Any], licences: dict[str, str]) -> Record:
        page = f"https://www.flickr.com/photos/{photo['owner']}/{photo['id']}/"
        listed = Metadata(
            keywords=listed_keywords(photo["tags"].split()),
            title=str(photo.get("title", "")),
            owner=photo["owner"],
            credit=f"{photo.get('ownername') or photo['owner']}, {page}",
            licence=licences[str(photo["license"])],
            borrowed=True,
        )
        return Record(page, page, listed=listed, fetch=partial(self._fetch, photo["url_m"]))

    def _fetch(self, url: str) -> bytes:
        try:
            address = urlsplit(url)
            if address[:2] != urlsplit(self._endpoint)[:2] and not (
                address.scheme == "https" and (address.hostname or "").endswith(".staticflickr.com")
            ):
                raise PhotoError("its picture is not on Flickr's servers")
            # A redirect leads to a "photo unavailable" placard, not to the photo.
            return self._pictures.get(url, redirects=False).content
        except (NetworkError, ValueError) as error:
            raise PhotoError(str(error)) from error
