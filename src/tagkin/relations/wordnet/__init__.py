"""Princeton's WordNet: the senses of words, and the links between senses."""

from tagkin.relations.wordnet.database import open_wordnet
from tagkin.relations.wordnet.network import WordNet

__all__ = ["WordNet", "open_wordnet"]
