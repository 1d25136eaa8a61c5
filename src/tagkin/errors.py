"""The errors that users can act on."""


class TagkinError(Exception):
    """A mistake in the input or the set-up. Its message is written for the user."""


class PhotoError(TagkinError):
    """One photo cannot be used. The message is the cause alone; callers name the file."""


def missing_extra(extra: str, need: str) -> TagkinError:
    """The error for an optional part that is not installed. `need` says what needs it.

    Its command installs from wherever this copy of tagkin came from.
    """
    import json
    from importlib.metadata import distribution

    origin = json.loads(distribution("tagkin").read_text("direct_url.json") or "{}")
    url = origin.get("url", "file:///path/to/tagkin")
    if vcs := origin.get("vcs_info"):
        url = f"{vcs['vcs']}+{url}"
    editable = "-e " if origin.get("dir_info", {}).get("editable") else ""
    return TagkinError(
        f'{need}. Install it with: uv pip install {editable}"tagkin[{extra}] @ {url}" '
        "(or `uv tool install`, if that is how you installed tagkin)."
    )
