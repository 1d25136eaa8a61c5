"""Durable photos, keywords and vectors, and search over them."""

from tagkin.store.damage import Damaged
from tagkin.store.keywords import StoredKeyword
from tagkin.store.photos import UNREAD, StoredPhoto
from tagkin.store.reader import Arrays, EncoderRecord, Reader
from tagkin.store.schema import FORMAT_VERSION
from tagkin.store.snapshot import PhotoRows, Snapshot
from tagkin.store.store import Store
from tagkin.store.transaction import Transaction

__all__ = [
    "FORMAT_VERSION",
    "UNREAD",
    "Arrays",
    "Damaged",
    "EncoderRecord",
    "PhotoRows",
    "Reader",
    "Snapshot",
    "Store",
    "StoredKeyword",
    "StoredPhoto",
    "Transaction",
]
