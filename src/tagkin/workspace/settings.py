"""The choices that a library remembers."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

from tagkin.errors import TagkinError
from tagkin.store import Damaged, Store

Originals = Literal["modify", "never"]
Sidecars = Literal["auto", "lightroom", "darktable"]
Language = Literal["auto", "en", "de", "fr", "es"]


@dataclass(frozen=True)
class Settings:
    originals: Originals = "modify"  # "never" sends every write to a sidecar
    sidecars: Sidecars = "auto"  # as the photo's manager names them, or IMG.xmp, or IMG.ext.xmp
    blocked: tuple[str, ...] = ()  # never suggested
    allowed: tuple[str, ...] = ()  # suggested although tagkin would hold them back
    language: Language = "auto"  # of the built-in words; "auto" follows the library's keywords

    def __post_init__(self) -> None:
        for name, kind in ("originals", Originals), ("sidecars", Sidecars), ("language", Language):
            if (value := getattr(self, name)) not in (choices := get_args(kind)):
                raise TagkinError(f"{name} must be {' or '.join(choices)}, not {value!r}.")
        for name in ("blocked", "allowed"):
            object.__setattr__(self, name, tuple(getattr(self, name)))


def settings_from(stored: Any) -> Settings:
    """From stored JSON, which may be damaged."""
    try:
        settings = Settings(**stored)
        "".join((*settings.blocked, *settings.allowed))
    except TypeError:
        raise TagkinError("the settings cannot be read") from None
    return settings


def read_settings(store: Store) -> Settings:
    stored = store.meta("settings", {})
    try:
        return settings_from(stored)
    except TagkinError as error:
        raise Damaged(str(error)) from None
