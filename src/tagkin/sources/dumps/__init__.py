"""Dumps: manifests that hold the whole of a library."""

from tagkin.sources.dumps.dump import Dump, is_dump, write_dump

__all__ = ["Dump", "is_dump", "write_dump"]
