"""The public face of tagkin, which joins all its parts."""

from importlib import import_module
from typing import TYPE_CHECKING

from tagkin.captions.server import CaptionServer, named_server
from tagkin.feedback import Feedback
from tagkin.ingest.photo import Photo
from tagkin.ingest.streams import Locations
from tagkin.library.library import Library
from tagkin.progress import Progress
from tagkin.query.keyworded import KeywordedPhotos
from tagkin.query.suggest import Suggestion
from tagkin.query.suggestions import Neighbour, Suggestions
from tagkin.query.upload import Upload
from tagkin.ranking.methods import Options
from tagkin.records import Caption

if TYPE_CHECKING:
    from tagkin.audit import Finding
    from tagkin.audit.resolve import read_findings
    from tagkin.ingest.add import AddReport
    from tagkin.maintenance.check import CheckReport
    from tagkin.maintenance.dump import DumpReport
    from tagkin.maintenance.keywords.listing import KeywordCount, lightroom_list
    from tagkin.maintenance.reencode import ReencodeReport
    from tagkin.maintenance.relocate import RelocateReport
    from tagkin.maintenance.report import JobReport
    from tagkin.query.search.results import Match
    from tagkin.review import Proposal, Review, ReviewPhoto, SaveReport, Sheet
    from tagkin.sources.saved_suggestions import read_suggestions
    from tagkin.writeback.results import Batch, Written
    from tagkin.writeback.write import Target

# These are imported on first use, since a suggestion needs none of them.
_DEFERRED = {
    "audit": ["Finding"],
    "audit.resolve": ["read_findings"],
    "ingest.add": ["AddReport"],
    "maintenance.check": ["CheckReport"],
    "maintenance.dump": ["DumpReport"],
    "maintenance.keywords.listing": ["KeywordCount", "lightroom_list"],
    "maintenance.reencode": ["ReencodeReport"],
    "maintenance.relocate": ["RelocateReport"],
    "maintenance.report": ["JobReport"],
    "query.search.results": ["Match"],
    "review": ["Proposal", "Review", "ReviewPhoto", "SaveReport", "Sheet"],
    "sources.saved_suggestions": ["read_suggestions"],
    "writeback.results": ["Batch", "Written"],
    "writeback.write": ["Target"],
}

__all__ = [
    "AddReport",
    "Batch",
    "Caption",
    "CaptionServer",
    "CheckReport",
    "DumpReport",
    "Feedback",
    "Finding",
    "JobReport",
    "KeywordCount",
    "KeywordedPhotos",
    "Library",
    "Locations",
    "Match",
    "Neighbour",
    "Options",
    "Photo",
    "Progress",
    "Proposal",
    "ReencodeReport",
    "RelocateReport",
    "Review",
    "ReviewPhoto",
    "SaveReport",
    "Sheet",
    "Suggestion",
    "Suggestions",
    "Target",
    "Upload",
    "Written",
    "lightroom_list",
    "named_server",
    "read_findings",
    "read_suggestions",
]


def __getattr__(name: str) -> object:
    for module, names in _DEFERRED.items():
        if name in names:
            return getattr(import_module(f"tagkin.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
