"""What a review proposes for a photo. It is never stored: only a person's edit confirms it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tagkin.captions.describe import describe
from tagkin.captions.evidence import phrases_in
from tagkin.captions.server import named_server
from tagkin.errors import TagkinError
from tagkin.export import Profile
from tagkin.export.library_photos import categoriser_for
from tagkin.ingest.photo import Photo
from tagkin.privacy import Policy
from tagkin.query.suggest import Suggestion
from tagkin.query.suggestions import Suggestions
from tagkin.ranking.lexicon import Lexicon
from tagkin.ranking.matrices import logistic
from tagkin.ranking.methods import Options
from tagkin.records import Caption
from tagkin.review.analysis import Analysis
from tagkin.review.change import Change
from tagkin.review.draft import CAPTIONS, key_of
from tagkin.review.photos import ReviewPhoto
from tagkin.review.sheet import sheet_of
from tagkin.vocabulary import word_key
from tagkin.vocabulary.taxonomy import taxonomy
from tagkin.workspace.workspace import Workspace

_MOST_WORDS = 20  # with the photo's own and those pruned, so that pruning brings no new ones
_LIKELY = 0.7  # the least score of a proposed word, once there are enough
_ENOUGH = 10  # for any agency, with a few to prune
_PLAUSIBLE = 0.2  # the least score of a word that makes up enough
_FAIRLY_LIKELY = 0.6
_SAME_BURST = 0.92  # cosine
_SERIES = 25  # photos to either side, whose titles a draft avoids


@dataclass(frozen=True)
class Proposal:
    """Give it to `Review.edit` as `confirm`, once a person has seen it."""

    keywords: Sequence[str] = ()  # the best first; a bar parts levels
    title: str = ""
    description: str = ""
    note: str = ""  # why there is no drafted title, or not the one that was asked for


class Proposer:
    """The work behind the `Review` methods of the same names, from some of its other methods."""

    def __init__(
        self,
        workspace: Workspace,
        photos: Sequence[ReviewPhoto],
        analysis: Analysis,
        analysed: Callable[[ReviewPhoto], Photo],
        suggest: Callable[[ReviewPhoto, int], Suggestions],
        policy: Callable[[], Policy],
    ) -> None:
        self._workspace, self._photos, self._analysis = workspace, photos, analysis
        self._analysed, self._suggest, self._policy = analysed, suggest, policy

    def propose(self, photo: ReviewPhoto) -> Proposal:
        words, caption = self.likely(photo, None), self.describe(photo, False)
        return Proposal(tuple(map(_spelt, words)), caption.title, caption.description, caption.note)

    def likely(self, photo: ReviewPhoto, ranking: Suggestions | None) -> list[Suggestion]:
        ranking = ranking or self._ranked(photo, _MOST_WORDS)
        return _likely_words(photo, self._unasked(photo, ranking))

    def filling(self, photo: ReviewPhoto, profile: Profile) -> list[str]:
        most = profile.max_keywords or Profile.max_keywords
        own = sheet_of(self._policy(), [photo]).keywords
        room = max(most - sum(not (entry.private or entry.repeats) for entry in own), 0)
        return [*map(_spelt, self._unasked(photo, self._ranked(photo, room))[:room])]

    def describe(self, photo: ReviewPhoto, again: bool) -> Caption:
        if again:
            photo.wants_drafts, photo.declined_captions = True, frozenset()
        if not _open_captions(photo):
            return Caption()
        lexicon, policy = self._workspace.collection().lexicon, self._policy()
        if again or not (caption := _standing_caption(photo, lexicon, policy)):
            given = frozenset(photo.public_words(policy))
            try:
                server, avoid = named_server(), _titles_around(photo, self._photos)
                caption = describe(self._workspace, self._ranked(photo, 0), avoid, server)
            except TagkinError as error:
                caption = Caption(note=str(error))
            photo.drafted, photo.drafted_from = caption if caption.title else None, given
        wanted = _open_captions(photo)  # a person may have typed meanwhile
        blank: dict[str, Any] = {name: "" for name in CAPTIONS if name not in wanted}
        return replace(caption, **blank)

    def categories(self, photo: ReviewPhoto, profile: Profile, also: Sequence[str]) -> list[str]:
        if not profile.categories:
            return []
        words = [*(k.text for k in photo.keywords), *(word.rpartition("|")[2] for word in also)]
        categoriser = categoriser_for(self._workspace, profile)
        return [found.name for found in categoriser.choose(self._analysed(photo).vector, words)]

    def _ranked(self, photo: ReviewPhoto, wanted: int) -> Suggestions:
        """With enough to spare for places, and for words that the user has taken off."""
        return self._suggest(photo, photo.keyword_count + wanted + Options.n)

    def _unasked(self, photo: ReviewPhoto, ranking: Suggestions) -> list[Suggestion]:
        return _unasked(photo, ranking, self._analysis.most_alike(photo, photo.draft.without))


def _unasked(
    photo: ReviewPhoto, ranking: Iterable[Suggestion], alike: Mapping[ReviewPhoto, float]
) -> list[Suggestion]:
    """The words that may be chosen for the user, best first. A place may give away a home.

    `alike` holds the photos whose ticks went into the ranking. They would spread "sea" over every
    landscape, so they count only for a word that is fairly likely anyway, or within a burst.
    """
    taken_off = {*photo.declined, *map(key_of, photo.draft.removed)}
    had = {word_key(keyword.text) for keyword in photo.keywords}
    burst = (other for other, similarity in alike.items() if similarity >= _SAME_BURST)
    in_burst = {word_key(keyword.text) for other in burst for keyword in other.keywords}
    found = []
    for entry in ranking:
        key, alone = word_key(entry.keyword), _without_shoot(entry)
        if not (entry.accepted or entry.place or key in had or key_of(entry.keyword) in taken_off):
            is_spread = alone < min(entry.score, _FAIRLY_LIKELY) and key not in in_burst
            found.append(replace(entry, score=alone) if is_spread else entry)
    return sorted(found, key=lambda entry: -entry.score)


def _likely_words(photo: ReviewPhoto, words: Sequence[Suggestion]) -> list[Suggestion]:
    """Those of the `_unasked` words that start as proposed."""
    own = photo.keyword_count
    if photo.done and own:
        return []
    pruned = photo.proposed.intersection(map(key_of, photo.draft.rejections(photo.saved)))
    room = max(_MOST_WORDS - len(pruned), _ENOUGH) - own
    likely = [
        entry
        for count, entry in enumerate(words[: max(room, 0)], own)
        if entry.score >= (_PLAUSIBLE if count < _ENOUGH else _LIKELY)
    ]
    photo.proposed |= {key_of(entry.keyword) for entry in likely}
    return likely


def _spelt(entry: Suggestion) -> str:
    return "|".join(entry.path) or entry.keyword


def _open_captions(photo: ReviewPhoto) -> list[str]:
    """The texts to draft. A description would displace a person's title at some agencies."""
    empty = [name for name in CAPTIONS if not getattr(photo, name)]
    if photo.title and not photo.wants_drafts:
        return []
    return [name for name in empty if name not in photo.declined_captions]


