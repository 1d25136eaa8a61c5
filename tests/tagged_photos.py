"""Small photos with metadata, for the tests of reading and writing. ExifTool is the judge."""

import atexit
from functools import cache

import numpy as np
from exiftool_judge import ExifTool
from PIL import Image

from tagkin.metadata import Edit, read_metadata
from tagkin.metadata.managers import Manager
from tagkin.metadata.plan import plan_write
from tagkin.metadata.replace import make_changes
from tagkin.records import Keyword, Origin

EMBEDDING = ["jpg", "tif", "png", "webp"]
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"


@cache
def exiftool():
    judge = ExifTool()
    atexit.register(judge.close)
    return judge


def picture(seed=0):
    return Image.fromarray(np.random.default_rng(seed).integers(0, 255, (24, 40, 3), np.uint8))


def photo(path, *tags, seed=0, **options):
    """Save a photo, and have ExifTool set tags in it. A RAW file is a TIFF by another name."""
    raw = path.suffix.lower() in (".nef", ".cr2", ".dng")
    saved = path.with_name("raw.tif") if raw else path
    picture(seed).save(saved, **options)
    if tags:
        exiftool().set(saved, *tags)
    return saved.rename(path)


def packet(body="", attributes=""):
    return (
        f'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="{RDF}">'
        '<rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/"'
        f" {attributes}>{body}</rdf:Description></rdf:RDF></x:xmpmeta>"
    ).encode()


def subject(*words):
    items = "".join(f"<rdf:li>{word}</rdf:li>" for word in words)
    return f"<dc:subject><rdf:Bag>{items}</rdf:Bag></dc:subject>"


def sidecar(path, *words):
    path.write_bytes(packet(subject(*words)))
    return path


def guess(word):
    return Keyword(tuple(word.split("|")), Origin.GUESS)


def keywords(path):
    """What tagkin reads, with a question mark after each guess."""
    found = read_metadata(path).keywords
    return ["|".join(k.path) + "?" * (k.origin == Origin.GUESS) for k in found]


def save(path, *add, placement="auto", naming="lightroom", **edit):
    plan = plan_write(path, Edit(add, **edit), placement, Manager(naming=naming))
    make_changes(plan.changes, "test")
    return plan


def pixels(path):
    with Image.open(path) as opened:
        return opened.size, opened.mode, opened.tobytes(), opened.info.get("icc_profile")


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.is_file()}
