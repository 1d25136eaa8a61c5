"""Pixels and words to vectors."""

from __future__ import annotations

from importlib import import_module

from tagkin.encoders.base import DEVICE_VARIABLE, GPU_BATCH, Encoder
from tagkin.encoders.classic import CLASSIC_ENCODER
from tagkin.encoders.siglip import DEFAULT_ENCODER, DEFAULT_IDENTITY

__all__ = [
    "DEFAULT_ENCODER",
    "DEFAULT_IDENTITY",
    "DEVICE_VARIABLE",
    "GPU_BATCH",
    "Encoder",
    "open_encoder",
]

# Names, and the module and class behind each; imported only when asked for.
_BUILT_IN = {
    DEFAULT_ENCODER: ("tagkin.encoders.siglip.encoder", "SiglipEncoder"),
    CLASSIC_ENCODER: ("tagkin.encoders.classic.encoder", "ClassicEncoder"),
}


def open_encoder(name: str | None = None) -> Encoder:
    """Open a built-in encoder by name, or a SigLIP model by its Hugging Face id or folder.

    Opening a built-in encoder reads nothing: its model is fetched and loaded on first use.
    """
    name = name or DEFAULT_ENCODER
    if name in _BUILT_IN:
        module, kind = _BUILT_IN[name]
        encoder: Encoder = getattr(import_module(module), kind)()
        return encoder

    from tagkin.encoders.siglip.checkpoint import find_checkpoint
    from tagkin.encoders.siglip.encoder import SiglipEncoder

    return SiglipEncoder(find_checkpoint(name))
