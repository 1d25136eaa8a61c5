"""What stock agencies take: their profiles, a photo fitted to one, and the CSV."""

from tagkin.export.agency_limits import ExportRow, Problem, Severity, StockDetails, brand_names, fit
from tagkin.export.batch import Export, assemble
from tagkin.export.profile import Profile, find_profile, profiles

__all__ = [
    "Export",
    "ExportRow",
    "Problem",
    "Profile",
    "Severity",
    "StockDetails",
    "assemble",
    "brand_names",
    "find_profile",
    "fit",
    "profiles",
]
