"""The result of `Library.suggest`, which can explain itself and ask for the next round."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from tagkin.feedback import Accepted, Feedback, Rejected
from tagkin.ingest.photo import Photo, look
from tagkin.privacy import EXPLANATIONS, MASK, PRIVATE_OR_NAME, PRIVATE_REASONS, Policy, marked_on
from tagkin.query.suggest import (
    Query,
    Result,
    Suggestion,
    metadata_with_accepted,
    query_photo,
    suggest,
)
from tagkin.ranking.context import Shoot
from tagkin.ranking.lexicon import REASONS
from tagkin.records import Caption, Keyword
from tagkin.workspace.workspace import Workspace

_SHOWN_NEIGHBOURS = 10
_MOST_WITHHELD = 30

Reviewed = Iterable["Suggestions | tuple[Photo, Feedback]"]


@dataclass(frozen=True)
class Neighbour:
    file: str
    similarity: float
    keywords: tuple[str, ...]  # less the private ones


@dataclass(frozen=True)
class Withheld:
    keyword: str  # with "…" for a private name or word
    reason: str
    why: str  # the reason, in words for the user


class Suggestions:
    """`keywords` holds the accepted words, then the suggested ones from the best down."""

    def __init__(
        self, workspace: Workspace, query: Query, earlier: Suggestions | None = None
    ) -> None:
        self._workspace, self._query = workspace, query
        self.result: Result = suggest(workspace, query, earlier.result if earlier else None)
        self._collection = self.result.context.collection
        self.photo, self.options, self.feedback = query.photo, query.options, query.feedback
        self.keywords = self.result.keywords
        self.caption: Caption | None = None  # only if one was asked for

    def refine(
        self,
        accept: Accepted = (),
        reject: Rejected = (),
        *,
        reject_rest: bool = False,
        without: Iterable[str] = (),
        shoot: Reviewed | None = None,
    ) -> Suggestions:
        """The next round. Earlier feedback still holds, unless this round says otherwise.

        `accept` may map words to grades from 0 to 1. `reject_rest` also rejects every word shown
        and not accepted. `without` strikes out neighbours by file.
        """
        said = Feedback.of(accept, reject, raw=self.options.raw)
        so_far = self.rejecting_rest() if reject_rest else self.feedback
        feedback = so_far.then(said, self._collection.lexicon.key)
        return self.revised(
            feedback, without=self._query.without | file_names(without), shoot=shoot
        )

    def rejecting_rest(self) -> Feedback:
        """The feedback so far, with every word that is shown and not accepted as rejected."""
        rest = {entry.keyword: 0.0 for entry in self.keywords if not entry.accepted}
        return self.feedback.then(Feedback(rest), self._collection.lexicon.key)

    def revised(
        self, feedback: Feedback, *, without: Iterable[str] = (), shoot: Reviewed | None = None
    ) -> Suggestions:
        """The next round with this feedback in place of all before it, as when a tick is undone."""
        others = self._query.shoot if shoot is None else shoot_of(self._workspace, shoot)
        photo = look(self._workspace, self.photo)
        query = Query(photo, self.options, feedback, others, file_names(without))
        return Suggestions(self._workspace, query, self)

    @cached_property
    def neighbours(self) -> list[Neighbour]:
        """The photos that the words came from, the best first."""
        found, texts = self.result.neighbours, self._collection.lexicon.texts
        reasons = {
            word: self.result.allowed.why_not(word, self.result.policy)
            for word in found.carried().tolist()
        }
        names = {word for word, reason in reasons.items() if reason in PRIVATE_OR_NAME}
        starts, words = found.words.indptr.tolist(), found.words.indices.tolist()
        rows = zip(found.photos.files, found.similarity.tolist(), starts, starts[1:], strict=False)
        return [
            Neighbour(
                file, similarity, tuple(texts[w] for w in sorted(words[a:b]) if w not in names)
            )
            for file, similarity, a, b in rows
        ]

    @cached_property
    def withheld(self) -> list[Withheld]:
        """The words that would have been suggested, and why they are not."""
        result, lexicon = self.result, self._collection.lexicon
        full = len(self.keywords) == self.options.n
        lowest = self.keywords[-1].score if full else self.options.min_score or 0
        barred = [(text, reason) for text, reason, score in result.barred if score >= lowest]
        # Ordinary words that a neighbour files under a withheld branch have no score.
        carried = result.neighbours.photos.keywords[:_SHOWN_NEIGHBOURS].indices
        listed = {*lexicon.find_all(entry.keyword for entry in self.keywords).tolist()}
        for _, word, reason in lexicon.muted[np.isin(lexicon.muted[:, 0], carried)].tolist():
            if word not in listed:
                barred.append((lexicon.texts[word], REASONS[reason]))
        entries = (Withheld(self._masked(*bar), bar[1], EXPLANATIONS[bar[1]]) for bar in barred)
        return [*dict.fromkeys(entries)][:_MOST_WITHHELD]

    def voters(self, keyword: str) -> list[Neighbour]:
        """The neighbours that carry this word."""
        lexicon = self._collection.lexicon
        word = lexicon.find(keyword)
        text = None if word is None else lexicon.texts[word]
        return [neighbour for neighbour in self.neighbours if text in neighbour.keywords]

    def as_dict(self, explain: bool = False) -> dict[str, Any]:
        """What `tagkin suggest --format jsonl` prints."""
        keywords = [self._entry(entry, explain) for entry in self.keywords]
        result: dict[str, Any] = {"file": self.photo.name, "keywords": keywords}
        result["location"] = self.photo.file
        if self.photo.file and self.photo.fingerprint:
            result["fingerprint"] = self.photo.fingerprint.hex()
        if caption := self.caption:
            texts = {"title": caption.title, "description": caption.description}
            result |= texts | {"guessed": [*texts]}
            further = {"proposed": [*caption.keywords], "note": caption.note}
            result |= {name: value for name, value in further.items() if value}
        if explain:
            result["neighbours"] = [
                _brief(neighbour) | {"keywords": [*neighbour.keywords]}
                for neighbour in self.neighbours[:_SHOWN_NEIGHBOURS]
            ]
            result["withheld"] = [*map(asdict, self.withheld)]
        return result

    def __iter__(self) -> Iterator[Suggestion]:
        return iter(self.keywords)

    def __repr__(self) -> str:
        return f"<Suggestions {', '.join(entry.keyword for entry in self.keywords)}>"

    def _masked(self, text: str, reason: str) -> str:
        """Explanations get copied and sent around, so they spell out no secret."""
        masked = self.result.policy.masked(text)
        spoken = reason not in PRIVATE_REASONS or (reason == "holds a name" and MASK in masked)
        return masked if spoken else MASK

    def _entry(self, entry: Suggestion, explain: bool) -> dict[str, Any]:
        fields: dict[str, Any] = {
            "keyword": entry.keyword,
            "score": round(entry.score, 4),
            "accepted": entry.accepted,
        }
        if len(entry.path) > 1:
            fields["path"] = [*entry.path]
        if entry.place:
            fields["place"] = True
        if explain:
            fields["parts"] = {name: round(part, 4) for name, part in entry.parts.items()}
            fields["neighbours"] = [*map(_brief, self.voters(entry.keyword)[:5])]
        return fields


def ticks_of(suggestions: Suggestions) -> tuple[Photo, Feedback]:
    """The photo and its verdicts, with each word in the place where it was shown."""
    feedback = suggestions.feedback
    paths = {**feedback.paths, **{entry.keyword: entry.path for entry in suggestions.keywords}}
    return suggestions.photo, replace(feedback, paths=paths)


def shoot_of(
    workspace: Workspace, reviewed: Reviewed, marked: frozenset[Keyword] = frozenset()
) -> Shoot:
    """The verdicts that are fit to help other photos. `marked` adds names to those found here."""
    members, all_marked = [], {*marked}
    for one in reviewed:
        photo, feedback = (one.photo, one.feedback) if isinstance(one, Suggestions) else one
        metadata = metadata_with_accepted(photo, feedback)
        if own := marked_on(metadata):  # only this photo can tell that its "Rose" is no flower
            all_marked |= own
            withheld = Policy().screen(metadata).items()
            hidden = {k.text for k, reason in withheld if reason != "possible name"}
            grades = feedback.grades.items()
            feedback = Feedback({t: grade for t, grade in grades if not grade or t not in hidden})
        members.append((query_photo(look(workspace, photo)), feedback))
    return Shoot(members, frozenset(all_marked))


def file_names(named: Iterable[str]) -> frozenset[str]:
    """One file must not be taken for a list of its letters."""
    return frozenset(map(os.fspath, [named] if isinstance(named, str | os.PathLike) else named))


def _brief(neighbour: Neighbour) -> dict[str, Any]:
    return {"file": neighbour.file, "similarity": round(neighbour.similarity, 4)}
