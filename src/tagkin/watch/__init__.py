"""Taking in a folder's photos as they arrive, and guessing their keywords on request."""

from tagkin.watch.watcher import Arrival, Watcher

__all__ = ["Arrival", "Watcher"]
