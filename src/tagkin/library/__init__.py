"""The public face of tagkin, which joins all its parts."""

from tagkin.annotation.choosing import Suggestion
from tagkin.annotation.feedback import Feedback
from tagkin.annotation.options import Options
from tagkin.library.asking.suggestions import Neighbour, Suggestions
from tagkin.library.intake.adding import AddReport
from tagkin.library.intake.ticking import Ticks
from tagkin.library.library import Library
from tagkin.library.photo import Photo
from tagkin.library.progress import Progress
from tagkin.library.upkeep.dumping import DumpReport
from tagkin.library.upkeep.reencoding import ReencodeReport
from tagkin.library.upkeep.relocating import RelocateReport
from tagkin.library.upkeep.salvaging import CheckReport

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
