"""The processes that read photos for a GPU."""

import os
import signal
import subprocess
import sys
from contextlib import closing
from functools import partial
from pathlib import Path

import psutil
import pytest
from PIL import Image
from tagged_photos import photo, sidecar
from tiny_siglip import write_tiny_siglip

from tagkin import Library
from tagkin.encoders import GPU_BATCH
from tagkin.encoders.siglip.encoder import SiglipEncoder
from tagkin.ingest import workers
from tagkin.ingest.read import read_facts
from tagkin.photos.limits import DecodeRequest


@pytest.fixture
def pool(monkeypatch):
    monkeypatch.setattr(workers, "BATCHES_IN_THREADS", 1)
    with closing(workers.Workers(32)) as opened:
        assert opened.map(where, [0] * GPU_BATCH) == [os.getpid()] * GPU_BATCH
        yield opened


def where(megabytes):
    """The process in which a decode of this size takes place."""
    request = DecodeRequest(1, 1)
    request.reserve(megabytes * 10**6)
    request.release()
    print("a decoder's own complaint", flush=True)
    return os.getpid()


def readers():
    return [p for p in psutil.Process().children() if workers.__name__ in p.cmdline()]


@pytest.fixture
def importable(monkeypatch):
    """Let the processes find `where`, although pytest does not import this file by its name."""
    monkeypatch.syspath_prepend(Path(__file__).parent)
    monkeypatch.setitem(sys.modules, "test_workers", sys.modules[__name__])
    monkeypatch.setattr(where, "__module__", "test_workers")


def test_a_library_is_the_same_whoever_read_its_photos(tmp_path, monkeypatch):
    model, folder = str(write_tiny_siglip(tmp_path / "model")), tmp_path / "photos"
    folder.mkdir()
    for number in range(3 * GPU_BATCH):
        photo(folder / f"{number:02}.jpg", seed=number)
        sidecar(folder / f"{number:02}.xmp", f"word {number}", "Ørsted")
    (folder / "10.jpg").write_bytes(b"no picture")
    (folder / "40.xmp").write_bytes(b"<cut short")
    Image.linear_gradient("L").resize((1500, 1000)).save(folder / "50.png")

    def added(name):
        seen = set()
        with Library(tmp_path / name, encoder=model) as library:
            report = library.add(folder, progress=lambda _: seen.update(readers()))
            library.dump(dump := tmp_path / f"{name}.jsonl")
        return report, dump.read_text().splitlines()[1:], bool(seen)

    report, dump, _ = added("threads")
    assert (report.added, len(report.failures)) == (3 * GPU_BATCH, 2)
    monkeypatch.setattr(workers, "BATCHES_IN_THREADS", 0)
    monkeypatch.setattr(SiglipEncoder, "batch_size", GPU_BATCH)
    assert added("processes") == (report, dump, True)
    assert not readers()


def test_large_photos_take_turns_in_the_parent_and_errors_reach_it(pool, importable):
    small, large, *_ = pool.map(where, [1, 1000] * GPU_BATCH)
    assert small != large == os.getpid()
    assert pool.map(where, [1]) == [os.getpid()]
    with pytest.raises(ZeroDivisionError):
        pool.map(partial(divmod, 1), [*range(GPU_BATCH)])


def test_a_guessed_code_page_is_announced_once(pool, tmp_path, caplog):
    words = "-IPTC:Keywords=берёзовая роща весной"
    file = photo(tmp_path / "a.jpg", "-charset", "iptc=Cyrillic", words)
    for _ in range(2):
        facts = pool.map(read_facts, [file] * GPU_BATCH)
    assert facts[0].metadata.keywords[0].text == "берёзовая роща весной"
    assert caplog.text.count("--encoding") == 1


def test_a_process_that_dies_or_cannot_start_costs_no_photo(pool, caplog, monkeypatch):
    numbers = [*range(GPU_BATCH)]
    pool.map(abs, numbers)
    readers()[0].kill()
    assert pool.map(abs, numbers) == pool.map(abs, numbers) == numbers
    assert "has failed" in caplog.text
    monkeypatch.setattr(sys, "executable", "no such program")
    with closing(workers.Workers(1)) as other:
        assert other.map(abs, numbers) == other.map(abs, numbers) == numbers
    assert "No such file" in caplog.text


def test_an_unusual_python_starts_them_too(pool, importable, tmp_path, monkeypatch, caplog):
    (tmp_path / "sitecustomize.py").write_text("print('Welcome', end='', flush=True)")
    monkeypatch.setattr(sys, "path", [tmp_path, *sys.path])
    monkeypatch.setattr(sys, "__stderr__", None)
    assert os.getpid() not in pool.map(where, [1] * GPU_BATCH)
    assert not caplog.text


@pytest.mark.skipif(os.name == "nt", reason="needs process groups")
@pytest.mark.parametrize("stop", ["SIGKILL", "SIGINT"])
def test_they_end_in_silence_with_a_script_that_they_never_ran(tmp_path, stop):
    (script := tmp_path / "program.py").write_text(
        """
import contextlib, signal, time
from tagkin.ingest import workers
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
workers.BATCHES_IN_THREADS = 0
pool = workers.Workers(1)
with contextlib.suppress(KeyboardInterrupt):
    print(sum(pool.map(abs, [-1] * 32)), flush=True)
    time.sleep(60)
"""
    )
    (photos := tmp_path / "photos").mkdir()
    (photos / "queue.py").write_text("raise SystemExit('a file of the working folder was run')")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "start_new_session": True}
    with subprocess.Popen([sys.executable, script], cwd=photos, **pipes) as parent:
        assert parent.stdout.readline() == b"32\n"
        os.killpg(parent.pid, getattr(signal, stop))
        assert parent.communicate(timeout=30) == (b"", b"")  # the processes hold its stderr too
