"""One file's metadata after an edit, with every field that holds keywords kept in step."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial

from lxml import etree

from tagkin.errors import PhotoError
from tagkin.metadata import iptc
from tagkin.metadata.code_pages import UNSURE
from tagkin.metadata.containers import Blocks
from tagkin.metadata.content import CannotEmbed
from tagkin.metadata.edits import Edit
from tagkin.metadata.fields import (
    CLEARED,
    COPYRIGHT,
    CREATOR,
    DESCRIPTION,
    DRAFTS,
    FLAT,
    GUESSES,
    PRIVATE,
    TITLE,
    WHOLE,
    WINDOWS_FIELDS,
    FieldValue,
    FileMetadata,
    TextField,
    draft_mark,
)
from tagkin.metadata.filler import is_camera_filler
from tagkin.metadata.hierarchy import LIGHTROOM_TREE, TREE_FIELDS, KeywordPath, ancestors, path_key
from tagkin.metadata.markup import BLANK, with_caption, with_languages, with_list, with_text
from tagkin.metadata.resolved_edit import ResolvedEdit
from tagkin.metadata.text import fold
from tagkin.metadata.xmp import Xmp, parse
from tagkin.records import Origin, split_joined

_WEIGHTED = "lr:weightedFlatSubject"  # the order in which Lightroom exports keywords


class Rewriter:
    """Changes one file's metadata in memory. A field that keeps its value keeps its bytes."""

    def __init__(self, held: FileMetadata) -> None:
        if held.damage:
            raise CannotEmbed(held.damage)
        self._old = held
        self._packets = list(held.packets)
        self._iptc = held.iptc.copy()
        self._exif = dict(held.blocks.exif)
        self._comments = dict(held.blocks.comments)
        self._cleared = set(held.texts(CLEARED))
        self._changed: list[str] = []

    def apply(self, change: ResolvedEdit, trees: Collection[str] = ()) -> None:
        """Make an edit. The hierarchical fields in `trees` are made if they are absent."""
        edit = change.edit
        if edit.changes_keywords:
            new = edit.applied_to(self._old.paths)
            words = _leaves(new)
            self._set_flat(edit, new)
            self._set_trees(edit, new, change.copies, trees)
            for name, marked in ((GUESSES, change.guesses), (PRIVATE, change.private)):
                self.set_list(name, [word for word in words if fold(word) in marked])
            is_windows = any(name in trees or self._old.has(name) for name in WINDOWS_FIELDS)
            odd = (w for w in words if split_joined([w]) != [w] or (is_windows and "/" in w))
            self.set_list(WHOLE, [*odd])
        drafts = self._old.texts(DRAFTS)
        for field, name in ((TITLE, "title"), (DESCRIPTION, "description")):
            if (text := getattr(edit, name)) is not None:
                self._set_caption(field, text.strip(), getattr(change.before, name))
                drafts = [mark for mark in drafts if not mark.startswith(name)]
                drafts += [draft_mark(name, text)] * (name in edit.guessed)
        self.set_list(DRAFTS, sorted(drafts))

    def mark_cleared(self, field: TextField, is_cleared: bool) -> None:
        """Say whether a text that the photo still has somewhere else counts no longer."""
        self._cleared = self._cleared - {field.xmp} | ({field.xmp} if is_cleared else set())
        if self._cleared != set(self._old.texts(CLEARED)):
            self._set(CLEARED, lambda xmp: with_list(xmp, CLEARED, sorted(self._cleared)))

    def set_list(self, name: str, texts: Sequence[str]) -> None:
        if list(texts) != self._old.texts(name):
            self._set(name, lambda xmp: with_list(xmp, name, texts))

    def set_text(self, name: str, text: str) -> None:
        if text != self._old.text(name):
            self._set(name, lambda xmp: with_text(xmp, name, text))

    def set_value(self, name: str, value: FieldValue) -> None:
        """Make a field hold what `FileMetadata.value` once gave for it."""
        standard, key = name.split(":")
        if isinstance(value, dict):
            if value != self._old.value(name):
                self._set(name, lambda xmp: with_languages(xmp, name, value))
        elif standard == "IPTC":
            self._iptc.restore((2, int(key)), [*value])
        elif isinstance(value, list):
            self.set_list(name, value)
        elif standard not in ("EXIF", "COMMENT"):
            self.set_text(name, value)
        elif key in (texts := self._exif if standard == "EXIF" else self._comments):
            texts[key] = value

    def changed_fields(self, new: FileMetadata) -> list[tuple[str, FieldValue, FieldValue]]:
        """The name and the old and new value of each field that differs in the file as written."""
        tags = {tag for tag, _ in {*self._old.iptc.datasets} ^ {*self._iptc.datasets}}
        names = [*dict.fromkeys(self._changed), *(f"COMMENT:{name}" for name in self._comments)]
        names += (f"EXIF:{name}" for name, _ in self._exif.items() - self._old.blocks.exif.items())
        names += (f"IPTC:{number}" for record, number in {*tags, iptc.KEYWORDS} if record == 2)
        values = ((name, self._old.value(name), new.value(name)) for name in names)
        return [(name, old, now) for name, old, now in values if old != now]

    def blocks(self) -> Blocks:
        old = self._old.blocks
        kept = dict(zip(self._old.packets, old.xmp, strict=True))
        xmp = tuple(kept.get(packet, packet.packet) for packet in self._packets)
        new = replace(old, xmp=xmp, exif=self._exif, comments=self._comments)
        if self._iptc.datasets == self._old.iptc.datasets:
            return new
        new = replace(new, iptc=bytes(self._iptc))
        # A current digest tells Adobe's programs to ignore the IPTC, so it must not be claimed
        # for IPTC that says more than the XMP does.
        was_current = any(old.digest) and not self._old.iptc_is_newer
        if was_current or _agrees(FileMetadata(new)):
            return replace(new, digest=iptc.digest(new.iptc))
        return new

    def _set(self, name: str, change: Callable[[Xmp], Xmp]) -> None:
        """Change a property in the first packet that has it, and take it out of the others."""
        self._changed.append(name)
        self._packets = self._packets or [Xmp(BLANK)]
        first, *others = [n for n, xmp in enumerate(self._packets) if xmp.occurrences(name)] or [0]
        self._packets[first] = change(self._packets[first])
        for other in others:
            self._packets[other] = with_list(self._packets[other], name, [])

    def _set_flat(self, edit: Edit, new: list[KeywordPath]) -> None:
        held, words = self._old, _leaves(new)
        spelt = {*new, *((word,) for word in words)}
        gone = {fold(path[-1]) for path in held.paths} - set(map(fold, words))

        def updated(texts: list[str]) -> list[str]:
            # Words that the reconciling rule hides stay: nobody asked to remove them.
            entries = [] if edit.replace else held.split(texts)
            paths = {text: held.path_of(text) or (text,) for text in entries}
            kept = {t: fold(p[-1]) for t, p in paths.items() if not edit.removes(p)}
            there = set(kept.values())
            added = (word for word in words if fold(word) not in there)
            listed = [*(text for text, word in kept.items() if word not in gone), *added]
            return sorted(listed, key=lambda text: edit.rank(kept.get(text) or text))

        def is_gone(word: str) -> bool:
            path = held.path_of(word.strip())
            leaving = bool(path) and (edit.replace or edit.removes(path))
            return leaving and path not in spelt

        def pruned(texts: list[str]) -> list[str]:
            return [text for text in held.split(texts) if not is_gone(text)]

        # In the XMP they would hide the IPTC from the programs that read it rightly.
        if held.unsure_keywords & set(map(fold, words)):
            raise CannotEmbed(UNSURE)
        self.set_list(FLAT, updated(held.texts(FLAT)))
        if held.has(_WEIGHTED):
            self.set_list(_WEIGHTED, updated(held.texts(_WEIGHTED)))
        self.set_list(WINDOWS_FIELDS[1], pruned(held.texts(WINDOWS_FIELDS[1])))
        if held.iptc.datasets:
            self._set_iptc(iptc.KEYWORDS, updated(held.whole_texts(FLAT, iptc.KEYWORDS)))
            self._iptc.set(iptc.CATALOG_SETS, pruned(held.iptc.texts(iptc.CATALOG_SETS)))
        if (left := pruned(held.windows_keywords)) != held.split(held.windows_keywords):
            self._exif["XPKeywords"] = ";".join(left)
        for name, prune in _KEYWORD_COPIES.items():
            if text := held.text(name):
                self.set_text(name, prune(text, is_gone))

    def _set_trees(
        self, edit: Edit, new: list[KeywordPath], copies: set[str], trees: Collection[str]
    ) -> None:
        held, above = self._old, ancestors(new)
        copies = copies & above
        gone = set(map(path_key, held.paths)) - set(map(path_key, new))
        # Lightroom also lists ancestors and synonyms as flat words. They are no top-level keywords.
        flat_only = {path_key(p) for p in held.paths if len(p) == 1 and fold(p[0]) not in above}
        # Naming one makes it so, but a tick does not: all that a photo carries starts out ticked.
        named = (k for k in edit.keywords if edit.replace or k.origin != Origin.TICK)
        flat_only -= {path_key(keyword.path) for keyword in named}
        wanted = [path for path in new if len(path) > 1 or fold(path[0]) not in copies]
        for name, mark in TREE_FIELDS.items():
            texts = held.texts(name)
            # darktable and digiKam read only their tree if there is one, so flat words go in it.
            if not (held.has(name) or name in trees or (name == LIGHTROOM_TREE and above)):
                continue
            kept = {
                path_key(path): text
                for text, path in ([] if edit.replace else held.entries(name))
                if not edit.removes(path) and path_key(path) not in gone
            }
            for path in wanted:
                if not texts or path_key(path) not in flat_only:
                    kept.setdefault(path_key(path), mark.join(path))
            self.set_list(name, [kept[key] for key in edit.ordered(kept)])

    def _set_iptc(self, tag: iptc.Tag, texts: list[str]) -> None:
        """IPTC that cannot be converted goes without new text outside ASCII, unless programs read
        it in place of the XMP."""
        if not self._old.iptc_is_newer:
            texts = [text for text in texts if self._iptc.can_hold(tag, text)]
        self._iptc.set(tag, texts)

    def _set_caption(self, field: TextField, text: str, shown: str) -> None:
        """Set a text, also in each other field that repeats the one that was `shown`."""
        held = self._old
        old = {shown, held.text(field.xmp), held.iptc.text(field.iptc), held.exif(field.exif)}
        if text != held.text(field.xmp):
            self._set(field.xmp, lambda xmp: with_caption(xmp, field.xmp, text))
        if self._iptc.datasets:
            self._set_iptc(field.iptc, [text] if text else [])
        if held.exif(field.exif) not in ("", text):
            # In EXIF too, it would be read as the camera's.
            gear = " ".join(held.exif(tag) for tag in ("Make", "Model"))
            self._exif[field.exif] = "" if is_camera_filler(text, gear) else text
        for name in (field.mirror, *field.copies):
            value = held.value(name)
            texts = [*value.values()] if isinstance(value, dict) else value
            found = texts if isinstance(texts, str) else next(iter(texts), "")
            if found in ("", text) or not (name == field.mirror or found.strip() in old):
                continue
            if name.startswith("IPTC"):
                self._set_iptc((2, int(name[5:])), [text] if text else [])
            elif isinstance(value, dict):
                self._set(name, partial(with_caption, name=name, text=text))
            else:
                self.set_value(name, text)


