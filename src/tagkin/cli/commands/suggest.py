import sys
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from tagkin.cli.common import (
    LibraryOption,
    VocabularyOption,
    argument,
    flag,
    opened,
    option,
    word_option,
)
from tagkin.cli.console import finish, name_failures, warn
from tagkin.errors import TagkinError
from tagkin.progress import Progress
from tagkin.records import Failure

# Listed here too, since importing the methods would make `--help` wait for SciPy.
METHODS = (
    "blend", "votes", "zero-shot", "consistency", "conceptrank", "annosearch", "prominence",
    "if-ikf", "commonest",
)  # fmt: skip
REFINERS = ("auto", "none", "varied", "visual-first", "text-first", "text2vis")
_METHODS, _REFINING = "Methods", "Refining from feedback"
_method, _refining = partial(option, panel=_METHODS), partial(option, panel=_REFINING)


def _one_of(names: tuple[str, ...], panel: str) -> object:
    listed = f"{', '.join(names[:-1])} or {names[-1]}."
    return typer.Option(
        help=listed, metavar="NAME", rich_help_panel=panel, autocompletion=lambda: [*names]
    )


def suggest(
    context: typer.Context,
    photos: Annotated[list[str], argument("PHOTO", "Photos, folders or a manifest.")],
    n: Annotated[int, typer.Option("-n", help="Keywords a photo, accepted ones included.")] = 30,
    format: Annotated[
        Literal["table", "jsonl", "csv"], typer.Option(help="jsonl is what `write --from` reads.")
    ] = "table",
    explain: Annotated[
        bool, flag("--explain", "Show each score's parts and the photos behind it.")
    ] = False,
    describe: Annotated[bool, flag("--describe", "Also draft a title and a description.")] = False,
    caption_server: Annotated[
        str | None, option("URL", "With --describe: an OpenAI-compatible server to ask.")
    ] = None,
    caption_model: Annotated[str | None, option("NAME", "That server's model.")] = None,
    min_score: Annotated[float | None, option("0..1", "Leave out words below this.")] = None,
    vocabulary: VocabularyOption = "open",
    ignore_existing: Annotated[
        bool, flag("--ignore-existing", "Pay no heed to keywords that a photo has.")
    ] = False,
    accept: Annotated[list[str] | None, word_option("A right word.")] = None,
    reject: Annotated[list[str] | None, word_option("A wrong word.")] = None,
    reject_rest: Annotated[
        bool, flag("--reject-rest", "Every word of the first round not accepted is wrong.")
    ] = False,
    feedback: Annotated[
        Path | None, option("FILE", 'JSON Lines with "file", "accept" and "reject".')
    ] = None,
    block: Annotated[list[str] | None, word_option("Do not suggest this word.")] = None,
    allow: Annotated[list[str] | None, word_option("Suggest this word even if held back.")] = None,
    method: Annotated[str, _one_of(METHODS, _METHODS)] = "blend",
    neighbours: Annotated[
        int | None, _method("K", "Photos to take words from (k_qn). The papers take 100.")
    ] = None,
    raw: Annotated[
        bool,
        flag(
            "--raw", "Pool no spellings and hold nothing back, not even people's names.", _METHODS
        ),
    ] = False,
    relations: Annotated[
        str | None,
        _method(
            "NAME",
            "consistency: offline (default), snippets or text as the source of related words.",
        ),
    ] = None,
    expansion: Annotated[
        int | None, _method("N", "consistency: related words that a word brings along (3).")
    ] = None,
    related: Annotated[
        int | None, _method("R", "consistency: related words that rel_s adds up (10).")
    ] = None,
    semantic: Annotated[
        str | None,
        _method("NAME", "consistency: rel_s as weighted (default), or as the paper's sum."),
    ] = None,
    floor: Annotated[
        float | None, _method("0..1", "consistency: words less alike are not related.")
    ] = None,
    clusters: Annotated[
        str | None, _method("NAME", "annosearch: score clusters by size (default) or similarity.")
    ] = None,
    restart: Annotated[
        float | None, _method("0..1", "conceptrank: the chance that the walk starts afresh.")
    ] = None,
    links: Annotated[
        tuple[float, float, float, float, float] | None,
        _method(
            "W W W W W",
            "conceptrank: the weights of hypernyms, hyponyms, holonyms, meronyms, co-occurrence.",
        ),
    ] = None,
    wordnet: Annotated[
        Path | None, _method("DIR", "conceptrank: the folder of WordNet's database files.")
    ] = None,
    refine: Annotated[str, _one_of(REFINERS, _REFINING)] = "auto",
    candidates: Annotated[int | None, _refining("K", "Photos to rank again (k_cand).")] = None,
    text2vis: Annotated[
        str | None,
        _refining("NAME", "text2vis: visual (default), words, average, minimum or maximum."),
    ] = None,
    mapping: Annotated[
        str | None, _refining("NAME", "text2vis: network (default), or text for the text tower.")
    ] = None,
    library: LibraryOption = None,
) -> None:
    """Suggest keywords for photos.

    Example: tagkin suggest new.jpg -n 10
    Example: tagkin suggest shoot/ --accept beach --reject snow --explain
    Example: tagkin suggest shoot/ --describe --format jsonl > words.jsonl
    """
    from tagkin.cli.formats import PRINTERS
    from tagkin.library import named_server

    # Every parameter but these is an option of `suggest_all`, under the same name.
    own = ("photos", "format", "explain", "library", "caption_server", "caption_model")
    options = {k: v for k, v in context.params.items() if k not in own and v is not None}
    if describe:
        options["describe"] = named_server(caption_server, caption_model) or True
    elif caption_server or caption_model:
        raise TagkinError("A caption server is only asked with --describe.")
    done = failed = 0
    # Progress is shown only when the results go to a file.
    into_file = sys.stdout.seekable() and not sys.stdout.isatty()
    with opened(library) as known:
        for result in known.suggest_all(photos, **options):
            if isinstance(result, Failure):
                name_failures([result])
                failed += 1
            else:
                PRINTERS[format](result, explain, not done)
                done += 1
                if result.caption and result.caption.note:
                    warn(f"{result.photo.name}: {result.caption.note}")
            if into_file:
                known.progress(Progress("photos", done + failed, None))
        if done and not known.keyworded():
            warn(f"The library in {known.path} has no keyworded photos yet: see `tagkin add`.")
    if not done and not failed:
        raise TagkinError(f"Found no photos in {', '.join(photos)}.")
    finish(done, failed)
