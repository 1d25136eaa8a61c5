"""Folders, manifests, catalogues and Flickr as one stream of records."""

from tagkin.sources.base import Download, Source
from tagkin.sources.detect import open_source
from tagkin.sources.files import locate
from tagkin.sources.manifests.manifest import KeywordLists

__all__ = ["Download", "KeywordLists", "Source", "locate", "open_source"]
