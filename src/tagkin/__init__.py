"""Give a photo the keywords of the photos that look like it."""

from tagkin.errors import PhotoError, TagkinError

TYPE_CHECKING = False  # spares importing `typing` before the command line has taken over Ctrl-C
if TYPE_CHECKING:
    from tagkin.library import Library, Suggestions
    from tagkin.records import Failure

__all__ = ["Failure", "Library", "PhotoError", "Suggestions", "TagkinError"]


def __getattr__(name: str) -> object:
    # Imported on first use, so that `tagkin --help` does not wait for NumPy and SciPy.
    if name not in __all__:
        raise AttributeError(f"module 'tagkin' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(".records" if name == "Failure" else ".library", __name__), name)
