"""One photo's words, made to fit one agency's limits."""

import os
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from tagkin.export.cells import (
    UNPRINTABLE,
    holds_formula,
    one_line,
    shortened,
    starts_formula,
    without_formula,
)
from tagkin.export.drawings import is_drawing
from tagkin.export.phrases import Phrases, phrase_key
from tagkin.export.profile import Category, Profile
from tagkin.folders import config_folder
from tagkin.photos import is_video
from tagkin.photos.files import suffix_of
from tagkin.photos.header import Header
from tagkin.textfiles import read_text
from tagkin.vocabulary import word_key

# A refused photo keeps its row, to be completed on the agency's site. An omitted one has none.
Severity = Literal["note", "refused", "omitted"]
Finding = tuple[Severity, str]
_SEPARATORS = re.compile("[,;，；、]")
_BRANDS = Path(__file__).with_name("brands.txt")
_YEAR = re.compile(r"\b(1[89]|20)\d\d\b")
_COLOURS = {"RGB": "another RGB colour space", "grey": "greyscale"}


@dataclass(frozen=True)
class Problem:
    file: str
    severity: Severity
    cause: str


@dataclass(frozen=True)
class StockDetails:
    """What a user has said of a photo for agencies alone."""

    categories: Mapping[str, Sequence[str]] = field(default_factory=dict)  # names, by agency
    editorial: bool = False
    releases: tuple[str, ...] = ()  # their names at the agency


@dataclass(frozen=True)
class ExportRow:
    """What goes to an agency for one photo."""

    file: str  # the photo, as the user knows it
    name: str  # the file name that the agency sees
    source: str = ""  # its absolute path
    keywords: tuple[str, ...] = ()  # the best first
    title: str = ""
    description: str = ""
    taken: float | None = None
    header: Header | None = None  # if this is the photo file to upload
    categories: tuple[Category, ...] = ()
    editorial: bool = False
    releases: tuple[str, ...] = ()
    exposes: bool = False  # the original may tell what is private, or where it was taken
    findings: tuple[Finding, ...] = ()

    @property
    def omitted(self) -> bool:
        return any(severity == "omitted" for severity, _ in self.findings)

    @property
    def needs_converting(self) -> bool:
        return self.misnamed or (bool(self.source) and os.path.basename(self.source) != self.name)

    @property
    def misnamed(self) -> bool:
        """Whether its file is in another format than its suffix says."""
        suffixes = self.header.format.suffixes.split() if self.header else None
        return suffixes is not None and suffix_of(self.source) not in suffixes

    def with_findings(self, *findings: Finding) -> "ExportRow":
        return replace(self, findings=(*self.findings, *findings))


def fit(entry: ExportRow, profile: Profile, brands: Phrases) -> ExportRow:
    """Apply each limit. The result's findings say what changed and what the agency would refuse."""
    findings = [*entry.findings]
    fitted = replace(
        entry,
        name=_name(entry, profile, findings),
        releases=_releases(entry.releases, profile, findings),
        keywords=_keywords(entry.keywords, profile, findings),
        title=_caption("title", entry.title, entry.description, profile, findings),
        description=_caption("description", entry.description, entry.title, profile, findings),
    )
    for severity, cause in _shortcomings(fitted, profile, brands):
        fatal = severity == "refused" and profile.complete_rows
        findings.append(("omitted" if fatal else severity, cause))
    return replace(fitted, findings=tuple(findings))


def takes_format(profile: Profile, name: str) -> bool:
    return suffix_of(name) in (*profile.formats, *profile.video_formats, *profile.vector_formats)


def _name(entry: ExportRow, profile: Profile, findings: list[Finding]) -> str:
    name = entry.name
    stem, extension = os.path.splitext(name)
    if entry.header and entry.misnamed:
        kind = entry.header.format
        taken = [suffix for suffix in profile.formats if suffix in kind.suffixes.split()]
        name = f"{stem}.{(taken or profile.formats)[0]}"
        remedy = "rename" if taken else f"{profile.title} takes none, so convert"
        findings.append(("refused", f"it is really a {kind.name} file: {remedy} it to {name}"))
    elif not takes_format(profile, name):
        formats = profile.video_formats if is_video(name) else profile.formats
        name = f"{stem}.{formats[0]}"
        cause = f"{profile.title} takes no {extension or 'such'} files: convert it to {name}"
        findings.append(("refused", cause))
    length = len(unicodedata.normalize("NFC", name))
    if 0 < profile.max_file_name < length:
        cause = f"its name has {length} characters, and {profile.title} takes"
        findings.append(("omitted", f"{cause} {profile.max_file_name}"))
    # The agency matches a row to a file by name, so the name cannot be made harmless.
    if profile.columns and holds_formula(name):
        findings.append(("omitted", "a spreadsheet would run its name as a formula: rename it"))
    elif profile.columns and UNPRINTABLE.search(name):
        findings.append(("omitted", "its name has characters that a CSV cannot hold: rename it"))
    return name


