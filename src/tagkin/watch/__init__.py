"""Taking in a folder's photos as they arrive, and guessing their keywords on request."""

from tagkin.watch.queue import review_queue
from tagkin.watch.watcher import Arrival, Watcher

__all__ = ["Arrival", "Watcher", "review_queue"]
