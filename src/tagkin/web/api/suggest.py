"""One round of suggestions."""

from collections.abc import Mapping

from tagkin.library import Feedback
from tagkin.web.api.redaction import files_of, matches
from tagkin.web.api.schemas import Answer, Question, Suggested, Verdicts
from tagkin.web.api.service import Service

_MOST_VOTERS = 24


def answer(service: Service, photo_id: str, question: Question) -> Answer:
    library, subject = service.library, service.subject(photo_id)
    known = Feedback() if question.ignore_existing else subject.known
    companions = [(service.upload(other.photo), _feedback(other)) for other in question.shoot]
    key = (photo_id, question.method, question.refine, question.vocabulary)
    suggestions = library.suggest(
        subject.photo,
        question.n,
        feedback=known.then(_feedback(question)),
        shoot=[*subject.companions, *companions],
        without=[*subject.without, *files_of(library, question.without).values()],
        earlier=service.rounds.get(key),
        method=question.method,
        refine=question.refine,
        vocabulary=question.vocabulary,
        # The library would add the keywords of its own copy of the photo, private ones too.
        ignore_existing=True,
    )
    service.rounds.put(key, suggestions)
    keywords = [
        Suggested(
            keyword=entry.keyword,
            score=round(entry.score, 4),
            accepted=entry.accepted,
            path=[*entry.path],
        )
        for entry in suggestions.keywords
    ]
    voters = suggestions.voters(_leaf(question.why))[:_MOST_VOTERS] if question.why else []
    found = matches(library, {voter.file: voter.similarity for voter in voters})
    return Answer(photo=photo_id, keywords=keywords, voters=found)


def _feedback(verdicts: Verdicts) -> Feedback:
    accept = verdicts.accept
    grades = accept if isinstance(accept, Mapping) else dict.fromkeys(accept, 1.0)
    leaves = {_leaf(word): grade for word, grade in grades.items()}
    return Feedback.of(leaves, [*map(_leaf, verdicts.reject)])


def _leaf(word: str) -> str:
    return word.rpartition("|")[2]
