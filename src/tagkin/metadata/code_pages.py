"""Reading text in IPTC and EXIF, which older programs wrote in the code page of their system."""

import codecs
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from tagkin.metadata.text import decode_legacy, xml_safe
from tagkin.textfiles import declared_encoding, find_encoding

UNSURE = "tagkin cannot tell for sure which code page its IPTC is in; name that with --encoding"

# IPTC declares its character set by ISO 2022's escape sequences.
_DECLARED = {
    rb"\x1b\$[()]?A": ["gb18030"],
    rb"\x1b\$[()]?C": ["cp949"],
    rb"\x1b\$[)*][@B]": ["euc_jp", "cp932"],
    rb"\x1b(\$\(?[@B]|[()][IJ])": ["iso2022_jp", "cp932"],
    rb"\x1b[-./]A": ["cp1252"],  # Windows calls its own code page Latin-1
    **{
        rb"\x1b[-./]" + final.encode(): [f"iso8859_{part}"]
        for final, part in zip("BCDLGFHMVTYbf", (*range(2, 12), 13, 15, 16), strict=True)
    },
}
_USUAL = "cp1252"  # what other programs assume
_SHIFT = b"\x1b"  # in a text, ISO-2022-JP's change of alphabet


def is_utf8(value: bytes) -> bool:
    return value.decode(errors="ignore").encode() == value


class CodePage:
    """The encoding of those of a file's texts that are not UTF-8. It is sought when first needed.

    `values` are all the texts, `declaration` is IPTC's, and `xmp` may confirm a guess.
    """

    def __init__(
        self, values: Sequence[bytes] = (), declaration: bytes = b"", xmp: Sequence[bytes] = ()
    ) -> None:
        self._legacy = [
            value for value in values if not is_utf8(value) or (declaration and _SHIFT in value)
        ]
        self._declaration, self._xmp = declaration, xmp

    @property
    def name(self) -> str:
        return self._found[0]

    @property
    def is_sure(self) -> bool:
        return not self._legacy or self._found[1]

    def decode(self, value: bytes) -> str:
        """The text, as it would read after being copied into XMP."""
        return xml_safe(self.decode_exactly(value)).strip()

    def decode_exactly(self, value: bytes) -> str:
        # Many programs write UTF-8 without declaring it, so the Metadata Working Group has readers
        # try that first. But a short Chinese or Japanese word is often valid UTF-8 by chance.
        is_plain = not self._legacy or (value.isascii() and _SHIFT not in value)
        if not is_plain and (not is_utf8(value) or "一".encode(self.name, "ignore")):
            with suppress(UnicodeError):
                return value.decode(self.name)
        return decode_legacy(value)

    @cached_property
    def _found(self) -> tuple[str, bool]:
        for name in self._declared():
            if self._reads_all(name):
                return name, True
        if not declared_encoding() and self._is_in_xmp(_USUAL):
            return _USUAL, True
        # Baltic is a candidate, or it would be taken for Western text and written so.
        guess, is_sure = find_encoding(b" ".join(self._legacy).replace(b"\0", b" "), "cp1257")
        if not (guess and self._reads_all(guess)):
            return _USUAL, False
        return guess, is_sure or self._texts(guess) == self._texts(_USUAL) or self._is_in_xmp(guess)

    def _texts(self, name: str) -> list[str]:
        return [value.decode(name, "replace").strip() for value in self._legacy]

    def _is_in_xmp(self, name: str) -> bool:
        texts = (text.rstrip("\ufffd").encode() for text in self._texts(name))
        return all(text and any(text in packet for packet in self._xmp) for text in texts)

    def _declared(self) -> list[str]:
        for pattern, names in _DECLARED.items():
            if re.search(pattern, self._declaration):
                return names
        with suppress(LookupError, ValueError):  # some programs write a name such as "GBK"
            name = self._declaration.decode()
            return [name] if b"a".decode(name) == "a" else []
        return []

    def _reads_all(self, name: str) -> bool:
        """A field's length limit may have cut a text's last character in two."""
        with suppress(UnicodeError):
            for value in self._legacy:
                codecs.getincrementaldecoder(name)().decode(value)
            return True
        return False
