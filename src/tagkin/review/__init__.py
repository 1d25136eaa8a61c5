"""Keywording a folder by hand: unsaved edits, their suggestions, saving, and undoing a save."""

from tagkin.review.change import Change
from tagkin.review.folder import MAX_PHOTOS
from tagkin.review.photos import ReviewPhoto
from tagkin.review.proposals import Proposal
from tagkin.review.review import Review, Voter
from tagkin.review.save import SaveReport
from tagkin.review.sheet import Sheet

__all__ = [
    "MAX_PHOTOS",
    "Change",
    "Proposal",
    "Review",
    "ReviewPhoto",
    "SaveReport",
    "Sheet",
    "Voter",
]
