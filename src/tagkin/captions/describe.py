"""A photo's title and description: a server's, the owner's on a look-alike, or a composed one."""

from __future__ import annotations

import os
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import chain

from PIL.Image import Image

from tagkin.captions.compose import FEWEST_WORDS, compose
from tagkin.captions.english import capitalised, located, text_of
from tagkin.captions.evidence import Evidence
from tagkin.captions.screening import is_fit_keyword, screened
from tagkin.captions.sentence import Match, Sentence
from tagkin.captions.server import PICTURE_SIDE, CaptionServer
from tagkin.encoders import Encoder
from tagkin.errors import TagkinError
from tagkin.photos import is_raw, load_photo
from tagkin.query.suggestions import Suggestions
from tagkin.ranking.cache import cached
from tagkin.ranking.collection import Collection
from tagkin.ranking.recognition.matching import SCALE
from tagkin.records import Caption, Failure, Floats
from tagkin.vocabulary import identity, word_key
from tagkin.workspace.workspace import Workspace

# The strictest agencies' limits, in characters: Adobe Stock's and 123RF's.
MAX_TITLE, MAX_DESCRIPTION = 70, 180
_MOST_PHRASES = 3  # after the subject of a title
_REMEMBERED = 2000  # sentences
_LOOK_ALIKES = 3  # whose titles are tried
_FEWEST_BORROWED = 3  # words of a title that tagkin did not compose
_LIKELY = 0.4  # the least chance of each keyword in a look-alike's title
_OWN_WORDING = 1.0  # log-odds by which the owner's title may match worse than a composed one
_SERVER_WORDING = 3.0  # the same for a server's, which sees more than the encoder does
_MOST_SENT, _MOST_PROPOSED = 15, 20  # words


def describe(
    workspace: Workspace,
    suggestions: Suggestions,
    avoid: Iterable[str] = (),
    server: CaptionServer | None = None,
    picture: bytes | Image | None = None,
) -> Caption:
    """Draft a title that is none of `avoid`, and a description.

    A `server` is shown the `picture`, or else the photo's file.
    """
    taken = {*map(identity, [avoid] if isinstance(avoid, str) else avoid)}
    return _describe(workspace, suggestions, taken, server, picture)


def describe_all(
    workspace: Workspace, results: Iterable[Suggestions | Failure], server: CaptionServer | None
) -> Iterator[Suggestions | Failure]:
    """Give each result its `caption`, with a title that no earlier photo has.

    A RAW file and its JPEG are one photo.
    """
    taken: set[str] = set()
    titles: dict[tuple[str, bool], str] = {}  # by a file's stem, and whether it is RAW
    for result in results:
        if isinstance(result, Suggestions):
            stem, raw = os.path.splitext(result.photo.file)[0], is_raw(result.photo.file)
            shared = {titles.get((stem, not raw), "")} & taken
            taken -= shared
            result.caption = _describe(workspace, result, taken, server, None)
            titles[stem, raw] = identity(result.caption.title)
            taken |= {titles[stem, raw], *shared}
        yield result


def _describe(
    workspace: Workspace,
    suggestions: Suggestions,
    taken: Container[str],
    server: CaptionServer | None,
    picture: bytes | Image | None,
) -> Caption:
    photo, encoder = suggestions.photo, workspace.encoder
    blocked = (*workspace.settings.blocked, *suggestions.options.block)
    evidence = Evidence(suggestions.result, photo.metadata, blocked)

    def match(text: str) -> float:
        if not encoder.reads_words:
            return 0
        encode = _remembering(workspace.collection(), encoder)
        return float(SCALE * encode(f"{text.rstrip('.')}.") @ photo.vector)

    composed = _composed(compose(evidence, match), evidence)
    own = next(composed, None)
    bar = match(own.description) if own else -float("inf")
    answer = Caption()
    if server:
        answer = _answer(server, picture or photo.file, evidence, match, bar - _SERVER_WORDING)
    borrowed = _of_look_alikes(workspace, suggestions, evidence)
    borrowed = [one for one in borrowed if match(one.title) > bar - _OWN_WORDING]
    first = [one for one in (answer, *borrowed, own) if one and one.title]
    fresh = (one for one in chain(first, composed) if identity(one.title) not in taken)
    if chosen := next(fresh, None):
        note = ""
    elif first:
        chosen, note = first[0], "another photo has this title: accept a word that sets it apart"
    elif encoder.reads_words:
        chosen, note = Caption(), "nothing is sure enough for a title: accept the photo's subject"
    else:
        chosen, note = (
            Caption(),
            "this library's encoder knows no words: accept the photo's subject",
        )
    # A description of a few words would be refused.
    is_brief = own and len(chosen.description.split()) < min(
        FEWEST_WORDS, len(own.description.split())
    )
    return Caption(
        chosen.title,
        own.description if own and is_brief else chosen.description,
        answer.keywords,
        "; ".join(filter(None, (answer.note, note))),
    )


