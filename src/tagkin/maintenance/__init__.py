"""Looking after a library: removing, checking, moving, re-encoding and backing up."""
