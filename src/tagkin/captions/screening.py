"""Checking a text that tagkin did not compose: a server's, or the owner's on a look-alike."""

import re
import unicodedata

from tagkin.captions.english import capitalised, is_being, kind_of
from tagkin.captions.evidence import Evidence, phrases_in
from tagkin.privacy.tokens import Token, is_everyday, is_place, name_list, tokenise
from tagkin.vocabulary.taxonomy import taxonomy
from tagkin.vocabulary.typos import english_words

_LONGEST = 2000  # characters that are looked at
_SEEN = 0.25  # the least chance of an animal, a plant or a person that a text may name
_LEAD_IN = re.compile(
    r"(?i)^(?:(?:title|caption|description):\s*)?"
    r"(?:(?:in )?(?:this|the) (?:image|picture|photo(?:graph)?),? "
    r"(?:(?:we|i|you|one) can see|shows|depicts|features|captures|there is|there are|is of) "
    r"|in (?:this|the) (?:image|picture|photo(?:graph)?),? "
    r"|(?:this is )?an? (?:stock )?(?:image|picture|photo(?:graph)?) of "
    r"|(?:this|there) (?:is|are) )?"
)
_LINKS = (
    "in|on|at|near|by|with|under|over|from|against|beside|behind|during|next to|along|"
    "through|across|above|below|inside|outside|among|between|and|while|that|which"
)
# Where a text can be cut and still be whole: before a further phrase, or after a sentence.
_CUTS = re.compile(rf"(?i)[.!?,;:](?=\s)|\s[-–—(]|\s(?=(?:{_LINKS})\s)|$")
_LOOSE_END = re.compile(
    rf"(?i)(?:\s(?:{_LINKS}|of|to|for|an?|the|is|are|front|top|next|out|close|view|set|located))+$"
)
_QUOTED = re.compile(r'["“”«»„<>{}=@]|(?<!\w)[\'‘]|https?:')  # models invent lettering


def screened(text: str, evidence: Evidence, length: int, likely: float = 0) -> str:
    """The start of a text, as far as the evidence supports it and it fits `length` characters.

    With `likely`, each of its keywords must have that chance. Empty if too little is left.
    """
    text = "".join(c if c.isprintable() else " " for c in text[:_LONGEST])
    text = " ".join(unicodedata.normalize("NFKC", text).split()).strip("\"'“”*#` ")
    text = _LEAD_IN.sub("", text)
    end = min(length, _supported_until(text, evidence, likely))
    for cut in reversed([cut.start() for cut in _CUTS.finditer(text) if cut.start() <= end]):
        start = _LOOSE_END.sub("", text[:cut]).rstrip(" .,;:")
        if not (evidence.bars(start) or evidence.names_a_brand(start)):
            is_enough = len(start.split()) > 2 or start == text.rstrip(".")
            return capitalised(start) if is_enough else ""
    return ""


def is_fit_keyword(text: str, evidence: Evidence) -> bool:
    """Whether a keyword that a server proposes may be shown."""
    is_plain = 1 < len(text) <= 40 and re.fullmatch(r"[^\W\d_]+(?:[ '-][^\W\d_]+){0,3}", text)
    if not is_plain or evidence.bars(text) or evidence.names_a_brand(text):
        return False
    return not evidence.policy.why(text) and _supported_until(text, evidence, 0) == len(text)


def _supported_until(text: str, evidence: Evidence, likely: float) -> int:
    """Where the first word starts that the photo's keywords and texts do not bear out."""
    tokens = tokenise(text)
    longest = {
        first: (last, run) for first, last, run in phrases_in(text) if _is_known(run, evidence)
    }
    long_words = [token for token in tokens[1:] if len(token.key) > 3]
    is_title_case = len(long_words) > 1 and all(token.capital for token in long_words)
    quote = _QUOTED.search(text)
    end, at = quote.start() if quote else len(text), 0
    while at < len(tokens) and tokens[at].start < end:
        token = tokens[at]
        last, run = longest.get(at, (at, ""))
        is_first = not text[: token.start].strip() or text[: token.start].rstrip()[-1] in ".!?"
        if not (run and evidence.is_given(run)):
            is_name = token.capital and not (is_first or is_title_case or last > at)  # Ferris wheel
            if is_name or not (_is_borne_out(run, evidence, likely) if run else _is_plain(token)):
                return token.start
        at = last + 1
    return end


def _is_known(run: str, evidence: Evidence) -> bool:
    return bool(evidence.is_given(run) or taxonomy().find(run) or is_place(run))


def _is_borne_out(run: str, evidence: Evidence, likely: float) -> bool:
    """Whether any sense of a keyword may be named."""
    rows = taxonomy().main[[*taxonomy().find(run)]].tolist()
    for row in rows:
        is_alive = is_being(row) or kind_of(row) == "species"
        least = max(likely, _SEEN * is_alive) if evidence.has_looked else 1 * is_alive
        if evidence.chance[row] >= least and (
            row in evidence.sure or not evidence.needs_giving(row)
        ):
            return True
    return not rows and is_everyday(run)


def _is_plain(token: Token) -> bool:
    """Whether a word that is no keyword is an English one, and no name."""
    is_word = token.key in english_words() or token.key == "s"
    return is_word and token.key not in name_list("given names")