def _standing_caption(photo: ReviewPhoto, lexicon: Lexicon, policy: Policy) -> Caption | None:
    """The last draft, or one in the photo's file, unless it names a word that is now unwanted."""
    saved = photo.saved.metadata
    guessed = {name: getattr(saved, name) for name in CAPTIONS if name in saved.guessed}
    caption = photo.drafted or (Caption(**guessed) if guessed else None)
    if not caption:
        return None
    text = f"{caption.title}. {caption.description}"
    return None if _is_contradicted(text, photo, lexicon, policy) else caption


def _titles_around(photo: ReviewPhoto, photos: Sequence[ReviewPhoto]) -> list[str]:
    """Those of its neighbours and look-alikes, typed or drafted."""
    alike = [other for other in photos if other.group == photo.group]
    near = photos[max(photo.index - _SERIES, 0) : photo.index + _SERIES]
    others = (other for other in (*alike[: 4 * _SERIES], *near) if other is not photo)
    titles = (other.title or (other.drafted.title if other.drafted else "") for other in others)
    return [*dict.fromkeys(filter(None, titles))]


def with_confirmed(
    change: Change, proposal: Proposal, photo: ReviewPhoto, lexicon: Lexicon, policy: Policy
) -> Change:
    """The change with as much of the proposal as nobody has overruled since it was made.

    A photo that loses its whole draft that way is not done, since its next one is still unread.
    """
    seen, _ = Change(
        proposal.keywords, title=proposal.title, description=proposal.description
    ).cleaned()
    rejected = [*photo.draft.rejections(photo.saved), *change.reject, *change.remove]
    unwanted = {*map(key_of, rejected)}
    texts = {
        name: text
        for name in CAPTIONS
        if (text := getattr(seen, name)) and getattr(change, name) is None
        if not getattr(photo, name)
        if not _is_contradicted(text, photo, lexicon, policy, change.reject)
    }
    written = (getattr(one, name) for one in (photo, change) for name in CAPTIONS)
    if (seen.title or seen.description) and not (texts or any(written)):
        change = replace(change, done=None)
    words = [word for word in seen.accept if key_of(word) not in unwanted]
    return replace(change, accept=(*change.accept, *words), **texts)


def note_refusals(photo: ReviewPhoto, change: Change) -> None:
    """What the user has just taken off a photo must not come back as a proposal."""
    photo.declined |= {*map(key_of, change.remove)}
    photo.declined_captions |= {name for name in CAPTIONS if getattr(change, name) == ""}


def _without_shoot(entry: Suggestion) -> float:
    """Its score if no other photo of the review had been edited."""
    if not entry.parts.get("shoot"):
        return entry.score
    log_odds = [part for name, part in entry.parts.items() if name != "shoot"]
    return float(logistic(np.sum(log_odds))) if log_odds else 0


def _is_contradicted(
    text: str, photo: ReviewPhoto, lexicon: Lexicon, policy: Policy, also: Sequence[str] = ()
) -> bool:
    """Whether a word of it was rejected, taken off or marked as a name since it was drafted."""
    if policy.names_in(text, photo.metadata):
        return True
    gone = photo.drafted_from.difference(photo.public_words(policy))
    words = [*photo.draft.rejections(photo.saved), *gone, *also]
    if lexicon.language != "en":  # which a draft is in
        known = (word for word in map(lexicon.find, words) if word is not None)
        words += [taxonomy().texts[row] for word in known for row in lexicon.senses(word)]
    unwanted = {*map(word_key, words)}
    return bool(unwanted) and any(word_key(run) in unwanted for *_, run in phrases_in(text))
