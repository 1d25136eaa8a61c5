"""Decoding and encoding on a Ray cluster. Only the program that called `add` has the library."""

from __future__ import annotations

import logging
import os
import socket
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from tagkin.encoders import DEVICE_VARIABLE, Encoder, open_encoder
from tagkin.errors import PhotoError, TagkinError, missing_extra
from tagkin.ingest.embed import Embedding, LocalEmbedder, PhotoInput
from tagkin.photos import open_photo

_RETRIES = 3  # of a task whose worker or node died
_BYTES_UNDER_WAY = 2**30
_RECOUNT_SECONDS = 10  # a cluster may grow and shrink


@dataclass(frozen=True, slots=True)
class SharedFile:
    """A file that a worker may open itself, if what it has under that name is the same."""

    path: str
    state: tuple[int, int] | None

    @classmethod
    def of(cls, path: str) -> SharedFile:
        try:
            status = os.stat(path)
        except OSError:
            return cls(path, None)
        return cls(path, (status.st_size, status.st_mtime_ns))


class ClusterEmbedder:
    """Tasks only return vectors, so Ray may run one twice without a photo being stored twice."""

    batch_size = 4  # few enough that a crash is soon traced to its photo

    def __init__(self, ray: Any, encoder: Encoder) -> None:
        self._ray, self._encoder = ray, encoder
        self._task = ray.remote(num_cpus=1, max_retries=_RETRIES)(_embed_on_worker)
        self._ended: Future[Any] = Future()
        self._shared = True  # until a worker turns out not to have a file
        self._finished = self._processors = self._recount_at = 0
        self._task_bytes = 1.0

    @property
    def read_ahead(self) -> int:
        """Two tasks for each processor. It starts small, since their size is not known yet."""
        if (now := int(time.monotonic())) >= self._recount_at:
            self._processors = int(self._ray.cluster_resources().get("CPU", 0))
            self._recount_at = now + _RECOUNT_SECONDS
        affordable = int(_BYTES_UNDER_WAY / self._task_bytes)
        return max(min(2 * self._processors, 4 + self._finished, affordable), 1)

    def embed(self, photos: Sequence[PhotoInput]) -> list[Embedding | PhotoError]:
        inputs = [*map(self._task_input, photos)]
        size = sum(len(given) for given in inputs if isinstance(given, bytes))
        self._task_bytes = max(size, 0.99 * self._task_bytes, 1)
        try:
            embeddings = self._run(inputs)
        except (self._ray.exceptions.WorkerCrashedError, self._ray.exceptions.OutOfMemoryError):
            if len(photos) > 1:
                return [embedding for photo in photos for embedding in self.embed([photo])]
            return [PhotoError("each worker that tried it crashed or ran out of memory")]
        except self._ray.exceptions.RayError as error:
            cause = getattr(error, "cause", None) or str(error).strip().splitlines()[-1]
            raise TagkinError(
                f"A worker of the Ray cluster failed: {cause}\n"
                "Every node needs this release of tagkin, and the model."
            ) from error
        if embeddings is None:
            self._shared = False
            return self.embed(photos)
        self._finished += 1
        return embeddings

    def close(self) -> None:
        """Release the threads that wait for tasks."""
        self._ended.set_result(None)

    def _task_input(self, photo: PhotoInput) -> PhotoInput | SharedFile | PhotoError:
        if not isinstance(photo, Path):
            return photo
        try:
            with open_photo(photo) as file:
                return SharedFile.of(str(photo)) if self._shared else file.read()
        except PhotoError as error:
            return error
        except OSError as error:
            return PhotoError(f"cannot be read: {error.strerror}")

    def _run(self, inputs: Sequence[object]) -> list[Embedding | PhotoError] | None:
        task = self._task.remote(self._encoder.name, self._encoder.identity, inputs)
        result = task.future()
        wait([result, self._ended], return_when=FIRST_COMPLETED)
        if not result.done():
            self._ray.cancel(task)
            raise CancelledError
        embeddings: list[Embedding | PhotoError] | None = result.result()
        return embeddings


def _embed_on_worker(
    name: str, identity: str, inputs: Sequence[PhotoInput | SharedFile | PhotoError]
) -> list[Embedding | PhotoError] | None:
    """None if this node does not have the files."""
    if any(isinstance(p, SharedFile) and p != SharedFile.of(p.path) for p in inputs):
        return None
    embedder = _worker_embedder(name, identity)
    return [
        given
        if isinstance(given, PhotoError)
        else embedder.embed([Path(given.path) if isinstance(given, SharedFile) else given])[0]
        for given in inputs
    ]


@cache
def _worker_embedder(name: str, identity: str) -> LocalEmbedder:
    os.environ.setdefault(DEVICE_VARIABLE, "cpu")  # the task has reserved no GPU
    encoder = open_encoder(name)
    if encoder.identity != identity:
        raise TagkinError(f"its {name} is {encoder.identity}, and the library's is {identity}.")
    return LocalEmbedder(encoder)


@contextmanager
def cluster_embedder(address: str, encoder: Encoder) -> Iterator[ClusterEmbedder]:
    with _joined(address) as ray, closing(ClusterEmbedder(ray, encoder)) as embedder:
        yield embedder


@contextmanager
def _joined(address: str) -> Iterator[Any]:
    """Ray, joined to a running cluster. A program that has joined one itself stays with it."""
    # Under `uv run`, Ray would upload the whole working folder to the cluster.
    os.environ["RAY_ENABLE_UV_RUN_RUNTIME_ENV"] = "0"
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    os.environ.setdefault("RAY_COLOR_PREFIX", "0")
    try:
        import ray
    except ImportError:
        raise missing_extra("ray", "Encoding on a cluster needs Ray") from None
    if ray.is_initialized():
        yield ray
        return
    try:
        _require_reachable(address)
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, ValueError, RuntimeError, ray.exceptions.RayError) as error:
        ray.shutdown()
        raise TagkinError(f"Cannot join the Ray cluster at {address}: {error}") from error
    try:
        yield ray
    finally:
        ray.shutdown()


def _require_reachable(address: str) -> None:
    """Ray takes many minutes to give up on a wrong address, and starts a cluster for "local"."""
    if address != "auto":
        place = urlsplit(address if "://" in address else f"//{address}")
        if not (place.hostname and place.port):
            raise ValueError("expected auto, HOST:PORT or ray://HOST:PORT")
        socket.create_connection((place.hostname, place.port), timeout=10).close()
