"""From the screening of all photos to a short list of findings, the surest first."""

from __future__ import annotations

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any, Literal, NamedTuple

import numpy as np

from tagkin.audit.screening import MOST_WORDS, Screening
from tagkin.audit.visible import is_judged_by_looks
from tagkin.blas import one_blas_thread
from tagkin.errors import TagkinError
from tagkin.ingest.identify import is_set_aside
from tagkin.ingest.photo import Photo
from tagkin.progress import OnProgress, Progress
from tagkin.ranking.blend import blend
from tagkin.ranking.blend.fit import leave_one_out
from tagkin.ranking.context import RankingContext
from tagkin.ranking.matrices import log_odds_of, logistic
from tagkin.ranking.methods import Options
from tagkin.records import Fingerprint, Floats, Ints, Origin
from tagkin.review.region_cache import RegionCache
from tagkin.store import StoredPhoto
from tagkin.store.nearest import commonest
from tagkin.workspace.workspace import Workspace

Kind = Literal["missing", "doubtful"]
MOST_FINDINGS = 10_000
FEWEST_PHOTOS = 10

_BLOCK = 2048  # photos
_MOST_THREADS = 4  # each holds some 150 MB
_LIKELY = 0.3  # the chance from which a word that a photo lacks is listed
_CANDIDATES, _FEWEST_CANDIDATES = 4, 60  # doubts that get a second look: for each wanted, and all
_WITH_REGIONS = 400  # of those, the photos that are encoded again
# The second look's weight, and that of the photo's other keywords, which it does not see.
_SECOND_LOOK, _COMPANY = 0.7, 0.5
# Before looking, a word is taken to be on a photo by mistake in proportion to its use, up to a
# share of the photos. Few examples leave room for right uses unlike them all, so those count less.
_MISTAKES, _COMMON, _WELL_KNOWN = 0.04, 0.06, 130
_LEAST_PHOTOS = 0.1  # a library cannot show that a use is rarer than this many of its photos


@dataclass(frozen=True)
class Finding:
    """A word that a photo probably lacks, or probably has by mistake."""

    file: str
    keyword: str
    score: float  # from 0 to 1
    kind: Kind
    id: int = -1  # the photo's number in the library
    fingerprint: Fingerprint | None = None  # by which the photo is known after a rename

    def as_dict(self) -> dict[str, Any]:
        """What `tagkin audit --format jsonl` prints."""
        line = {"file": self.file, "keyword": self.keyword, "score": round(self.score, 4)}
        line["kind"] = self.kind
        return line | ({"fingerprint": self.fingerprint.digest.hex()} if self.fingerprint else {})


class _Candidate(NamedTuple):
    photo: StoredPhoto
    word: int
    text: str  # the photo's own spelling, if it has the word
    log_odds: float  # that the finding is true
    kept: float  # the screening's part in the log-odds of a second look


@one_blas_thread()
def audit(
    workspace: Workspace, kind: Kind, n: int, keyword: str | None, progress: OnProgress
) -> list[Finding]:
    """The `n` surest findings of a kind, for one keyword or for all that looks can judge."""
    if kind not in ("missing", "doubtful"):
        raise TagkinError(f"An audit is for missing or doubtful keywords, not {kind!r}.")
    if Options(n=n).n > MOST_FINDINGS:
        raise TagkinError(f"An audit lists at most {MOST_FINDINGS:,} findings, not {n:,}.")
    job = _Audit(workspace, kind, progress)
    candidates = job.candidates(job.words(keyword))
    if kind == "doubtful":
        some = [*islice(candidates, max(_CANDIDATES * n, _FEWEST_CANDIDATES))]
        candidates = iter(sorted(job.second_look(some), key=lambda one: -one.log_odds))
    return [
        Finding(photo.file, text, _chance(log_odds), kind, photo.id, photo.fingerprint)
        for photo, _, text, log_odds, _ in islice(candidates, n)
    ]


