"""Text as the metadata standards keep it."""

import re
import unicodedata
from functools import lru_cache

from tagkin.records import MAX_KEYWORD_LENGTH

UNWRITABLE = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")  # in XML
# Windows-1252, with its five gaps read as Latin-1 so that converting loses no byte.
_WINDOWS = {code: bytes([code]).decode("cp1252", "ignore") or chr(code) for code in range(128, 256)}
_STRAYS = {0xDC00 + code: letter for code, letter in _WINDOWS.items()}


def decode_legacy(value: bytes) -> str:
    """UTF-8 or, failing that, Windows-1252."""
    try:
        return value.decode()
    except UnicodeDecodeError:
        return value.decode("latin-1").translate(_WINDOWS)


def plain_text(value: bytes) -> str:
    """A text that ends at its first NUL, as it would read after being copied into XMP."""
    return xml_safe(decode_legacy(value).partition("\0")[0]).strip()


def valid_utf8(packet: bytes) -> bytes:
    """Valid UTF-8. Adobe's toolkit reads each stray byte in XMP as Windows-1252."""
    try:
        packet.decode()
    except UnicodeDecodeError:
        return packet.decode(errors="surrogateescape").translate(_STRAYS).encode()
    return packet


def xml_safe(text: str) -> str:
    """A text from IPTC or EXIF, as it would read after being copied into XMP."""
    return UNWRITABLE.sub(" ", text)


@lru_cache(maxsize=4096)
def fold(word: str) -> str:
    """What two spellings of one keyword share. Photo managers ignore letter case."""
    if len(word) <= 2 * MAX_KEYWORD_LENGTH:  # composing a run of accents takes quadratic time
        word = unicodedata.normalize("NFC", word)
    return word.strip().lower()