def _leaves(paths: Iterable[KeywordPath]) -> list[str]:
    return list({fold(path[-1]): path[-1] for path in paths}.values())


def _agrees(held: FileMetadata) -> bool:
    """Whether the XMP says all that the IPTC does."""
    names = {iptc.KEYWORDS: FLAT} | {
        c.iptc: c.xmp for c in (TITLE, DESCRIPTION, CREATOR, COPYRIGHT)
    }
    tags = {tag for tag, _ in held.iptc.datasets if tag[0] == 2 and tag[1]}
    return all(
        tag in names and set(held.whole_texts(names[tag], tag)) == set(held.texts(names[tag]))
        for tag in tags
    )


_IsGone = Callable[[str], bool]


def _prune_list(text: str, is_gone: _IsGone) -> str:
    separator = ";" if ";" in text else ","
    return separator.join(word for word in text.split(separator) if not is_gone(word)).strip()


def _prune_categories(text: str, is_gone: _IsGone) -> str:
    """ACDSee's tree, which digiKam writes too: XML kept as a text inside the XMP."""
    try:
        root = parse(text.encode())
    except PhotoError:
        return text
    pruned = False
    for node in reversed(list(root.iter("Category"))):
        path = [step.text or "" for step in (node, *node.iterancestors("Category"))]
        if node.get("Assigned") == "1" and (is_gone(path[0]) or is_gone("|".join(path[::-1]))):
            node.set("Assigned", "0")
            pruned = True
        if (
            node.get("Assigned") == "0"
            and not len(node)
            and (parent := node.getparent()) is not None
        ):
            parent.remove(node)
    return etree.tostring(root, encoding="unicode") if pruned else text


# Fields into which some programs copy the keywords. tagkin neither reads them nor adds to them,
# but a removed word must go from these too, or those programs would bring it back.
_KEYWORD_COPIES = {"pdf:Keywords": _prune_list, "acdsee:categories": _prune_categories}
