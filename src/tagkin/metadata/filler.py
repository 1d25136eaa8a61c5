"""Telling what a camera puts in every photo's description from what a person wrote there.

A person's text says something about the picture. A camera's names the device, a file or a mode.
"""

import re

_DEVICE_WORDS = frozenset({
    "camera", "cam", "digital", "digicam", "dsc", "dcf", "dcim", "csc", "still", "picture",
    "pictures", "image", "photo", "jpeg", "exif", "capture", "comment", "binary", "untitled",
    "screenshot",
})  # fmt: skip
_MAKERS = frozenset({
    "agfa", "agfaphoto", "benq", "canon", "casio", "dji", "fuji", "fujifilm", "ge", "gopro", "hp",
    "huawei", "kenox", "kodak", "konica", "leica", "medion", "minolta", "nikon", "olympus",
    "panasonic", "pentax", "polaroid", "praktica", "ricoh", "rollei", "samsung", "sanyo", "sigma",
    "sony", "vivitar",
})  # fmt: skip
_MODES = frozenset(
    ["bty", "btr", "cof", "dav", "default", "fbt", "hdr", "mde", "oznor", "ptr", "rhdr", "sdr"]
)
_ALWAYS = re.compile(
    r"[A-Z ]{1,20} (DIGITAL CAMERA|Digital Still Camera|DSC)|SAMSUNG CAMERA PICTURES|DCIM[\\/]\S+"
)
_CODE = re.compile(
    r"<.*>|[!-~]*[_\\][!-~]*|\S+\.(?i:jpe?g|dng)|(Created|Processed) with [A-Z].*"
    r"|(\w+[:=][^\s,;]*+[,;] ?){3}.*|(Back|Front|Rear) Camera"  # settings, and a phone's lens
)
# A program's signature: what it did to the file, or its name and version.
_SIGNATURE = re.compile(
    r"(File written|Scanned|Edited|Generated|Converted) (by|with|using) [A-Z].*"
    r"|([A-Z]\S*+ ){1,5}[Vv]\d+\.[\d.]+"
)
_VERSION = re.compile(r"(?i)v?\d+\.\d+")
_MOST_WORDS = 8


def is_known_filler(text: str) -> bool:
    """Whether a text is filler in whatever field it stands."""
    return bool(_ALWAYS.fullmatch(text))


def is_camera_filler(text: str, camera: str = "", *, only_in_exif: bool = False) -> bool:
    """Whether a description that may have come from EXIF is filler.

    `camera` is the maker and model. People's programs write XMP or IPTC as well, so a text that is
    `only_in_exif` needs less to count as the camera's.
    """
    if is_known_filler(text) or _CODE.fullmatch(text) or text in _MODES:
        return True
    if only_in_exif and _SIGNATURE.fullmatch(text):
        return True
    words = re.findall(r"[^\s,/()-]+", text)
    if not (text.isascii() and 0 < len(words) <= _MOST_WORDS):
        return False
    lower, own = [word.lower() for word in words], set(re.findall(r"[\w.]+", camera.lower()))
    known = [word in own or word in _MAKERS or word in _DEVICE_WORDS for word in lower]
    is_subject = len(words) == 1 and text.istitle() and lower[0] not in own  # "Olympus"
    if all(known) and (not is_subject or (only_in_exif and lower[0] in _DEVICE_WORDS)):
        return True
    if len(words) == 1:  # a person starts a word with a capital, and a camera does not bother
        return only_in_exif and not text.istitle() and not text.isdigit()
    if any(word[0].islower() for word in words):
        return False
    names_device = lower[0] in own | _MAKERS or words[0].isupper()
    if lower[-1] in _DEVICE_WORDS and names_device and (only_in_exif or known[0]):
        return True
    if "/" in text:  # a model's names in several markets
        words = [word for word in words if word.lower() not in _MAKERS]
    is_code = all(word.isupper() or not word.isalpha() for word in words)
    has_sign = any(map(_VERSION.fullmatch, words)) or lower[0] in own | _MAKERS
    return is_code and (has_sign or len(words) < len(lower))
