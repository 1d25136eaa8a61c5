"""The public face of tagkin, which joins all its parts."""

from tagkin.audit import Finding
from tagkin.captions.server import CaptionServer
from tagkin.feedback import Feedback
from tagkin.ingest.add import AddReport
from tagkin.ingest.photo import Photo
from tagkin.library.library import Library
from tagkin.maintenance.check_files import CheckReport
from tagkin.maintenance.dump import DumpReport
from tagkin.maintenance.keywords.listing import KeywordCount, lightroom_list
from tagkin.maintenance.reencode import ReencodeReport
from tagkin.maintenance.relocate import RelocateReport
from tagkin.progress import Progress
from tagkin.query.keyworded import KeywordedPhotos
from tagkin.query.suggest import Suggestion
from tagkin.query.suggestions import Neighbour, Suggestions
from tagkin.ranking.methods import Options
from tagkin.records import Caption
from tagkin.review import Proposal, Review, ReviewPhoto, SaveReport, Sheet
from tagkin.writeback.results import Batch

__all__ = [
    "AddReport",
    "Batch",
    "Caption",
    "CaptionServer",
    "CheckReport",
    "DumpReport",
    "Feedback",
    "Finding",
    "KeywordCount",
    "KeywordedPhotos",
    "Library",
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
    "lightroom_list",
]
