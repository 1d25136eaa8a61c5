"""Writing an export to disk: its CSV files and upload copies."""

from tagkin.export.copies import Copies, make_copies
from tagkin.export.csv_files import check_csv_path, save_csv, stale_parts

__all__ = ["Copies", "check_csv_path", "make_copies", "save_csv", "stale_parts"]
