"""What to call the people in a photo, and how many there are. In doubt, the plainer word."""

from tagkin.captions.english import is_a, rows_of, text_of, with_article
from tagkin.captions.evidence import Evidence
from tagkin.captions.sentence import SOME, Match, Sentence, clear_winner

_CHANCE_WEIGHT = 3  # log-odds, as are the margins
_SEX_MARGIN, _AGE_MARGIN, _NUMBER_MARGIN = 1.4, 0.4, 2.0
_SEEN = 0.15  # the least chance of a man or a girl
_EXACT = 0.75  # the least chance of a little girl or an old man
_COUNTS = {"three people": "three", "two people": "two", "group": "a group of", "one person": ""}
_KINDS = {"man": ("man", "woman"), "child": ("boy", "girl")}
_NARROWER = {
    "man": ("old man", "young man"),
    "woman": ("old woman", "young woman"),
    "boy": ("baby", "little boy"),
    "girl": ("baby", "little girl"),
    "child": ("baby", "toddler"),
}


def people(evidence: Evidence, match: Match, row: int, is_settled: bool) -> Sentence:
    """The subject for a person's sense, whose word stays if it `is_settled`, such as a climber."""
    word = evidence.spelling(row) if is_settled else _one(evidence, match)
    one = Sentence(word, row if is_settled else rows_of(word)[0])
    if one.is_several or not (number := _number(evidence, match)):
        return one
    if row in evidence.sure or (is_settled and number == "two" and not is_a(row, "bride", "groom")):
        return Sentence(word, one.row, number)
    # Several are seldom all men, or all girls.
    anyone = "child" if is_a(one.row, "child") else "person"
    if number == "two":
        pairs = {
            w: match(Sentence(w, -1, number).text()) for w in _KINDS.get(anyone, _KINDS["man"])
        }
        pairs[anyone] = match(Sentence(anyone, -1, number).text())
        anyone = clear_winner(pairs, _AGE_MARGIN) or anyone
    several = Sentence(anyone, rows_of(anyone)[0], number)
    return one if evidence.bars(several.text()) or evidence.bars(anyone) else several


def _one(evidence: Evidence, match: Match) -> str:
    def score(word: str) -> float:
        return match(with_article(word)) + _CHANCE_WEIGHT * evidence.chance_of(word)

    ages = {age: max(map(score, words)) for age, words in _KINDS.items()}
    age = clear_winner(ages, _AGE_MARGIN)
    if age == "child" and evidence.chance_of("woman") > _EXACT:  # many call a woman a girl
        age = None
    sexes = {word: score(word) for word in _KINDS.get(age or "", ())}
    word = clear_winner(sexes, _SEX_MARGIN) or ("child" if age == "child" else "person")
    if evidence.chance_of(word) < _SEEN:
        word = "child" if age == "child" and evidence.chance_of("child") > _SEEN else "person"
    exact = [other for other in _NARROWER.get(word, ()) if evidence.chance_of(other) > _EXACT]
    allowed = (text for text in (*exact, word, "person") if not evidence.bars(text))
    return next(allowed, text_of(rows_of("person")[0]))


def _number(evidence: Evidence, match: Match) -> str:
    """The model's own count and the match of a sentence have to agree."""
    for word, number in _COUNTS.items():
        if evidence.sense_of(word) in evidence.sure:
            return number
    alone = match("a person") + _CHANCE_WEIGHT * evidence.chance_of("one person")
    scores = {
        number: match(f"{number} people") + _CHANCE_WEIGHT * evidence.chance_of(word)
        for word, number in _COUNTS.items()
        if word in ("two people", "group") and not evidence.bars(word)
    }
    if max(scores.values(), default=alone) <= alone + _NUMBER_MARGIN:
        return ""
    return clear_winner(scores, _NUMBER_MARGIN / 2) or SOME
