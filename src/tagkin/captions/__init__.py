"""Drafting a photo's title and description from its keywords."""
