"""Keywording a folder by hand: unsaved edits, their suggestions, saving, and undoing a save."""

from tagkin.review.draft import Change
from tagkin.review.photos import MAX_PHOTOS, ReviewPhoto
from tagkin.review.review import Review
from tagkin.review.save import SaveReport
from tagkin.review.sheet import Sheet

__all__ = ["MAX_PHOTOS", "Change", "Review", "ReviewPhoto", "SaveReport", "Sheet"]
