"""Read and write keywords in photo files and their sidecars."""

from tagkin.metadata.edits import Conflict, Edit
from tagkin.metadata.plan import Placement
from tagkin.metadata.read import read_metadata

__all__ = ["Conflict", "Edit", "Placement", "read_metadata"]