def _releases(given: tuple[str, ...], profile: Profile, findings: list[Finding]) -> tuple[str, ...]:
    if given and not profile.has("{releases}"):
        findings.append(("note", f"attach its releases on the site of {profile.title}"))
        return ()
    names = tuple(map(one_line, given))
    # The agency finds a release by its name, so the name cannot be made harmless.
    for name in filter(holds_formula, names):
        findings.append(("refused", f"a spreadsheet would run the release {name!r} as a formula"))
    return tuple(name for name in names if not holds_formula(name))


def _keywords(given: tuple[str, ...], profile: Profile, findings: list[Finding]) -> tuple[str, ...]:
    by_word: dict[str, str] = {}
    for text in given:
        # Agencies split at separators, which would make two keywords of "Washington, D.C."
        if (word := one_line(_SEPARATORS.sub(" ", text))) and without_formula(word):
            by_word.setdefault(word_key(word), word)
    words = [*by_word.values()]
    if 0 < (most := profile.max_keywords) < len(words):
        findings.append(("note", f"only the first {most} of its {len(words)} keywords fit"))
        del words[most:]
    if profile.columns and words and starts_formula(words[0]):
        # Only the start of the cell can begin a formula, so a change of order keeps each word.
        findings.append(("note", f"{words[0]!r} cannot come first: it would start a formula"))
        harmless = next((at for at, word in enumerate(words) if not starts_formula(word)), 0)
        words.insert(0, without_formula(words.pop(harmless)))
    return tuple(words)


def _caption(field: str, own: str, other: str, profile: Profile, findings: list[Finding]) -> str:
    """A title and a description stand in for each other where a column needs one."""
    wanted = profile.has(f"{{{field}}}")
    text = one_line(own) or (one_line(other) if wanted or not profile.columns else "")
    if field == "title" and not profile.title_commas:
        text = one_line(re.sub(r"(?<=\d),(?=\d{3}\b)", "", text).replace(",", " "))
    if wanted and holds_formula(text):
        text = without_formula(text)
        findings.append(("note", f"its {field} lost a sign that would start a formula"))
    short = shortened(text, profile.max_title if field == "title" else profile.max_description)
    if short != text:
        findings.append(("note", f"its {field} is cut to {short!r}"))
    return short


def _shortcomings(entry: ExportRow, profile: Profile, brands: Phrases) -> Iterator[Finding]:
    agency, count = profile.title, len(entry.keywords)
    if not count:
        rule = "private words never go, nor guesses before `tagkin confirm`"
        yield "omitted", f"it has no saved or accepted keywords; {rule}"
        return
    if count < profile.min_keywords:
        yield "refused", f"{agency} needs {profile.min_keywords} keywords, and it has {count}"
    if not entry.title and not entry.description:
        if profile.has("{title}"):
            yield "refused", f"{agency} needs a title, and it has none"
        elif profile.has("{description}") or not profile.columns:
            yield "refused", f"{agency} needs a description, and it has none"
    if 0 < len(entry.description.split()) < (least := profile.min_description_words):
        yield "note", f"{agency} asks for a description of {least} words or more"
    if entry.header and not entry.needs_converting:
        yield from _file_shortcomings(entry.header, profile)
    if is_drawing(entry.name):
        yield "note", "it has the words of its JPEG"
    texts = (entry.title, entry.description, *entry.keywords)
    if entry.editorial:
        if not profile.has("{editorial}"):
            yield "note", f"mark it as editorial on the site of {agency}"
        caption = entry.title if profile.has("{title}") else entry.description
        if profile.dateline and not _YEAR.search(caption):
            yield "note", f"{agency} wants the place and the date first in an editorial caption"
    elif found := {name.lower(): name for text in texts for name in brands.within(text)}:
        yield "note", f"brand names pass only on editorial photos: {', '.join(found.values())}"


def _file_shortcomings(header: Header, profile: Profile) -> Iterator[Finding]:
    agency = profile.title
    if header.megapixels < (least := profile.min_megapixels):
        # Only a note: a CSV is often made from small versions of the files that are uploaded.
        yield "note", f"{agency} needs {least:g} megapixels: upload a larger version"
    for_tiff = header.format.name == "TIFF" and profile.max_tiff_megabytes
    for size, most, unit in (
        (header.megapixels, profile.max_megapixels, "megapixels"),
        (header.megabytes, for_tiff or profile.max_megabytes, "MB"),
    ):
        if 0 < most < size:
            yield "refused", f"{agency} takes {most:g} {unit} at most, and it has {size:.1f}"
    if header.colours and header.colours.lower() not in profile.colour_spaces:
        colours = _COLOURS.get(header.colours, header.colours)
        yield "refused", f"it is in {colours}: convert it to sRGB for {agency}"


def brand_names() -> Phrases:
    """The names that agencies refuse on commercial photos.

    The user's `brands.txt` adds to the package's list and, after a `!`, takes away.
    """
    own = config_folder() / "brands.txt"
    lines = _BRANDS.read_text("utf-8").splitlines()
    lines += read_text(own).splitlines() if os.path.exists(own) else []
    names = [
        name.strip(' "')
        for line in lines
        if not line.lstrip().startswith("#")
        for name in re.split("[,;\t]", line)
    ]
    unlisted = {phrase_key(name) for name in names if name.startswith("!")} | {""}
    return Phrases(name for name in names if phrase_key(name) not in unlisted)
