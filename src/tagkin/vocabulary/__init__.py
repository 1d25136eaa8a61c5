"""What a keyword is: its identity, its variants, and what it needs besides looks."""

from tagkin.vocabulary.builtin import BuiltinWord, builtin_words
from tagkin.vocabulary.context import needs_context
from tagkin.vocabulary.controlled import ControlledVocabulary
from tagkin.vocabulary.keys import identity, word_key
from tagkin.vocabulary.variants import pool_variants

__all__ = [
    "BuiltinWord",
    "ControlledVocabulary",
    "builtin_words",
    "identity",
    "needs_context",
    "pool_variants",
    "word_key",
]
