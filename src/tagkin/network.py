"""HTTP for every client of a web service: identity, pacing, retries and limits."""

import json
import logging
import re
import threading
import time
import weakref
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from importlib.metadata import version
from typing import Any, TypeAlias, TypeVar

import httpx2
import tenacity

from tagkin.errors import TagkinError

MAX_RESPONSE_BYTES = 32_000_000
MAX_WAIT_SECONDS = 600  # a service that asks for a longer pause is given up on
MAX_REDIRECTS = 10

_log = logging.getLogger(__name__)
_NOTICEABLE_SECONDS = 10
# Hugging Face's header: no request remains, and its five-minute window ends in `t` seconds.
_USED_UP = re.compile(r"\br=0\s*;\s*t=(\d+)")
_PASSING_STATUSES = frozenset({408, 425, 429, 500, 502, 503, 504})
_T = TypeVar("_T")
Fields: TypeAlias = Mapping[str, str | int]


class NetworkError(TagkinError):
    """A service cannot be used. The message never holds a URL, a query or a form."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class TemporaryError(NetworkError):
    """A failure that is worth another try."""


@dataclass(frozen=True, slots=True)
class Reply:
    service: str
    status: int
    content: bytes
    next_query: str | None  # of the next page, from the Link header

    def json(self) -> Any:
        try:
            return json.loads(self.content)
        except (ValueError, RecursionError):
            raise NetworkError(f"{self.service} did not answer in JSON") from None


class WebClient:
    """Talks to one service, from any number of threads.

    Requests start at least `interval` seconds apart. Temporary failures are tried `attempts`
    times, with pauses that double from `backoff` seconds, or last as long as the service asks.
    An answer may take `patience` times the `timeout` in all. Without `proxy`, the system's is
    passed by.
    """

    def __init__(
        self,
        service: str,
        *,
        interval: float = 0,
        attempts: int = 5,
        backoff: float = 1,
        timeout: float = 30,
        patience: float = 10,
        max_bytes: int = MAX_RESPONSE_BYTES,
        proxy: bool = True,
    ) -> None:
        self.service = service
        self._interval = interval
        self._longest = patience * timeout
        self._max_bytes = max_bytes
        self._retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(TemporaryError),
            stop=tenacity.stop_after_attempt(attempts),
            wait=tenacity.wait_exponential(backoff, 60) + tenacity.wait_random(0, backoff),
            reraise=True,
        )
        self._lock = threading.Lock()
        self._next_start = 0.0
        agent = f"tagkin/{version('tagkin')} (local photo keywording) httpx2/{httpx2.__version__}"
        try:
            self._client = httpx2.Client(
                headers={"User-Agent": agent},
                timeout=timeout,
                transport=None if proxy else httpx2.HTTPTransport(),
            )
        except (httpx2.InvalidURL, ValueError, ImportError, OSError):
            raise NetworkError(
                "the system's proxy or certificate settings cannot be used"
            ) from None
        weakref.finalize(self, self._client.close)

    def get(self, url: str, params: Fields | None = None, **options: Any) -> Reply:
        """Fetch a URL, with retries. The options are those of `open`."""
        return self.retry(lambda: self.send(url, params=params, **options))

    def retry(self, action: Callable[[], _T]) -> _T:
        """Run an action again for as long as it raises TemporaryError and attempts are left."""
        return self._retrying.copy()(action)

    def send(self, url: str, **options: Any) -> Reply:
        """Make one request, and read an answer of bounded size and duration."""
        with self.open(url, **options) as response:
            deadline = time.monotonic() + self._longest
            content = bytearray()
            for chunk in response.iter_bytes():
                content += chunk
                if len(content) > self._max_bytes:
                    raise NetworkError(f"{self.service} sent more than {self._max_bytes:,} bytes")
                if time.monotonic() > deadline:
                    raise NetworkError(f"{self.service} is answering too slowly")
            link = response.links.get("next", {}).get("url")
            next_query = link.partition("?")[2] if link else None
            return Reply(self.service, response.status_code, bytes(content), next_query)

    @contextmanager
    def open(
        self,
        url: str,
        *,
        params: Fields | None = None,
        form: Fields | None = None,
        json: Any = None,
        headers: Mapping[str, str] | None = None,
        redirects: bool = True,
    ) -> Iterator[httpx2.Response]:
        """Make one request, and give its successful answer as a stream.

        Secrets belong in `form` or `json`, which are posted and never redirected: URLs are logged.
        """
        self._wait_for_turn()
        try:
            method = "GET" if form is None and json is None else "POST"
            request = self._client.build_request(
                method, url, params=params, data=form, json=json, headers=headers
            )
            with closing(self._answer(request, redirects and method == "GET")) as response:
                self._check(response)
                yield response
        except (httpx2.InvalidURL, httpx2.UnsupportedProtocol):
            raise NetworkError(f"the address of {self.service} is not a web address") from None
        except httpx2.HTTPError as error:
            kind = TemporaryError if isinstance(error, httpx2.TransportError) else NetworkError
            cause = str(error) or type(error).__name__
            raise kind(f"the connection to {self.service} failed: {cause}") from None

    def _wait_for_turn(self) -> None:
        while True:
            with self._lock:
                now = time.monotonic()
                pause = self._next_start - now
                if pause <= 0:
                    self._next_start = now + self._interval
                    return
            time.sleep(pause)

    def _answer(self, request: httpx2.Request, redirects: bool) -> httpx2.Response:
        """httpx2 would read a redirect's body whatever its size, and follow it out of TLS."""
        for _ in range(MAX_REDIRECTS + 1):
            response = self._client.send(request, stream=True)
            if not (redirects and (onward := response.next_request)):
                return response
            response.close()
            if request.url.scheme == "https" and onward.url.scheme != "https":
                raise NetworkError(f"{self.service} redirected to an unencrypted address")
            request = onward
        raise NetworkError(f"{self.service} redirected more than {MAX_REDIRECTS} times")

    def _check(self, response: httpx2.Response) -> None:
        status = response.status_code
        message = f"{self.service} answered {status} {httpx2.codes.get_reason_phrase(status)}"
        if not response.is_success and status not in _PASSING_STATUSES:
            raise NetworkError(message, status)
        pause = _pause_asked(response.headers)  # MediaWiki asks for one with status 200
        if pause > MAX_WAIT_SECONDS:
            raise NetworkError(f"{message}; try again in {pause / 60:.0f} minutes", status)
        if pause > _NOTICEABLE_SECONDS:
            _log.warning("%s asks for a pause of %.0f seconds.", self.service, pause)
        with self._lock:  # the pause holds for every thread
            self._next_start = max(self._next_start, time.monotonic() + pause)
        if not response.is_success:
            raise TemporaryError(message, status)


def _pause_asked(headers: httpx2.Headers) -> float:
    if used_up := _USED_UP.search(headers.get("RateLimit", "")):
        return float(used_up[1]) + 1  # it is rounded
    retry_after = headers.get("Retry-After", "")
    if retry_after.isdecimal():
        return float(retry_after)
    moment = parsedate_tz(retry_after)
    try:
        return mktime_tz(moment) - time.time() if moment else 0
    except (ValueError, OverflowError):
        return 0
