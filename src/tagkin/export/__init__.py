"""What stock agencies take: their profiles, a photo fitted to one, and the CSV."""

from tagkin.export.agencies import find_profile, profiles
from tagkin.export.agency_limits import ExportRow, Problem, Severity, fit
from tagkin.export.batch import Export, assemble
from tagkin.export.brands import brand_names
from tagkin.export.profile import Profile

__all__ = [
    "Export",
    "ExportRow",
    "Problem",
    "Profile",
    "Severity",
    "assemble",
    "brand_names",
    "find_profile",
    "fit",
    "profiles",
]
