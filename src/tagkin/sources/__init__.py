"""Folders, manifests, catalogues and Flickr as one stream of records."""

from tagkin.sources.base import Download, Source
from tagkin.sources.detect import open_source
from tagkin.sources.files import locate
from tagkin.sources.manifests import KeywordLists, read_keyword_lists

__all__ = ["Download", "KeywordLists", "Source", "locate", "open_source", "read_keyword_lists"]
