"""`add` on a real Ray cluster of two nodes, on loopback."""

import os
import secrets
import socket
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest
from scenes import sample
from software_gpu import software_gpu
from tiny_siglip import write_tiny_siglip

from tagkin import Library

QUIET_RAY = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on every system, this keeps Ray on loopback
    "RAY_AUTH_TOKEN": secrets.token_hex(),  # or Ray would save one in the home folder
}


@pytest.fixture(scope="module")
def cluster():
    with pytest.MonkeyPatch.context() as patch:
        for name, value in QUIET_RAY.items():
            patch.setenv(name, value)
        pytest.importorskip("ray", "2.61", reason="needs the ray extra")
        from ray._private.node import Node
        from ray.cluster_utils import Cluster

        # The dashboard asks cloud metadata services where it runs, even with reporting off.
        patch.setattr(Node, "start_api_server", lambda *arguments, **options: None)
        nodes = Cluster()
        try:
            for _ in range(2):
                nodes.add_node(num_cpus=1, object_store_memory=10**8, node_ip_address="127.0.0.1")
            yield nodes
        finally:
            nodes.shutdown()


def save_photos(folder, count):
    folder.mkdir()
    for number in range(count):
        sample(("chelsea", "coffee", "rocket")[number % 3], number).save(folder / f"{number}.jpg")
    return folder


def stored_vectors(library):
    photos = [*library.photos()]
    with library.store.reading() as reader:
        return {os.path.basename(photo.file): reader.vector(photo.id) for photo in photos}


def busy_workers(cluster):
    """Of each node that is running a task, that task's process."""
    found = []
    for node in cluster.list_all_nodes():
        raylet = psutil.Process(node.all_processes["raylet"][0].process.pid)
        found += [child for child in raylet.children() if "_embed_on_worker" in title(child)]
    return found


def title(process):
    try:
        return " ".join(process.cmdline())
    except psutil.Error:
        return ""


def run(program, *arguments, **options):
    command = [sys.executable, "-c", program, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)


def test_a_worker_killed_in_mid_run_costs_no_photo_and_doubles_none(cluster, tmp_path, library):
    folder = save_photos(tmp_path / "photos", 48)
    (folder / "torn.jpg").write_bytes(b"\xff\xd8\xff")
    library.encoder.load()
    command = [sys.executable, "-m", "tagkin", "add", folder, "--ray", cluster.address]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as adding:
        while len(workers := busy_workers(cluster)) < 2:
            assert adding.poll() is None, adding.stderr.read() or "both nodes were never busy"
            time.sleep(0.05)
        workers[0].kill()
        assert len([*library.photos()]) < 48
        out, errors = adding.communicate(timeout=300)

    assert (adding.returncode, out.decode().strip()) == (1, "48 added, 1 failed (48 encoded)")
    assert b"torn.jpg" in errors
    assert b"\x1b" not in errors
    vectors = stored_vectors(library)
    assert sorted(vectors) == sorted(f"{number}.jpg" for number in range(48))
    assert (library.path / "vectors.i8").stat().st_size == 48 * (768 + 4)
    with Library(tmp_path / "local") as local:
        for name in ("0.jpg", "25.jpg", "47.jpg"):
            assert np.array_equal(local.look(folder / name).vector, vectors[name])
    assert library.add(folder).unchanged == 48


def test_files_that_workers_lack_are_sent_and_a_deadly_one_fails_alone(cluster, tmp_path):
    folder = save_photos(tmp_path / "photos", 6)
    write_tiny_siglip(model := tmp_path / "model")
    program = """
import os, sys
from tagkin import Library
from tagkin.records import Record

class Deadly(bytes):
    def __reduce__(self):
        return os._exit, (1,)

# Relative names mean nothing to a worker, which has another working folder.
records = [Record(name, name, "new") for name in [*sorted(os.listdir()), "gone.jpg"]]
records.insert(2, Record("deadly", "deadly", fetch=Deadly))
report = Library(encoder=sys.argv[1]).add(records, ray=sys.argv[2])
print(report.added, *(f"{failure.file}: {failure.cause}" for failure in report.failures), sep="\\n")
"""
    result = run(program, model, cluster.address, cwd=folder)
    assert result.stdout.splitlines()[-3:] == [
        "6",
        "deadly: each worker that tried it crashed or ran out of memory",
        "gone.jpg: no such file",
    ], result.stderr
    with Library() as library, Library(tmp_path / "local", encoder=str(model)) as local:
        local.add(folder)
        here, there = stored_vectors(local), stored_vectors(library)
    assert all(np.array_equal(there[name], vector) for name, vector in here.items())


def test_a_node_with_a_gpu_encodes_on_it(cluster, tmp_path, monkeypatch):
    folder = save_photos(tmp_path / "photos", 40)
    write_tiny_siglip(model := tmp_path / "model")
    with monkeypatch.context() as patch:
        for name, value in (software_gpu() | {"TAGKIN_CACHE": str(tmp_path / "its")}).items():
            patch.setenv(name, value)
        node = cluster.add_node(
            num_cpus=1, num_gpus=1, object_store_memory=10**8, node_ip_address="127.0.0.1"
        )
    program = "import sys, tagkin; tagkin.Library(encoder=sys.argv[1]).add('.', ray=sys.argv[2])"
    try:
        result = run(program, model, cluster.address, cwd=folder)
    finally:
        cluster.remove_node(node)
    with Library() as library, Library(tmp_path / "local", encoder=str(model)) as local:
        local.add(folder)
        here, there = stored_vectors(local), stored_vectors(library)
    assert there.keys() == here.keys(), result.stderr
    assert all(there[name] @ vector > 0.999 for name, vector in here.items())
    assert [*(tmp_path / "its").glob("towers/float*-photo-*/tower.onnx")]


def test_a_node_with_another_model_is_refused(cluster, tmp_path):
    write_tiny_siglip(model := tmp_path / "model")
    program = """
import sys
from pathlib import Path
from tagkin import Library, TagkinError
from tiny_siglip import write_tiny_siglip

library = Library(encoder=sys.argv[1])
write_tiny_siglip(Path(sys.argv[1]), seed=1)
try:
    library.add(sys.argv[2], ray=sys.argv[3])
except TagkinError as error:
    print(library.info()["photos"], error)
"""
    photos = save_photos(tmp_path / "photos", 1)
    result = run(program, model, photos, cluster.address, cwd=os.path.dirname(__file__) + "/..")
    assert result.stdout.startswith("0 A worker of the Ray cluster failed: its "), result.stderr


@pytest.mark.parametrize("address", ["127.0.0.1:{}", "ray://127.0.0.1:{}", "local", "a:b"])
def test_a_wrong_address_is_explained(cluster, tagkin, tmp_path, address):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        status, _, errors = tagkin(
            "add", tmp_path, "--ray", address.format(closed.getsockname()[1])
        )
    assert status == 2
    assert "Cannot join the Ray cluster" in errors
