"""Model files from Hugging Face's cache, downloaded only if they are not there."""

from __future__ import annotations

import logging
import time
from contextlib import suppress
from pathlib import Path

from tagkin.errors import TagkinError

_ABANDONED_SECONDS = 600

_log = logging.getLogger(__name__)


def fetch(repository: str, revision: str, file: str) -> Path:
    """Where a file of a published model lies on this machine."""
    import httpx2
    from huggingface_hub import (
        constants,
        errors,
        get_hf_file_metadata,
        hf_hub_download,
        hf_hub_url,
        try_to_load_from_cache,
    )

    folder = Path(constants.HF_HUB_CACHE, "models--" + repository.replace("/", "--"))
    try:
        cached = try_to_load_from_cache(repository, file, revision=revision)
        if isinstance(cached, str):
            return Path(cached)
        # For this process only. Otherwise the request describes the user's software.
        constants.HF_HUB_DISABLE_TELEMETRY = True
        # Without a network this fails at once, where the download would retry for half a minute.
        size = get_hf_file_metadata(hf_hub_url(repository, file, revision=revision)).size or 0
        if size > 10**8:
            _log.warning("Downloading %s (%.1f GB). This happens once.", repository, size / 1e9)
        _drop_abandoned(folder)
        return Path(hf_hub_download(repository, file, revision=revision))
    except (errors.HFValidationError, errors.RepositoryNotFoundError) as error:
        raise TagkinError(
            f"There is no encoder {repository!r}: it is not a built-in name, a folder, "
            "or a model on Hugging Face that you have access to."
        ) from error
    except errors.RemoteEntryNotFoundError as error:
        raise TagkinError(f"The model {repository} has no {file}.") from error
    except (OSError, httpx2.HTTPError) as error:
        raise TagkinError(
            f"Could not download {file} of the model {repository}: {str(error).splitlines()[0]}\n"
            f"Try again, or run `uvx hf download {repository} --revision {revision}` on a "
            f"connected machine, and copy the folder {folder.name} from its Hugging Face cache "
            f"to {folder}."
        ) from error


def _drop_abandoned(folder: Path) -> None:
    """The hub's client neither resumes nor deletes what a killed download has left."""
    for part in folder.glob("blobs/*.incomplete"):
        with suppress(OSError):
            if time.time() - part.stat().st_mtime > _ABANDONED_SECONDS:
                part.unlink()