@cached
def _remembering(_: Collection, encoder: Encoder) -> Callable[[str], Floats]:
    """A redraft and the other photos of a series try mostly the same sentences.

    One text at a time takes one core, which leaves the others to a user who is waiting.
    """
    return lru_cache(_REMEMBERED)(lambda text: encoder.encode_words([text])[0])


def _composed(sentences: Iterable[Sentence], evidence: Evidence) -> Iterator[Caption]:
    """A title that has to be short keeps the description of the fuller sentence before it."""
    fuller = ""
    for sentence in sentences:
        title, text = sentence.text(article=False), sentence.statement()
        for place in evidence.places:
            if (phrase := sentence.get("place")) == located(place):
                text = text.replace(phrase, ", ".join([phrase, *evidence.around(place)]))
        # Words that are harmless alone may spell a name or a rejected phrase together.
        if len(text) >= MAX_DESCRIPTION or evidence.bars(text):
            continue
        if len(text.split()) < FEWEST_WORDS:  # which Shutterstock would refuse
            longer = f"a {evidence.shot} of {sentence.text().removeprefix('a view of ')}"
            text = text if evidence.bars(longer) else longer
        fuller = fuller or text
        if len(title) <= MAX_TITLE and len(sentence.after()) <= _MOST_PHRASES:
            yield Caption(_as_title(title), f"{capitalised(fuller)}.")
            fuller = ""


def _of_look_alikes(
    workspace: Workspace, suggestions: Suggestions, evidence: Evidence
) -> list[Caption]:
    """The owner's titles on the most similar photos, as far as they hold for this one."""
    found = suggestions.result.neighbours
    is_close = found.similarity > workspace.encoder.calibration.even_vote
    ids = found.photos.ids[is_close & ~found.photos.borrowed][: 3 * _LOOK_ALIKES].tolist()
    with workspace.store.reading() as reader:
        photos = reader.photos_by_id(ids)
    titles = []
    for other in (photos[number].metadata for number in ids if number in photos):
        is_own = len({other.owner, evidence.metadata.owner} - {""}) < 2
        # Only that photo can tell that its "Rose" is no flower.
        is_public = not evidence.policy.names_in(other.title, other)
        if is_own and is_public and "title" not in other.guessed:
            titles.append(screened(other.title, evidence, MAX_TITLE, _LIKELY))
    kept = [*dict.fromkeys(title for title in titles if len(title.split()) >= _FEWEST_BORROWED)][
        :_LOOK_ALIKES
    ]
    return [Caption(_as_title(title), f"{title}.") for title in kept]


def _answer(
    server: CaptionServer,
    picture: bytes | Image | str,
    evidence: Evidence,
    match: Match,
    bar: float,
) -> Caption:
    """What passes the checks of a server's answer, with a note if that is no title."""
    if isinstance(picture, str) and not os.path.isfile(picture):
        return Caption(note="there is no picture to show the caption server")
    certain = [keyword.text for keyword in evidence.accepted][:_MOST_SENT]
    likely = [row for row in evidence.likely if 0.75 < evidence.chance[row] < 1][:_MOST_SENT]
    try:
        said = server.ask(load_photo(picture, PICTURE_SIDE), certain, [*map(text_of, likely)])
    except TagkinError as error:
        return Caption(note=f"the draft is tagkin's own, as {error}")
    known = {word_key(keyword.text) for keyword in evidence.accepted}
    words: dict[str, str] = {}
    for word in said.keywords[: 5 * _MOST_PROPOSED]:
        words.setdefault(word_key(word), word.strip())
    new = [
        word for key, word in words.items() if key not in known and is_fit_keyword(word, evidence)
    ]
    texts = (
        screened(said.title, evidence, MAX_TITLE),
        screened(said.description, evidence, MAX_DESCRIPTION - 1),
    )
    title, description = (text if text and match(text) > bar else "" for text in texts)
    if len(title.split()) < _FEWEST_BORROWED:  # small models give a bare noun
        title = screened(description, evidence, MAX_TITLE)
    answer = Caption(_as_title(title), f"{description or title}.", tuple(new[:_MOST_PROPOSED]))
    note = "the draft is tagkin's own, as the caption server's does not fit the photo's keywords"
    return answer if title else replace(answer, note=note)


def _as_title(text: str) -> str:
    """Adobe Stock takes no commas."""
    return capitalised(" ".join(text.replace(",", " ").split()))
