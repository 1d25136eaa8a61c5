"""Answers from a library: suggestions, searches, related words and completions."""
