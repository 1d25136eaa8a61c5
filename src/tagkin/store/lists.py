"""Keyword lists that came without photos."""

import hashlib

from tagkin.store.photos import file_key


def list_digest(source: str, number: int) -> bytes:
    """What a list is stored under. The lists of one source are numbered from 0, without gaps."""
    return hashlib.blake2b(file_key(f"{source}:{number}"), digest_size=16).digest()
