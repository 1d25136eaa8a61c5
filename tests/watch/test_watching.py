"""Real files arriving in a real folder, with the system's own events."""

import json
import os
import queue
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager

import pytest
from scenes import record, vector
from web_servers import TOKEN, jpeg, open_library, put_photo, serving, until

from tagkin import Failure, TagkinError
from tagkin.metadata import read_metadata
from tagkin.records import Origin
from tagkin.watch import Watcher, review_queue
from tagkin.web.app import api_app

SETTLE = 0.05
WORDS = {
    "chelsea": ["cat", "Places|Portugal|Lisbon", "People|Anna Kowalski"],
    "coffee": ["coffee", "cup"],
    "rocket": ["rocket", "sky"],
}


@pytest.fixture
def inbox(tmp_path):
    (tmp_path / "inbox").mkdir()
    return tmp_path / "inbox"


@pytest.fixture
def quick(tmp_path):
    with open_library(tmp_path / "library", "classic") as library:
        yield library


@contextmanager
def watching(library, folder, **options):
    """Gives a function that waits for the next result."""
    watcher, results = Watcher(library, folder, settle=SETTLE, **options), queue.Queue()
    thread = threading.Thread(target=lambda: [*map(results.put, watcher)])
    thread.start()
    try:
        yield lambda: results.get(timeout=120)
    finally:
        watcher.stop()
        thread.join()
    assert results.empty()


def brief(arrival):
    return os.path.basename(arrival.file), arrival.state


def test_new_changed_and_renamed_photos_are_taken_in(quick, inbox):
    put_photo(inbox / "old.jpg", "chelsea", 2, ["cat"])
    with watching(quick, inbox) as take:
        first = take()
        assert (*brief(first), first.queued) == ("old.jpg", "new", False)

        for hidden in ".trash/a.jpg", "@eaDir/a.jpg", "day/.a.jpg":
            put_photo(inbox / hidden, "rocket")
        before = put_photo(inbox / "day/one/new.jpg", "chelsea").read_bytes()
        new = take()
        assert (*brief(new), new.queued, new.guessed) == ("new.jpg", "new", True, ())
        assert new.keywords[0].keyword == "cat"
        assert (inbox / "day/one/new.jpg").read_bytes() == before

        put_photo(inbox.parent / "old.jpg", "chelsea", 2, ["kitten"]).replace(inbox / "old.jpg")
        assert brief(take()) == ("old.jpg", "changed")
        (inbox / "day").rename(inbox / "week")
        assert brief(take()) == ("new.jpg", "renamed")
    stored = {os.path.relpath(p.file, inbox): p.metadata.keywords for p in quick.photos()}
    assert [*stored] == ["old.jpg", os.path.join("week", "one", "new.jpg")]
    assert [keyword.text for keyword in stored["old.jpg"]] == ["kitten"]


def test_a_restart_takes_in_only_what_came_meanwhile(quick, inbox):
    put_photo(inbox / "a.jpg", "chelsea")
    with watching(quick, inbox) as take:
        take()
    put_photo(inbox / "b.jpg", "coffee")
    with watching(quick, inbox) as take:
        assert brief(take()) == ("b.jpg", "new")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells who has a file open")
def test_a_copy_that_stalls_is_waited_for_even_if_it_looks_whole(quick, inbox):
    with watching(quick, inbox) as take, open(inbox / "motion.jpg", "wb", buffering=0) as copy:
        copy.write(jpeg("chelsea"))
        put_photo(inbox / "later.jpg", "coffee")
        assert brief(take()) == ("later.jpg", "new")
        copy.write(b"the video that follows the picture")
        copy.close()
        assert brief(take()) == ("motion.jpg", "new")


def test_a_damaged_file_is_named_once_and_taken_in_when_it_is_whole(quick, inbox):
    (inbox / "a.jpg").write_bytes(jpeg("chelsea")[:2000])
    with watching(quick, inbox) as take:
        failure = take()
        assert isinstance(failure, Failure) and "truncated" in failure.cause
        put_photo(inbox / "b.jpg", "coffee")
        assert brief(take()) == ("b.jpg", "new")
        put_photo(inbox / "a.jpg", "chelsea")
        assert brief(take()) == ("a.jpg", "new")


