"""Decoding and encoding on a Ray cluster. Only the program that called `add` has the library."""

from __future__ import annotations

import logging
import os
import socket
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from tagkin.encoders import DEVICE_VARIABLE, GPU_BATCH, Encoder, open_encoder
from tagkin.errors import PhotoError, TagkinError, missing_extra
from tagkin.ingest.embed import Embedding, LocalEmbedder
from tagkin.ingest.read import PhotoInput
from tagkin.photos import open_photo

_RETRIES = 3  # of a task whose worker or node died
_CPU_BATCH = 4  # few enough that a crash is soon traced to its photo
_WORKERS_A_GPU = 8  # each holds the model in the card's memory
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

    def __init__(self, ray: Any, encoder: Encoder) -> None:
        self._ray, self._encoder = ray, encoder
        self.batch_size, gpus = _gpu_plan(ray, encoder) or (_CPU_BATCH, 0)
        # By default Ray ends a worker after each task that had a GPU, and the model with it.
        as_task = ray.remote(num_cpus=1, num_gpus=gpus, max_retries=_RETRIES, max_calls=0)
        self._task, self._on_gpu = as_task(_embed_on_worker), bool(gpus)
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
        task = self._task.remote(self._encoder.name, self._encoder.identity, self._on_gpu, inputs)
        result = task.future()
        wait([result, self._ended], return_when=FIRST_COMPLETED)
        if not result.done():
            self._ray.cancel(task)
            raise CancelledError
        embeddings: list[Embedding | PhotoError] | None = result.result()
        return embeddings


def _gpu_plan(ray: Any, encoder: Encoder) -> tuple[int, float] | None:
    """A task's photos and its share of a GPU, if the cluster has one that wins the trial."""
    free = ray.available_resources()
    if free.get("GPU", 0) < 1 or not free.get("CPU"):
        return None
    share = 1 / max(min(free["CPU"] // free["GPU"], _WORKERS_A_GPU), 1)
    trial = ray.remote(num_cpus=1, num_gpus=share)(_batch_size_on_gpu)
    with suppress(ray.exceptions.RayError):  # the first real task reports it
        if (size := ray.get(trial.remote(encoder.name))) == GPU_BATCH:
            return size, share
    return None


def _batch_size_on_gpu(name: str) -> int:
    encoder = open_encoder(name)
    encoder.load()
    return encoder.batch_size


def _embed_on_worker(
    name: str, identity: str, on_gpu: bool, inputs: Sequence[PhotoInput | SharedFile | PhotoError]
) -> list[Embedding | PhotoError] | None:
    """None if this node does not have the files."""
    if any(isinstance(p, SharedFile) and p != SharedFile.of(p.path) for p in inputs):
        return None
    photos = [
        Path(given.path) if isinstance(given, SharedFile) else given
        for given in inputs
        if not isinstance(given, PhotoError)
    ]
    embeddings = iter(_worker_embedder(name, identity, on_gpu).embed(photos))
    return [given if isinstance(given, PhotoError) else next(embeddings) for given in inputs]


@cache
def _worker_embedder(name: str, identity: str, on_gpu: bool) -> LocalEmbedder:
    os.environ.setdefault(DEVICE_VARIABLE, "auto" if on_gpu else "cpu")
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
