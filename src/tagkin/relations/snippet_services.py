"""Snippets from the search of Wikipedia or of a SearXNG server."""

import html
import re
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib.metadata import version
from typing import Any
from urllib.parse import unquote_to_bytes

from tagkin.errors import TagkinError
from tagkin.network import Fields, NetworkError, TemporaryError, WebClient
from tagkin.relations.snippets import SNIPPETS_A_WORD, Unanswered

# Wikimedia allows 200 requests a minute to clients that say how to reach their user, else 10.
WIKIPEDIA_INTERVAL, ANONYMOUS_INTERVAL = 0.35, 6.5
SEARXNG_INTERVAL = 1.0  # it passes each request on to engines that ban the hasty

_MOST_PAGES = 10
_LONGEST_SNIPPET = 2000
_ADDRESS = re.compile(r"(https?://)(?:([^/?#]*)@)?([^/?#@\s][^?#]*)", re.IGNORECASE)
_WIKIPEDIA_BUSY = {
    "maxlag",
    "ratelimited",
    "cirrussearch-too-busy-error",
    "cirrussearch-backend-error",
}
_SEARXNG_HINTS: dict[int | None, str] = {
    403: "add json to search.formats in its settings.yml",
    429: "its limiter allows four JSON requests an hour, so use a server that has it off",
}


class Wikipedia:
    """`site` is a language's code, or the address of any MediaWiki's api.php."""

    def __init__(
        self, site: str = "en", contact: str = "", client: WebClient | None = None
    ) -> None:
        if re.fullmatch(r"[a-z]{2,12}(-[a-z]+){0,2}", site):
            site = f"https://{site}.wikipedia.org/w/api.php"
        if not re.fullmatch(r"[ -~]*", contact) or (contact and not re.search(r"@|://", contact)):
            raise TagkinError("The contact must be an email or web address, in ASCII.")
        self.name, self._headers = _address(
            site, "Wikipedia needs a language's code, such as en, or"
        )
        if contact:
            self._headers["User-Agent"] = f"tagkin/{version('tagkin')} ({contact})"
        interval = WIKIPEDIA_INTERVAL if contact else ANONYMOUS_INTERVAL
        self._client = client or WebClient("Wikipedia", interval=interval, backoff=5)

    def search(self, word: str) -> list[str]:
        snippets: list[str] = []
        onward: Fields = {}
        with _understood(self._client):
            for _ in range(_MOST_PAGES):
                page = self._client.retry(partial(self._page, word, onward))
                snippets += [_plain(hit["snippet"]) for hit in page["query"]["search"]]
                if len(snippets) >= SNIPPETS_A_WORD or not (onward := page.get("continue")):
                    break
        return snippets[:SNIPPETS_A_WORD]

    def _page(self, word: str, onward: Fields) -> Any:
        params = {
            "action": "query",
            "format": "json",
            "list": "search",
            "srsearch": word,
            "srlimit": SNIPPETS_A_WORD,
            "srprop": "snippet",
            "srenablerewrites": 1,  # a misspelt word finds what the right one does
            "maxlag": 5,
            **onward,
        }
        page = self._client.send(self.name, params=params, headers=self._headers).json()
        if "error" in page:  # these come with status 200
            code = page["error"]["code"]
            kind = TemporaryError if code in _WIKIPEDIA_BUSY else NetworkError
            raise kind(f"Wikipedia answered with the error {code}")
        return page


class Searxng:
    def __init__(self, server: str, client: WebClient | None = None) -> None:
        address, self._headers = _address(server, "SearXNG needs")
        self.name = address.rstrip("/").removesuffix("/search")
        self._client = client or WebClient("SearXNG", interval=SEARXNG_INTERVAL)

    def search(self, word: str) -> list[str]:
        """Its pages have no fixed size and no end mark: the last one brings nothing new."""
        snippets: dict[str, str] = {}
        with _understood(self._client):
            for number in range(1, _MOST_PAGES + 1):
                before = len(snippets)
                for result in self._client.retry(partial(self._page, word, number)):
                    if result.get("content"):
                        snippets.setdefault(result["url"], _plain(result["content"]))
                if not before < len(snippets) < SNIPPETS_A_WORD:
                    break
        return [*snippets.values()][:SNIPPETS_A_WORD]

    def _page(self, word: str, number: int) -> Any:
        params: Fields = {"q": word, "format": "json", "pageno": number}
        try:
            reply = self._client.send(f"{self.name}/search", params=params, headers=self._headers)
        except NetworkError as error:
            if hint := _SEARXNG_HINTS.get(error.status):
                raise type(error)(f"{error}: {hint}", error.status) from None
            raise
        page = reply.json()
        # Engines that are down look like a word without results, which would be cached for good.
        if number == 1 and not page["results"] and page.get("unresponsive_engines"):
            raise Unanswered("SearXNG found nothing while some of its engines were down")
        return page["results"]


def _address(url: str, needs: str) -> tuple[str, dict[str, str]]:
    """The address without its query or its login, which goes into a header: names are stored."""
    if not (found := _ADDRESS.match(url)):
        raise TagkinError(f"{needs} an address that starts with http:// or https://.")
    scheme, login, rest = found.groups()
    basic = {"Authorization": f"Basic {b64encode(unquote_to_bytes(login or '')).decode()}"}
    return scheme + rest, basic if login else {}


def _plain(snippet: str) -> str:
    return html.unescape(re.sub(r"<[^<>]*>", "", snippet[:_LONGEST_SNIPPET]))


@contextmanager
def _understood(client: WebClient) -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError, AttributeError) as error:
        raise NetworkError(f"the answer of {client.service} is not a list of results") from error
