"""The one encoder that a library's vectors belong to."""

from __future__ import annotations

import os
import re
from copy import copy
from dataclasses import astuple
from typing import NoReturn, cast

from tagkin.calibration import UNMEASURED
from tagkin.encoders import DEFAULT_ENCODER, Encoder, open_encoder
from tagkin.encoders.classic import CLASSIC_ENCODER
from tagkin.errors import PhotoError, TagkinError
from tagkin.store import EncoderRecord, Store

_GIVEN = re.compile(r"vectors:([1-9]\d{0,3})")
_NO_MODEL = "this library takes ready-made vectors only, and has no model to encode with"


class _NoModel:
    side = streams = batch_size = 1
    calibration = UNMEASURED

    def __init__(self, record: EncoderRecord, error: TagkinError) -> None:
        self.name, self.identity, self.dimensions = astuple(record)
        self._error = error

    def _refuse(self, *given: object) -> NoReturn:
        raise copy(self._error)

    prepare = encode_photos = encode_all_with_regions = encode_words = _refuse


class GivenVectors(_NoModel):
    """Stands for a model outside tagkin, whose vectors arrive in manifests."""

    reads_words = False

    def __init__(self, name: str, dimensions: int) -> None:
        super().__init__(EncoderRecord(name, name, dimensions), PhotoError(_NO_MODEL))

    def load(self) -> None:
        """There is nothing to load."""


class _Unavailable(_NoModel):
    """Stands for a library's model that cannot be opened, in the jobs that do without one."""

    load = _NoModel._refuse
    reads_words = property(_NoModel._refuse)


def encoder_for(recorded: EncoderRecord | None, asked: str | None) -> Encoder:
    """The encoder that is asked for, else the recorded one, else the default."""
    name = asked or (recorded.name if recorded else None)
    given = _GIVEN.fullmatch(name or "")
    try:
        _refuse_typo(name or DEFAULT_ENCODER)
        encoder = GivenVectors(given[0], int(given[1])) if given else open_encoder(name)
        require_same(recorded, encoder)
    except TagkinError as error:
        if asked or not recorded:
            raise
        advice = "If that model is gone for good, see `tagkin reencode`."
        return cast(Encoder, _Unavailable(recorded, TagkinError(f"{error} {advice}")))
    return encoder


def _refuse_typo(name: str) -> None:
    """Any other name would be sent to the hub, where every model's has its owner in front."""
    if is_built_in(name) or os.path.isdir(os.path.expanduser(name)):
        return
    if name.lower().startswith("vectors:"):
        raise TagkinError(f"{name}: write vectors:N, with N from 1 to 9999.")
    if "/" not in name:
        raise TagkinError(
            f"There is no encoder {name!r}. Choose {DEFAULT_ENCODER}, {CLASSIC_ENCODER}, "
            "vectors:N, a model's folder, or a hub id as OWNER/MODEL."
        )


def unknown_encoder(damage: TagkinError) -> Encoder:
    """For a library that is too damaged to tell which it has."""
    return cast(Encoder, _Unavailable(EncoderRecord("unknown", "unknown", 1), damage))


def is_built_in(name: str) -> bool:
    return name in (DEFAULT_ENCODER, CLASSIC_ENCODER) or bool(_GIVEN.fullmatch(name))


def record_of(encoder: Encoder) -> EncoderRecord:
    return EncoderRecord(encoder.name, encoder.identity, encoder.dimensions)


def require_same(recorded: EncoderRecord | None, encoder: Encoder) -> None:
    if recorded and recorded.identity != encoder.identity:
        raise TagkinError(
            f"This library's vectors were made by {recorded.identity}, and cannot be mixed with "
            f"those of {encoder.identity}. To change, use `tagkin reencode`."
        )


def check_encoder(store: Store, encoder: Encoder) -> None:
    """Another program may have started the library with another encoder meanwhile."""
    with store.reading() as reader:
        require_same(reader.encoder(), encoder)