class _Audit:
    def __init__(self, workspace: Workspace, kind: Kind, progress: OnProgress) -> None:
        self._workspace, self._kind, self._progress = workspace, kind, progress
        self._collection, self._allowed = workspace.collections.for_options(Options())
        self._lexicon, photos = self._collection.lexicon, self._collection.snapshot.voters
        if photos < FEWEST_PHOTOS:
            raise TagkinError(
                f"An audit needs at least {FEWEST_PHOTOS} photos with keywords, and the library in "
                f"{workspace.path} has {photos}."
            )
        self._policy = workspace.policy().allowing(())
        counts = self._lexicon.counts.clip(min=1)
        known = np.minimum(counts / min(_WELL_KNOWN, _COMMON * photos), 1)
        self._mistaken: Floats = np.log(_MISTAKES * np.minimum(counts / photos, _COMMON) * known**2)

    def words(self, keyword: str | None) -> Ints:
        counts = self._lexicon.counts * ~self._lexicon.withheld
        if keyword is None:
            common = np.sort(commonest(counts, MOST_WORDS))
            return common[[*map(self._is_audited, common.tolist())]]
        word = self._lexicon.find(keyword.rpartition("|")[2].strip())
        # One message for all, so that it does not tell a private keyword from an unknown one.
        if word is None or not counts[word] or not self._is_audited(word):
            raise TagkinError(
                f"{keyword!r} cannot be audited. That takes a keyword which some of your photos "
                "have and which looks can judge: no place, date, event, camera or name."
            )
        return np.array([word])

    def candidates(self, words: Ints) -> Iterator[_Candidate]:
        """By the screening, the surest first."""
        if not len(words):
            return
        ids, words, log_odds, kept = self._screened(words)
        order = np.argsort(-log_odds, kind="stable")
        for start in range(0, len(order), _BLOCK):
            some = order[start : start + _BLOCK]
            photos = self._workspace.store.photos_by_id(ids[some].tolist())
            for at in some:
                photo, word = photos.get(int(ids[at])), int(words[at])
                if photo and (text := self._spelling(photo, word)):
                    yield _Candidate(photo, word, text, float(log_odds[at]), float(kept[at]))

    def second_look(self, doubts: list[_Candidate]) -> Iterator[_Candidate]:
        """Ask the default method, without the photo's shoot and with its regions.

        Those show the small things that are the commonest reason for a false doubt.
        """
        regions, collection = RegionCache(self._workspace), self._collection
        for done, doubt in enumerate(doubts):
            stored, word = doubt.photo, doubt.word
            for held_out in leave_one_out(collection, np.array([stored.id])):
                photo = held_out.photo
                if done < _WITH_REGIONS:
                    seen = Photo(photo.vector, file=stored.file, pixel_digest=stored.pixel_digest)
                    photo = replace(photo, regions=regions.added_to(seen).regions)
                scores = blend(RankingContext(collection, photo, Options()), held_out.neighbours)
                if len(score := scores.score[scores.words == word]):
                    wanted = _SECOND_LOOK * log_odds_of(score)[0] + doubt.kept
                    doubt = doubt._replace(log_odds=float(self._doubt(word, wanted)))
            self._progress(Progress("doubts checked", done + 1, len(doubts)))
            yield doubt

    def _screened(self, words: Ints) -> list[np.ndarray]:
        """Each possible finding's photo and word, and the numbers of a `_Candidate`."""
        screening = Screening(self._collection, words, by_votes=self._kind == "doubtful")
        ids = self._collection.snapshot.voter_ids
        found: list[tuple[np.ndarray, ...]] = []
        blocks = np.split(ids, range(_BLOCK, len(ids), _BLOCK))
        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as threads:
            for some in threads.map(partial(self._possible, screening), blocks):
                found.append(some)
                self._progress(Progress("photos", min(len(found) * _BLOCK, len(ids)), len(ids)))
        return [*map(np.concatenate, zip(*found, strict=True))]

    def _possible(self, screening: Screening, ids: Ints) -> tuple[np.ndarray, ...]:
        some, words = screening.of(ids), screening.words
        if self._kind == "missing":
            possible = (some.log_odds > np.log(_LIKELY / (1 - _LIKELY))) > some.carried
        else:
            # Where looks say nothing of a word, its photos do no worse than any other.
            possible = (some.carried > 0) & (some.log_odds < log_odds_of(screening.share))
        rows, columns = np.divmod(np.flatnonzero(possible), len(words))
        log_odds = some.log_odds[rows, columns]
        kept = (1 - _SECOND_LOOK) * log_odds + _COMPANY * some.company[rows, columns]
        if self._kind == "doubtful":
            log_odds = self._doubt(words[columns], log_odds)
        return some.ids[rows], words[columns], log_odds, kept

    def _doubt(self, words: int | Ints, wanted: Floats) -> Floats:
        """The log-odds of a mistake, from the log-odds that the photo would be given the word."""
        least = np.log(_LEAST_PHOTOS / self._collection.snapshot.voters)
        doubt: Floats = self._mistaken[words] - np.logaddexp(wanted, least)
        return doubt

    def _is_audited(self, word: int) -> bool:
        return is_judged_by_looks(self._collection, word) and not self._allowed.why_not(
            word, self._policy
        )

    def _spelling(self, photo: StoredPhoto, word: int) -> str | None:
        """The word as the finding names it. None if the owner has settled the matter."""
        metadata, find = photo.metadata, self._lexicon.find
        # A branch above one of its keywords is neither missing nor wrong.
        branches = [level for keyword in metadata.keywords for level in keyword.path[:-1]]
        if metadata.borrowed or is_set_aside(photo.file):
            return None
        if word in map(find, (*photo.dismissed, *photo.rejected, *branches)):
            return None
        own = [keyword for keyword in metadata.keywords if find(keyword.text) == word]
        if self._kind == "missing":
            return None if own else self._allowed.path(word)[-1]
        withheld = self._policy.screen(metadata)
        if not own or any(k.origin == Origin.TICK or k in withheld for k in own):
            return None
        return own[0].text


def _chance(log_odds: float) -> float:
    return float(logistic(np.array(log_odds)))
