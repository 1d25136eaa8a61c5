"""Finding the keywords that a library's photos lack or wrongly have, and acting on them."""

from tagkin.audit.findings import Finding, Kind, audit
from tagkin.audit.resolve import Verdict, resolve

__all__ = ["Finding", "Kind", "Verdict", "audit", "resolve"]
