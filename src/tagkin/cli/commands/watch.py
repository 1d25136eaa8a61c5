import json
from typing import Annotated

from tagkin.cli.common import FormatOption, LibraryOption, argument, opened, option
from tagkin.cli.console import name_failures, say, warn
from tagkin.records import Failure

_SHOWN = 8  # suggestions on a line


def watch(
    folder: Annotated[str, argument("FOLDER", "Where photos arrive. Its subfolders count too.")],
    precision: Annotated[
        float | None, option("0.5..1", "Write guesses that are right at least this often.")
    ] = None,
    vocabulary: Annotated[
        str | None,
        option(
            "open|library|FILE", "As for suggest. Default: library with --precision, else open."
        ),
    ] = None,
    settle: Annotated[float, option("SECONDS", "How long a file must stay unchanged.")] = 1.0,
    format: FormatOption = "table",
    library: LibraryOption = None,
) -> None:
    """Take in new and changed photos as they arrive. Only --precision changes files.

    Example: tagkin watch ~/Pictures/inbox
    Example: tagkin watch /mnt/intake --precision 0.9
    """
    from tagkin.watch import Watcher

    with opened(library) as photos, photos.refreshing_in_background():
        watcher = Watcher(photos, folder, precision=precision, vocabulary=vocabulary, settle=settle)
        watcher.prepare()
        warn(f"Watching {folder}. Ctrl+C stops it.")
        for photo in watcher:
            if isinstance(photo, Failure):
                name_failures([photo])
                continue
            if format == "jsonl":
                say(json.dumps(photo.as_dict()))
            else:
                others = [k.keyword for k in photo.keywords if k.keyword not in photo.guessed]
                say(
                    f"{photo.file}: {photo.state}{', queued for review' * photo.queued}",
                    *(f"  + {word} (guess)" for word in photo.guessed),
                    *[f"  suggested: {', '.join(others[:_SHOWN])}"] * bool(others),
                )
            if photo.note:
                warn(f"{photo.file}: {photo.note}")
