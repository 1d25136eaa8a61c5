"""Which keywords and names may be suggested, listed, searched for or exported."""

from tagkin.privacy.policy import MASK, Marks, Policy, is_mark, marked_on
from tagkin.privacy.rules import (
    EXPLANATIONS,
    POLICY_VERSION,
    PRIVATE_OR_NAME,
    PRIVATE_REASONS,
    why_withheld,
)

__all__ = [
    "EXPLANATIONS",
    "MASK",
    "POLICY_VERSION",
    "PRIVATE_OR_NAME",
    "PRIVATE_REASONS",
    "Marks",
    "Policy",
    "is_mark",
    "marked_on",
    "why_withheld",
]
