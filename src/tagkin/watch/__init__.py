"""Taking in a folder's photos as they arrive, and guessing their keywords on request."""

from tagkin.watch.queue import last_watched, review_queue
from tagkin.watch.watcher import Arrival, Watcher

__all__ = ["Arrival", "Watcher", "last_watched", "review_queue"]
