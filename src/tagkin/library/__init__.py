"""The public face of tagkin, which joins all its parts."""

from tagkin.annotation.choosing import Suggestion
from tagkin.annotation.feedback import Feedback
from tagkin.annotation.options import Options
from tagkin.library.adding import AddReport
from tagkin.library.dumping import DumpReport
from tagkin.library.library import Library
from tagkin.library.photo import Photo
from tagkin.library.progress import Progress
from tagkin.library.reencoding import ReencodeReport
from tagkin.library.relocating import RelocateReport
from tagkin.library.salvaging import CheckReport
from tagkin.library.suggestions import Neighbour, Suggestions
from tagkin.library.ticking import Ticks

__all__ = [
    "AddReport",
    "CheckReport",
    "DumpReport",
    "Feedback",
    "Library",
    "Neighbour",
    "Options",
    "Photo",
    "Progress",
    "ReencodeReport",
    "RelocateReport",
    "Suggestion",
    "Suggestions",
    "Ticks",
]