def test_a_drive_may_go_and_come_back(quick, inbox, tmp_path, caplog):
    put_photo(inbox / "a.jpg", "chelsea")
    with watching(quick, inbox) as take:
        take()
        inbox.rename(tmp_path / "away")
        until(lambda: "is not there" in caplog.text)
        put_photo(tmp_path / "away/b.jpg", "coffee")
        (tmp_path / "away").rename(inbox)
        assert brief(take()) == ("b.jpg", "new")
    inbox.rename(tmp_path / "away")
    with watching(quick, inbox) as take:  # it is away at the start
        put_photo(tmp_path / "away/c.jpg", "rocket")
        (tmp_path / "away").rename(inbox)
        assert brief(take()) == ("c.jpg", "new")
    assert quick.counts()["photos"] == 3


def test_guesses_are_public_words_on_bare_photos_and_undo_takes_them_back(tmp_path, inbox):
    with open_library(tmp_path / "library") as library:
        looks = {name: library.look(jpeg(name)).vector for name in WORDS}
        library.add(
            record(
                f"/{name}{n}.jpg", looks[name] + 0.5 * vector(f"{name}{n}"), words, taken=n * 1e5
            )
            for name, words in WORDS.items()
            for n in range(1, 21)
        )
        with watching(library, inbox, precision=0.8) as take:
            cat = put_photo(inbox / "cat.jpg", "chelsea")
            before, arrival = jpeg("chelsea"), take()
            assert (arrival.guessed, arrival.queued) == (["cat"], False)
            for metadata in read_metadata(cat), library.photo(cat).metadata:
                assert [(k.text, k.origin) for k in metadata.keywords] == [("cat", Origin.GUESS)]

            put_photo(tmp_path / "own.jpg", "coffee", 0, ["espresso"]).rename(inbox / "own.jpg")
            own = take()  # and not the cat again, for the write
            assert (*brief(own), own.guessed, own.queued) == ("own.jpg", "new", (), False)
            put_photo(inbox / "strange.jpg", "brick")
            unsure = take()
            assert (unsure.guessed, unsure.queued) == ((), True)
            queued = library.search(review_queue(library))
            assert [match.file for match in queued] == [str(inbox / "strange.jpg")]

            assert len(library.undo()) == 1
            put_photo(inbox / "last.jpg", "grass")
            while (last := brief(take())) != ("last.jpg", "new"):
                assert last == ("cat.jpg", "changed")  # if it is seen before the undo has ended
        assert cat.read_bytes() == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"precision": 90}, "precision must be"),
        ({"precision": 1}, "precision must be"),
        ({"precision": float("nan")}, "precision must be"),
        ({"settle": 0}, "settle"),
        ({"folder": "mistyped"}, "no such folder"),
    ],
)
def test_mistakes_are_named(quick, inbox, options, message):
    with pytest.raises(TagkinError, match=message):
        Watcher(quick, **{"folder": inbox} | options)


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_the_command_says_that_a_small_library_gives_no_guesses(quick, inbox, tmp_path):
    quick.add(put_photo(tmp_path / "old.jpg", "chelsea", 2, ["cat"]))
    put_photo(inbox / "a.jpg", "chelsea")
    command = [sys.executable, "-m", "tagkin", "watch", inbox, "--precision=0.9", "--format=jsonl"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        line = json.loads(process.stdout.readline())
        process.send_signal(signal.SIGINT)
        errors = process.stderr.read().decode()
    assert (line["keywords"][0]["keyword"], line["guessed"], line["queued"]) == ("cat", [], True)
    assert "No guesses are written" in errors and "Traceback" not in errors


def test_a_server_watches_only_under_its_roots_and_writes_nothing(quick, inbox, tmp_path):
    (inbox / "link.jpg").symlink_to(put_photo(tmp_path / "outside.jpg", "coffee"))
    put_photo(inbox / "z.jpg", "chelsea")
    with serving(api_app(quick, TOKEN, [inbox])) as client:
        for refused in {"path": str(tmp_path)}, {"path": ".", "precision": 0.9}:
            assert client.put("/api/library/watch", json=refused).status_code == 403
        client.put("/api/library/watch", json={"path": "."}).raise_for_status()
        until(lambda: client.get("/api/library/watch").json()["arrivals"])
        assert client.delete("/api/library/watch").status_code == 204
        state = client.get("/api/library/watch").json()
    assert [(one["name"], one["queued"]) for one in state["arrivals"]] == [("z.jpg", True)]
    assert (state["path"], state["queued"], state["query"], state["last_path"]) == (None, 1, "", "")
