"""What a keyword is: its identity, its variants, and whether it may be suggested."""

from tagkin.vocabulary.builtin import BuiltinWord, builtin_words
from tagkin.vocabulary.context import needs_context
from tagkin.vocabulary.controlled import ControlledVocabulary
from tagkin.vocabulary.keys import identity, word_key
from tagkin.vocabulary.variants import pool_variants
from tagkin.vocabulary.withheld import PRIVATE_REASONS, exportable, why_withheld

__all__ = [
    "PRIVATE_REASONS",
    "BuiltinWord",
    "ControlledVocabulary",
    "builtin_words",
    "exportable",
    "identity",
    "needs_context",
    "pool_variants",
    "why_withheld",
    "word_key",
]
