"""A photo's suggested keywords, and the next round of them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from tagkin.blas import one_blas_thread
from tagkin.feedback import Accepted, Feedback, Rejected
from tagkin.ingest.photo import Photo, look, same_photos
from tagkin.ranking.companions import Companion, Companions
from tagkin.ranking.context import Judged, Query, RankingContext
from tagkin.ranking.methods import annotate
from tagkin.ranking.options import Options
from tagkin.ranking.private_names import PrivateNames
from tagkin.ranking.selection import Suggestion, choose
from tagkin.records import Keyword, Origin
from tagkin.vocabulary import exportable, identity
from tagkin.workspace.workspace import Workspace

Shoot = Iterable["Suggestions | tuple[Photo, Feedback]"]


@dataclass(frozen=True)
class Neighbour:
    file: str
    similarity: float
    keywords: tuple[str, ...]  # less the private ones


class Suggestions:
    """`keywords` holds the accepted words, then the suggested ones from the best down."""

    @one_blas_thread()
    def __init__(
        self,
        workspace: Workspace,
        photo: Photo,
        options: Options,
        feedback: Feedback,
        shoot: Shoot | Companions = (),
        without: Iterable[str] = (),
        earlier: Suggestions | None = None,
    ) -> None:
        self.photo = look(workspace, photo)
        self.options = options
        self.feedback = feedback  # all rounds so far; the photo's own keywords are no part of it
        self.without = _files(without)
        self._workspace = workspace
        self._shoot = shoot if isinstance(shoot, Companions) else companions_of(workspace, shoot)
        collection, allowed_words = workspace.collections.for_options(options)
        with workspace.store.reading() as reader:
            own = same_photos(reader, collection.snapshot, photo)
            struck_out = reader.photos([*self.without]).values()
        exclude = frozenset(other.id for other in (*own, *struck_out))

        carried = [
            *photo.metadata.keywords,
            *(k for other in own if other.file != photo.file for k in other.metadata.keywords),
        ]
        carried = [keyword for keyword in carried if keyword.origin != Origin.GUESS]
        rejected = [text for other in own for text in other.rejected]
        if options.ignore_existing:
            carried, rejected = [], []
        grades = {keyword.text: 1.0 for keyword in carried} | dict.fromkeys(rejected, 0.0)
        verdicts = Feedback(grades).then(feedback, collection.lexicon.key)

        query = Query(photo.vector, replace(photo.metadata, keywords=()), exclude, _origin(photo))
        judged = Judged.of(verdicts, collection.lexicon)
        self._context: RankingContext = RankingContext(
            collection, query, options, judged, workspace.words.usual_centre, self._shoot
        )
        last = earlier._context if earlier else None
        if last and last.collection is collection and last.query.exclude == exclude:
            self._context = replace(self._context, memory=last.memory)
        self._neighbours, scores = annotate(self._context)
        chosen = choose(self._context, verdicts, self._neighbours, scores, allowed_words)
        self.keywords = _placed(chosen, carried)

    def refine(
        self,
        accept: Accepted = (),
        reject: Rejected = (),
        *,
        reject_rest: bool = False,
        without: Iterable[str] = (),
        shoot: Shoot | None = None,
    ) -> Suggestions:
        """The next round. Earlier feedback still holds, unless this round says otherwise.

        `accept` may map words to grades from 0 to 1. `reject_rest` also rejects every word shown
        and not accepted. `without` strikes out neighbours by file.
        """
        said = Feedback.of(accept, reject, raw=self.options.raw)
        so_far = self.rejecting_rest() if reject_rest else self.feedback
        feedback = so_far.then(said, self._context.collection.lexicon.key)
        return self.revised(feedback, without=self.without | _files(without), shoot=shoot)

    def rejecting_rest(self) -> Feedback:
        """The feedback so far, with every word that is shown and not accepted as rejected."""
        rest = {entry.keyword: 0.0 for entry in self.keywords if not entry.accepted}
        return self.feedback.then(Feedback(rest), self._context.collection.lexicon.key)

    def revised(
        self, feedback: Feedback, *, without: Iterable[str] = (), shoot: Shoot | None = None
    ) -> Suggestions:
        """The next round with this feedback in place of all before it, as when a tick is undone."""
        others = self._shoot if shoot is None else shoot
        return Suggestions(
            self._workspace, self.photo, self.options, feedback, others, without, self
        )

    @cached_property
    def neighbours(self) -> list[Neighbour]:
        """The photos that the words came from, the best first."""
        lexicon, found = self._context.collection.lexicon, self._neighbours
        names = PrivateNames.of(self._context.collection)
        starts, words = found.words.indptr.tolist(), found.words.indices.tolist()
        return [
            Neighbour(
                file,
                similarity,
                tuple(lexicon.texts[w] for w in sorted(words[start:end]) if not names.hide(w)),
            )
            for file, similarity, start, end in zip(
                found.photos.files, found.similarity.tolist(), starts, starts[1:], strict=False
            )
        ]

    def voters(self, keyword: str) -> list[Neighbour]:
        """The neighbours that carry this word."""
        lexicon = self._context.collection.lexicon
        word = lexicon.find(keyword)
        text = None if word is None else lexicon.texts[word]
        return [neighbour for neighbour in self.neighbours if text in neighbour.keywords]

    def as_dict(self, explain: bool = False) -> dict[str, Any]:
        """What `tagkin suggest --format jsonl` prints."""
        keywords = [self._entry(entry, explain) for entry in self.keywords]
        result = {"file": self.photo.name, "keywords": keywords, "location": self.photo.file}
        if explain:
            result["neighbours"] = [
                _brief(neighbour) | {"keywords": [*neighbour.keywords]}
                for neighbour in self.neighbours[:10]
            ]
        return result

    def __iter__(self) -> Iterator[Suggestion]:
        return iter(self.keywords)

    def __repr__(self) -> str:
        return f"<Suggestions {', '.join(entry.keyword for entry in self.keywords)}>"

    @cached_property
    def _public_feedback(self) -> Feedback:
        return public_feedback(self.photo, self.feedback)

    def _entry(self, entry: Suggestion, explain: bool) -> dict[str, Any]:
        fields: dict[str, Any] = {
            "keyword": entry.keyword,
            "score": round(entry.score, 4),
            "accepted": entry.accepted,
        }
        if len(entry.path) > 1:
            fields["path"] = [*entry.path]
        if explain:
            fields["parts"] = {name: round(part, 4) for name, part in entry.parts.items()}
            fields["neighbours"] = [*map(_brief, self.voters(entry.keyword)[:5])]
        return fields


def companions_of(workspace: Workspace, shoot: Shoot) -> Companions:
    pairs = (
        (one.photo, one._public_feedback) if isinstance(one, Suggestions) else one for one in shoot
    )
    return Companions(
        [
            Companion(_origin(photo), look(workspace, photo).vector, photo.metadata.taken, said)
            for photo, said in pairs
        ]
    )


def public_feedback(photo: Photo, feedback: Feedback) -> Feedback:
    """The verdicts on a photo that are fit to help another: they name nobody who is in it."""
    ticks = {t: Keyword(feedback.paths.get(t, (t,)), Origin.TICK) for t in feedback.accepted}
    public = {*exportable([*photo.metadata.keywords, *ticks.values()], photo.metadata.people)}
    grades = feedback.grades.items()
    return Feedback({text: grade for text, grade in grades if not grade or ticks[text] in public})


def _origin(photo: Photo) -> str | Photo:
    return photo.file or photo


def _files(named: Iterable[str]) -> frozenset[str]:
    return frozenset(map(os.fspath, [named] if isinstance(named, str | os.PathLike) else named))


def _brief(neighbour: Neighbour) -> dict[str, Any]:
    return {"file": neighbour.file, "similarity": round(neighbour.similarity, 4)}


def _placed(entries: list[Suggestion], carried: Sequence[Keyword]) -> list[Suggestion]:
    """A keyword that the photo carries keeps its own place in the hierarchy."""
    paths = {identity(keyword.text): keyword.path for keyword in reversed(carried)}
    return [
        replace(entry, path=(*paths.get(identity(entry.keyword), entry.path)[:-1], entry.keyword))
        if entry.accepted
        else entry
        for entry in entries
    ]


def ticks_of(suggestions: Suggestions) -> tuple[Photo, Feedback]:
    feedback = suggestions.feedback
    paths = {**feedback.paths, **{entry.keyword: entry.path for entry in suggestions.keywords}}
    return suggestions.photo, replace(feedback, paths=paths)
