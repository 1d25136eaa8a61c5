"""Read and write keywords in photo files and their sidecars."""

from tagkin.metadata.changes import FileChange, Reversal, exact_undo, is_as_before
from tagkin.metadata.content import Splice, open_content, pieces
from tagkin.metadata.edits import Edit, inverse
from tagkin.metadata.plan import Placement, Plan, plan_write
from tagkin.metadata.read import read_metadata
from tagkin.metadata.replace import (
    PartlyWritten,
    check_replaceable,
    make_changes,
    remove_copies,
    replace_file,
    sync_folders,
)
from tagkin.metadata.sidecars import Naming
from tagkin.metadata.upload import write_upload_copy

__all__ = [
    "Edit",
    "FileChange",
    "Naming",
    "PartlyWritten",
    "Placement",
    "Plan",
    "Reversal",
    "Splice",
    "check_replaceable",
    "exact_undo",
    "inverse",
    "is_as_before",
    "make_changes",
    "open_content",
    "pieces",
    "plan_write",
    "read_metadata",
    "remove_copies",
    "replace_file",
    "sync_folders",
    "write_upload_copy",
]
