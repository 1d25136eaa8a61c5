import gzip
import time
from email.utils import formatdate

import httpx2
import pytest
from loopback_service import Answer, serve

from tagkin.network import NetworkError, WebClient


def client(**options):
    return WebClient("the service", backoff=0, **options)


def test_a_request_says_who_asks_and_keeps_text_as_text():
    with serve(lambda _: Answer({"a": 1}, headers={"Link": '</b?c=1>; rel="next"'})) as service:
        reply = client().get(service.url, {"q": "a&b=c #é"})
    assert (reply.json(), reply.next_query) == ({"a": 1}, "c=1")
    assert service.requests[0].fields == {"q": "a&b=c #é"}
    assert service.requests[0].headers["User-Agent"].startswith("tagkin/")


def test_temporary_failures_are_retried():
    answers = iter([Answer(status=503), Answer(b"whole", cut_after=2), Answer(b"whole")])
    with serve(lambda _: next(answers)) as service:
        assert client().get(service.url).content == b"whole"


@pytest.mark.parametrize(
    ("answer", "tries", "cause"),
    [
        (Answer(status=500), 3, "500 Internal"),
        (Answer(status=403), 1, "403 Forbidden"),
        (Answer(status=429, headers={"Retry-After": 3600}), 1, "try again in 60 minutes"),
        (
            Answer(status=503, headers={"Retry-After": formatdate(time.time() + 1e5)}),
            1,
            "try again",
        ),
        (Answer(gzip.compress(bytes(10**6)), headers={"Content-Encoding": "gzip"}), 1, "more than"),
        (Answer(status=302, headers={"Location": "/"}), 11, "redirected more than 10"),
        (Answer(b"<html>"), 1, "not answer in JSON"),
    ],
)
def test_failures_are_explained_without_the_url(answer, tries, cause):
    with serve(lambda _: answer) as service, pytest.raises(NetworkError, match=cause) as raised:
        client(attempts=3, max_bytes=10_000).get(service.url, {"q": "private"}).json()
    assert len(service.requests) == tries
    assert "private" not in str(raised.value)


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (Answer(status=429, headers={"Retry-After": 30}), [0, 2, 32, 34]),
        (Answer(status=429, headers={"RateLimit": '"api";r=0;t=299'}), [0, 2, 302, 304]),
        (Answer(headers={"RateLimit": '"api";r=10;t=299'}), [0, 2, 4]),
        (Answer({"error": {"code": "maxlag"}}, headers={"Retry-After": 7}), [0, 2, 9]),
    ],
    ids=["Retry-After", "Hugging Face", "requests remain", "MediaWiki"],
)
def test_requests_are_paced_and_wait_as_long_as_asked(monkeypatch, answer, expected):
    now, starts = [0.0], []
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    monkeypatch.setattr(time, "sleep", lambda seconds: now.__setitem__(0, now[0] + seconds))

    def respond(_):
        starts.append(now[0])
        return answer if len(starts) == 2 else Answer()

    with serve(respond) as service:
        paced = client(interval=2)
        for _ in range(3):
            paced.get(service.url)
    assert starts == expected


def test_a_form_never_follows_a_redirect():
    with serve(lambda _: Answer(status=307, headers={"Location": "/other"})) as service:
        with pytest.raises(NetworkError, match="307"):
            client().send(service.url, form={"key": "secret"})
        assert len(service.requests) == 1


def test_the_body_of_a_redirect_is_not_read():
    moved = Answer(status=302, headers={"Location": "/new", "Content-Length": 10**12})
    with serve(lambda request: Answer(b"here") if request.path == "/new" else moved) as service:
        assert client(attempts=1).get(service.url).content == b"here"


def test_a_redirect_never_leaves_tls(monkeypatch):
    sent = []

    def answer(_, request):
        sent.append(request.url.scheme)
        return httpx2.Response(301, headers={"Location": "http://127.0.0.1/"})

    monkeypatch.setattr(httpx2.HTTPTransport, "handle_request", answer)
    with pytest.raises(NetworkError, match="unencrypted"):
        client().get("https://127.0.0.1/")
    assert sent == ["https"]
